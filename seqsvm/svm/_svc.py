"""The plain C-SVM."""

from collections.abc import Sequence

import numpy as np

from seqsvm._solvers.c_svm import c_svm
from seqsvm._solvers.decremental import solve_without_each
from seqsvm._solvers.matrices import DenseMatrix
from seqsvm._solvers.problem import Solution
from seqsvm._solvers.solve import solve_all
from seqsvm.svm._classifier import Pair
from seqsvm.svm._plan import Needs
from seqsvm.svm._single_plane import SinglePlaneClassifier
from seqsvm.svm._spaces import Functions


class KernelSVC(SinglePlaneClassifier):
    """C-support vector classifier: LIBSVM's model, whose `decision_function` is the margin.

    It minimises ``|w|^2 / 2 + C * sum(max(0, 1 - y f(x)))`` (Cortes and Vapnik 1995).

    Parameters
    ----------
    C : float, default=1.0
        The cost of a margin violation.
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
    >>> from seqsvm import KernelSVC, OneHotEncoder
    >>> from seqsvm.datasets import load_splice_junctions
    >>> X, y = load_splice_junctions(return_X_y=True)
    >>> model = make_pipeline(OneHotEncoder(), KernelSVC()).fit(X[::4], y[::4])
    >>> model.score(X[1::4], y[1::4]) > 0.9
    True
    """

    _needs = Needs(matrices_held=1.6)
    predicts_top_score = scores_by_expansion = True
    predict_splits = SinglePlaneClassifier._predict_splits

    def _solve_pair(self, pair: Pair) -> Functions:
        costs = self.C * pair.weights
        return pair.space.solve(lambda K: solve_all([c_svm(K, pair.positive, costs)])[0])

    def _solve_without(
        self, K: DenseMatrix, pair: Pair, subsets: Sequence[np.ndarray]
    ) -> Sequence[Solution]:
        return solve_without_each(c_svm(K, pair.positive, self.C * pair.weights), subsets)
