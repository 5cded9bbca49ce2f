"""What a sum over words cannot say of a sequence: its strongest sites, and how even it is.

Every feature is the same on both strands, if the word weights are.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import thread_map
from seqsvm._sequence import UNKNOWN, Codes, cut_rows
from seqsvm.kernels import Expansion, Kernel

_SHORT, _LONG, _LONGEST = 4, 16, 40  # places in a running mean
_REPEAT = 5  # bases in a word whose repeats are counted
_BASES_PER_TASK = 2**18
_BASES_AT_ONCE = 2**10  # their running sums stay in the processor's cache
_ALL_BUT_THE_SIGN = 2**63 - 1


class Summary(Expansion):
    """Features from a compiled function of codes, the rows' bounds in them, and perhaps a table."""

    def __init__(self, function: Callable[..., np.ndarray], *tables: np.ndarray) -> None:
        self.function, self.tables = function, tables

    def __call__(self, X: Codes) -> np.ndarray:
        """Return the features of each sequence."""
        return self._of_rows(X, X.offsets[:-1].copy(), X.offsets[1:].copy())

    def windows(self, codes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
        """Return the features of the windows, whose shared bases are read once."""
        return self._of_rows(Codes.from_matrix(codes[None]), starts, starts + length)

    def _of_rows(self, X: Codes, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        def of_run(run: slice) -> np.ndarray:
            return self.function(X.codes, starts[run], stops[run], *self.tables)

        runs = cut_rows(np.append(0, np.cumsum(stops - starts)), _BASES_PER_TASK)
        return np.concatenate(thread_map(of_run, runs))


def composition() -> Summary:
    """Return GC content, CpG content, log length, repeats, and the unevenness of composition."""
    return Summary(_composition)


def profiles(kernel: Kernel, rows: Any, coefficients: np.ndarray) -> list[Summary]:
    """Return, for each column, a summary of the word weights along a sequence."""
    tables = kernel.expansion(rows, coefficients).tables  # type: ignore[attr-defined]
    return [Summary(_profile, (t[:, 0] / (t.std() + 1e-100)).astype(np.float32)) for t in tables]


@jit()
def _overlapping(starts: np.ndarray, stops: np.ndarray) -> list[tuple[int, int]]:
    """Cut the rows into runs that overlap, and whose starts lie within `_BASES_AT_ONCE`."""
    runs, first = [], 0
    for row in range(1, len(starts)):
        if starts[row] >= stops[row - 1] or starts[row] - starts[first] > _BASES_AT_ONCE:
            runs.append((first, row))
            first = row
    runs.append((first, len(starts)))
    return runs


@jit(fastmath=True)
def _composition(codes: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    features, room = np.zeros((len(starts), 15)), _BASES_AT_ONCE + (stops - starts).max() + 1
    # Running sums of strong against weak, purine against pyrimidine, and amino against keto.
    sums, (known, cpgs, copies) = np.zeros(3 * room), np.zeros((3, room), np.int64)
    last_seen = np.full(4**_REPEAT + 1, -1)
    for first, end in _overlapping(starts, stops):
        origin = starts[first]
        word = run = strong = purine = amino = n_known = n_cpg = 0
        for i in range(stops[end - 1] - origin):
            base, at = codes[np.uint64(origin + i)], np.uint64(i + 1)
            is_known = int(base != UNKNOWN)
            word, run = (word << 2 | base & 3) & (4**_REPEAT - 1), (run + 1) * is_known
            strong += (base + 1 & 2) - is_known
            purine += is_known - 2 * (base & 1)
            amino += is_known - (base & 2)
            n_known += is_known
            n_cpg += (word & 15 == 6) & (run >= 2)
            sums[at], sums[at + np.uint64(room)], sums[at + np.uint64(2 * room)] = (
                strong,
                purine,
                amino,
            )
            known[at], cpgs[at] = n_known, n_cpg
            # Where the word that ends here last began, if it did so before.
            slot = np.uint64(word if run >= _REPEAT else 4**_REPEAT)
            copies[at], last_seen[slot] = last_seen[slot], origin + i + 1 - _REPEAT
            if run < _REPEAT or copies[at] >= origin + i + 1 - _REPEAT:
                copies[at] = -1
        for row in range(first, end):
            at, n = starts[row] - origin, stops[row] - starts[row]
            n_known, n_repeats = max(known[at + n] - known[at], 1), 0
            for i in range(np.uint64(at + 1), np.uint64(at + n + 1)):
                n_repeats += copies[i] >= starts[row]
            features[row, 0] = (sums[at + n] - sums[at]) / n_known
            features[row, 1] = np.sqrt((cpgs[at + n] - cpgs[at + 1]) / n_known)
            features[row, 2], features[row, 3] = np.log(n), np.sqrt(n_repeats / n_known)
            features[row, 4], features[row, 5], _, _ = _peaks(sums, at, n, _LONG)
            for axis in range(3):
                for scale, width in enumerate((_SHORT, _LONG, _LONGEST)):
                    features[row, 6 + 3 * axis + scale] = _spread(sums, axis * room + at, n, width)
    return features


@jit(fastmath=True)
def _profile(
    codes: np.ndarray, starts: np.ndarray, stops: np.ndarray, table: np.ndarray
) -> np.ndarray:
    features, length = np.zeros((len(starts), 10)), round(np.log2(len(table)) / 2)
    sums = np.zeros(_BASES_AT_ONCE + (stops - starts).max() + 1)
    for first, end in _overlapping(starts, stops):
        origin, word, run, total = starts[first], 0, 0, 0.0
        for i in range(stops[end - 1] - origin):
            base = codes[np.uint64(origin + i)]
            word, run = (word << 2 | base & 3) & (len(table) - 1), (run + 1) * (base != UNKNOWN)
            total += table[np.uint64(word)] * (run >= length)
            sums[np.uint64(i + 1)] = total
        for row in range(first, end):
            at, n = starts[row] - origin + length - 1, stops[row] - starts[row] - length + 1
            if n > 0:
                out = features[row]
                out[0], out[1] = (sums[at + n] - sums[at]) / n, _spread(sums, at, n, 1)
                out[2] = _peaks(sums, at, n, 1)[0]
                out[3], out[4], out[5], out[6] = _peaks(sums, at, n, _SHORT)
                out[7], out[8], _, out[9] = _peaks(sums, at, n, _LONG)
    return features


@jit(inline="always")
def _in_order(bits: Any) -> int:
    """Turn a float's bits into an integer of the same rank, or back: its max compiles to SIMD."""
    return bits ^ (bits >> 63 & _ALL_BUT_THE_SIGN)


@jit(fastmath=True)
def _peaks(sums: np.ndarray, at: int, size: int, width: int) -> tuple[float, float, float, float]:
    """Return a running mean's top and bottom, and the size of its peaks: all, and central ones.

    The mean is over `width` of the `size` values whose running `sums` start `at`.
    """
    width = min(width, size)
    n, left, right = size + 1 - width, np.uint64(at), np.uint64(at + width)
    top, bottom, anywhere, central = -_ALL_BUT_THE_SIGN, _ALL_BUT_THE_SIGN, 0.0, 0.0
    for i in range(np.uint64(n)):
        mean = (sums[right + i] - sums[left + i]) / width
        rank, excess = _in_order(np.float64(mean).view(np.int64)), max(mean - 0.5, 0.0) ** 2
        top, bottom = max(top, rank), min(bottom, rank)
        anywhere += excess
        central += excess * (1 - abs(2.0 * np.int32(i) + 1 - n) / n) ** 2
    highest = np.int64(_in_order(top)).view(np.float64)
    lowest = np.int64(_in_order(bottom)).view(np.float64)
    return highest, lowest, np.sqrt(anywhere / n), np.sqrt(central / n)


@jit(fastmath=True)
def _spread(sums: np.ndarray, at: int, size: int, width: int) -> float:
    """Return the root mean square of such a running mean about the mean of all the values."""
    width = min(width, size)
    n, left, right = size + 1 - width, np.uint64(at), np.uint64(at + width)
    mean, squares = (sums[at + size] - sums[at]) / size, 0.0
    for i in range(np.uint64(n)):
        squares += ((sums[right + i] - sums[left + i]) / width - mean) ** 2
    return np.sqrt(squares / n)
