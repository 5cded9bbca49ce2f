"""The automatic fit, from the choice of kernels to the fitted function."""

from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, column_or_1d

from seqsvm._folds import fold_keys
from seqsvm._runtime.parameters import check_flag
from seqsvm._runtime.progress import progress_bar
from seqsvm._runtime.threads import blocks, thread_map
from seqsvm._runtime.weights import check_weights
from seqsvm._sequence import Codes, as_records, encode
from seqsvm._solvers.conjugate_gradient import Ridge
from seqsvm.kernels import Expansion, Kernel
from seqsvm.presets._automatic import candidates
from seqsvm.presets._automatic.mixture import learn_mixture, product_of
from seqsvm.presets._automatic.stack import StackedExpansion, can_stack, fit_stack, profile_kernels
from seqsvm.presets._automatic.task import Task

# The kernels are chosen on so many bases, within these numbers of rows.
_SEARCH_BASES, _SEARCH_ROWS = 2_000_000, (1_500, 20_000)
_MOST_INDEXED_BASES = 600_000_000  # of all kernels together; each takes 4 or 8 bytes a base
_TOLERANCE = 0.01
_TARGETS_AT_ONCE = 4


class AutomaticMachine(BaseEstimator):
    """A least-squares SVM on a learnt sum of string kernels, perhaps under a second machine."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, *, nonlinear: bool = True) -> None:
        self.nonlinear = nonlinear

    def _check_rows(
        self, X: Any, y: Any, groups: Any, sample_weight: Any
    ) -> tuple[Codes, np.ndarray, np.ndarray, np.ndarray]:
        """Return the codes, targets, weights and fold keys of the rows that have any weight."""
        check_flag("nonlinear", self.nonlinear)
        X = encode(X)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        for name, values in (("y", y), ("groups", groups)):
            if values is not None and np.shape(values) != (len(X),):
                raise ValueError(
                    f"{name} must have one entry for each of the {len(X)} rows; got shape "
                    f"{np.shape(values)}."
                )
        candidates.longest_common_word(X)  # so that an error counts all the records
        weights = check_weights(sample_weight, len(X))
        # In the order of their hashes, the first rows are a fair sample whatever the file's order,
        # and the sums of a product stay small, and so precise.
        rows = np.argsort(fold_keys(X, None), kind="stable")
        rows = rows[weights[rows] > 0]
        return X[rows], y[rows], weights[rows] / weights[rows].mean(), fold_keys(X, groups)[rows]

    def _fit(self, task: Task) -> np.ndarray:
        """Set the fitted attributes, and return each row's output from the fit that held it out."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        X, longest = task.X, candidates.longest_common_word(task.X)
        size = np.clip(_SEARCH_BASES * len(X) // len(X.codes), *_SEARCH_ROWS)
        part = task.sample(size)
        with progress_bar(None, desc="Choosing kernels", unit="step") as bar:
            bank = candidates.candidates(part, longest, X.common_length)
            mixture = learn_mixture(
                part, bank, max(_MOST_INDEXED_BASES // len(X.codes), 2), bar.update
            )
            bar.set_description("Fitting all rows")
            products = thread_map(partial(product_of, X=X), mixture.kernels)
            coefficients, terms = _solve(task, products, mixture.weights)
            del products

        # The last of the fits is on all rows, and the others each hold out a fold.
        offsets = coefficients.sum(axis=0)
        scores = terms.sum(axis=0) + offsets[task.splits[1].argmax(axis=1)]
        slopes, intercepts = task.calibrate_after_choice(scores)
        outputs = slopes * scores + intercepts
        self.dual_coef_ = slopes * coefficients[:, -1]
        intercepts = slopes * offsets[-1] + intercepts
        self.heads_ = None
        self.profile_kernels_: list[Kernel] = []
        if self.nonlinear and can_stack(task):
            one_strand = mixture.shares @ [candidates.uses_strand(k) for k in mixture.kernels] > 0.5
            kernels = profile_kernels(longest, not one_strand)
            if stack := fit_stack(task, kernels, coefficients[:, :-1], slopes * terms, outputs):
                (self.heads_, outputs), self.profile_kernels_ = stack, kernels
                for head, intercept in zip(self.heads_, intercepts, strict=True):
                    head.update(intercept=np.array([intercept]), unit=np.ones(1))
                intercepts = 0 * intercepts

        total: Any = sum(w * k for w, k in zip(mixture.weights, mixture.kernels, strict=True))
        self.kernel_ = total.fitted_to(X)
        self.kernel_shares_ = mixture.shares
        self.support_vectors_ = np.array(as_records(X), dtype=object)
        self.window_length_, self.intercept_ = X.common_length, intercepts
        return outputs

    @cached_property
    def expansion_(self) -> Expansion:
        """The fitted functions without their intercepts, on base codes."""
        check_is_fitted(self, "intercept_")
        support = encode(self.support_vectors_)
        expansion = self.kernel_.expansion(self.kernel_.prepare(support), self.dual_coef_)
        if self.heads_ is None:
            return expansion
        return StackedExpansion(
            expansion, self.heads_, self.profile_kernels_, support, self.dual_coef_
        )

    def _outputs(self, X: Any) -> np.ndarray:
        return self.expansion_(encode(X)) + self.intercept_

    def summary(self) -> str:
        """Return a few lines on what the fit chose.

        Returns
        -------
        str
        """
        check_is_fitted(self, "intercept_")
        weights, kernels = zip(*self.kernel_.terms(), strict=True)
        traits = {
            "strand": any(map(candidates.uses_strand, kernels)),
            "position": any(
                candidates.uses_position(k) or getattr(k, "length", 0) == self.window_length_
                for k in kernels
            ),
            "centre weighting": any(map(candidates.uses_centre, kernels)),
            "non-linear stage": self.heads_ is not None,
        }
        lines = [
            f"Least-squares SVM on {len(self.dual_coef_):,} sequences, with C = {sum(weights):.3g}",
            "; ".join(f"{name}: {'yes' if used else 'no'}" for name, used in traits.items()),
        ]
        for j in np.argsort(-self.kernel_shares_):
            lines.append(f"{self.kernel_shares_[j]:6.0%}  {candidates.describe(kernels[j])}")
        return "\n".join(lines)

    def __getstate__(self) -> dict[str, Any]:
        return {name: v for name, v in super().__getstate__().items() if name != "expansion_"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.string, inputs.one_d_array, inputs.two_d_array = True, True, False
        return tags


def _solve(task: Task, products: list[Any], mixture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return coefficients (row, fit, target), and the held-out values (term, row, target)."""
    train, test = task.splits
    weights = task.weights[:, None] * np.column_stack([train, np.ones(len(task))])
    targets = (task.targets - np.average(task.targets, 0, task.weights))[:, None]

    def total(x: np.ndarray) -> Any:
        return sum(thread_map(lambda j: mixture[j] * products[j](x), range(len(products))))

    one = np.ones(1)
    ridge = Ridge([total], weights, one, rank=16 if len(task) < 20_000 else 64)
    coefficients = np.empty((*weights.shape, targets.shape[2]))
    terms = np.empty((len(products), *task.targets.shape))
    for some in blocks(targets.shape[2], _TARGETS_AT_ONCE):
        coefficients[:, :, some] = x = ridge.solve(one, targets[:, :, some], None, _TOLERANCE)
        for term, weight, product in zip(terms, mixture, products, strict=True):
            term[:, some] = weight * product(x.reshape(len(x), -1)).reshape(x.shape)[test.nonzero()]
    return coefficients, terms
