"""Check alleles against a genome, and cut the haplotypes of those that can be scored."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seqsvm._runtime.memory import require_memory
from seqsvm._sequence import UNKNOWN, Codes
from seqsvm.genome._genome import Genome, match_names
from seqsvm.genome._variants import causes
from seqsvm.genome._variants.alleles import Alleles, allele_codes
from seqsvm.genome._variants.effects import Haplotypes
from seqsvm.genome._variants.genes import GeneStrands
from seqsvm.genome._variants.haplotypes import Changes, Edits, cut_haplotypes, normalise
from seqsvm.genome._variants.models import Effects, strand_mask
from seqsvm.io._text import FilePath

_REPEAT_MARGIN = 32  # the room first given to an indel to shift in; it grows where needed
_COPIES_OF_CONTEXT = 3
# Windows that start this close form a run. Reading a run whole pays if it holds this many.
_LONGEST_GAP, _WINDOWS_IN_A_RUN = 1000, 100
# On the wrong assembly about three REFs in four differ. A few more than this share is an error.
_TOLERATED_SHARE, _TOLERATED_COUNT = 0.2, 4


class Placer:
    """Places batches of alleles on a genome, and watches for signs that it is the wrong one."""

    def __init__(
        self, genome: Genome, source: FilePath, effects: Effects, strands: str | GeneStrands
    ) -> None:
        self.genome, self.source, self.effects, self.strands = genome, source, effects, strands
        self._contigs: dict[str, str | None] = {}
        self._n_alleles = self._n_missing = self._n_checked = self._n_differing = 0
        self._first_differing = ""

    def place(self, alleles: Alleles) -> Haplotypes:
        """Give a cause to each allele that cannot be scored; return the others' haplotypes."""
        contigs, sizes = self._locate(alleles.chrom)
        self._n_alleles += len(sizes)
        self._n_missing += int((sizes < 0).sum())
        alleles.cause[(sizes < 0) & (alleles.cause == causes.SCORED)] = causes.MISSING_CONTIG
        rows = np.flatnonzero(alleles.cause == causes.SCORED)
        contigs, sizes, at = contigs[rows], sizes[rows], alleles.pos[rows] - 1
        ref, alt = allele_codes(alleles.ref[rows]), allele_codes(alleles.alt[rows])
        edits, changes = self._normalised(contigs, at, ref.lengths, alt)
        start = changes.start - edits.at + at

        lengths = self.effects.lengths(changes)
        n_ref, n_alt = changes.n_bases.T
        left = start - self.effects.flank
        right = left + np.maximum(lengths[:, 0], lengths[:, 1] + n_ref - n_alt)
        is_outside = (at < 0) | (at + ref.lengths > sizes)
        differs, is_masked = _compare(edits, ref)
        self._watch_assembly(alleles, rows, differs | is_outside)
        strands = self._strands(contigs, start, changes)
        faults = {
            causes.REF_MISMATCH: differs,
            causes.OFF_CONTIG: is_outside | (left < 0) | (right > sizes),
            causes.UNKNOWN_BASES: is_masked | ~changes.is_known,
            causes.OUTSIDE_GENES: ~strands.any(axis=1),
        }
        for cause, holds in reversed(faults.items()):
            alleles.cause[rows[holds]] = cause

        kept = np.flatnonzero(~np.any(list(faults.values()), axis=0))
        codes = cut_haplotypes(edits, kept, changes.start[kept] - self.effects.flank, lengths[kept])
        return Haplotypes(codes, changes._replace(start=start).take(kept), strands[kept])

    def check_names(self, ignore_missing: bool) -> None:
        """Raise an error if most alleles were on contigs that the genome lacks."""
        if 2 * self._n_missing > self._n_alleles:
            match_names(self.genome, self._contigs, self.source, ignore_missing)

    def _locate(self, names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the genome's name for each contig and its length, or None and -1."""
        numbers = {name: i for i, name in enumerate(dict.fromkeys(names))}
        self._contigs |= {n: self.genome.resolve(n) for n in numbers if n not in self._contigs}
        own = [self._contigs[name] for name in numbers]
        sizes = np.array([self.genome.lengths[name] if name else -1 for name in own], np.int64)
        index = np.fromiter(map(numbers.get, names), np.int64, len(names))
        return np.array(own, object)[index], sizes[index]

    def _normalised(
        self, contigs: np.ndarray, at: np.ndarray, n_ref: np.ndarray, alt: Codes
    ) -> tuple[Edits, Changes]:
        """Normalise each change, on a context that grows until it holds the indel's repeat."""
        flank = self.effects.flank + 1
        margins = np.where(n_ref == alt.lengths, 0, _REPEAT_MARGIN)
        while True:
            before = flank + margins
            n_bytes = _COPIES_OF_CONTEXT * int((n_ref + 2 * before).sum())
            require_memory(n_bytes, "Left-aligning indels in a long repeat", "Score fewer at once.")
            context = _fetch(self.genome, contigs, at - before, n_ref + 2 * before)
            edits = Edits(context, before, n_ref, alt)
            changes = normalise(edits)
            end = changes.start + changes.n_bases[:, 0] + changes.repeat
            needs_more = (changes.start < flank) | (end + flank > context.lengths)
            if not needs_more.any():
                return edits, changes
            margins[needs_more] *= 8

    def _strands(self, contigs: np.ndarray, start: np.ndarray, changes: Changes) -> np.ndarray:
        if isinstance(self.strands, str):
            return strand_mask(self.strands, len(start))
        return self.strands.over(contigs, start, start + changes.n_bases[:, 0] + changes.repeat)

    def _watch_assembly(self, alleles: Alleles, rows: np.ndarray, differs: np.ndarray) -> None:
        chrom, pos = alleles.chrom[rows], alleles.pos[rows]
        is_new = np.ones(len(rows), bool)  # several ALTs of a record count once
        is_new[1:] = (pos[1:] != pos[:-1]) | (chrom[1:] != chrom[:-1])
        self._n_checked += int(is_new.sum())
        self._n_differing += int(differs[is_new].sum())
        if differs.any() and not self._first_differing:
            row = rows[differs.argmax()]
            self._first_differing = (
                f"{alleles.ref[row][:20]} at {alleles.chrom[row]}:{alleles.pos[row]}"
            )
        if self._n_differing > _TOLERATED_COUNT + _TOLERATED_SHARE * self._n_checked:
            raise ValueError(
                f"REF differs from {self.genome.path} at {self._n_differing:,} of the first "
                f"{self._n_checked:,} positions of {self.source}, such as {self._first_differing}. "
                "The assembly is probably wrong. If it is right, check that POS counts from 1, "
                "that REF and ALT are not swapped, and the contigs' aliases."
            )


def _fetch(genome: Genome, contigs: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Codes:
    """Return at least `lengths` bases from each start, cutting those of like length together."""
    octave = np.frexp(lengths)[1]
    groups = [np.flatnonzero(octave == each) for each in np.unique(octave)]
    parts = [_windows(genome, contigs[g], starts[g], lengths[g].max()) for g in groups]
    if len(parts) == 1:
        return Codes.from_matrix(parts[0])
    sizes = np.repeat([0, *(part.shape[1] for part in parts)], [1, *map(len, parts)])
    codes = np.concatenate([np.empty(0, np.uint8), *(part.ravel() for part in parts)])
    return Codes(codes, sizes.cumsum())[octave.argsort(kind="stable").argsort()]


def _windows(genome: Genome, contigs: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """Return what `Genome.window_codes` does, reading each run of close windows as one stretch."""
    is_apart = (contigs[1:] != contigs[:-1]) | (np.abs(np.diff(starts)) > _LONGEST_GAP)
    if is_apart.sum() > len(starts) // _WINDOWS_IN_A_RUN:
        return genome.window_codes(contigs, starts, length)
    parts = []
    for first, stop in pairwise([0, *np.flatnonzero(is_apart) + 1, len(starts)]):
        run = starts[first:stop]
        stretch = genome.codes(contigs[first], run.min(), run.max() + length)
        parts.append(sliding_window_view(stretch, length)[run - run.min()])
    return np.concatenate(parts)


def _compare(edits: Edits, ref: Codes) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each REF differs from a known base of the genome, and from an unknown one."""
    row = np.arange(len(ref)).repeat(ref.lengths)
    shift = edits.context.offsets[:-1] + edits.at - ref.offsets[:-1]
    found = edits.context.codes[np.arange(len(row)) + shift[row]]
    differing, is_unknown = found != ref.codes, found == UNKNOWN
    differs, is_masked = np.zeros((2, len(ref)), bool)
    differs[row[differing & ~is_unknown]] = is_masked[row[differing & is_unknown]] = True
    return differs, is_masked
