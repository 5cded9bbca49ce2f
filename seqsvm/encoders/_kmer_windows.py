"""A sum of Gaussians on k-mer features, slid along a sequence.

The squared distance from a window to a centre needs only the window's own norm and their dot
product. A step changes both by one word in and one word out, whatever the number of columns.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import blocks, thread_map
from seqsvm._sequence import Codes
from seqsvm.encoders._regions import NO_WORD, place_words
from seqsvm.encoders._words import canonical_columns, count_columns

_WINDOWS_PER_TASK = 2**12  # each task starts its sums afresh, so rounding does not pile up
_COLUMNS_PER_UPDATE = 8  # BLAS multiplies about this many columns while one word is added
_COLUMNS_PER_EXPONENTIAL = 100

# Exponents are of base 2, and are added to the exponent field of a weight: both must leave it room.
_LOWEST_EXPONENT, _SMALLEST_WEIGHT = -150.0, 1e-250
_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest integer in a float's lowest bits
_SERIES = Chebyshev.interpolate(np.exp2, 9, [-0.5, 0.5]).convert(kind=Polynomial)
_POWER_OF_2 = tuple(np.asarray(_SERIES.coef, float).tolist())


class SlidingGaussians:
    """``f(x) = sum_j weights[j] exp(-sum_c gammas[c] (x[c] - centres[j, c])^2)``, for windows."""

    def __init__(
        self,
        word_lengths: Sequence[int],
        canonical: bool,
        normalize: bool,
        centres: np.ndarray,
        gammas: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        self.word_lengths, self.canonical, self.normalize = word_lengths, canonical, normalize
        if not (kept := np.abs(weights) > _SMALLEST_WEIGHT).all():
            centres, weights = centres[kept], weights[kept]
        self.gammas, self.weights = gammas / math.log(2), np.ascontiguousarray(weights)
        self.table = np.zeros((len(gammas) + 1, len(centres)))
        np.multiply(centres.T, 2 * self.gammas[:, None], out=self.table[:-1])
        self.norms = np.einsum("cj,jc->j", self.table[:-1], centres) / 2

    def pays(self, starts: np.ndarray, length: int) -> bool:
        """Return whether the windows overlap enough for sliding to beat encoding each one."""
        n_updates = len(self.word_lengths) * np.minimum(2 * np.diff(starts), length).sum()
        plain = len(starts) * (len(self.table) + _COLUMNS_PER_EXPONENTIAL)
        return length >= max(self.word_lengths) and _COLUMNS_PER_UPDATE * n_updates < plain

    def __call__(self, codes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
        """Return the value of ``codes[start : start + length]``, for ascending `starts`."""
        values = np.empty(len(starts))
        n_words = length + 1 - np.array(self.word_lengths)

        def slide(rows: slice) -> None:
            first, last = starts[rows][[0, -1]]
            columns = self._columns(codes[first : last + length])
            sums = self.table, self.gammas, self.norms, self.weights
            if not _slide(
                columns, starts[rows] - first, n_words, self.normalize, *sums, values[rows]
            ):
                raise ValueError("A window has no k-mer to count: too few known bases in a row.")

        thread_map(slide, blocks(len(starts), _WINDOWS_PER_TASK))
        return values

    def _columns(self, codes: np.ndarray) -> np.ndarray:
        """Return, for each word length, the table's row for the word that starts at each base."""
        columns = np.full((len(self.word_lengths), len(codes)), len(self.table) - 1)
        first_column = 0
        for row, k in zip(columns, self.word_lengths, strict=True):
            words = place_words(Codes.from_matrix(codes[None]), k).numbers
            numbers = canonical_columns(k)[words] if self.canonical else words
            np.copyto(row[: len(words)], first_column + numbers, where=words != NO_WORD)
            first_column += count_columns(k, self.canonical)
        return columns


@jit(fastmath={"contract"})
def _times_power_of_2(weight: float, x: float) -> float:
    """Return ``weight * 2**x`` to 13 digits, in arithmetic that compiles to SIMD, unlike libm's."""
    shifted = x + _ROUNDER
    rest, series = x - (shifted - _ROUNDER), _POWER_OF_2[9]
    for n in (8, 7, 6, 5, 4, 3, 2, 1, 0):
        series = series * rest + _POWER_OF_2[n]
    bits = np.float64(weight).view(np.int64) + (np.float64(shifted).view(np.int64) << 52)
    return series * np.int64(bits).view(np.float64)


@jit(fastmath={"reassoc", "contract"})
def _slide(
    columns: np.ndarray,
    starts: np.ndarray,
    n_words: np.ndarray,
    normalize: bool,
    table: np.ndarray,
    gammas: np.ndarray,
    norms: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> bool:
    """Fill `out`, or return False at a window that has no known word."""
    # No slices: their reference counts would cost as much as hundreds of centres.
    counts, no_word = np.zeros(len(table), np.int32), len(table) - 1  # a row of zeros
    dots, others = np.zeros((len(columns), len(norms))), np.empty((len(columns), len(norms)))
    others[0] = -norms  # each row adds what the word length before it contributes
    squares, n_known = np.zeros(len(columns)), np.zeros(len(columns))
    for i, start in enumerate(starts):
        own_norm = 0.0
        for k in range(len(columns)):
            old, stop = starts[i - 1] if i else start - n_words[k], start + n_words[k]
            first, is_fresh = old + n_words[k], 2 * (start - old) >= n_words[k]
            if is_fresh:  # counting afresh is less work
                for at in range(max(old, 0), first):
                    counts[columns[k, at]] = 0
                dots[k] = squares[k] = n_known[k] = 0.0
                first = start
            gained = lost = no_word
            for at in range(first, stop):
                if at > first:  # the last exchange waits for the pass below
                    for j in range(len(norms)):
                        dots[k, j] += table[gained, j] - table[lost, j]
                gained, lost = columns[k, at], no_word if is_fresh else columns[k, at - n_words[k]]
                for sign, word in ((-1, lost), (1, gained)):
                    if word != no_word:
                        squares[k] += gammas[word] * (2 * sign * counts[word] + 1)
                        counts[word] += sign
                        n_known[k] += sign
            if not n_known[k]:
                return False
            share = 1 / n_known[k] if normalize else 1.0
            own_norm += squares[k] * share**2
            if k + 1 < len(columns):
                for j in range(len(norms)):
                    dots[k, j] += table[gained, j] - table[lost, j]
                    others[k + 1, j] = others[k, j] + dots[k, j] * share
                continue
            total = 0.0
            for j in range(len(norms)):
                dots[k, j] = dot = dots[k, j] + table[gained, j] - table[lost, j]
                exponent = max(others[k, j] + dot * share - own_norm, _LOWEST_EXPONENT)
                total += _times_power_of_2(weights[j], exponent)
            out[i] = total
    return True
