"""The twin SVM."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self, cast

import numpy as np

from seqsvm._runtime.parameters import check_choice, check_positive
from seqsvm._runtime.threads import thread_map
from seqsvm._runtime.tiles import product
from seqsvm._solvers.break_even import break_even
from seqsvm._solvers.matrices import DenseMatrix
from seqsvm._solvers.twin import dual_on_columns, dual_on_rows, row_products, solve_planes
from seqsvm.kernels import Gamma, LinearKernel
from seqsvm.reuse import Study
from seqsvm.svm._classifier import ClassWeight, KernelClassifier, Pair
from seqsvm.svm._cost_paths import fit_along_paths
from seqsvm.svm._inputs import TrainingSet
from seqsvm.svm._machine import KernelSpec
from seqsvm.svm._plan import Needs
from seqsvm.svm._shared_fits import Fits
from seqsvm.svm._spaces import ColumnSpace, Functions, Space


class TwinSVC(KernelClassifier):
    """Twin support vector classifier: a plane close to each class, and the nearer one wins.

    `decision_function` is the distance to the plane of ``classes_[0]`` less the distance to the
    plane of ``classes_[1]``.

    Each plane (Jayadeva, Khemchandani and Chandra 2007) minimises half its squared values on its
    own class, plus the cost of the other class's rows that come within 1 of it. Its dual QP has
    a variable for each row of the other class, and NumPy builds its matrix.

    With ``solver="cvxopt"``, a QP of up to 400 variables then goes whole to
    ``cvxopt.solvers.coneqp``, from cvxopt's own starting point. For a larger one a rough
    active-set run first picks the variables near the margin and a start for them; cvxopt solves
    for those, again with more of them until the KKT conditions of the whole QP hold to 1e-5.
    Afterwards variables that are all but on a bound are put on it. Only if that leaves a violation
    above 1e-6, or less for a nearly flat plane, do active-set pivots finish from cvxopt's answer.

    Parameters
    ----------
    c1, c2 : float, default=1.0
        The cost of a row of the other class that comes within 1 of the plane of ``classes_[1]``
        (`c1`) or of ``classes_[0]`` (`c2`).
    kernel : {"rbf", "linear", "precomputed"}, callable or Kernel, default="rbf"
        With a string kernel of `seqsvm.kernels`, X is raw sequences.
    gamma, gamma_factor, blocks : default="scale", 1.0 and None
        For ``kernel="rbf"``, as in `seqsvm.kernels.RBFKernel`.
    n_components : int, optional
        Use a reduced kernel on this many landmarks: time and memory are then linear in the rows.
    max_exact_rows : int, default=0
        Up to this many training rows the kernel stays exact, despite `n_components`.
    class_weight : dict or "balanced", optional
        Multiplies the cost of a class's rows, and divides the squared distance to its plane.
    regularization : float, default=0.1
        The ridge on each plane's coefficients. It often matters more than `c1` and `c2`.
    solver : {"cvxopt", "fast"}, default="cvxopt"
        cvxopt's interior-point method, or an active-set method that warm-starts. Both reach the
        same optimum, to 1e-4 of the decision values' range unless a plane is all but flat or
        `regularization` is below about 1e-5.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels. More than two are fitted one against one.
    kernel_ : Kernel
        The kernel, with its gamma worked out.
    support_vectors_, dual_coef_, intercept_ : ndarray
        ``kernel_(X, support_vectors_) @ dual_coef_ + intercept_`` gives two distances a pair.
    coef_ : ndarray
        Replaces the first two under the linear kernel: ``X @ coef_.T + intercept_``.
    radii_ : ndarray
        Taken off each distance; 0 unless there are landmarks. Those distort the two planes' norms,
        so each distance is counted from where that plane alone errs equally on both classes.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import OneHotEncoder, TwinSVC
    >>> from seqsvm.datasets import load_splice_junctions
    >>> X, y = load_splice_junctions(return_X_y=True)
    >>> model = make_pipeline(OneHotEncoder(), TwinSVC()).fit(X[::4], y[::4])
    >>> model.score(X[1::4], y[1::4]) > 0.9
    True
    """

    _needs = Needs(matrices_held=4.6, products_suffice=False)
    predicts_top_score = True
    predict_splits = KernelClassifier._predict_splits

    def __init__(
        self,
        c1: float = 1.0,
        c2: float = 1.0,
        *,
        kernel: KernelSpec = "rbf",
        gamma: Gamma = "scale",
        gamma_factor: float = 1.0,
        blocks: Sequence[int] | None = None,
        n_components: int | None = None,
        max_exact_rows: int = 0,
        class_weight: ClassWeight = None,
        regularization: float = 0.1,
        solver: str = "cvxopt",
    ) -> None:
        self.c1 = c1
        self.c2 = c2
        self.kernel = kernel
        self.gamma = gamma
        self.gamma_factor = gamma_factor
        self.blocks = blocks
        self.n_components = n_components
        self.max_exact_rows = max_exact_rows
        self.class_weight = class_weight
        self.regularization = regularization
        self.solver = solver

    def _check_parameters(self) -> None:
        for name in ("c1", "c2", "regularization"):
            check_positive(name, getattr(self, name))
        check_choice("solver", self.solver, ("cvxopt", "fast"))

    def _solve(self, space: Space, data: TrainingSet) -> Functions:
        self.radii_ = np.empty(0)  # each pair adds its own
        return super()._solve(space, data)

    def _solve_pair(self, pair: Pair) -> Functions:
        """Return the later class's plane, then the earlier one's; or one for each of many costs."""
        space, eps, landmark_gram = pair.space, self.regularization, None
        if isinstance(space, ColumnSpace):
            F, landmark_gram = space.columns()
            if landmark_gram is not None:
                # Fewer basis rows need larger coefficients for the same plane.
                eps *= len(landmark_gram) / pair.sample_weight.sum()
            build_dual = partial(dual_on_columns, F, landmark_gram, pair.sample_weight, eps=eps)
        else:
            K, linear = cast(DenseMatrix, space.K).matrix, type(space.kernel) is LinearKernel
            M = row_products(K, pair.sample_weight, linear)
            build_dual = partial(dual_on_rows, K, M, pair.sample_weight, eps=eps, linear=linear)

        def solve_side(own: int) -> tuple[Functions, np.ndarray]:
            is_own = pair.positive == own
            costs = pair.class_weights[1 - own] * np.array(self.c1 if own else self.c2, ndmin=1)
            dual = build_dual(is_own)
            planes, violations = solve_planes(dual, costs, pair.sample_weight[~is_own], self.solver)
            normals, offsets = planes.normalised()
            if landmark_gram is None:
                weight = np.sqrt(pair.class_weights[own])
                return Functions(normals / weight, offsets / weight, violations), 0 * offsets
            radii = break_even(np.abs(product(F, normals) + offsets), is_own, pair.weights)
            return Functions(normals, offsets, violations), radii

        # Side by side only if the two take about as long; otherwise each gets every core in turn.
        even = 0.25 < pair.positive.mean() < 0.75
        sides = thread_map(solve_side, (1, 0)) if even else [*map(solve_side, (1, 0))]
        self.radii_ = np.concatenate([self.radii_, *(radii for _, radii in sides)])
        return Functions.joined([functions for functions, _ in sides])

    def _outputs(self, X: Any) -> np.ndarray:
        return np.abs(super()._outputs(X)) - self.radii_

    def _margins(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[:, 1::2] - outputs[:, ::2]

    def _fit_splits(self, models: Sequence[Self], study: Study) -> list[Fits]:
        return fit_along_paths(self, models, study, partial(super()._fit_splits, study=study))
