"""The part of a genome that negatives may come from."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from seqsvm._sequence import UNKNOWN
from seqsvm.genome._genome import Genome, match_names
from seqsvm.genome._strands import site_of
from seqsvm.genome._windows import Place, Windows


def positives_of(windows: Windows) -> Windows:
    """Return the windows that have label 1."""
    if not isinstance(windows, Windows) or not windows.label.any():
        raise ValueError(
            "positives must be Windows with at least one positive, as splice_windows and "
            f"interval_windows return them; got {windows!r:.200}."
        )
    return windows[windows.label == 1]


def make_generator(random_state: Any) -> np.random.Generator:
    """Return a generator for any seed that scikit-learn takes."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


class Background:
    """The contigs that hold positives, since an unannotated one may be full of true sites.

    They are laid end to end and cut into cells, each the bases nearest to one positive. A cell
    has that positive's group, and a density that gives each group its share of the negatives:
    an even draw would put most of them with the few genes that border a long gap.
    """

    def __init__(self, genome: Genome, windows: Windows) -> None:
        self.genome = genome
        self.positives = positives = positives_of(windows)
        self.seqids = list(names := match_names(genome, positives.seqid, "positives", False))
        self.lengths = np.array([genome.lengths[own] for own in names.values()])
        self._origins = self.lengths.cumsum() - self.lengths
        number = {seqid: i for i, seqid in enumerate(self.seqids)}

        spans = [
            (number[seqid], *span) for seqid, *span in positives._true_spans if seqid in number
        ]
        contigs, *edges = np.array(sorted(spans), np.int64).reshape(-1, 3).T
        starts, ends = self._origins[contigs] + np.clip(edges, 0, self.lengths[contigs])
        # Spans that overlap are merged, so that a stretch meets few, however they nest.
        ends = np.maximum.accumulate(ends)
        is_first = starts > np.append(-1, ends[:-1])[: len(starts)]
        self._true_starts, self._true_ends = starts[is_first], ends[np.roll(is_first, -1)]

        origins = self._origins[[number[seqid] for seqid in positives.seqid]]
        order = np.argsort(origins + positives.site, kind="stable")
        origins, sites = origins[order], (origins + positives.site)[order]
        borders = np.where(np.diff(origins), origins[1:], (sites[:-1] + sites[1:]) // 2 + 1)
        self._edges = np.concatenate([[0], borders, [self.lengths.sum()]])
        self._groups = positives.group[order]
        _, group, n_positives = np.unique(self._groups, return_inverse=True, return_counts=True)
        sizes = np.diff(self._edges)
        self._density = (n_positives / np.bincount(group, sizes).clip(min=1))[group]
        self._mass = np.append(0, np.cumsum(self._density * sizes))

    def density(self, contigs: np.ndarray, sites: np.ndarray) -> np.ndarray:
        """Return how thickly negatives should lie at each of some positions."""
        return self._density[self._cell(contigs, sites)]

    def draw_position(self, random: np.random.Generator) -> tuple[int, int]:
        """Return a contig and a position on it, drawn by `density`."""
        mass = random.random() * self._mass[-1]
        cell = self._mass[:-1].searchsorted(mass, "right") - 1
        at = self._edges[cell] + (mass - self._mass[cell]) / self._density[cell]
        base = min(int(at), int(self._edges[-1]) - 1)
        contig = int(self._origins.searchsorted(base, "right")) - 1
        return contig, base - int(self._origins[contig])

    def masked_codes(self, contig: int, start: int, end: int) -> np.ndarray:
        """Return a stretch, cut at the contig's end, in which true sites are unknown bases."""
        end = min(end, self.lengths[contig])
        codes = self.genome.codes(self.seqids[contig], start, end)
        start, end = self._origins[contig] + start, self._origins[contig] + end
        starts, ends = self._true_starts, self._true_ends
        for i in range(ends.searchsorted(start, "right"), starts.searchsorted(end)):
            codes[max(starts[i] - start, 0) : ends[i] - start] = UNKNOWN
        return codes

    def place(self, contig: int, start: int, window: int, strand: str, offset: int) -> Place:
        """Return a negative, in the group of the nearest positive."""
        site = site_of(start, window, offset, strand == "-")
        group = self._groups[self._cell(contig, site)]
        return Place(self.seqids[contig], start, start + window, strand, site, ".", group)

    def _cell(self, contigs: Any, sites: Any) -> np.ndarray:
        return self._edges.searchsorted(self._origins[contigs] + sites, "right") - 1
