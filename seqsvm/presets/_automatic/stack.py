"""A second, small kernel machine that corrects the first (Wolpert 1992, Neural Netw 5:241).

It learns from held-out values, by one Newton step from the first machine's outputs. Its kernel is
linear plus RBF, on landmarks.
"""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from scipy.linalg import block_diag

from seqsvm._runtime.threads import blocks, thread_map
from seqsvm._sequence import Codes
from seqsvm.kernels import Expansion, GappedKmerKernel, Kernel, SumExpansion
from seqsvm.presets._automatic.summaries import composition, profiles
from seqsvm.presets._automatic.task import Task

Head = dict[str, np.ndarray]  # plain arrays, so that it can be saved

_N_MAIN = 4  # the output, GC, CpG and length come first, and have an RBF kernel of their own
_N_LANDMARKS = 40, 100
_PENALTIES = 30.0, 3.0, 0.3
_FEWEST_ROWS, _FEWEST_OF_A_CLASS, _MOST_TARGETS = 300, 50, 20
_LEAST_GAIN = 1.5  # in standard errors
_ROWS_AT_ONCE = 2**11


def can_stack(task: Task) -> bool:
    """Return whether the rows suffice to learn a second machine, and to judge it."""
    train, test = task.splits
    return (
        len(task) >= _FEWEST_ROWS
        and np.bincount(task.labels).min() >= _FEWEST_OF_A_CLASS
        and task.targets.shape[1] <= _MOST_TARGETS
        and not (train & test).any()
    )


def profile_kernels(longest: int, both_strands: bool) -> list[Kernel]:
    """Return the kernels whose word weights are summarised: of short words, and of long ones."""
    sizes = {
        (min(length, longest), min(k, longest), min(d, longest))
        for length, k, d in ((6, 4, 2), (10, 6, 3))
    }
    return [GappedKmerKernel(*size, both_strands=both_strands) for size in sorted(sizes)]


def fit_stack(
    task: Task,
    kernels: Sequence[Kernel],
    coefficients: np.ndarray,
    terms: np.ndarray,
    outputs: np.ndarray,
) -> tuple[list[Head], np.ndarray] | None:
    """Return a head for each target, and their held-out outputs; None unless these gain.

    `coefficients` (row, fold, target) are the first machine's. `terms` (term, row, target) and
    `outputs` (row, target) are its values on the rows that it held out.
    """
    X, test = task.X, task.splits[1].T
    prepared, common = [kernel.prepare(X) for kernel in kernels], composition()(X)
    heads, held_out = [], np.empty(outputs.shape)
    for target in range(outputs.shape[1]):
        summaries = [common]
        for kernel, rows in zip(kernels, prepared, strict=True):
            by_fold = zip(profiles(kernel, rows, coefficients[:, :, target]), test, strict=True)
            values = np.concatenate([profile(X[fold]) for profile, fold in by_fold])
            summaries.append(values[np.argsort(test.nonzero()[1])])
        head, held_out[:, target] = _fit_head(
            task.of_target(target), _features(outputs, summaries, terms, target)
        )
        heads.append(head)
    return (heads, held_out) if task.standard_gain(outputs, held_out) > _LEAST_GAIN else None


def _features(
    outputs: np.ndarray, summaries: list[np.ndarray], terms: np.ndarray, target: int
) -> np.ndarray:
    return np.column_stack(
        [outputs[:, target], *summaries, terms[:, :, target].T, np.delete(outputs, target, axis=1)]
    )


def _fit_head(task: Task, features: np.ndarray) -> tuple[Head, np.ndarray]:
    """Return the head with the best penalties, and its outputs on held-out rows."""
    spreads, outputs = features.std(axis=0), features[:, :1]
    head = {
        "low": features.min(axis=0),
        "high": features.max(axis=0),
        "means": features.mean(axis=0),
    }
    head["spreads"] = np.where(spreads > 1e-9, spreads, np.inf)
    head["landmarks"] = _standardise(head, features[: max(_N_LANDMARKS)])
    bases = [np.eye(1 + len(spreads))]
    for points in _views(head["landmarks"], _N_LANDMARKS):
        values, vectors = np.linalg.eigh(_rbf(points, points))
        bases.append(vectors / np.sqrt(np.maximum(values, 1e-4)))
    whiten = block_diag(*bases)

    slopes, curvatures = task.loss_gradient(outputs)[:, 0], task.loss_curvature(outputs)
    folds = [np.flatnonzero(fold) for fold in task.splits[1].T]

    def newton_terms(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hessian, gradient = np.zeros(whiten.shape), np.zeros(len(whiten))
        for band in blocks(len(rows), _ROWS_AT_ONCE):
            design = _design(head, features[rows[band]])
            gradient += slopes[rows[band]] @ design
            design *= np.sqrt(curvatures[rows[band]])
            hessian += design.T @ design
        return whiten.T @ hessian @ whiten, whiten.T @ gradient

    hessians, gradients = map(np.array, zip(*thread_map(newton_terms, folds), strict=True))
    # The last system is that of all rows, and each of the others leaves out a fold.
    hessians, gradients = (
        a.sum(axis=0) - np.concatenate([a, 0 * a[:1]]) for a in (hessians, gradients)
    )
    unit = (
        np.average(np.square(outputs - task.targets)[:, 0], weights=task.weights) + 1e-6
        if task.is_regression
        else 1.0
    )
    steps = []
    for linear, main, rest in product(_PENALTIES, repeat=3):
        penalties = np.repeat(
            [0.1, linear * len(spreads), main, rest], [2, len(spreads) - 1, *map(len, bases[1:])]
        )
        steps.append(
            np.linalg.solve(hessians + np.diag(unit * penalties), -gradients[..., None])[..., 0]
            @ whiten.T
        )
    weights = np.stack(steps, axis=2)  # (system, column, penalties)

    held_out = np.empty((len(task), len(steps)))
    for rows, each in zip(folds, weights, strict=False):
        held_out[rows] = _apply(head | {"weights": each}, features[rows])
    best = np.argmin([task.losses(column[:, None]).sum() for column in held_out.T])
    return head | {"weights": weights[-1][:, [best]]}, held_out[:, best]


def _apply(head: Head, features: np.ndarray) -> np.ndarray:
    """Return the corrected outputs, with a column for each column of the head's weights."""
    bands = blocks(len(features), _ROWS_AT_ONCE)
    corrections = thread_map(lambda band: _design(head, features[band]) @ head["weights"], bands)
    return features[:, :1] + np.concatenate(corrections)


def _design(head: Head, features: np.ndarray) -> np.ndarray:
    points = _standardise(head, features)
    views = zip(_views(points, (None, None)), _views(head["landmarks"], _N_LANDMARKS), strict=True)
    return np.column_stack([np.ones(len(points)), points, *(_rbf(*pair) for pair in views)])


def _standardise(head: Head, features: np.ndarray) -> np.ndarray:
    """Keep features in the training rows' range, beyond which the correction is unknown."""
    return (features.clip(head["low"], head["high"]) - head["means"]) / head["spreads"]


def _views(points: np.ndarray, n_rows: Sequence[int | None]) -> tuple[np.ndarray, np.ndarray]:
    """Return the first rows as each RBF kernel sees them; the second stresses the output."""
    scales = np.r_[3, np.ones(points.shape[1] - 1)] / np.sqrt(3 * points.shape[1])
    return points[: n_rows[0], :_N_MAIN] / np.sqrt(1.5 * _N_MAIN), points[: n_rows[1]] * scales


def _rbf(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    exponents = 2 * points @ landmarks.T
    exponents -= np.square(points).sum(axis=1)[:, None]
    exponents -= np.square(landmarks).sum(axis=1)
    return np.exp(exponents, out=exponents)


class StackedExpansion(Expansion):
    """The heads on the values of the first machine's terms, which keep their own shortcuts."""

    def __init__(
        self,
        first_stage: SumExpansion,
        heads: Sequence[Head],
        kernels: Sequence[Kernel],
        support: Codes,
        coefficients: np.ndarray,
    ) -> None:
        self.first_stage, self.heads = first_stage, heads
        self.profiles = [profiles(k, k.prepare(support), coefficients) for k in kernels]

    def __call__(self, X: Codes) -> np.ndarray:
        """Return the values, of shape (n_rows, n_functions)."""
        return self._combine(lambda part: part(X))

    def windows(self, codes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
        """Return the values of the windows."""
        return self._combine(lambda part: part.windows(codes, starts, length))

    def substitutions(self, codes: np.ndarray, start: int, stop: int) -> np.ndarray:
        """Return the values of the mutants."""
        values = self._combine(lambda part: np.concatenate(part.substitutions(codes, start, stop)))
        return values.reshape(stop - start, -1, len(self.heads))

    def _combine(self, values_of: Callable[[Expansion], np.ndarray]) -> np.ndarray:
        terms = np.array([values_of(term) for term in self.first_stage.terms])
        common = values_of(composition())
        outputs = terms.sum(axis=0) + [head["intercept"][0] for head in self.heads]
        columns = []
        for target, head in enumerate(self.heads):
            summaries = [common, *(values_of(each[target]) for each in self.profiles)]
            columns.append(
                head["unit"] * _apply(head, _features(outputs, summaries, terms, target))
            )
        return np.hstack(columns)
