"""Entries, from the pairs of near words or, for short words and long sequences, from tables."""

import itertools

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import blocks, thread_map
from seqsvm.kernels._gapped.norms import most_words_by_pairs
from seqsvm.kernels._gapped.pairs import Pairs, near_pairs, pair_seconds
from seqsvm.kernels._gapped.rows import GappedRows
from seqsvm.kernels._gapped.similarity import Similarity
from seqsvm.kernels._gapped.table import sum_words, table_of, table_seconds
from seqsvm.kernels._gapped.words import (
    Spans,
    Words,
    bag_of_words,
    read_words,
)

_BASES_PER_TILE = 2**18
_WIDEST_TABLE = 2**24  # bytes, for a table with several columns


def normalised(rows: GappedRows, others: GappedRows) -> np.ndarray:
    """Return K(rows, others), without `gamma`, by the fastest method."""
    left, right, similarity = rows.spans, others.spans, rows.similarity
    # A few long sequences are worth a table each, without all others paying for one.
    for first, second in ((rows, others), (others, rows)):
        is_long = first.spans.lengths > most_words_by_pairs(similarity)
        if 0 < is_long.sum() < len(first):
            matrix = np.empty((len(first), len(second)))
            for part in map(np.flatnonzero, (is_long, ~is_long)):
                matrix[part] = normalised(first[part], second)
            return matrix if first is rows else matrix.T
    method = np.argmin(seconds(left, right, similarity))
    if method == 0:
        matrix = np.empty((len(rows), len(others)))

        def fill(tile: tuple[slice, slice]) -> None:
            words, other_words = (
                bag_of_words(s, similarity) for s in (left[tile[0]], right[tile[1]])
            )
            matrix[tile] = by_pairs(words, other_words, similarity)

        bands, columns = left.runs(_BASES_PER_TILE // 4), right.runs(_BASES_PER_TILE)
        thread_map(fill, list(itertools.product(bands, columns)))
    elif method == 1:
        matrix = by_table(left, right, similarity)
    else:
        matrix = by_table(right, left, similarity).T
    matrix *= rows.scales[:, None]
    matrix *= others.scales
    return matrix


def seconds(left: Spans, right: Spans, similarity: Similarity) -> tuple[float, float, float]:
    """Estimate the time for a block: by pairs of words, by tables of `left`, and of `right`."""
    return (
        pair_seconds(left, right, similarity),
        _seconds_by_table(left, right, similarity),
        _seconds_by_table(right, left, similarity),
    )


def _seconds_by_table(spans: Spans, others: Spans, similarity: Similarity) -> float:
    """Estimate the time of one core for `by_table`."""
    look_up = (1e-9 if similarity.length < 10 else 2e-9) / _n_lanes(similarity)
    return len(spans) * (table_seconds(similarity.length) + look_up * others.n_bases)


def by_pairs(words: Words, other_words: Words, similarity: Similarity) -> np.ndarray:
    """Return R between the sequences of `words` and those of `other_words`."""
    out = np.zeros((len(words.offsets) - 1, len(other_words.offsets) - 1))
    for pairs in near_pairs(words, other_words, similarity, similarity.radius):
        _add_pairs(pairs, similarity.by_mismatches, out)
    return out


def by_table(spans: Spans, others: Spans, similarity: Similarity) -> np.ndarray:
    """Return R(spans, others), from a table for each of `spans`."""
    out = np.empty((len(spans), len(others)))
    words, n_lanes = read_words(others, similarity), _n_lanes(similarity)

    def fill(band: slice) -> None:
        size = band.stop - band.start
        table = table_of(spans[band], np.eye(size, n_lanes), similarity)
        out[band] = sum_words(table, words).T[:size]

    thread_map(fill, blocks(len(spans), n_lanes))
    return out


def _n_lanes(similarity: Similarity) -> int:
    return 8 if 64 * 4**similarity.length <= _WIDEST_TABLE else 1


@jit()
def _add_pairs(pairs: Pairs, h: np.ndarray, out: np.ndarray) -> None:
    left, right, first, ends, partners, mismatches = pairs
    start = np.uint64(0)
    for i, end in enumerate(ends, first):
        row, weight = out[left.rows[i]], left.weights[i]
        for pair in range(start, end):
            j = partners[pair]
            row[right.rows[j]] += weight * right.weights[j] * h[mismatches[pair]]
        start = end
