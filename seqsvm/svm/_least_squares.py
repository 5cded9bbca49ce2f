"""The least-squares SVM."""

from collections.abc import Sequence

import numpy as np

from seqsvm._solvers.break_even import break_even
from seqsvm._solvers.least_squares import solve_least_squares, solve_least_squares_without_each
from seqsvm._solvers.matrices import DenseMatrix, Matrix
from seqsvm._solvers.problem import Solution
from seqsvm.svm._classifier import Pair
from seqsvm.svm._plan import Needs
from seqsvm.svm._single_plane import SinglePlaneClassifier
from seqsvm.svm._spaces import ColumnSpace, Functions


class LeastSquaresSVC(SinglePlaneClassifier):
    """Least-squares support vector classifier: kernel ridge regression on labels of -1 and 1.

    It minimises ``|w|^2 / 2 + C * sum((y - f(x))^2) / 2`` (Suykens and Vandewalle 1999).
    Unless gamma is "scale", `seqsvm.evaluate` gets its whole jackknife in closed form.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a squared error.
    kernel : {"rbf", "linear", "precomputed"}, callable or Kernel, default="rbf"
        With a string kernel of `seqsvm.kernels`, X is raw sequences.
    gamma, gamma_factor, blocks : default="scale", 1.0 and None
        For ``kernel="rbf"``, as in `seqsvm.kernels.RBFKernel`.
    n_components : int, optional
        Use a reduced kernel on this many landmarks: time and memory are then linear in the rows.
    max_exact_rows : int, default=0
        Up to this many training rows the kernel stays exact, despite `n_components`.
    class_weight : dict or "balanced", optional
        Multiplies `C` for a class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels. More than two are fitted one against one.
    kernel_ : Kernel
        The kernel, with its gamma worked out.
    support_vectors_, dual_coef_, intercept_ : ndarray
        ``kernel_(X, support_vectors_) @ dual_coef_ + intercept_`` gives each pair's margin.
    coef_ : ndarray
        Replaces the first two under the linear kernel: ``X @ coef_.T + intercept_``.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import LeastSquaresSVC, OneHotEncoder
    >>> from seqsvm.datasets import load_splice_junctions
    >>> X, y = load_splice_junctions(return_X_y=True)
    >>> model = make_pipeline(OneHotEncoder(), LeastSquaresSVC()).fit(X[::4], y[::4])
    >>> model.score(X[1::4], y[1::4]) > 0.9
    True
    """

    _needs = Needs(matrices_held=2.3)
    predicts_top_score = scores_by_expansion = True
    predict_splits = SinglePlaneClassifier._predict_splits

    def _solve_pair(self, pair: Pair) -> Functions:
        def solve(K: Matrix) -> Solution:
            solution = solve_least_squares(K, 2.0 * pair.positive - 1, self._costs(pair))
            if not isinstance(pair.space, ColumnSpace) or pair.space.landmarks is None:
                return solution
            # A regression on few columns seldom rises above zero for a rare class.
            (line,) = break_even(solution.values[:, None], ~pair.positive, pair.weights)
            return solution._replace(bias=solution.bias - line)

        return pair.space.solve(solve)

    def _solve_without(
        self, K: DenseMatrix, pair: Pair, subsets: Sequence[np.ndarray]
    ) -> Sequence[Solution]:
        targets = 2.0 * pair.positive - 1
        return solve_least_squares_without_each(K, targets, self._costs(pair), subsets)

    def _costs(self, pair: Pair) -> np.ndarray:
        # Far below this cap 1 / cost is already lost in rounding; above it, products overflow.
        return np.minimum(self.C * pair.weights, 1e100)
