"""Learn the weight of each kernel by descending the loss on held-out rows.

The gradient for all weights takes one more linear solve (Keerthi, Sindhwani and Chapelle 2007,
NIPS 19), and the steps are Rprop's (Riedmiller and Braun 1993) on the logarithms. The sum of the
weights plays the part of C.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from seqsvm._runtime.threads import thread_map
from seqsvm._sequence import Codes
from seqsvm._solvers.conjugate_gradient import Product, Ridge
from seqsvm.kernels import EncodedKernel, Kernel
from seqsvm.presets._automatic.candidates import uses_centre, uses_position, uses_strand
from seqsvm.presets._automatic.task import Task

_N_STEPS = 8
_STEP_OF_PRUNING = 4
_LEAST_SHARE = 0.02
_LEAST_GAIN = 2.0  # in standard errors
_TOLERANCE = 0.03
_PULL = 3  # in rows' worth of loss
_MOST_ROWS_IN_ALL_FOLDS = _MOST_ROWS_OF_A_MATRIX = 2_000
_EXPECTED_PRODUCTS = 300


class Mixture(NamedTuple):
    """The chosen kernels, their weights, and their shares of the variance between rows."""

    kernels: list[Kernel]
    weights: np.ndarray
    shares: np.ndarray


class _Trial(NamedTuple):
    """A mixture's fits on the folds; `outputs` are those of the held-out rows, calibrated."""

    variances: np.ndarray
    coefficients: np.ndarray
    terms: list[np.ndarray]
    slopes: np.ndarray
    outputs: np.ndarray
    loss: float
    shares: np.ndarray


def learn_mixture(
    task: Task, kernels: Sequence[Kernel], most_kernels: int, on_step: Callable[[], object]
) -> Mixture:
    """Return the mixture of at most `most_kernels` that predicts the held-out rows best."""
    folds = _Folds(task, kernels)
    trial = folds.fit(folds.first_variances, None)
    steps, last_signs = np.full(len(kernels) + 1, 0.7), np.zeros(len(kernels) + 1)
    best = trial
    for number in range(1, _N_STEPS + 1):
        # The total and the shares of it take separate steps, or a wrong total would sway them all.
        gradient, total = folds.gradient(trial), trial.variances.sum()
        signs = np.sign([*(gradient - gradient.sum() * trial.variances / total), gradient.sum()])
        steps *= np.select([signs * last_signs > 0, signs * last_signs < 0], [1.2, 0.5], 1)
        factors, last_signs = np.exp(-np.minimum(steps, 1) * signs), signs
        variances = trial.variances * factors[:-1]
        variances *= factors[-1] * total / variances.sum()
        if number > 1:
            variances[(trial.shares < _LEAST_SHARE) & (signs[:-1] > 0)] = 0
        if number >= _STEP_OF_PRUNING:
            variances[np.argsort(-trial.shares)[most_kernels:]] = 0
        trial = folds.fit(variances, trial)
        if number == _STEP_OF_PRUNING:
            best = trial = _simplify(folds, trial, kernels)
        best = min(best, trial, key=lambda it: it.loss)
        on_step()
    used = np.flatnonzero(best.variances).tolist()
    return Mixture(
        [kernels[j] for j in used], (best.variances / folds.spreads)[used], best.shares[used]
    )


def product_of(kernel: Kernel, X: Codes) -> Product:
    """Return ``v -> K v``, by way of the matrix if the rows are so few that this is quicker."""
    if isinstance(kernel, EncodedKernel):  # those among the candidates are linear
        features = clone(kernel.encoder).fit_transform(X)
        return lambda v: features @ (features.T @ v)
    rows = kernel.prepare(X)
    cost = kernel.cost(rows)
    saving = _EXPECTED_PRODUCTS * (cost.product - 3e-10 * len(X) ** 2)
    if len(X) <= _MOST_ROWS_OF_A_MATRIX and cost.matrix < saving:
        return partial(np.matmul, kernel.gram(rows))
    return partial(kernel.product, rows)


def _simplify(folds: "_Folds", trial: _Trial, kernels: Sequence[Kernel]) -> _Trial:
    """Give up position, strand and centre weighting, unless each gains more than chance would."""
    for uses in (uses_position, uses_strand, uses_centre):
        rest = trial.variances * [not uses(kernel) for kernel in kernels]
        if rest.any() and (rest != trial.variances).any():
            simpler = folds.fit(rest, trial)
            if folds.held_out.standard_gain(simpler.outputs, trial.outputs) < _LEAST_GAIN:
                trial = simpler
    return trial


class _Folds:
    """Fits mixtures on the inner folds. A mixture is given as the variance of each term."""

    def __init__(self, task: Task, kernels: Sequence[Kernel]) -> None:
        train, test = task.splits
        if len(task) > _MOST_ROWS_IN_ALL_FOLDS:  # products take four columns at a time
            n_folds = max(4 // task.targets.shape[1], 2)
            train, test = train[:, :n_folds], test[:, :n_folds]
        self.rows, self.folds = np.nonzero(test)
        self.held_out = task[self.rows]
        self.targets = (task.targets - np.average(task.targets, 0, task.weights))[:, None]

        products = thread_map(lambda kernel: product_of(kernel, task.X), kernels)
        # Each kernel has a diagonal of about 1, and its mean entry tells no rows apart.
        means = [product(np.ones((len(task), 1))).mean() / len(task) for product in products]
        self.spreads = np.maximum(1 - np.array(means), 1e-3)
        self.first_variances = np.full(len(kernels), 0.8 / len(kernels))
        self.ridge = Ridge(
            products, task.weights[:, None] * train, self.first_variances / self.spreads
        )
        self.adjoint: np.ndarray | None = None

    def fit(self, variances: np.ndarray, last: _Trial | None) -> _Trial:
        mixture = variances / self.spreads
        coefficients = self.ridge.solve(
            mixture, self.targets, last and last.coefficients, _TOLERANCE
        )
        terms = self.ridge.terms(mixture, coefficients)
        scores = sum(terms, start=coefficients.sum(axis=0))[self.rows, self.folds]
        slopes, intercepts = self.held_out.calibrate(scores)
        outputs, sizes = slopes * scores + intercepts, np.zeros(len(variances))
        sizes[variances > 0] = [
            (term - term.mean(axis=0))[self.rows, self.folds].std() + 1e-12 for term in terms
        ]
        loss = self.held_out.losses(outputs).sum()
        return _Trial(variances, coefficients, terms, slopes, outputs, loss, sizes / sizes.sum())

    def gradient(self, trial: _Trial) -> np.ndarray:
        """Return the derivative of the held-out loss by the logarithm of each variance."""
        mixture = trial.variances / self.spreads
        direct = np.zeros_like(trial.coefficients)
        direct[self.rows, self.folds] = trial.slopes * self.held_out.loss_gradient(trial.outputs)
        self.adjoint = self.ridge.solve(
            mixture, self.ridge.dot(mixture, direct), self.adjoint, _TOLERANCE
        )
        gradient = np.zeros(len(mixture))
        gradient[mixture > 0] = [np.vdot(direct - self.adjoint, term) for term in trial.terms]
        # A slight pull towards zero settles the weights that hardly matter.
        pull = _PULL * trial.loss / len(self.rows)
        return gradient + pull * trial.variances / (1 + trial.variances.sum())
