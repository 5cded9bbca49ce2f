"""The checked rows of a fit, and a test for text where numbers may be expected."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from seqsvm._folds import fold_keys


@dataclass(frozen=True)
class TrainingSet:
    """Features or base codes, with a target, a weight and perhaps a group for each row."""

    X: Any
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None

    def __getitem__(self, index: np.ndarray) -> "TrainingSet":
        if np.array_equal(index, np.arange(len(self.y))):
            return self
        groups = None if self.groups is None else self.groups[index]
        return TrainingSet(self.X[index], self.y[index], self.weights[index], groups)

    @cached_property
    def fold_keys(self) -> np.ndarray:
        """What decides each row's inner fold."""
        return fold_keys(self.X, self.groups)


def holds_text(X: Any) -> bool:
    """Return whether the first row of `X` holds a sequence, a record or a path."""
    if sparse.issparse(X) or getattr(getattr(X, "dtype", None), "kind", "O") in "biuf":
        return False
    if hasattr(X, "iloc"):
        X = X.iloc[:1].to_numpy()
    first = X[:1] if isinstance(X, list | tuple | np.ndarray) and np.iterable(X) else [X]
    cells = (row if isinstance(row, list | tuple | np.ndarray) else [row] for row in first)
    return any(_is_text(cell) for row in cells for cell in row)


def _is_text(cell: Any) -> bool:
    if isinstance(cell, str | bytes):
        return cell.strip()[:1].isalpha() or not cell.strip()[-1:].isdigit()
    return isinstance(cell, os.PathLike) or any(
        hasattr(cell, name) for name in ("reverse_complement", "sequence", "codes")
    )
