"""Inner folds that follow from a row's content or group, not from its position.

So a model does not depend on the order of its rows, copies share a fold, and leaving one row
out leaves the folds of the others alone.
"""

from typing import Any

import numpy as np

from seqsvm._folds.copies import first_rows, kernel_copies, sequence_columns
from seqsvm._folds.rows import (
    as_table,
    content_keys,
    is_numeric,
    mix,
    row_keys,
    sequence_keys,
    text_keys,
)
from seqsvm._sequence import Codes

N_FOLDS = 5
_N_SEEDS = 16
_MOST_OF_A_CLASS = 0.75


def fold_keys(X: Any, groups: Any) -> np.ndarray:
    """Return the hash of each row's content; with `groups`, a column for them comes before it.

    Both strands of a sequence have one key. In a table, the longest sequence column decides.
    """
    if groups is not None:
        return np.column_stack([text_keys(np.asarray(groups).tolist()), fold_keys(X, None)])
    if isinstance(X, Codes):
        return sequence_keys(X)
    if is_numeric(table := as_table(X)):
        return row_keys(table)
    if not (columns := [texts for texts, _ in sequence_columns(table)]):
        return text_keys(table.tolist())
    return content_keys(max(columns, key=lambda texts: sum(map(len, texts))))


def kernel_keys(K: np.ndarray) -> np.ndarray:
    """Return `fold_keys` for a kernel matrix, whose columns move and repeat with its rows."""
    distinct = first_rows(copies := kernel_copies(K))
    shift = np.abs(K.diagonal()).max()  # so that single precision also hides rounding near zero
    entries = (np.sort(K[row, distinct] + shift)[None] for row in distinct)
    return np.concatenate([row_keys(row) for row in entries])[copies]


def deciding_keys(keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return one of each row's `fold_keys`: its group's, unless that holds most of its class.

    Such a group would be predicted from the few other rows, which says nothing of the whole fit.
    """
    if keys.ndim == 1:
        return keys
    sizes = np.bincount(labels := labels.astype(np.intp))
    cells = np.unique(keys[:, 0], return_inverse=True)[1] * len(sizes) + labels
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.where(counts[cell] > _MOST_OF_A_CLASS * sizes[labels], keys[:, 1], keys[:, 0])


def assign_folds(keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each row's fold. Try 16 hash seeds, and keep the best class coverage."""
    keys, n_classes = deciding_keys(keys, labels), int(labels.max()) + 1
    best, widest = keys, (-1, -1)
    for seed in range(_N_SEEDS):
        folds = (mix(mix(keys) + np.uint64(seed)) % np.uint64(N_FOLDS)).astype(np.intp)
        coverage = np.count_nonzero(fold_counts(folds, labels, n_classes), axis=1)
        if (coverage.min(), coverage.sum()) > widest:
            best, widest = folds, (coverage.min(), coverage.sum())
        if coverage.min() == N_FOLDS:
            break
    return best


def fold_counts(folds: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the number of rows of each class (rows) in each fold (columns)."""
    cells = np.bincount(labels * N_FOLDS + folds, minlength=n_classes * N_FOLDS)
    return cells.reshape(n_classes, N_FOLDS)


def inner_splits(folds: np.ndarray, labels: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return (train, test) masks. A class that lies wholly in one fold stays in training too."""
    counts = fold_counts(folds, labels, int(labels.max()) + 1)
    confined = (np.count_nonzero(counts, axis=1) == 1)[labels]
    return [((folds != fold) | confined, folds == fold) for fold in np.unique(folds)]
