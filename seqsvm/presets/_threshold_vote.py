"""A soft vote that still finds a rare class."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.utils import indexable
from sklearn.utils.validation import column_or_1d

from seqsvm._folds import assign_folds, check_groups, fold_keys, inner_splits
from seqsvm._runtime.weights import check_weights
from seqsvm._solvers.sigmoid import fit_sigmoids
from seqsvm.ensemble import SoftVotingEnsemble
from seqsvm.presets._threshold import best_threshold, predict_by_threshold
from seqsvm.reuse import Candidate, Outcome, Study, predict_splits

_LEAST_BALANCED_SHARE = 0.44
_ENOUGH_RARE_ROWS = 500


class ThresholdVotingEnsemble(SoftVotingEnsemble):
    """A `SoftVotingEnsemble` whose `predict` allows for two classes of unequal size.

    A member that knows nothing answers with the class shares, which can keep the mean probability
    of a rare class below one half on every row. So if the smaller class has under 44% of the rows,
    the threshold is the one with the best MCC on inner folds, which takes up to five more fits.

    Parameters
    ----------
    estimators, weights, n_jobs
        As in `SoftVotingEnsemble`.

    Attributes
    ----------
    threshold_ : float or None
        With two classes, the probability from which ``classes_[1]`` is predicted.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.dummy import DummyClassifier
    >>> from seqsvm import PlattSVC
    >>> from seqsvm.presets import ThresholdVotingEnsemble
    >>> X, y = np.r_[0:90, 200:210][:, None], np.arange(100) // 90
    >>> members = [("svm", PlattSVC()), ("blind", DummyClassifier())]
    >>> ThresholdVotingEnsemble(members, weights=(1, 2)).fit(X, y).predict([[50], [205]])
    array([0, 1])
    """

    predicts_by_threshold = True
    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit every member, and choose the threshold.

        Parameters
        ----------
        X, y, groups, sample_weight
            As in `SoftVotingEnsemble.fit`.

        Returns
        -------
        self
        """
        super().fit(X, y, groups, sample_weight)
        y = column_or_1d(y)
        groups, weights = check_groups(groups, len(y)), check_weights(sample_weight, len(y))
        self.threshold_ = 0.5 if len(self.classes_) == 2 else None
        if not _is_unbalanced(y, weights):
            return self

        (X,), rows = indexable(X), np.flatnonzero(weights)
        labels = (y == self.classes_[1]).astype(np.intp)
        masks = inner_splits(assign_folds(fold_keys(X, groups)[rows], labels[rows]), labels[rows])
        n_folds = int(np.ceil(len(masks) * _ENOUGH_RARE_ROWS / np.bincount(labels[rows]).min()))
        splits = [(rows[train], rows[test]) for train, test in masks[:n_folds]]
        params = {} if sample_weight is None else {"sample_weight": weights}
        study = Study(X, y, splits, ("predict_proba",), groups, fit_params=params)
        votes = []
        for outcome in predict_splits(SoftVotingEnsemble(**self.get_params(False)), [{}], study)[0]:
            if isinstance(outcome, Exception):
                raise outcome
            votes.append(outcome.outputs["predict_proba"][:, 1])

        # The labels of a rare class are few, and calibrated probabilities steady them.
        vote, tested = np.concatenate(votes), np.concatenate([test for _, test in splits])
        labels, weights = labels[tested], weights[tested]
        log_odds = logit(vote, dtype=float).clip(-30, 30)
        slope, intercept = fit_sigmoids(log_odds[None], labels == 1, weights[None])
        self.threshold_ = best_threshold(
            vote, (labels + expit(slope * log_odds + intercept)) / 2, weights
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return ``classes_[1]`` from `threshold_` on; with more classes, the likeliest.

        Parameters
        ----------
        X : array-like
            Whatever the members take.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return predict_by_threshold(self.predict_proba(X), self.classes_, self.threshold_)

    def predict_splits(
        self, candidates: Sequence[Candidate], study: Study
    ) -> list[list[Outcome] | None]:
        """Share work as the plain vote does, if no split needs a threshold of its own."""
        y = column_or_1d(study.y)
        if any(_is_unbalanced(y[train], np.ones(len(train))) for train, _ in study.splits):
            return [None] * len(candidates)
        return super().predict_splits(candidates, study)

    @staticmethod
    def _winners(probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Return the labels of a shared fit, whose threshold is one half."""
        return predict_by_threshold(probabilities, classes, 0.5 if len(classes) == 2 else None)


def _is_unbalanced(y: np.ndarray, weights: np.ndarray) -> bool:
    totals = np.bincount(np.unique(y, return_inverse=True)[1], weights)
    totals = totals[totals > 0]
    return len(totals) == 2 and totals.min() < _LEAST_BALANCED_SHARE * totals.sum()
