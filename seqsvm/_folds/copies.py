"""Tell which rows are copies, and tie copies and groups into units that no split may cut."""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from seqsvm._folds.rows import (
    as_table,
    as_texts,
    content_keys,
    is_dna,
    is_numeric,
    sequence_keys,
)
from seqsvm._sequence import UNKNOWN, Codes

_CELLS_SAMPLED = 9
_SHORTEST_SEQUENCE = 6  # a column of shorter words holds alleles or categories
_FEWEST_UNITS = 5
# A barcode ties together at most so many rows, or this share of them. A primer ties more.
_FEW_ROWS, _SMALL_SHARE = 10, 0.055
_MUCH_LONGER = 1.5
_ROUNDING = 1e-6  # of a typical squared distance
# The three ways in which one-hot columns can pair complementary bases, and a code for no column.
_ALPHABETS = np.array([[0, 1, 2, 3, UNKNOWN], [0, 3, 1, 2, UNKNOWN], [0, 1, 3, 2, UNKNOWN]], "u1")


def copy_numbers(X: Any) -> np.ndarray:
    """Return a number for each row, shared by copies of a sequence on either strand.

    A table with sequence columns is judged by those. Other rows are copies if they are equal but
    for their names, unless their features are so coarse that unrelated ones would agree by chance.
    """
    table = as_table(X)
    if not all(table.shape):
        return np.arange(table.shape[0])
    if is_numeric(table):
        return _numeric_copies(table)
    if columns := sequence_columns(table):
        return columns[-1][1]
    is_name = [isinstance(column[0], str) and _all_differ(column) for column in table.T]
    table = table[:, np.logical_not(is_name)].astype(str)
    return _unless_by_chance(number_by_appearance(map(tuple, table.tolist())), table.T)


def _all_differ(column: np.ndarray) -> bool:
    return len(set(map(str, column))) == len(column)


def sequence_columns(table: np.ndarray) -> list[tuple[list[str], np.ndarray]]:
    """Return each column that identifies rows, with the copy numbers from it and those before.

    Rows that agree in any of them are copies, since a model may read just one. The columns with
    the most distinct bases come first. Unless a later one is much longer, it counts only if it
    ties few rows together, so that a shared primer does not chain them all.
    """
    n_rows, alone, columns = len(table), table.shape[1] == 1, []
    for column in table.T:
        sample = as_texts(column[:: max(n_rows // _CELLS_SAMPLED, 1)])
        length, dna = np.median(list(map(len, sample))), 2 * sum(map(is_dna, sample)) > len(sample)
        if alone or (dna and length >= _SHORTEST_SEQUENCE):
            texts = as_texts(column)
            keys = content_keys(texts).tolist()
            if alone:  # other text is a document, unless it has as few values as a category
                numbers = number_by_appearance(keys)
                return [(texts, numbers)] if dna or (numbers.max() + 1) ** 2 > n_rows else []
            # A missing value, however it is spelled, ties its row to no other.
            for row in np.flatnonzero(np.fromiter(map(len, texts), int) < _SHORTEST_SEQUENCE):
                keys[row] = -1 - row
            columns.append((texts, number_by_appearance(keys), length))
    copies, longest, chosen = np.arange(n_rows), 0.0, []
    for texts, numbers, length in sorted(columns, key=lambda c: -c[1].max() * c[2]):
        sizes = np.bincount(tied := join(copies, numbers))
        few_rows = max(_FEW_ROWS, _SMALL_SHARE * n_rows, 2 * np.bincount(copies).max())
        can_be_split = len(sizes) >= min(_FEWEST_UNITS, n_rows / 2)
        if can_be_split and (length > _MUCH_LONGER * longest or sizes.max() <= few_rows):
            copies, longest = tied, max(longest, length)
            chosen.append((texts, copies))
    return chosen


def _numeric_copies(table: Any) -> np.ndarray:
    if sparse.issparse(table):
        table = table.copy()
        table.sum_duplicates()
        table.eliminate_zeros()
        spans = pairwise(table.indptr.tolist())
        rows = ((table.indices[a:b].tobytes(), table.data[a:b].tobytes()) for a, b in spans)
        columns = (table[:, [j]].toarray() for j in np.unique(table.indices))
    elif _is_kernel_matrix(table):
        return _unless_by_chance(kernel_copies(table), table.T)
    else:
        rows = ((row + 0).tobytes() for row in table)  # adding zero gives -0.0 the bytes of 0.0
        columns = table.T
    if (bases := _one_hot_bases(table)) is None:
        return _unless_by_chance(number_by_appearance(map(hash, rows)), columns)
    readings = (sequence_keys(Codes.from_matrix(codes[bases])) for codes in _ALPHABETS)
    copies = min((number_by_appearance(keys.tolist()) for keys in readings), key=np.max)
    return _unless_by_chance(copies, columns)


def _is_kernel_matrix(table: np.ndarray) -> bool:
    is_square = table.dtype.kind == "f" and table.shape[0] == table.shape[1]
    return is_square and all(np.allclose(table[i], table[:, i]) for i in (0, len(table) // 2, -1))


def kernel_copies(K: np.ndarray) -> np.ndarray:
    """Return a number for each row, shared by rows whose distance is no more than rounding."""
    diagonal, firsts = K.diagonal().copy(), []
    for own, row in zip(diagonal, K, strict=True):
        squared_distances = np.abs(own + diagonal - 2 * row)
        firsts.append(np.argmax(squared_distances <= _ROUNDING * np.median(squared_distances)))
    return number_by_appearance(components(len(K), np.arange(len(K)), np.array(firsts)).tolist())


def _one_hot_bases(table: Any) -> np.ndarray | None:
    """Return which of each four columns is set (-1 for none), or None if that is not the layout."""
    n_rows, width = table.shape
    if width % 4 or not n_rows * width / 8 < (ones := table == 1).sum() == (table != 0).sum():
        return None
    ones = (ones.toarray() if sparse.issparse(ones) else ones).reshape(n_rows, -1, 4).view(np.int8)
    if (ones @ np.ones(4, np.int8)).max() > 1:
        return None
    return ones @ np.arange(1, 5, dtype=np.int8) - 1


def _unless_by_chance(copies: np.ndarray, columns: Iterable[np.ndarray]) -> np.ndarray:
    """Return `copies` if the columns allow far more rows than there are, else distinct numbers."""
    n_rows, possible_rows = len(copies), 1
    if copies[-1] < n_rows - 1:
        for column in columns:
            possible_rows *= len(np.unique(column))
            if possible_rows > n_rows**2:
                return copies
    return np.arange(n_rows)


def check_groups(groups: Any, n_rows: int) -> np.ndarray | None:
    """Return a label for each row, or None. Where text and numbers mix, 22 and "22" are one."""
    if groups is None:
        return None
    labels = np.asarray(groups)
    if labels.shape not in [(n_rows,), (n_rows, 1)]:
        raise ValueError(
            f"groups must have one label for each of the {n_rows} rows; got shape {labels.shape}."
        )
    labels = labels.ravel()
    if labels.dtype == object and len({isinstance(label, str) for label in labels}) > 1:
        return np.array(list(map(str, labels)), object)
    return labels


def join(copies: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Return each row's unit: rows tied by any chain of copies and groups share one."""
    if groups is None:
        return copies
    group_nodes = copies.max() + 1 + number_by_appearance(groups.tolist())
    tied = components(group_nodes.max() + 1, copies, group_nodes)
    return number_by_appearance(tied[copies].tolist())


def first_rows(units: np.ndarray) -> np.ndarray:
    """Return the first row of each unit."""
    return np.unique(units, return_index=True)[1]


def components(n_nodes: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a number for each node, shared by nodes that the given pairs connect."""
    graph = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(n_nodes, n_nodes))
    return connected_components(graph, directed=False)[1]


def number_by_appearance(keys: Iterable[Hashable]) -> np.ndarray:
    """Return 0 for each key that equals the first, 1 for the next new one, and so on."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)
