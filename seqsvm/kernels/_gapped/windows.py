"""Overlapping windows of one sequence, whose words are each read and compared once."""

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm.kernels._gapped.norms import pair_sums
from seqsvm.kernels._gapped.similarity import Similarity
from seqsvm.kernels._gapped.words import Spans, read_words

_VALUES_AT_ONCE = 512


def new_bases(codes: np.ndarray, starts: np.ndarray, length: int) -> Spans:
    """Return, for each window, its bases that lie in no later one."""
    return Spans(codes, starts, np.append(np.minimum(np.diff(starts), length), length))


class Windows:
    """The windows ``codes[start : start + length]``, for ascending `starts`.

    Attributes
    ----------
    words : Words
        Those of the bases that lie in any window, with no weight for their position.
    norms : ndarray
        R(x, x) of each window.
    """

    def __init__(
        self, codes: np.ndarray, starts: np.ndarray, length: int, similarity: Similarity
    ) -> None:
        covered = new_bases(codes, starts, length)
        self.words = read_words(Spans.whole(covered.joined()), similarity._replace(half_life=None))
        self._firsts = covered.lengths.cumsum() - covered.lengths
        profile = read_words(Spans.whole(np.zeros(length, np.uint8)), similarity).weights
        # A weighted sum is one of running sums, taken where the weight changes: twice, if flat.
        falls = -np.diff(profile, prepend=0, append=0).astype(float)
        self._edges, self._falls = falls.nonzero()[0], falls[falls != 0]

        span, ends = len(profile), self.words.offsets[1:]
        if similarity.half_life is None:
            pairs = pair_sums(self.words, similarity, ends, span)
            pairs.by_later_word[span:] -= pairs.by_earlier_word[:-span]
            by_last_word = pairs.by_later_word.cumsum()
        else:
            by_last_word = pair_sums(self.words, similarity, ends, span, profile).by_window
        self.norms = by_last_word[self._firsts + span - 1]

    def totals(self, by_word: np.ndarray) -> np.ndarray:
        """Return each window's weighted sum of `by_word`, which has a row for each of `words`."""
        return _totals(by_word, self._firsts, self._edges, self._falls)


@jit(fastmath={"contract"})
def _totals(
    by_word: np.ndarray, firsts: np.ndarray, edges: np.ndarray, falls: np.ndarray
) -> np.ndarray:
    n_windows, n_columns = len(firsts), by_word.shape[1]
    running, terms = np.empty(by_word.size + n_columns), by_word.ravel()
    running[:n_columns] = 0
    for i in range(len(by_word)):
        before, row = np.uint64(i * n_columns), np.uint64((i + 1) * n_columns)
        for column in range(np.uint64(n_columns)):
            running[row + column] = running[before + column] + terms[before + column]
    totals, start = np.zeros(n_windows * n_columns), 0
    for stop in range(1, n_windows + 1):
        # Neighbouring windows make one long loop, however few the columns.
        size = (stop - start) * n_columns
        if stop < n_windows and firsts[stop] == firsts[stop - 1] + 1 and size < _VALUES_AT_ONCE:
            continue
        out = np.uint64(start * n_columns)
        for edge in range(len(edges)):
            at, fall = np.uint64((firsts[start] + edges[edge]) * n_columns), falls[edge]
            for i in range(np.uint64(size)):
                totals[out + i] += fall * running[at + i]
        start = stop
    return totals.reshape(n_windows, n_columns)
