"""The folds of a search or a calibration whose ``cv`` is a number."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)

from seqsvm._folds.copies import check_groups, copy_numbers, first_rows, join

Split = tuple[np.ndarray, np.ndarray]


class InnerFolds(BaseCrossValidator):
    """scikit-learn's unshuffled folds, changed only to keep copies and groups together.

    This is what an integer ``cv`` means in `PSOSearchCV`, and inside a model under `evaluate`.

    Parameters
    ----------
    n_splits : int or None, default=5
        The number of folds; None is 5.
    stratify : bool, default=True
        Whether to spread each class evenly, if ``y`` holds classes.

    Examples
    --------
    >>> from seqsvm.model_selection import InnerFolds
    >>> [test.tolist() for _, test in InnerFolds(2).split(["AACC", "AGAG", "GGTT"])]
    [[0, 2], [1]]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012  (scikit-learn's convention)

    def __init__(self, n_splits: int | None = 5, *, stratify: bool = True) -> None:
        self.n_splits = n_splits
        self.stratify = stratify

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return int(check_cv(self.n_splits).n_splits)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the row numbers of each training and test set."""
        copies = copy_numbers(X)
        groups = check_groups(groups, len(copies))
        units, plain = join(copies, groups), check_cv(self.n_splits, y, classifier=self.stratify)
        first = first_rows(units)
        if len(first) < min(plain.n_splits, len(units)):
            raise ValueError(
                f"The {len(units)} rows form only {len(first)} groups or sets of copies: fewer "
                f"groups than the {plain.n_splits} folds. Use fewer folds or finer groups."
            )
        if groups is None or len(first) == copies.max() + 1 < len(units):
            # Only copies tie rows: split the distinct ones, and let the copies follow.
            for _, test in plain.split(first, None if y is None else np.asarray(y)[first]):
                tested = np.isin(units, test)
                yield np.flatnonzero(~tested), np.flatnonzero(tested)
        else:
            yield from _by_group(plain).split(units, y, groups[first][units])


def draw_folds(cv: Any, estimator: Any, X: Any, y: Any, groups: Any) -> list[Split]:
    """Return the splits of `InnerFolds`, stratified if `estimator` is a classifier."""
    return list(InnerFolds(cv, stratify=is_classifier(estimator)).split(X, y, groups))


def group_splitter(cv: int | None, estimator: Any, y: Any) -> Any:
    """Return the splitter that scikit-learn reads `cv` as, in the form that keeps groups whole."""
    return _by_group(check_cv(cv, y, classifier=is_classifier(estimator)))


def _by_group(plain: Any) -> Any:
    kind = StratifiedGroupKFold if isinstance(plain, StratifiedKFold) else GroupKFold
    return kind(plain.n_splits)
