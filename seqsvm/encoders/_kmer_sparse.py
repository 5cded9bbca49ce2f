"""Count k-mers into a sparse matrix, in memory that does not grow with 4**k."""

import numpy as np
from scipy import sparse

from seqsvm._runtime.jit import jit
from seqsvm._runtime.memory import require_memory
from seqsvm._sequence import Codes
from seqsvm.encoders._base import allocate_features, for_row_blocks, index_dtype
from seqsvm.encoders._kmer_counts import count_dense, list_columns, require_room, word_dtype
from seqsvm.encoders._words import count_columns

_ROWS_SORTED_AT_ONCE = 32  # spreads the cost of a call to NumPy over short rows
_REMEDY = "Encode fewer sequences at a time."


def count_sparse(
    sequences: Codes, k: int, canonical: bool, normalize: bool, dtype: np.dtype
) -> sparse.csr_array:
    """Return the k-mer counts, with sorted indices."""
    shape = len(sequences), count_columns(k, canonical)
    if shape[0] * shape[1] > len(sequences.codes):
        return _count_by_sorting(sequences, k, canonical, normalize, dtype)
    counts = allocate_features(shape, dtype, _REMEDY)  # with few columns, a tally beats a sort
    count_dense(sequences, k, canonical, normalize, counts, first_column=0)
    data, indices, indptr = _allocate(np.count_nonzero(counts, axis=1), shape[1], dtype)
    _drop_zeros(counts, indptr, indices, data)
    return sparse.csr_array((data, indices, indptr), shape)


def _count_by_sorting(
    sequences: Codes, k: int, canonical: bool, normalize: bool, dtype: np.dtype
) -> sparse.csr_array:
    n_rows, n_columns = len(sequences), count_columns(k, canonical)
    n_bytes = len(sequences.codes) * np.dtype(word_dtype(k)).itemsize
    require_memory(n_bytes, f"Listing the {k}-mers", _REMEDY)
    words = np.empty(len(sequences.codes), word_dtype(k))
    starts, stops, n_distinct, peaks = np.zeros((4, n_rows), np.int64)

    def sort(rows: slice) -> None:
        first = sequences.offsets[rows.start]
        bounds = first + list_columns(sequences, rows, k, canonical, words[first:])
        starts[rows], stops[rows] = bounds[:-1], bounds[1:]
        _sort_each_row(words, bounds, k)
        _count_runs(words, bounds, n_distinct[rows])

    for_row_blocks(sort, sequences)
    data, indices, indptr = _allocate(n_distinct, n_columns, dtype)

    def store(rows: slice) -> None:
        kept = slice(indptr[rows.start], indptr[rows.stop])
        spans = starts[rows], stops[rows]
        _store_runs(words, *spans, 4**k - 1, normalize, indices[kept], data[kept], peaks[rows])

    for_row_blocks(store, sequences)
    require_room(peaks, dtype, k)
    return sparse.csr_array((data, indices, indptr), shape=(n_rows, n_columns))


def _allocate(
    row_sizes: np.ndarray, n_columns: int, dtype: np.dtype
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the data and indices of a CSR matrix, still to be filled, and its indptr."""
    n_stored = int(row_sizes.sum())
    index = np.dtype(index_dtype(max(n_stored, n_columns)))
    require_memory(n_stored * (index.itemsize + dtype.itemsize), "The sparse matrix", _REMEDY)
    indptr = np.zeros(len(row_sizes) + 1, index)
    row_sizes.cumsum(out=indptr[1:])
    return np.empty(n_stored, dtype), np.empty(n_stored, index), indptr


def _sort_each_row(words: np.ndarray, bounds: np.ndarray, k: int) -> None:
    """Sort several rows a call, kept apart by their numbers in the bits that words leave free."""
    group = min(_ROWS_SORTED_AT_ONCE, 2 ** (8 * words.itemsize - 2 * k))
    _tag_rows(words, bounds, group, 2 * k)
    for row in range(0, len(bounds) - 1, group):
        words[bounds[row] : bounds[min(row + group, len(bounds) - 1)]].sort()


@jit()
def _drop_zeros(
    counts: np.ndarray, indptr: np.ndarray, indices: np.ndarray, data: np.ndarray
) -> None:
    for row in range(len(counts)):
        slot, column = indptr[row], 0
        while slot < indptr[row + 1]:
            # A zero is written and then overwritten: where zeros lie cannot be predicted.
            count = counts[row, column]
            indices[slot], data[slot] = column, count
            slot += count != 0
            column += 1


@jit()
def _tag_rows(words: np.ndarray, bounds: np.ndarray, group: int, shift: int) -> None:
    for row in range(len(bounds) - 1):
        found = words[bounds[row] : bounds[row + 1]]
        tag = np.uint64(row % group) << np.uint64(shift)
        for i in range(len(found)):
            found[i] |= tag


@jit()
def _count_runs(words: np.ndarray, bounds: np.ndarray, n_distinct: np.ndarray) -> None:
    for row in range(len(n_distinct)):
        found = words[bounds[row] : bounds[row + 1]]
        n_runs = 1
        for i in range(len(found) - 1):
            n_runs += found[i] != found[i + 1]
        n_distinct[row] = n_runs


@jit()
def _store_runs(
    words: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    mask: int,
    normalize: bool,
    indices: np.ndarray,
    data: np.ndarray,
    peaks: np.ndarray,
) -> None:
    slot = -1
    for row in range(len(starts)):
        found = words[starts[row] : stops[row]]
        divisor = len(found) if normalize else 1
        previous, count, peak = np.int64(-1), np.int64(0), np.int64(0)
        for i in range(len(found)):
            # Each word overwrites its run's slot: where a run ends cannot be predicted.
            word = np.int64(found[i]) & mask
            repeats = word == previous
            slot += 1 - repeats
            count = count * repeats + 1
            indices[slot], data[slot] = word, count / divisor
            previous, peak = word, max(peak, count)
        peaks[row] = peak
