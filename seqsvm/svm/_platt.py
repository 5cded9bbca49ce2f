"""The C-SVM with probabilities."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np

from seqsvm._folds import kernel_keys
from seqsvm._solvers.c_svm import solve_platt, solve_platt_without_each
from seqsvm._solvers.matrices import DenseMatrix
from seqsvm._solvers.problem import Solution
from seqsvm.svm._classifier import Pair
from seqsvm.svm._multiclass import couple
from seqsvm.svm._plan import Needs
from seqsvm.svm._single_plane import SinglePlaneClassifier
from seqsvm.svm._spaces import Functions, RowSpace


class PlattSVC(SinglePlaneClassifier):
    """C-support vector classifier with Platt's probabilities: the SVM of SVM-EL.

    The SVM is `KernelSVC`'s. A sigmoid (Platt 1999) is fitted to its decision values on five inner
    folds. A row's content, or its group, decides its fold, so a fit is deterministic and does not
    depend on the order of the rows.
    `decision_function` is the log-odds, so it, `predict` and `predict_proba` always agree.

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
        Multiplies `C` for a class, and weighs its rows in the sigmoid's fit.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels. More than two are fitted one against one.
    kernel_ : Kernel
        The kernel, with its gamma worked out.
    support_vectors_, dual_coef_, intercept_ : ndarray
        ``kernel_(X, support_vectors_) @ dual_coef_ + intercept_`` gives each pair's log-odds.
    coef_ : ndarray
        Replaces the first two under the linear kernel: ``X @ coef_.T + intercept_``.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import OneHotEncoder, PlattSVC
    >>> from seqsvm.datasets import load_splice_junctions
    >>> X, y = load_splice_junctions(return_X_y=True)
    >>> model = make_pipeline(OneHotEncoder(), PlattSVC()).fit(X[::4], y[::4])
    >>> model.score(X[1::4], y[1::4]) > 0.9
    True
    >>> model.predict_proba(X[:2]).shape
    (2, 3)
    """

    _needs = Needs(matrices_held=2.0, n_solves=6)
    predicts_top_score = scores_by_expansion = True
    predict_splits = SinglePlaneClassifier._predict_splits
    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(  # type: ignore[override]
        self, X: Any, y: Any, groups: Any = None, *, sample_weight: Any = None
    ) -> Self:
        """Fit the SVM and its sigmoid.

        Parameters
        ----------
        X : array-like, sparse matrix or sequences
            Numeric features, or sequences for a string kernel.
        y : array-like of shape (n_samples,)
            The labels.
        groups : array-like of shape (n_samples,), optional
            The rows of a group share an inner fold.
        sample_weight : array-like of shape (n_samples,), optional
            A row counts as that many copies.

        Returns
        -------
        self
        """
        self._fit(X, y, sample_weight, groups)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class.

        Parameters
        ----------
        X : array-like, sparse matrix or sequences
            Numeric features, or sequences for a string kernel.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns in the order of ``classes_``.
        """
        return self._predict("predict_proba", X)

    def _solve_pair(self, pair: Pair) -> Functions:
        return pair.space.solve(lambda K: solve_platt(K, *self._terms(pair)))

    def _solve_without(
        self, K: DenseMatrix, pair: Pair, subsets: Sequence[np.ndarray]
    ) -> Sequence[Solution | None]:
        return solve_platt_without_each(K, *self._terms(pair), subsets)

    def _terms(self, pair: Pair) -> tuple[np.ndarray, float, np.ndarray, np.ndarray, np.ndarray]:
        if self.kernel == "precomputed" and pair.data.groups is None:
            keys = kernel_keys(cast(DenseMatrix, cast(RowSpace, pair.space).K).matrix)
        else:
            keys = pair.data.fold_keys[pair.index]
        return pair.positive, self.C, pair.weights, pair.sample_weight, keys

    def _class_scores(self, margins: np.ndarray, n_classes: int) -> np.ndarray:
        return np.log(couple(margins, n_classes))

    def _answer(self, method: str, outputs: np.ndarray, classes: Any) -> np.ndarray:
        if method == "predict_proba":
            return couple(outputs, len(classes))
        return super()._answer(method, outputs, classes)
