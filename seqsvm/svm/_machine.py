"""What every SVM is: a few kernel expansions, fitted in the space that suits the rows."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from seqsvm._folds import check_groups, count_rows
from seqsvm._runtime.parameters import check_integer
from seqsvm._runtime.progress import clock
from seqsvm._runtime.threads import blocks, one_thread
from seqsvm._runtime.weights import check_weights
from seqsvm._sequence import as_records, encode
from seqsvm._solvers.matrices import DenseMatrix, ImplicitMatrix
from seqsvm.kernels import (
    FEATURE_DTYPES,
    CallableKernel,
    Expansion,
    FunctionExpansion,
    Gamma,
    Kernel,
    LinearExpansion,
    LinearKernel,
    PrecomputedKernel,
    RBFKernel,
    has_feature_terms,
)
from seqsvm.svm._inputs import TrainingSet, holds_text
from seqsvm.svm._landmarks import choose_landmarks
from seqsvm.svm._plan import Needs, Plan, plan_fit
from seqsvm.svm._sources import Source
from seqsvm.svm._spaces import ColumnSpace, Functions, RowSpace, Space

KernelSpec = str | Kernel | Callable[[Any, Any], Any]

_ACCEPTED_VIOLATION = 1e-3
_FEW_ROWS = 300
_OUTPUTS_AT_ONCE = 2**23
_EXPANSION_ATTRIBUTES = ("coef_", "support_", "support_vectors_", "dual_coef_")


class KernelMachine(BaseEstimator, ABC):
    """Functions ``K(x, basis) @ coefficients + intercept``; a subclass says how to find them."""

    _needs: ClassVar[Needs]
    kernel: KernelSpec
    gamma: Gamma
    gamma_factor: float
    blocks: Sequence[int] | None
    n_components: int | None
    max_exact_rows: int

    @abstractmethod
    def _check_parameters(self) -> None:
        """Check the parameters that do not concern the kernel."""

    @abstractmethod
    def _check_targets(self, y: np.ndarray) -> np.ndarray:
        """Return the 1-D array `y` as `_solve` takes it."""

    @abstractmethod
    def _solve(self, space: Space, data: TrainingSet) -> Functions:
        """Return the functions on the space's basis."""

    @abstractmethod
    def _answer(self, method: str, outputs: np.ndarray, classes: Any) -> np.ndarray:
        """Return the result of a prediction method, given `_outputs` and the fit's classes."""

    def _strata(self, y: np.ndarray) -> np.ndarray:
        """Return a number for each row; landmarks are drawn from each number in turn."""
        return np.zeros(len(y), np.intp)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model, and warn if the solution misses its optimality conditions.

        Parameters
        ----------
        X : array-like, sparse matrix or sequences
            Numeric features, or sequences for a string kernel.
        y : array-like of shape (n_samples,)
            The labels, or a regressor's measured values.
        sample_weight : array-like of shape (n_samples,), optional
            A row counts as that many copies.

        Returns
        -------
        self
        """
        self._fit(X, y, sample_weight)
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any = None) -> None:
        for name in ("intercept_", "n_features_in_"):  # a failed fit must not pass for the last one
            self.__dict__.pop(name, None)
        self._check_parameters()
        kernel = self._make_kernel(X)
        data = self._check_training_data(kernel, X, y, sample_weight, groups)
        is_small = is_quicker_on_one_core(kernel, len(data.y))
        with one_thread() if is_small else clock(f"Fitting {type(self).__name__}"):
            violations = self._fit_checked(kernel, Source(data, np.arange(len(data.y))))
        self._warn_unless_optimal(violations)

    def _fit_checked(self, kernel: Kernel, source: Source) -> np.ndarray:
        """Set the fitted attributes, and return each function's largest KKT violation."""
        data = source.data
        kernel, rows, plan = self._plan(kernel, source)
        plan.require_memory(type(self).__name__, len(rows))

        space: Space
        if plan.matrix is DenseMatrix:
            space = RowSpace(kernel, DenseMatrix(source.gram(kernel, rows)))
        elif plan.matrix is ImplicitMatrix:
            space = RowSpace(kernel, ImplicitMatrix(kernel, rows))
        elif plan.n_landmarks is None:
            space = ColumnSpace(kernel, data.X, None)
        else:
            landmarks = choose_landmarks(data.X, self._strata(data.y), plan.n_landmarks, kernel)
            space = ColumnSpace(kernel, data.X, landmarks)

        coefficients, intercepts, violations = self._solve(space, data)
        if not np.isfinite(coefficients.sum() + intercepts.sum()):
            raise ValueError(
                f"{self!r} overflowed. Scale the features, or use less extreme parameters."
            )

        basis = space.landmarks if isinstance(space, ColumnSpace) else data.X
        used = self._store(kernel, basis, coefficients, intercepts)
        self.window_length_ = data.X.common_length if kernel.takes_sequences else None
        if used is not None and basis is data.X:
            self.support_ = source.index[used]
        # Sequences that are prepared already need not be prepared again from their text.
        self._link_expansion(rows[used] if basis is data.X and kernel.takes_sequences else None)
        return violations

    def _plan(self, kernel: Kernel, source: Source) -> tuple[Kernel, Any, Plan]:
        """Return the kernel for these rows, the rows as it takes them, and the way to fit them."""
        data = source.data
        kernel = kernel.fitted_to(data.X, data.weights)
        rows = source.rows(kernel)
        plan = plan_fit(self._needs, kernel, data.X, rows, self._n_landmarks(len(rows)))
        return kernel, rows, plan

    def require_memory_to_fit(self, X: Any) -> None:
        """Raise `MemoryLimitError` if a fit on `X` would not fit in memory; fit nothing.

        Parameters
        ----------
        X : array-like, sparse matrix or sequences
            The training rows.
        """
        kernel = self._make_kernel(X)
        X = clone(self)._check_rows(kernel, X, reset=True)
        ones = np.ones(count_rows(X))
        source = Source(TrainingSet(X, ones, ones, None), np.arange(len(ones)))
        *_, plan = self._plan(kernel, source)
        plan.require_memory(type(self).__name__, len(ones))

    def _make_kernel(self, X: Any) -> Kernel:
        if isinstance(self.kernel, Kernel):
            is_default = isinstance(self.gamma, str) and self.gamma_factor == 1
            if not (is_default and self.blocks is None):
                raise ValueError(
                    'gamma, gamma_factor and blocks belong to kernel="rbf". A kernel object has '
                    "its own parameters, such as kernel__gamma."
                )
            return clone(self.kernel)
        if callable(self.kernel) and not isinstance(self.kernel, type):
            return CallableKernel(self.kernel, holds_text(X))
        kernels = {
            "rbf": RBFKernel(self.gamma, gamma_factor=self.gamma_factor, blocks=self.blocks),
            "linear": LinearKernel(),
            "precomputed": PrecomputedKernel(),
        }
        if not isinstance(self.kernel, str) or self.kernel not in kernels:
            raise ValueError(
                "kernel must be one of 'rbf', 'linear', 'precomputed', a function, or a kernel "
                f"object such as GappedKmerKernel(); got {self.kernel!r}."
            )
        return kernels[self.kernel]

    def _n_landmarks(self, n_rows: int) -> int | None:
        most_exact = check_integer("max_exact_rows", self.max_exact_rows, 0)
        if self.n_components is None or self.kernel == "precomputed":  # that matrix is at hand
            return None
        count = check_integer("n_components", self.n_components)
        return count if n_rows > max(count, most_exact) else None

    def _check_rows(self, kernel: Kernel, X: Any, reset: bool) -> Any:
        """Return base codes, or numeric features as the kernel takes them."""
        if kernel.takes_sequences:
            return encode(X)
        if holds_text(X):
            name = type(self).__name__
            raise ValueError(
                f"{name} takes numeric features, but X holds text. Put an encoder before it: "
                f"make_pipeline(KmerEncoder(), {name}()).fit(sequences, y), or give it a string "
                f"kernel: {name}(kernel=GappedKmerKernel()). seqsvm.io.load_fasta reads files."
            )
        if not has_feature_terms(kernel):
            return validate_data(self, X, reset=reset, dtype=np.float64)
        # These kernels find values that are not finite on their own way through X.
        X = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=FEATURE_DTYPES, ensure_all_finite=False
        )
        if reset and sparse.issparse(X) and not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        return X

    def _check_training_data(
        self, kernel: Kernel, X: Any, y: Any, sample_weight: Any, groups: Any
    ) -> TrainingSet:
        y = self._check_targets(validate_data(self, y=y))
        X = self._check_rows(kernel, X, reset=True)
        if y.shape != (n_rows := count_rows(X),):
            raise ValueError(
                f"y must have one label for each of the {n_rows} rows; got shape {y.shape}."
            )
        return TrainingSet(X, y, check_weights(sample_weight, n_rows), check_groups(groups, n_rows))

    def _store(
        self, kernel: Kernel, basis: Any, coefficients: np.ndarray, intercepts: np.ndarray
    ) -> np.ndarray | None:
        """Keep the functions, and return which members of the basis they use, if any are kept."""
        for name in _EXPANSION_ATTRIBUTES:
            self.__dict__.pop(name, None)
        self.kernel_, self.intercept_ = kernel, intercepts
        if type(kernel) is LinearKernel:
            self.coef_ = (coefficients if basis is None else basis.T @ coefficients).T
            return None
        used = np.flatnonzero(coefficients.any(axis=1)) if coefficients.any() else np.arange(1)
        self.dual_coef_ = coefficients[used]
        if kernel.takes_sequences:
            self.support_vectors_ = np.array(as_records(basis[used]), dtype=object)
        elif not isinstance(kernel, PrecomputedKernel):
            self.support_vectors_ = basis[used]
        return used

    def _link_expansion(self, rows: Any = None) -> None:
        """Arrange for the expansion to be built once, on first use, from the fitted attributes."""
        fitted = {name: vars(self).get(name) for name in _EXPANSION_ATTRIBUTES}
        self._expansion = cache(partial(_build_expansion, self.kernel_, rows, **fitted))

    @property
    def expansion_(self) -> Expansion:
        """The fitted functions without their intercepts, on checked features or base codes."""
        if not hasattr(self, "intercept_"):  # the check itself is slow beside one sequence's score
            check_is_fitted(self, "intercept_")
        return self._expansion()

    @property
    def gamma_(self) -> tuple[float, ...]:
        """The gamma of each block of an RBF kernel."""
        return self.kernel_.gamma if isinstance(self.kernel_, RBFKernel) else ()

    @property
    def blocks_(self) -> tuple[int, ...]:
        """The width of each block of numeric features."""
        return getattr(self.kernel_, "blocks", (self.n_features_in_,))

    def _outputs(self, X: Any) -> np.ndarray:
        """Return the value of each function (columns) on checked rows."""
        return self._expansion()(X) + self.intercept_

    def _predict(self, method: str, X: Any) -> np.ndarray:
        """Return the result of a prediction method."""
        check_is_fitted(self, "intercept_")
        X, classes = self._check_rows(self.kernel_, X, reset=False), getattr(self, "classes_", None)
        # Many classes have far more pairs than a row's answer has values.
        bands = blocks(count_rows(X), _OUTPUTS_AT_ONCE // len(self.intercept_))
        if len(bands) < 2:
            return self._answer(method, self._outputs(X), classes)
        answers = []
        for band in bands:
            try:
                answers.append(self._answer(method, self._outputs(X[band]), classes))
            except ValueError as error:
                error.add_note(f"Rows are counted from row {band.start:,} of X.")
                raise
        return np.concatenate(answers)

    def _warn_unless_optimal(self, violations: np.ndarray) -> None:
        if not (worst := violations.max()) <= _ACCEPTED_VIOLATION:
            warnings.warn(
                f"{self!r} misses its optimality conditions by {worst:.1g} of the margin: the "
                "problem is ill-conditioned. Scale the features, or use less extreme parameters.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def __getstate__(self) -> dict[str, Any]:
        # What is stored is the documented attributes alone; the rest follows from them.
        return {name: v for name, v in super().__getstate__().items() if name != "_expansion"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "intercept_" in state:
            self._link_expansion()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs, kernel = tags.input_tags, self.kernel
        inputs.pairwise = kernel == "precomputed"
        inputs.sparse = (
            has_feature_terms(kernel) if isinstance(kernel, Kernel) else kernel in ("rbf", "linear")
        )
        if isinstance(kernel, Kernel) and kernel.takes_sequences:
            inputs.string, inputs.one_d_array, inputs.two_d_array = True, True, False
        return tags


def is_quicker_on_one_core(kernel: Kernel, n_rows: int) -> bool:
    """Return whether a fit is so small that threads would only wait for each other."""
    return n_rows <= _FEW_ROWS and not kernel.takes_sequences


def _build_expansion(
    kernel: Kernel, rows: Any, coef_: Any, support_: Any, support_vectors_: Any, dual_coef_: Any
) -> Expansion:
    if coef_ is not None:
        return LinearExpansion(coef_.T)
    if isinstance(kernel, PrecomputedKernel):
        return FunctionExpansion(lambda X: X[:, support_] @ dual_coef_)
    if rows is None:
        rows = kernel.prepare(kernel.check_input(support_vectors_))
    return kernel.expansion(rows, dual_coef_)


M = TypeVar("M", bound=KernelMachine)


def assemble(model: M, support: Any, dual_coef: Any, intercept: Any, classes: Any = None) -> M:
    """Return `model`, fitted with the given expansion on its own string kernel."""
    support = encode(support)
    coefficients = np.asarray(dual_coef, np.float64).reshape(len(support), -1)
    kernel = model._make_kernel(support).fitted_to(support)
    model._store(kernel, support, coefficients, np.array(intercept, np.float64, ndmin=1))
    model.window_length_ = support.common_length
    if classes is not None:
        model.__dict__["classes_"] = np.asarray(classes)
    model._link_expansion()
    return model
