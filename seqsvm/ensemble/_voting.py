"""The soft vote of SVM-EL."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Bunch, Tags, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from seqsvm._folds import check_groups, fold_keys
from seqsvm._runtime.weights import check_weights
from seqsvm._runtime.workers import Workers
from seqsvm.ensemble._calibration import calibrate, calibration_splits, to_probabilities
from seqsvm.ensemble._members import named_members, voting_members
from seqsvm.ensemble._refits import predict_votes
from seqsvm.metrics import check_class_labels
from seqsvm.reuse import Candidate, Outcome, Study, fit_with_groups, predict_splits, rows_of


class SoftVotingEnsemble(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Average the probabilities of several classifiers; the largest mean wins.

    Each member gets `X` as it is, so pipelines with different encoders can vote on raw sequences.
    A member with only a ``decision_function`` gets Platt's sigmoid, fitted on five held-out folds.

    Parameters
    ----------
    estimators : list of (str, classifier)
        The members. ``set_params(name=...)`` replaces one, or leaves it out with ``"drop"``;
        ``name__parameter`` reaches inside it.
    weights : sequence of float, optional
        One for each member; equal by default.
    n_jobs : int, optional
        The number of members to fit at once.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    estimators_ : list
        The fitted members. `named_estimators_` has them by name.
    names_, weights_ : list
        Their names and weights.
    sigmoids_ : list of ndarray or None
        The slopes and intercepts of each calibrated member.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import KmerEncoder, OneHotEncoder, PlattSVC, SoftVotingEnsemble, TwinSVC
    >>> from seqsvm.datasets import load_splice_junctions
    >>> X, y = load_splice_junctions(return_X_y=True)
    >>> members = [
    ...     ("words", make_pipeline(KmerEncoder(3), PlattSVC())),
    ...     ("places", make_pipeline(OneHotEncoder(), TwinSVC())),
    ... ]
    >>> model = SoftVotingEnsemble(members, weights=[1, 2]).fit(X[::8], y[::8])
    >>> model.predict_member_proba(X[:5])["places"].shape
    (5, 3)
    """

    predicts_top_score = True
    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        estimators: Sequence[tuple[str, Any]],
        *,
        weights: Sequence[float] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.weights = weights
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit every member.

        Parameters
        ----------
        X : array-like
            Whatever the members take.
        y : array-like of shape (n_samples,)
            The labels.
        groups : array-like of shape (n_samples,), optional
            The rows of a group share an inner fold, in every member.
        sample_weight : array-like of shape (n_samples,), optional
            A row counts as that many copies. Each member must take weights too.

        Returns
        -------
        self
            The fitted ensemble.
        """
        members = voting_members(self.estimators, self.weights)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_class_labels(y)
        check_classification_targets(y)
        groups = check_groups(groups, len(y))
        weights = None if sample_weight is None else check_weights(sample_weight, len(y))
        # Rows of weight zero are absent, from the classes too; a kernel matrix has to stay square.
        if weights is not None and not weights.all() and not get_tags(self).input_tags.pairwise:
            kept = np.flatnonzero(weights)
            X, y, groups, weights = (rows_of(v, kept) for v in indexable(X, y, groups, weights))
        tasks = [(member.estimator, X, y, groups, weights) for member in members]
        fitted = Workers(self.n_jobs).map(_fit_member, tasks)
        self.estimators_ = [model for model, _ in fitted]
        self.sigmoids_ = [sigmoids for _, sigmoids in fitted]
        self.names_ = [member.name for member in members]
        self.weights_ = [member.weight for member in members]
        self.classes_ = np.unique(y)
        return self

    def predict_member_proba(self, X: Any) -> dict[str, np.ndarray]:
        """Return each member's probabilities.

        Parameters
        ----------
        X : array-like
            Whatever the members take.

        Returns
        -------
        dict of str to ndarray of shape (n_samples, n_classes)
            By the member's name.
        """
        check_is_fitted(self, "estimators_")
        return {
            name: model.predict_proba(X)
            if sigmoids is None
            else to_probabilities(model.decision_function(X), sigmoids)
            for name, model, sigmoids in zip(
                self.names_, self.estimators_, self.sigmoids_, strict=True
            )
        }

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the weighted mean of the members' probabilities.

        Parameters
        ----------
        X : array-like
            Whatever the members take.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns in the order of ``classes_``.
        """
        return np.average(list(self.predict_member_proba(X).values()), 0, self.weights_)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with the largest mean probability.

        Parameters
        ----------
        X : array-like
            Whatever the members take.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        return self._winners(self.predict_proba(X), self.classes_)

    @staticmethod
    def _winners(probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return classes[probabilities.argmax(axis=1)]

    def predict_splits(
        self, candidates: Sequence[Candidate], study: Study
    ) -> list[list[Outcome] | None]:
        """Refit each member through its own shortcut; see `seqsvm.reuse.predict_splits`."""

        def weights_of(params: Candidate) -> list[float]:
            members = voting_members(self.estimators, params.get("weights", self.weights))
            return [member.weight for member in members]

        members = voting_members(self.estimators, None)
        return predict_votes(members, candidates, study, weights_of, self._winners)

    @property
    def named_estimators_(self) -> Bunch:
        """The fitted members, by name."""
        return Bunch(**dict(zip(self.names_, self.estimators_, strict=True)))

    @property
    def n_features_in_(self) -> int:
        """The number of features that the first member saw, if it counts them."""
        return int(self.estimators_[0].n_features_in_)

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The names of the features that the first member saw, if it keeps them."""
        return self.estimators_[0].feature_names_in_

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters; with `deep`, each member and its parameters too."""
        params: dict[str, Any] = super().get_params(deep=False)
        for name, member in named_members(self.estimators).items() if deep else ():
            params[name] = member
            if hasattr(member, "get_params"):
                params.update({f"{name}__{key}": v for key, v in member.get_params().items()})
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, replace members by name, and set theirs by ``name__parameter``."""
        self.estimators = params.pop("estimators", self.estimators)
        if params.keys() & named_members(self.estimators).keys():
            self.estimators = [(name, params.pop(name, old)) for name, old in self.estimators]
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        members = named_members(self.estimators).values()
        inputs = [get_tags(member).input_tags for member in members if member != "drop"]
        tags.input_tags.sparse = all(member.sparse for member in inputs)
        tags.input_tags.pairwise = any(member.pairwise for member in inputs)
        tags.input_tags.allow_nan = all(member.allow_nan for member in inputs)
        return tags


def _fit_member(
    member: Any, X: Any, y: np.ndarray, groups: Any, weights: np.ndarray | None
) -> tuple[Any, np.ndarray | None]:
    params = {} if weights is None else {"sample_weight": weights}
    model = fit_with_groups(clone(member), X, y, groups, **params)
    if hasattr(model, "predict_proba"):
        return model, None
    (X,) = indexable(X)
    splits = calibration_splits(np.arange(len(y)), fold_keys(X, groups), y)
    study = Study(X, y, splits, ("decision_function",), groups, fit_params=params)
    (outcomes,) = predict_splits(member, [{}], study)
    return model, calibrate(outcomes, splits, y, check_weights(weights, len(y)))
