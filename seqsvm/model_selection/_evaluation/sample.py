"""Check the rows, targets and groups that are to be split."""

from typing import Any, NamedTuple

import numpy as np

from seqsvm._folds import as_rows, check_groups, copy_numbers, count_rows, join
from seqsvm.metrics import as_labels, as_values, as_vector, check_class_labels

_MOST_STRATA = 10
_UNITS_IN_A_STRATUM = 10
_MOST_NUMBERED_CLASSES, _SMALLEST_CLASS = 20, 5


class Sample(NamedTuple):
    """Checked input. A unit is a set of rows tied by copies or groups, which no split may cut."""

    X: Any
    y: np.ndarray
    groups: np.ndarray | None
    classes: np.ndarray | None  # None in a regression
    strata: np.ndarray  # each row's place in `classes`, or its band of similar values
    copies: np.ndarray
    units: np.ndarray


def check_sample(X: Any, y: Any, groups: Any, regression: bool | None = None) -> Sample:
    """Return the input as a `Sample`; by default `y` tells whether this is a regression."""
    X = as_rows(X)
    if getattr(X, "ndim", 0) == 1 and X.dtype.kind in "biuf":
        raise ValueError(
            "X must hold sequences, or features with a row for each sequence; got a 1-D array "
            "of numbers. For a single feature, pass X.reshape(-1, 1)."
        )
    n_rows = count_rows(X)
    if regression is None:
        regression = y is None or _holds_values(as_vector(y, "y"))
        y = np.zeros(n_rows) if y is None else y
    y = as_values(y, "y") if regression else as_labels(y, "y")
    groups = None if groups is None else as_vector(groups, "groups")
    for name, values in [("y", y), ("groups", groups)]:
        if values is not None and len(values) != n_rows:
            raise ValueError(f"X has {n_rows} rows, but {name} has {len(values)}.")
    groups, copies = check_groups(groups, n_rows), copy_numbers(X)
    units = join(copies, groups)
    if regression:
        return Sample(X, y, groups, None, _bands(y, units), copies, units)
    check_class_labels(y)
    classes, strata = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y holds only one class, {classes.item()!r}; at least two are needed.")
    return Sample(X, y, groups, classes, strata, copies, units)


def _holds_values(y: np.ndarray) -> bool:
    """Return whether `y` has fractions, or many numbers of which some are rare."""
    y = np.array(y.tolist()) if y.dtype == object else y
    if y.dtype.kind not in "iuf":
        return False
    values, counts = np.unique(y, return_counts=True)
    are_counts = len(values) > _MOST_NUMBERED_CLASSES and counts.min() < _SMALLEST_CLASS
    return bool(are_counts or (values != values.round()).any())


def _bands(y: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return each row's stratum: units ranked by their mean value, and cut into equal bands."""
    means = np.bincount(units, y) / np.bincount(units)
    n_strata = np.clip(len(means) // _UNITS_IN_A_STRATUM, 1, _MOST_STRATA)
    return (means.argsort(kind="stable").argsort() * n_strata // len(means))[units]
