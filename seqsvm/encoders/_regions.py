"""K-mers that keep their place: in a region, a reading frame or a position."""

from typing import Any, NamedTuple

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._runtime.parameters import check_integer
from seqsvm._sequence import UNKNOWN, Codes
from seqsvm.encoders._base import require_length
from seqsvm.encoders._kmer_counts import list_columns

LONGEST_PLACED_WORD = 10  # every place has 4**k dense columns
NO_WORD = -1

Region = tuple[int, int | None]
WHOLE: Region = (0, None)


class Words(NamedTuple):
    """The k-mer that starts at each place of some records, laid end to end."""

    k: int
    numbers: np.ndarray
    """Its column among all k-mers, or `NO_WORD` if it touches an unknown base."""
    offsets: np.ndarray
    n_known: np.ndarray
    """For each record, how many are not `NO_WORD`."""


def check_region(name: str, region: Any, k: int = 1) -> Region:
    """Return `region` if it is a (start, stop) with room for `k` bases; stop may be None."""
    if np.ndim(region) != 1 or len(region) != 2:
        raise ValueError(f"{name} must be a pair (start, stop); got {region!r}.")
    start = check_integer(f"The start of {name}", region[0], 0)
    if region[1] is None:
        return start, None
    return start, check_integer(f"The stop of {name}", region[1], start + k)


def require_region(sequences: Codes, region: Region, k: int = 1) -> None:
    """Refuse a record that ends before the region does, or leaves it no room for a k-mer."""
    start, stop = region
    setting = f"k={k}" if region == WHOLE else f"the region {region}"
    require_length(sequences, start + k if stop is None else stop, setting)


def require_exact_length(sequences: Codes, length: int) -> None:
    """Refuse a record of another length, whose positions would mean something else."""
    if (differs := sequences.lengths != length).any():
        record = differs.argmax()
        raise ValueError(
            f"Record {record} has {sequences.lengths[record]} bases, but this model reads "
            f"positions in windows of {length}."
        )


def place_words(sequences: Codes, k: int, region: Region = WHOLE) -> Words:
    """Return the k-mers that lie inside `region`, which may hold no known one."""
    require_region(sequences, region, k)
    start, stop = region
    widths = (sequences.lengths if stop is None else np.full(len(sequences), stop)) - start
    offsets = np.concatenate([[0], np.cumsum(widths - k + 1)])
    words = Words(k, np.empty(offsets[-1], np.int32), offsets, np.empty(len(sequences), np.int64))
    _number_words(sequences.codes, sequences.offsets[:-1] + start, *words)
    return words


def require_words(sequences: Codes, words: Words) -> None:
    """Refuse a record with no known k-mer anywhere; a gap in one region is no fault."""
    for row in np.flatnonzero(words.n_known == 0):
        unused = np.empty(sequences.lengths[row], np.uint32)
        list_columns(sequences, slice(row, row + 1), words.k, False, unused)


def tally_words(words: Words, period: int, out: np.ndarray) -> np.ndarray:
    """Add each k-mer to ``out[record, place % period * 4**k + its number]``, and return `out`."""
    _tally(words.numbers, words.offsets, period, 4**words.k, out)
    return out


@jit()
def _number_words(
    codes: np.ndarray,
    starts: np.ndarray,
    k: int,
    numbers: np.ndarray,
    offsets: np.ndarray,
    n_known: np.ndarray,
) -> None:
    mask = (1 << 2 * k) - 1
    for row in range(len(starts)):
        out = numbers[offsets[row] : offsets[row + 1]]
        bases = codes[starts[row] : starts[row] + len(out) + k - 1]
        word, run, known = 0, 0, 0
        for i in range(len(bases)):
            word = (4 * word + bases[i]) & mask
            run = 0 if bases[i] == UNKNOWN else run + 1
            known += run >= k
            if i >= k - 1:
                out[i - k + 1] = word if run >= k else NO_WORD
        n_known[row] = known


@jit()
def _tally(
    numbers: np.ndarray, offsets: np.ndarray, period: int, n_words: int, out: np.ndarray
) -> None:
    for row in range(len(out)):
        state = 0
        for word in numbers[offsets[row] : offsets[row + 1]]:
            if word != NO_WORD:
                out[row, state * n_words + word] += 1
            state = 0 if state + 1 == period else state + 1
