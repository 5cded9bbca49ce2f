"""Score sequences that differ little, by what changes: variants and substitutions.

`SumsAndNorms` are the sums of the word weights, with a last axis for the tables, and R(x, x).
"""

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import thread_map
from seqsvm._sequence import BASES, UNKNOWN
from seqsvm.kernels._gapped.norms import most_words_by_pairs, pair_sums, squared_norms
from seqsvm.kernels._gapped.simd import MASK_BITS, count_bits, lowest_bit, near_mask
from seqsvm.kernels._gapped.similarity import Similarity
from seqsvm.kernels._gapped.table import sum_tables
from seqsvm.kernels._gapped.words import (
    Spans,
    Words,
    bag_of_words,
    bit_planes,
    read_words,
    with_strands,
)

Tables = list[np.ndarray]
SumsAndNorms = tuple[np.ndarray, np.ndarray]


def of_sequences(spans: Spans, tables: Tables, similarity: Similarity) -> SumsAndNorms:
    """Score sequences that have nothing in common."""
    if len(runs := spans.runs()) > 1:
        parts = thread_map(lambda run: of_sequences(spans[run], tables, similarity), runs)
        sums, norms = zip(*parts, strict=True)
        return np.concatenate(sums), np.concatenate(norms)
    return sum_tables(tables, read_words(spans, similarity)), squared_norms(spans, similarity)


def find_edits(spans: Spans, similarity: Similarity) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the odd rows that differ from the row before in one short stretch, and its ends."""
    starts, lengths = spans.starts, spans.lengths
    if len(spans) < 2 or similarity.half_life is not None:
        return starts[:0], starts[:0], starts[:0]
    rows = 1 + 2 * np.flatnonzero(lengths[1::2] == lengths[:-1:2])
    firsts, stops = _differing_stretches(spans.codes, starts[rows - 1], starts[rows], lengths[rows])
    keep = 4 * (stops - firsts + similarity.length) < lengths[rows]
    keep &= lengths[rows] < most_words_by_pairs(similarity)
    return rows[keep], firsts[keep], stops[keep]


def of_edits(
    spans: Spans, firsts: np.ndarray, stops: np.ndarray, tables: Tables, similarity: Similarity
) -> SumsAndNorms:
    """Score sequences that are each followed by an edited copy; see `find_edits`.

    A copy has three sets of words: those gained, those lost with weight -1, and the original's.
    """
    originals, edited = spans[::2], spans[1::2]
    low = np.maximum(firsts - similarity.length + 1, 0)
    size = np.minimum(np.maximum(stops, 1) + similarity.length - 1, originals.lengths) - low
    starts = np.column_stack([edited.starts + low, originals.starts + low, originals.starts])
    lengths = np.column_stack([size, size, originals.lengths])
    words = bag_of_words(Spans(originals.codes, starts.ravel(), lengths.ravel()), similarity)
    signs = np.where((stops > firsts)[:, None], [1.0, -1.0, 1.0], [0.0, 0.0, 1.0])
    words.weights[:] *= np.repeat(signs.ravel(), np.diff(words.offsets))
    pairs = pair_sums(words, similarity, np.repeat(words.offsets[3::3], 3), len(words.indices))

    def in_turn(parts: np.ndarray) -> np.ndarray:
        gained, lost, original = parts[::3], parts[1::3], parts[2::3]
        return np.stack([original, gained + lost + original], axis=1).reshape(-1, *parts.shape[1:])

    return in_turn(sum_tables(tables, words)), in_turn(pairs.by_row)


class Substitutions:
    """The mutants of a sequence with each base at each position from `start` to `stop`."""

    def __init__(self, codes: np.ndarray, start: int, stop: int, similarity: Similarity) -> None:
        length, spans = similarity.length, Spans.whole(codes)
        self.bases, self.original = codes[start:stop], read_words(spans, similarity)
        # A word with one unknown base counts once that base is replaced.
        weights = read_words(Spans.whole(codes & 3), similarity).weights
        unknown = np.correlate(codes == UNKNOWN, 1 << np.arange(length))
        shared = (self.original.indices, weights, unknown, length, start, stop)
        self.changed = Words(*_changed_words(*shared))
        """For each mutant, the words that cover its position."""
        self.norms = np.full((stop - start, len(BASES)), squared_norms(spans, similarity)[0])
        both = with_strands(self.original.indices, length, similarity.both_strands)
        h, limit, shift = similarity.by_mismatches, similarity.radius, similarity.n_strands - 1
        planes = bit_planes(both)
        _add_norm_changes(*shared, both.astype(np.int64), planes, h, limit, shift, self.norms)

    def totals(self, of_original: np.ndarray, of_changed: np.ndarray) -> np.ndarray:
        """Return sums over each mutant's words, by position and base, from those over the parts."""
        gained = of_changed.reshape(len(self.bases), len(BASES), -1)
        lost = gained[np.arange(len(gained)), self.bases & 3] * (self.bases != UNKNOWN)[:, None]
        return gained - lost[:, None] + of_original


@jit()
def _differing_stretches(
    codes: np.ndarray, starts: np.ndarray, other_starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return where two sequences first differ and the end of their last difference, or 0 and 0."""
    firsts, stops = np.zeros(len(starts), np.int64), np.zeros(len(starts), np.int64)
    for row in range(len(starts)):
        a, b, first, stop = codes[starts[row] :], codes[other_starts[row] :], 0, lengths[row]
        while stop and a[np.uint64(stop - 1)] == b[np.uint64(stop - 1)]:
            stop -= 1
        while stop and a[np.uint64(first)] == b[np.uint64(first)]:
            first += 1
        firsts[row], stops[row] = first, stop
    return firsts, stops


@jit(inline="always")
def _replaced(word: int, from_end: int, base: int) -> int:
    return word & ~(3 << 2 * from_end) | base << 2 * from_end


@jit(inline="always")
def _mismatches(word: int, other: int) -> int:
    differ = word ^ other
    return count_bits((differ | differ >> 1) & 0x555555)


@jit()
def _changed_words(
    indices: np.ndarray,
    weights: np.ndarray,
    unknown: np.ndarray,
    length: int,
    start: int,
    stop: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the parts of `Words`; `unknown` has a bit for each unknown base of each word."""
    offsets, n = np.zeros(4 * (stop - start) + 1, np.int64), np.uint64(0)
    changed, kept = np.empty(len(offsets) * length, np.uint32), np.empty(len(offsets) * length)
    for position in range(start, stop):
        first, end = max(position - length + 1, 0), min(position + 1, len(indices))
        for base in range(4):
            for i in range(first, end):
                at = np.uint64(i)
                changed[n] = _replaced(indices[at], i + length - 1 - position, base)
                kept[n] = weights[at]
                n += np.uint64(unknown[at] & ~(1 << (position - i)) == 0)
            offsets[4 * (position - start) + base + 1] = n
    return offsets, changed[:n], kept[:n]


@jit()
def _add_norm_changes(
    indices: np.ndarray,
    weights: np.ndarray,
    unknown: np.ndarray,
    length: int,
    start: int,
    stop: int,
    both: np.ndarray,
    planes: np.ndarray,
    h: np.ndarray,
    limit: int,
    shift: int,
    norms: np.ndarray,
) -> None:
    """Add the change of each pair of words that one substitution can bring within `limit`."""
    counts = np.empty(MASK_BITS, np.uint8)
    # What a word's pairs lose by one more mismatch, and how much of that a position has already.
    losses, spared = np.zeros(len(indices)), np.zeros(len(indices) + length)
    for i in range(max(start - length + 1, 0), min(stop, len(indices))):
        if count_bits(unknown[i]) > 1:
            continue
        own = i << shift
        word = planes[0, own], planes[1, own], planes[2, own]
        for at in range(0, len(both), MASK_BITS):
            # Two words that overlap may both change, and come two mismatches closer.
            overlaps = (i - length << shift) - MASK_BITS < at < (i + length << shift)
            mask = near_mask(planes, at, len(both), word, limit + 1 + overlaps, counts)
            while mask:
                bit = lowest_bit(mask)
                mask &= mask - np.uint64(1)
                j, reverse = (at + bit) >> shift, (at + bit) & shift
                if counts[bit] > limit + 1 and abs(i - j) >= length:
                    continue
                factor, other = weights[i] * weights[j], both[at + bit]
                if abs(i - j) >= length and unknown[i] | unknown[j] == 0:
                    # Only word i changes; the pair occurs in both orders, but is met in one.
                    m, differ = int(counts[bit]), other ^ indices[i]
                    worse = 2 * factor * (h[min(m + 1, length)] - h[m])
                    better = 2 * factor * (h[max(m - 1, 0)] - h[m])
                    losses[i] += worse
                    while differ:
                        from_end = lowest_bit(differ) >> 1
                        differ &= ~(3 << 2 * from_end)
                        position = i + length - 1 - from_end
                        spared[position] += worse
                        if start <= position < stop:
                            norms[position - start, (other >> 2 * from_end) & 3] += better
                    continue
                before = h[counts[bit]] * ((unknown[i] | unknown[j]) == 0)
                for position in range(max(i, start), min(i + length, stop)):
                    offset = position - j
                    in_both = 0 <= offset < length
                    left = unknown[j] & ~(1 << offset) if in_both else unknown[j]
                    if left | unknown[i] & ~(1 << (position - i)):
                        continue
                    for base in range(4):
                        mutated = other
                        if in_both and reverse:
                            mutated = _replaced(other, offset, 3 - base)
                        elif in_both:
                            mutated = _replaced(other, length - 1 - offset, base)
                        changed = _replaced(indices[i], i + length - 1 - position, base)
                        change = h[np.uint64(_mismatches(changed, mutated))] - before
                        norms[np.uint64(position - start), base] += (2 - in_both) * factor * change
    for position in range(start, stop):
        first, end = max(position - length + 1, 0), min(position + 1, len(indices))
        loss = losses[first:end].sum() - spared[position]
        for base in range(4):
            if base != (indices[first] >> 2 * (first + length - 1 - position)) & 3:
                norms[position - start, base] += loss
