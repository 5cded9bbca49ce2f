"""Search a background for windows of a given length and GC content."""

from typing import NamedTuple

import numpy as np

from seqsvm._sequence import BASES, UNKNOWN
from seqsvm.genome._background import Background
from seqsvm.genome._candidates import window_sums

_TILE = 2**12  # window starts that one try looks at
_MAX_TRIES = 1000
_SIMILAR_LENGTH = 1.25  # a failed search also rules out windows up to so many times as long


class _Gap(NamedTuple):
    """A failed search saw no window of this length with a GC content between two bounds."""

    window: int
    below: float
    above: float

    def covers(self, window: int, low: float, high: float) -> bool:
        margin = (window != self.window) / self.window  # another length has other GC contents
        return (
            self.window <= window <= _SIMILAR_LENGTH * self.window
            and self.below + margin < low
            and high < self.above - margin
        )


class GCSearch:
    """Draws each window at most once, and does not repeat a search that is bound to fail."""

    def __init__(
        self, background: Background, tolerance: float, random: np.random.Generator
    ) -> None:
        self._background = background
        self._tolerance = tolerance
        self._random = random
        self._taken: dict[tuple[int, int, int], list[int]] = {}
        self._failed: set[tuple[int, float]] = set()
        self._gaps: list[_Gap] = []

    def draw(self, window: int, gc: float) -> tuple[int, int] | None:
        """Return the contig and start of a match from random tiles of the genome, or None."""
        low, high = gc - self._tolerance, gc + self._tolerance
        if (window, gc) in self._failed or any(g.covers(window, low, high) for g in self._gaps):
            return None
        tried, below, above = set(), -np.inf, np.inf
        for _ in range(_MAX_TRIES):
            contig, position = self._background.draw_position(self._random)
            first = position - position % _TILE
            if (tile := (contig, first, window)) in tried:
                continue
            tried.add(tile)
            codes = self._background.masked_codes(contig, first, first + _TILE + window - 1)
            allowed = window_sums(codes == UNKNOWN, window) == 0
            shares = window_sums(is_gc(codes), window) / window
            close = allowed & (abs(shares - gc) <= self._tolerance)
            close[self._taken.get(tile, [])] = False
            if len(matches := np.flatnonzero(close)):
                self._taken.setdefault(tile, []).append(start := int(self._random.choice(matches)))
                return contig, first + start
            below = shares[allowed & (shares <= gc)].max(initial=below)
            above = shares[allowed & (shares >= gc)].min(initial=above)
        self._failed.add((window, gc))
        if (gap := _Gap(window, below, above)).covers(window, low, high):
            self._gaps.append(gap)
        return None


def is_gc(codes: np.ndarray) -> np.ndarray:
    """Return which bases are G or C."""
    return (codes == BASES.index("C")) | (codes == BASES.index("G"))
