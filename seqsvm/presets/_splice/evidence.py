"""The evidence for a site: a few dozen scores of a window, each a sum of look-ups in a table."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import blocks, thread_map
from seqsvm.kernels._weighted_degree.trie import find_nodes
from seqsvm.presets._splice.anatomy import DEGREE, Anatomy
from seqsvm.presets._splice.other_sites import exon_end_scores, rival_scores

N_SITE_SCORES = 3  # the first rows of the evidence, which each score the site itself
_WINDOWS_AT_ONCE = 2048


class Tables(NamedTuple):
    """Weights of the word that starts at each position; see `chains` and `svms`."""

    window_svm: np.ndarray
    core_svm: np.ndarray
    core_chain: np.ndarray
    segments: np.ndarray


def evidence(nodes: np.ndarray, starts: np.ndarray, tables: Tables, parts: Anatomy) -> np.ndarray:
    """Return ``[score, window]`` for the windows at `starts` of a flat array of nodes."""
    in_core, cuts = starts + parts.core[0], sorted({0, *parts.near, *parts.core, parts.length})
    shares = [sum_by_position(nodes, starts + a, tables.window_svm[a:b]) for a, b in pairwise(cuts)]
    site = [
        np.sum(shares, axis=0),
        sum_by_position(nodes, in_core, tables.core_svm),
        sum_by_position(nodes, in_core, tables.core_chain),
    ]
    sums = _sum_by_segment(nodes, starts, np.array(parts.exon + parts.intron), tables.segments)
    # An exon keeps its frame from one segment to the next, for as long as it lasts.
    exon = np.stack(list(accumulate(sums[:3, i] for i in range(len(parts.exon)))), axis=1)
    coding, coding_so_far = _over_frames(sums[:3]), _over_frames(exon[:, 1:])
    frames = exon[:, :2][:, -1]
    phases = np.exp(frames - _over_frames(frames))
    # Markov chains are too sure of themselves over long stretches, so these count half.
    contrast = (tables.segments[0, :, 3] - tables.segments[0, :, 4]) / 2
    others = exon_end_scores(nodes, starts, contrast, parts), rival_scores(nodes, starts, parts)
    return np.vstack([*site, *shares, *others, phases, coding_so_far, coding - sums[3], *sums[3:]])


def map_windows(
    function: Callable[[np.ndarray, np.ndarray], np.ndarray],
    codes: np.ndarray,
    starts: np.ndarray,
    length: int,
) -> np.ndarray:
    """Return ``function(nodes, starts)``, joined along the last axis, for ascending `starts`."""

    def of_band(band: slice) -> np.ndarray:
        local = starts[band] - starts[band.start]
        span = codes[starts[band.start] :][: local[-1] + length]
        if len(span) > len(local) * length:  # the windows lie far apart
            span = np.lib.stride_tricks.sliding_window_view(span, length)[local].ravel()
            local = np.arange(len(local)) * length
        span.flags.writeable = False  # as in `Codes`, so that the loop compiles only once
        return function(find_nodes(span, DEGREE), local)

    return np.concatenate(thread_map(of_band, blocks(len(starts), _WINDOWS_AT_ONCE)), axis=-1)


def _over_frames(log_odds: np.ndarray) -> np.ndarray:
    """Return the log of the sum of the odds along the first axis, far faster than SciPy does."""
    top = log_odds.max(axis=0)
    return top + np.log(np.exp(log_odds - top).sum(axis=0))


@jit()
def sum_by_position(nodes: np.ndarray, starts: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Return the sum of ``table[i, nodes[start + i]]`` over i, for each of `starts`."""
    sums = np.zeros(len(starts), np.float32)
    for i in range(len(table)):  # one row at a time, which stays in the fastest cache
        weights, shifted = table[i], nodes[i:]
        for row in range(len(starts)):
            sums[row] += weights[shifted[np.uint64(starts[row])]]
    return sums


@jit()
def _sum_by_segment(
    nodes: np.ndarray, starts: np.ndarray, segments: np.ndarray, table: np.ndarray
) -> np.ndarray:
    """Return ``[column, segment, window]``: the sums of ``table[position % 3, node]``."""
    sums = np.empty((8, len(segments), len(starts)), np.float32)
    for segment, (first, stop) in enumerate(segments):
        states = (np.arange(first, stop) % 3).astype(np.uint8)
        for row, start in enumerate(starts):
            a = b = c = d = e = f = g = h = np.float32(0)  # named, so that they stay in registers
            words = nodes[start + first : start + stop]
            for i in range(len(words)):
                w = table[states[i], words[i]]
                a, b, c, d = a + w[0], b + w[1], c + w[2], d + w[3]
                e, f, g, h = e + w[4], f + w[5], g + w[6], h + w[7]
            for column, total in enumerate((a, b, c, d, e, f, g, h)):
                sums[column, segment, row] = total
    return sums
