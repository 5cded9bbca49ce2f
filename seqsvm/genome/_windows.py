"""Training windows, with their coordinates, labels and groups."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from seqsvm._runtime.extras import import_extra
from seqsvm.genome._bed import as_field, write_lines
from seqsvm.genome._genome import Genome
from seqsvm.io._text import FilePath

Span = tuple[str, int, int]

OFF_CONTIG = "windows that run off their contig"


class Place(NamedTuple):
    """A window, before its bases are fetched."""

    seqid: str
    start: int
    end: int
    strand: str
    site: int
    name: str
    group: str


_COLUMNS = (*Place._fields, "label", "sequence")
_INTEGERS = ("start", "end", "site")


@dataclass(frozen=True, eq=False, repr=False)
class Windows:
    r"""Sequences cut from a genome. Each attribute but `skipped` has an item for each window.

    ``positives + negatives`` joins two sets, and ``windows[mask]`` selects from one.

    Attributes
    ----------
    sequence : ndarray of str
        The bases in upper case, as read on the window's strand: ``X``.
    label : ndarray of int
        1 for a positive and 0 for a negative: ``y``.
    group : ndarray of str
        The gene or the chromosome: ``groups``.
    seqid : ndarray of str
        The contig.
    start, end : ndarray of int
        On the forward strand, as BED counts them.
    strand : ndarray of str
        ``"+"``, ``"-"``, or ``"."`` for an interval that has none.
    site : ndarray of int
        The forward-strand position of the motif's first base, or else of the centre.
    name : ndarray of str
        The gene, or the name in the BED file; ``"."`` if there is none.
    skipped : dict of str to int
        What was left out, by cause.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from seqsvm.genome import interval_windows
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fasta, bed = pathlib.Path(folder, "genome.fa"), pathlib.Path(folder, "peaks.bed")
    ...     _ = fasta.write_text(">chr1\nAACCGGTT\n"), bed.write_text("chr1 0 3\nchr1 4 8\n")
    ...     windows = interval_windows(fasta, bed)
    >>> windows
    <Windows: 2 positive, 0 negative>
    >>> windows[windows.start > 0].sequence
    array(['GGTT'], dtype=object)
    """

    seqid: np.ndarray
    start: np.ndarray
    end: np.ndarray
    strand: np.ndarray
    site: np.ndarray
    name: np.ndarray
    group: np.ndarray
    label: np.ndarray
    sequence: np.ndarray
    skipped: dict[str, int] = field(default_factory=dict)
    # All that the source marks as true, with a window here or not: negatives keep off it.
    _true_spans: tuple[Span, ...] = ()
    _motif: str | None = None

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Any) -> "Windows":
        if np.ndim(rows) == 0 and not isinstance(rows, slice):
            raise TypeError(
                "Select windows with a mask, a slice or a list of positions. "
                "For their sequences, use windows.sequence."
            )
        columns = {name: getattr(self, name)[rows] for name in _COLUMNS}
        return Windows(**{**vars(self), **columns})

    def __add__(self, other: "Windows") -> "Windows":
        if not isinstance(other, Windows):
            return NotImplemented
        return Windows(
            **{c: np.concatenate([getattr(self, c), getattr(other, c)]) for c in _COLUMNS},
            skipped=dict(Counter(self.skipped) + Counter(other.skipped)),
            _true_spans=self._true_spans + other._true_spans,
            _motif=self._motif if self._motif == other._motif else None,
        )

    def __repr__(self) -> str:
        n_positive = int(self.label.sum())
        counts = f"{n_positive:,} positive, {len(self) - n_positive:,} negative"
        return f"<Windows: {counts}{describe_skipped(self.skipped)}>"

    def to_frame(self) -> Any:
        """Return a pandas data frame, with a row for each window."""
        pandas = import_extra("pandas", "genome")
        return pandas.DataFrame({name: getattr(self, name) for name in _COLUMNS})

    def to_bed(self, path: FilePath) -> None:
        """Write six columns of BED, with the label as the score.

        Parameters
        ----------
        path : str or path-like
            A name that ends in ``.gz`` is gzipped.
        """
        seqids, names = map(as_field, self.seqid), map(as_field, self.name)
        columns = seqids, self.start, self.end, names, self.label, self.strand
        write_lines(path, ("\t".join(map(str, row)) + "\n" for row in zip(*columns, strict=True)))


def describe_skipped(skipped: Mapping[str, int]) -> str:
    """Return the end of a summary."""
    counts = ", ".join(f"{count:,} {cause}" for cause, count in skipped.items())
    return f"; skipped {counts}" if counts else ""


def cut_windows(
    genome: Genome,
    places: Iterable[Place],
    *,
    label: int,
    skipped: Counter[str],
    true_spans: Iterable[Span] = (),
    motif: str | None = None,
) -> Windows:
    """Fetch the bases of each place; one that runs off its contig is counted and reported."""
    wanted = list(places)
    kept = [p for p in wanted if p.start >= 0 and p.end <= genome.lengths[p.seqid]]
    if n_off := len(wanted) - len(kept):
        warnings.warn(f"Left out {n_off:,} of {len(wanted):,} {OFF_CONTIG}.", stacklevel=3)
    columns = {
        name: np.array([place[i] for place in kept], np.int64 if name in _INTEGERS else object)
        for i, name in enumerate(Place._fields)
    }
    return Windows(
        **columns,
        label=np.full(len(kept), label),
        sequence=np.array([genome.fetch(*place[:4]) for place in kept], object),
        skipped=dict(skipped + Counter({OFF_CONTIG: n_off})),
        _true_spans=tuple(true_spans),
        _motif=motif,
    )
