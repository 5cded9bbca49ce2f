"""Read the k-mers of sequences: into a list, or into a dense matrix of counts."""

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._sequence import UNKNOWN, Codes
from seqsvm.encoders._base import for_row_blocks
from seqsvm.encoders._words import canonical_columns, count_columns

_PIECE = 4096  # words that are built at once, in the fastest cache
_AS_NUMBERED = np.empty(0, np.uint32)


def word_dtype(k: int) -> type[np.unsignedinteger]:
    """Return the narrowest type that `list_columns` can fill."""
    return np.uint32 if k <= 16 else np.uint64


def list_columns(
    sequences: Codes, rows: slice, k: int, canonical: bool, out: np.ndarray
) -> np.ndarray:
    """Write the column of each known k-mer of `rows` to `out`; return the rows' bounds in it.

    `out` needs a place for each base of `rows`.
    """
    offsets = sequences.offsets[rows.start : rows.stop + 1]
    bounds = np.zeros(len(offsets), np.int64)
    columns = canonical_columns(k) if canonical else _AS_NUMBERED
    _list_words(sequences.codes, offsets, k, columns, out, bounds)
    _require_words(bounds[1:] - bounds[:-1], sequences, rows.start, k)
    return bounds


def count_dense(
    sequences: Codes, k: int, canonical: bool, normalize: bool, out: np.ndarray, first_column: int
) -> None:
    """Write the k-mer counts to the zeros of `out`, from `first_column` on."""
    n_columns = count_columns(k, canonical)
    columns = canonical_columns(k) if canonical else _AS_NUMBERED
    peaks = np.zeros(len(sequences), np.int64)

    def tally(rows: slice) -> None:
        records = sequences.codes, sequences.offsets[rows.start : rows.stop + 1]
        counts = np.zeros(n_columns, np.uint32)
        words = np.empty(min(n_columns // 8, sequences.lengths[rows].max()) + _PIECE, word_dtype(k))
        _tally(*records, k, columns, words, counts, normalize, out[rows], first_column, peaks[rows])

    for_row_blocks(tally, sequences, row_cost=n_columns // 8)
    _require_words(peaks, sequences, 0, k)
    require_room(peaks, out.dtype, k)


def require_room(peaks: np.ndarray, dtype: np.dtype, k: int) -> None:
    """Refuse an integer `dtype` that cannot hold each record's largest count."""
    if dtype.kind != "f" and peaks.max() > np.iinfo(dtype).max:
        raise ValueError(
            f"Record {peaks.argmax()} holds one {k}-mer {peaks.max()} times, which {dtype} "
            "cannot store. Use a wider dtype."
        )


def _require_words(counts: np.ndarray, sequences: Codes, first_row: int, k: int) -> None:
    if not counts.all():
        record = first_row + counts.argmin()
        raise ValueError(
            f"Record {record} has no {k}-mer to count: k={k} needs {k} known bases in a row, "
            f"and its {sequences.lengths[record]} bases have no such run."
        )


@jit(inline="always")
def _list_piece(piece: np.ndarray, k: int, columns: np.ndarray, words: np.ndarray) -> int:
    """Write the known words, or their `columns` if there are any, and return their number."""
    n_words = len(piece) - k + 1
    # A pass for each digit runs on SIMD instructions, which a rolling word cannot.
    for i in range(n_words):
        words[i] = piece[i]
    for digit in range(1, k):
        for i in range(n_words):
            words[i] = words[i] << 2 | piece[np.uint64(i + digit)]

    seen = np.uint8(0)
    for i in range(len(piece)):
        seen = np.uint8(seen | piece[i])
    if seen >= UNKNOWN:
        n_words = run = 0  # keep the words at the end of a run of k known bases
        for i in range(len(piece)):
            run = 0 if piece[i] == UNKNOWN else run + 1
            if run >= k:
                words[n_words] = words[i - k + 1]
                n_words += 1
    if len(columns):
        for i in range(n_words):
            words[i] = columns[words[i]]
    return n_words


@jit()
def _list_words(
    codes: np.ndarray,
    offsets: np.ndarray,
    k: int,
    columns: np.ndarray,
    out: np.ndarray,
    bounds: np.ndarray,
) -> None:
    n_words = 0
    for row in range(len(offsets) - 1):
        for start in range(offsets[row], offsets[row + 1] - k + 1, _PIECE):
            piece = codes[start : min(start + _PIECE + k - 1, offsets[row + 1])]
            n_words += _list_piece(piece, k, columns, out[n_words:])
        bounds[row + 1] = n_words


@jit()
def _tally(
    codes: np.ndarray,
    offsets: np.ndarray,
    k: int,
    columns: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    normalize: bool,
    out: np.ndarray,
    first_column: int,
    peaks: np.ndarray,
) -> None:
    for row in range(len(out)):
        total = peak = 0
        for start in range(offsets[row], offsets[row + 1] - k + 1, _PIECE):
            piece = codes[start : min(start + _PIECE + k - 1, offsets[row + 1])]
            found = words[min(total, len(words) - _PIECE) :]  # a record's few words are all kept
            n_words = _list_piece(piece, k, columns, found)
            for i in range(n_words):
                counts[found[i]] += 1
            total += n_words
        features, divisor = out[row, first_column:], max(total, 1) if normalize else 1
        if 8 * total >= len(counts):  # walk the columns, or the words if those are few
            for column in range(len(counts)):
                peak = max(peak, counts[column])
                features[column] = counts[column] / divisor
                counts[column] = 0
        else:
            for i in range(total):
                count = counts[words[i]]
                if count:
                    peak = max(peak, count)
                    features[words[i]] = count / divisor
                    counts[words[i]] = 0
        peaks[row] = peak
