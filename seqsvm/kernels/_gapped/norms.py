"""A sequence's raw similarity to itself, R(x, x), by which the kernel is normalised."""

from typing import NamedTuple

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import thread_map
from seqsvm.kernels._gapped.simd import MASK_BITS, count_bits, lowest_bit, near_mask
from seqsvm.kernels._gapped.similarity import Similarity
from seqsvm.kernels._gapped.table import sum_words, table_of, table_seconds
from seqsvm.kernels._gapped.words import Spans, Words, bag_of_words, bit_planes, with_strands

_MASKS_AT_ONCE = 512
_NO_PROFILE = np.empty(0)


class PairSums(NamedTuple):
    """The terms of R(x, x), added up in several ways."""

    by_row: np.ndarray
    by_earlier_word: np.ndarray
    by_later_word: np.ndarray
    by_window: np.ndarray  # at its last word, if there is a profile


def squared_norms(spans: Spans, similarity: Similarity) -> np.ndarray:
    """Return R(x, x) for each sequence; it is 0 for one with no known word."""
    if len(runs := spans.runs()) > 1:
        return np.concatenate(thread_map(lambda run: squared_norms(spans[run], similarity), runs))
    words = bag_of_words(spans, similarity)
    offsets = words.offsets
    by_table = offsets[1:] - offsets[:-1] > most_words_by_pairs(similarity)
    norms = pair_sums(words, similarity, offsets[1:] * ~by_table, len(words.indices)).by_row
    for row in by_table.nonzero()[0]:
        table = table_of(spans[row : row + 1], np.ones((1, 1)), similarity)
        norms[row] = sum_words(table, words._replace(offsets=offsets[row : row + 2])).item()
    return norms


def most_words_by_pairs(similarity: Similarity) -> float:
    """Return the number of words beyond which a table gives a norm faster than pairs do."""
    per_pair = similarity.n_strands / 2 * (4e-11 + 4e-9 * similarity.share_near)
    return (3 * table_seconds(similarity.length) / per_pair) ** 0.5


def pair_sums(
    words: Words,
    similarity: Similarity,
    stops: np.ndarray,
    span: int,
    profile: np.ndarray = _NO_PROFILE,
) -> PairSums:
    """Compare each word with itself and later ones: `span` in all, and before its row's stop.

    A `profile` has the weight of each word of a window of `span` words.
    """
    both = with_strands(words.indices, similarity.length, similarity.both_strands)
    by_word = np.zeros((2, len(words.indices)))
    by_window = np.zeros(len(words.indices) + span if len(profile) else 0)
    sums = PairSums(np.zeros(len(stops)), by_word[0], by_word[1], by_window)
    h, limit, shift = similarity.by_mismatches, similarity.radius, similarity.n_strands - 1
    weights = np.asarray(words.weights, np.float64), profile[::-1].astype(np.float64)
    _add_pairs(words.offsets, stops, span, both, bit_planes(both), *weights, h, limit, shift, *sums)
    return sums


@jit(fastmath={"contract"})
def _add_to_windows(
    term: float, first: int, second: int, from_end: np.ndarray, by_window: np.ndarray
) -> None:
    """Add a pair's term to the windows that hold both words, times their weights there."""
    of_first, windows = from_end[second - first :], by_window[second:]
    for i in range(len(of_first)):
        windows[i] += term * of_first[i] * from_end[i]


@jit()
def _add_pairs(
    offsets: np.ndarray,
    stops: np.ndarray,
    span: int,
    both: np.ndarray,
    planes: np.ndarray,
    weights: np.ndarray,
    from_end: np.ndarray,
    h: np.ndarray,
    limit: int,
    shift: int,
    by_row: np.ndarray,
    by_earlier_word: np.ndarray,
    by_later_word: np.ndarray,
    by_window: np.ndarray,
) -> None:
    """Fill in `PairSums`; in `both` and `planes`, word ``i`` is at ``i << shift``."""
    counts, one = np.empty(MASK_BITS, np.uint8), np.uint64(1)
    found = np.empty((_MASKS_AT_ONCE + len(both) // MASK_BITS + 2, 3), np.uint64)
    for row in range(len(stops)):
        n, total, end = np.uint64(0), 0.0, min(offsets[row + 1], stops[row])
        for i in range(offsets[row], end):
            this, own = np.uint64(i), np.uint64(i << shift)
            word, weight = (planes[0, own], planes[1, own], planes[2, own]), weights[this]
            # The word always matches itself, which needs no search if it has another strand.
            itself = shift * weight * weight
            by_earlier_word[this] += itself
            by_later_word[this] += itself
            total += itself
            if len(from_end):
                _add_to_windows(itself, i, i, from_end, by_window)
            stop = min(stops[row], i + span) << shift if weight else 0
            for at in range((i << shift) + shift, stop, MASK_BITS):
                # Few masks have a bit set. To list them spares a branch that is hard to predict.
                mask = near_mask(planes, at, stop, word, limit, counts)
                found[n, 0], found[n, 1], found[n, 2] = mask, i, at
                n += np.uint64(mask != 0)
            if n >= _MASKS_AT_ONCE or i == end - 1:
                for item in range(n):
                    mask, first = found[item, 0], found[item, 1]
                    while mask:
                        other = found[item, 2] + np.uint64(lowest_bit(mask))
                        mask &= mask - one
                        second = other >> np.uint64(shift)
                        differ = both[first << np.uint64(shift)] ^ both[other]
                        term = h[np.uint64(count_bits((differ | differ >> 1) & 0x555555))]
                        term *= (1 + (first != second)) * weights[first] * weights[second]
                        by_earlier_word[first] += term
                        by_later_word[second] += term
                        total += term
                        if len(from_end):
                            _add_to_windows(term, first, second, from_end, by_window)
                n = np.uint64(0)
        by_row[row] = total
