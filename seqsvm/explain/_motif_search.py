"""Find the patterns that recur in the importances of bases.

Write the sequences as one-hot rows, each scaled by its base's importance. A pattern is the mean of
its sites in that matrix: the contribution weight matrix of Avsec et al. 2021 (Nat Genet 53:354).
Patterns are taken out one at a time, as in matching pursuit (Mallat and Zhang 1993). Each starts
from a spaced pair of 3-mers (van Helden, Rios and Collado-Vides 2000, Nucleic Acids Res 28:1808),
and is refined by hard EM in a two-component mixture (Bailey and Elkan 1994), where both the bases
and the importances of a window are evidence that it is a site.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from seqsvm._runtime.threads import thread_map
from seqsvm._sequence import UNKNOWN, reverse_complement
from seqsvm.explain._motif_loops import HALF, halves, matches, seed_totals, tally, without_overlaps
from seqsvm.explain._track import MAX_WIDTH, Track

_SEEDS = 8
_MAX_ROUNDS = 12
_MAX_FAILURES = 3
_MIN_SITES = 5
_WEAK_SITE = 0.2  # of a mean site's importance
# A column is part of a pattern if it has importance, and its bases differ from the background.
_MIN_COLUMN_WEIGHT, _HEAVY_COLUMN = 0.15, 0.5  # of the third heaviest's, and of the heaviest's
_MIN_COLUMN_NATS, _MIN_END_NATS = 0.1, 0.15
_MIN_COLUMN_G = 16.3  # the G-test at p = 0.001
# Models of random labels seldom give a pattern this much evidence, in nats a site and in all.
# A pattern is beyond doubt if it passes one of the _CLEAR limits.
_CHANCE_PER_SITE, _CHANCE = 2.5, 50.0
_CLEAR_PER_SITE = 5.0
_MIN_EXPLAINED, _CLEAR_EXPLAINED = 0.005, 0.04
_FLANK = 8


class Pattern(NamedTuple):
    """Aligned sites, and what they have in common."""

    starts: np.ndarray
    """The leftmost position of each site in the `Track`."""
    is_reverse: np.ndarray
    counts: np.ndarray
    """(width, 4): how many sites have each base."""
    weights: np.ndarray
    """(width, 4): the mean importance; 0 in a column that only spaces the others."""

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.counts)

    @property
    def matters(self) -> np.ndarray:
        """A mask of the columns that do more than space the others."""
        return self.weights.sum(axis=1) > 0

    @property
    def explained(self) -> float:
        """The share of the importances' sum of squares that the pattern accounts for."""
        return len(self.starts) * float(np.square(self.weights).sum())


def find_patterns(track: Track, limit: int) -> list[Pattern]:
    """Return the patterns that raise the score and those that lower it, up to `limit` of each."""
    found = [
        pair
        for sign in (1, -1)
        for pair in islice(_pursue(track, np.maximum(sign * track.importance, 0)), limit)
    ]
    # Faint patterns are believed only of a model that has shown that it learned something.
    if not any(is_clear for _, is_clear in found):
        return []
    found.sort(key=lambda pair: -pair[0].explained)
    return [_trimmed(track, pattern) for pattern, _ in found]


def _pursue(track: Track, values: np.ndarray) -> Iterator[tuple[Pattern, bool]]:
    """Yield each pattern and whether it is beyond doubt, and erase its sites from `values`."""
    n_failures = 0
    while n_failures < _MAX_FAILURES:
        seeds = list(_seeds(track.codes, values))
        found = list(filter(None, thread_map(lambda seed: _refine(track, values, *seed), seeds)))
        if not found:
            return
        best = max(found, key=partial(_evidence, track))
        best = max(best, _restarted(track, values, best) or best, key=partial(_evidence, track))
        evidence, whole = _evidence(track, best), None
        if evidence > _CHANCE and best.explained >= _MIN_EXPLAINED and not _is_copied(track, best):
            whole = _with_weak_sites(track, values, best)
        if whole is None:
            n_failures += 1
        else:
            per_site = evidence / len(best.starts)
            yield whole, per_site >= _CLEAR_PER_SITE or best.explained >= _CLEAR_EXPLAINED
            best = whole
        values[best.starts[:, None] + np.arange(best.width)] = 0


def _seeds(codes: np.ndarray, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """Yield the sites and the width of the spaced words whose two halves are most important."""
    words, sums = halves(codes, values)
    spellings = np.indices((4,) * HALF).reshape(HALF, -1).T
    other = reverse_complement(spellings) @ 4 ** np.arange(HALF)[::-1]
    totals = seed_totals(words, sums)
    is_palindrome = np.arange(len(other))[:, None] == other
    totals += totals[:, other][:, :, other].transpose(0, 2, 1) * ~is_palindrome
    # A faint spaced motif stands out only against the other spacings of its halves.
    contrasts = totals / (totals.mean(axis=0) + totals.mean() + np.finfo(float).tiny)
    ranks = [np.argsort(-x, axis=None, kind="stable")[: 8 * _SEEDS] for x in (totals, contrasts)]
    taken = np.zeros(len(codes), bool)
    n_seeds = 0
    for best in np.column_stack(ranks).ravel():
        gap, left, right = map(int, np.unravel_index(best, totals.shape))
        if not totals[gap, left, right] or n_seeds == _SEEDS:
            return
        step = HALF + gap
        first, second = words[:-step], words[step:]
        is_forward = (first == left) & (second == right)
        is_reverse = (first == int(other[right])) & (second == int(other[left]))
        starts = np.flatnonzero(is_forward | is_reverse)
        heights = np.minimum(sums[starts], sums[starts + step]).astype(float)
        typical = min(np.average(heights, weights=heights**2), np.sort(heights)[-_MIN_SITES:][0])
        starts = starts[heights > typical / 2]
        # Most seeds are other parts of an earlier seed's motif.
        if len(starts) >= _MIN_SITES and taken[starts].mean() < 0.5:
            taken[starts[:, None] + np.arange(-_FLANK, _FLANK)] = True
            n_seeds += 1
            yield starts, ~is_forward[starts], step + HALF


def _refine(
    track: Track, values: np.ndarray, starts: np.ndarray, is_reverse: np.ndarray, width: int
) -> Pattern | None:
    """Average the sites and look for sites in turn, until little changes."""
    pattern = _average(track, values, starts, is_reverse, width)
    for _ in range(_MAX_ROUNDS):
        if pattern is None:
            break
        before = pattern.explained
        pattern = _average(track, values, *_sites(track, values, pattern), pattern.width)
        if pattern is not None and abs(pattern.explained - before) < 0.01 * before:
            break
    return pattern


def _restarted(track: Track, values: np.ndarray, pattern: Pattern) -> Pattern | None:
    """Refine again from the heavy columns: a direct repeat can settle on two alignments at once."""
    heights = np.linalg.norm(pattern.weights, axis=1)
    heavy = np.flatnonzero(heights >= _HEAVY_COLUMN * heights.max())
    core = _cropped(pattern, heavy[0], heavy[-1] + 1)
    if not HALF < core.width < pattern.width - HALF:
        return None
    return _refine(track, values, *_sites(track, values, core), core.width)


def _average(
    track: Track, values: np.ndarray, starts: np.ndarray, is_reverse: np.ndarray, width: int
) -> Pattern | None:
    """Return the pattern of some sites, widened or trimmed to the columns that matter."""
    if len(starts) < _MIN_SITES:
        return None
    flank = MAX_WIDTH - width + HALF
    starts, width = starts - flank, width + 2 * flank
    counts, weights = tally(track.codes, values, starts, is_reverse, width)
    n_known, nats = counts.sum(axis=1), _nats(track, counts)
    heights = np.linalg.norm(weights, axis=1)
    matters = (
        (heights > _MIN_COLUMN_WEIGHT * np.sort(heights)[-HALF])
        & (nats >= _MIN_COLUMN_NATS * n_known)
        & (2 * nats >= min(_MIN_COLUMN_G, 2 * len(starts)))
        & (n_known >= 0.8 * len(starts))
    )
    is_alone = np.convolve(matters, np.ones(2 * HALF + 1), "same") == 1
    matters &= ~is_alone | (heights >= _HEAVY_COLUMN * heights.max())
    weights[~matters] = 0
    first = int(np.convolve(np.square(heights * matters), np.ones(MAX_WIDTH), "valid").argmax())
    columns = first + np.flatnonzero(matters[first : first + MAX_WIDTH])
    if len(columns) <= HALF:
        return None
    return _cropped(Pattern(starts, is_reverse, counts, weights), columns[0], columns[-1] + 1)


def _trimmed(track: Track, pattern: Pattern) -> Pattern:
    """Return a pattern without the faint columns at its ends."""
    kept = np.flatnonzero(_nats(track, pattern.counts) >= _MIN_END_NATS * len(pattern.starts))
    return _cropped(pattern, kept[0], kept[-1] + 1) if len(kept) > HALF else pattern


def _cropped(pattern: Pattern, first: int, stop: int) -> Pattern:
    starts, is_reverse, counts, weights = pattern
    starts = starts + np.where(is_reverse, pattern.width - stop, first)
    return Pattern(starts, is_reverse, counts[first:stop], weights[first:stop])


def _sites(
    track: Track, values: np.ndarray, pattern: Pattern, is_final: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and strands of the likely sites, the best of any that overlap.

    A window's height is its projection on the pattern, and its fit is the log-odds of its bases.
    Both are 1 for a mean site. The final sites may be weak, but hold no unknown base. Before
    that, a site may overhang its sequence, or one near an end would take a wrong alignment.
    """
    counts, weights, background = pattern.counts, pattern.weights, track.background
    shares = (counts + background) / (counts.sum(axis=1, keepdims=True) + 1)
    log_odds = np.log(0.96 * shares / background + 0.04) * pattern.matters[:, None]
    squared_norm, mean_log_odds = np.square(weights).sum(), (shares * log_odds).sum()
    tables = np.zeros((2, 2, pattern.width, UNKNOWN + 1), np.float32)  # kind, strand, column, code
    tables[:, 0, :, :UNKNOWN] = weights / squared_norm, log_odds / mean_log_odds
    tables[:, 1, :, :UNKNOWN] = tables[:, 0, ::-1, UNKNOWN - 1 :: -1]
    tables[1, :, :, UNKNOWN] = -np.inf if is_final else 0
    found = matches(track.codes, values, tables[0], tables[1], _WEAK_SITE if is_final else 0.5, 0.5)
    _, _, heights, fits = found.T
    expected = np.minimum(heights, 1) if is_final else 1.0
    evidence = expected * (heights - expected / 2) * squared_norm / track.noise
    found = found[evidence + fits * mean_log_odds >= _log_prior_odds(track, pattern)]
    starts, order = (
        found[:, 0].astype(np.int64),
        np.argsort(-found[:, 2:].sum(axis=1), kind="stable"),
    )
    kept = without_overlaps(starts, order, pattern.width, len(values))
    return starts[kept], found[kept, 1] == 1


def _with_weak_sites(track: Track, values: np.ndarray, pattern: Pattern) -> Pattern | None:
    """Add the variants that the model weighs less; during refinement they would blur it."""
    starts, is_reverse = _sites(track, values, pattern, is_final=True)
    if len(starts) < _MIN_SITES:
        return None
    counts, weights = tally(track.codes, values, starts, is_reverse, pattern.width)
    return Pattern(starts, is_reverse, counts, weights * pattern.matters[:, None])


def _evidence(track: Track, pattern: Pattern) -> float:
    """Return the pattern's log-likelihood ratio, less its BIC penalty and what chance gives."""
    n_sites, counts = len(pattern.starts), pattern.counts[pattern.matters]
    evidence = pattern.explained / (2 * track.noise) + _nats(track, counts).sum()
    cost = n_sites * (_log_prior_odds(track, pattern) + _CHANCE_PER_SITE)
    n_distinct = _n_distinct(track, pattern)  # a copy of a site is no further evidence
    penalty = 1.5 * len(counts) * np.log(n_distinct) if n_distinct >= _MIN_SITES else np.inf
    return float((evidence - cost) * n_distinct / n_sites - penalty)


def _log_prior_odds(track: Track, pattern: Pattern) -> float:
    """Return the log of the odds against a window being a site."""
    return float(np.log(track.n_windows(pattern.width) / len(pattern.starts)))


def _nats(track: Track, counts: np.ndarray) -> np.ndarray:
    """Return each column's log-likelihood ratio against the background."""
    return rel_entr(counts, counts.sum(axis=1, keepdims=True) * track.background).sum(axis=1)


def _is_copied(track: Track, pattern: Pattern) -> bool:
    """Return whether the sites also agree on both flanks, as copies of one locus do."""
    wider = pattern.starts - _FLANK, pattern.is_reverse, pattern.width + 2 * _FLANK
    counts = tally(track.codes, track.importance, *wider)[0]
    flanks = counts[:_FLANK], counts[-_FLANK:]
    return all(flank.max(axis=1).sum() > 0.75 * flank.sum() for flank in flanks)


def _n_distinct(track: Track, pattern: Pattern) -> int:
    """Return the number of sites that differ, in themselves or in their flanks."""
    codes = track.codes[pattern.starts[:, None] + np.arange(-_FLANK, pattern.width + _FLANK)]
    codes = np.where(pattern.is_reverse[:, None], reverse_complement(codes), codes)
    return len(set(map(bytes, codes)))
