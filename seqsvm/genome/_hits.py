"""The hits of a scan, their loci, and the files they go to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import expit

from seqsvm._runtime.extras import import_extra
from seqsvm._runtime.parameters import check_flag, check_integer
from seqsvm._runtime.threads import blocks
from seqsvm._sequence import cut_rows
from seqsvm.genome._bed import as_field, write_lines
from seqsvm.genome._strands import site_of
from seqsvm.genome._windows import describe_skipped
from seqsvm.io._text import FilePath

_ROWS_AT_ONCE, _HITS_AT_ONCE = 2**14, 2**17
_BEST_BED_SCORE = 1000


class Hit(NamedTuple):
    """One item of `Hits`, which describes the fields.

    Examples
    --------
    >>> Hit("chr1", 30, 170, "+", 0.9, 100).site
    100
    """

    seqid: str
    start: int
    end: int
    strand: str
    score: float
    site: int


class Locus(NamedTuple):
    """One item of `Loci`, which describes the fields.

    Examples
    --------
    >>> Locus("chr1", 30, 190, "+", 0.9, 100, 12).n_hits
    12
    """

    seqid: str
    start: int
    end: int
    strand: str
    score: float
    site: int
    n_hits: int


class _Table:
    """Columns of equal length, named by the fields of `_row`, that go to a frame or to BED."""

    _row: ClassVar[Any]
    _stored: ClassVar[tuple[str, ...]]
    start: np.ndarray
    score: np.ndarray
    _contig: np.ndarray
    _minus: np.ndarray
    _names: np.ndarray
    _kind: str

    @cached_property
    def seqid(self) -> np.ndarray:
        """The contig of each row."""
        return self._names[self._contig]

    @cached_property
    def strand(self) -> np.ndarray:
        """The strand of each row."""
        return np.where(self._minus, "-", "+")

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[Any]:
        return map(self._row._make, self._tuples(*self._row._fields))

    def _tuples(self, *names: str, where: np.ndarray | None = None) -> Iterator[tuple[Any, ...]]:
        """Return the rows of some columns, which are made a few at a time."""
        runs = blocks(len(self), _ROWS_AT_ONCE)
        parts = (self[run] if where is None else self[run][where[run]] for run in runs)
        return chain.from_iterable(
            zip(*(getattr(part, name).tolist() for name in names), strict=True) for part in parts
        )

    def __getitem__(self: Any, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            return next(iter(self[[rows]]))
        return replace(self, **{name: getattr(self, name)[rows] for name in self._stored})

    def to_frame(self) -> Any:
        """Return a pandas data frame with these columns."""
        pandas = import_extra("pandas", "genome")
        return pandas.DataFrame({name: getattr(self, name) for name in self._row._fields})

    def to_bed(self, path: FilePath) -> None:
        """Write eight columns of BED, with the site as the thick part.

        The name gives the score. BED's own score must be a whole number up to 1000, so it is 1000
        times the probability, or times the logistic function of the log-odds or decision value.
        A regressor's values are spread over that range, from the lowest to the highest.

        Parameters
        ----------
        path : str or path-like
            A name that ends in ``.gz`` is gzipped.
        """
        _refuse_binary_name(path)
        share = self.score if self._kind == "probability" else expit(self.score)
        if self._kind == "value" and len(self):
            share = (self.score - self.score.min()) / (np.ptp(self.score) or 1)
        shades = np.rint(_BEST_BED_SCORE * share).astype(np.int16)
        rows = self._escaped()._tuples("seqid", "start", "end", "score", "strand", "site")
        lines = (
            f"{seqid}\t{start}\t{end}\tscore={score:.6g}\t{shade}\t{strand}\t{at}\t{at + 1}\n"
            for (seqid, start, end, score, strand, at), shade in zip(rows, shades.data, strict=True)
        )
        write_lines(path, lines)

    def _escaped(self: Any) -> Any:
        return replace(self, _names=np.array([as_field(name) for name in self._names], object))


@dataclass(frozen=True, eq=False, repr=False)
class Loci(_Table):
    r"""The stretches in which hits overlap, each with its best hit, from `Hits.merge`.

    Iterating, or ``loci[0]``, gives `Locus` tuples, and ``loci[mask]`` selects.

    Attributes
    ----------
    seqid : ndarray of str
        The contig.
    start, end : ndarray of int
        From the start of the first window to the end of the last, as BED counts them.
    strand, score, site : ndarray
        Those of the hit with the highest score; of several, the first.
    n_hits : ndarray of int
        The number of hits that were merged.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import KmerEncoder
    >>> from seqsvm.genome import scan
    >>> model = make_pipeline(KmerEncoder(1, canonical=True), LogisticRegression())
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fasta = pathlib.Path(folder, "genome.fa")
    ...     _ = fasta.write_text(">chr1\nATATAGCGCGATATAT\n")
    ...     loci = scan(model.fit(["GCGCG", "ATATA"], [1, 0]), fasta).merge()
    >>> [(locus.start, locus.end, locus.site, locus.n_hits) for locus in loci]
    [(3, 12, 7, 5)]
    """

    _row = Locus
    _stored = ("start", "end", "score", "site", "n_hits", "_contig", "_minus")

    start: np.ndarray
    end: np.ndarray
    score: np.ndarray
    site: np.ndarray
    n_hits: np.ndarray
    _contig: np.ndarray
    _minus: np.ndarray
    _names: np.ndarray
    _kind: str

    def __repr__(self) -> str:
        return f"<Loci: {len(self):,}, from {self.n_hits.sum():,} hits>"


@dataclass(frozen=True, eq=False, repr=False)
class Hits(_Table):
    r"""The windows that `scan` found, by contig, then start, then strand.

    Each attribute from `seqid` to `site` has an item for each hit. Iterating, or ``hits[0]``,
    gives `Hit` tuples, and ``hits[mask]`` selects.

    Attributes
    ----------
    seqid : ndarray of str
        The contig.
    start, end : ndarray of int
        The window, on the forward strand, as BED counts it.
    strand : ndarray of str
        ``"+"`` or ``"-"``.
    score : ndarray of float
        The positive class's probability, log-odds or decision value, or a regressor's prediction.
    site : ndarray of int
        The forward-strand position of the motif's first base, or else of the window's centre.
    n_scored : int
        The windows that the model scored.
    skipped : dict of str to int
        The windows that it did not, by cause.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import SVC
    >>> from seqsvm import OneHotEncoder
    >>> from seqsvm.genome import scan
    >>> model = make_pipeline(OneHotEncoder(), SVC()).fit(["AGGT", "CCGT"], [1, 0])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fasta = pathlib.Path(folder, "genome.fa")
    ...     _ = fasta.write_text(">chr1\nTAGGTCCGTACCT\n")
    ...     hits = scan(model, fasta, motif="GT", motif_offset=2, threshold=0.5)
    >>> hits
    <Hits: 2 of 3 windows>
    >>> [(hit.start, hit.strand, hit.site) for hit in hits]
    [(1, '+', 3), (9, '-', 10)]
    """

    _row = Hit
    _stored = ("start", "score", "_contig", "_minus")

    # A genome can give many millions of hits, so the other columns are made only on request.
    start: np.ndarray
    score: np.ndarray
    _contig: np.ndarray
    _minus: np.ndarray
    n_scored: int
    skipped: dict[str, int]
    _names: np.ndarray
    _window: int
    _site_offset: int
    _kind: str

    @cached_property
    def end(self) -> np.ndarray:
        """The position after each window's last base."""
        return self.start + self._window

    @cached_property
    def site(self) -> np.ndarray:
        """The position of each hit's site."""
        return site_of(self.start, self._window, self._site_offset, self._minus)

    def __repr__(self) -> str:
        return f"<Hits: {len(self):,} of {self.n_scored:,} windows{describe_skipped(self.skipped)}>"

    def merge(self, max_gap: int = 0, *, by_strand: bool = False) -> Loci:
        """Merge hits whose windows overlap or touch into loci, as ``bedtools merge`` does.

        Parameters
        ----------
        max_gap : int, default=0
            Also merge across gaps of up to this many bases.
        by_strand : bool, default=False
            Keep the two strands' hits apart.

        Returns
        -------
        Loci
            By contig, then start.
        """
        max_step = self._window + check_integer("max_gap", max_gap, 0)
        by_strand = check_flag("by_strand", by_strand)
        contig_steps, steps = np.diff(self._contig), np.diff(self.start)
        if ((contig_steps < 0) | (contig_steps == 0) & (steps < 0)).any():
            return self[np.lexsort((self.start, self._contig))].merge(max_gap, by_strand=by_strand)
        # A genome's hits are merged a stretch at a time, cut where no locus can cross.
        gaps = 1 + np.flatnonzero((contig_steps != 0) | (steps > max_step))
        edges = np.concatenate([[0], gaps, [len(self)]])
        parts = [
            self[edges[run.start] : edges[run.stop]]._merged(max_step, by_strand)
            for run in cut_rows(edges, _HITS_AT_ONCE)
        ]
        columns = {n: np.concatenate([getattr(part, n) for part in parts]) for n in Loci._stored}
        return replace(parts[0], **columns)

    def _merged(self, max_step: int, by_strand: bool) -> Loci:
        tracks = 2 * self._contig + (self._minus & by_strand)
        order = np.lexsort((self.start, tracks))
        starts, scores = self.start[order], self.score[order]
        begins = np.diff(tracks[order], prepend=-1) != 0
        begins[1:] |= np.diff(starts) > max_step
        firsts = np.flatnonzero(begins)
        n_hits = np.diff(firsts, append=len(order))
        peaks = np.flatnonzero(scores == np.maximum.reduceat(scores, firsts).repeat(n_hits))
        best = self[order[peaks[peaks.searchsorted(firsts)]]]
        loci = Loci(
            start=starts[firsts],
            end=starts[firsts + n_hits - 1] + self._window,
            score=best.score,
            site=best.site,
            n_hits=n_hits,
            _contig=best._contig,
            _minus=best._minus,
            _names=self._names,
            _kind=self._kind,
        )
        return loci[np.lexsort((loci.start, loci._contig))]

    def to_bedgraph(self, plus: FilePath, minus: FilePath | None = None) -> None:
        """Write the score of each site as bedGraph, which holds only one strand.

        Parameters
        ----------
        plus, minus : str or path-like
            A file for each strand; one is enough if all hits are on one strand. A name that ends
            in ``.gz`` is gzipped.
        """
        _refuse_binary_name(plus)
        if minus is None:
            if self._minus.any() and not self._minus.all():
                raise ValueError(
                    "The hits are on both strands, and each strand needs a file of its own: call "
                    'to_bedgraph(plus, minus), or scan with strand="+".'
                )
            _write_bedgraph(plus, self)
            return
        _refuse_binary_name(minus)
        if Path(plus).expanduser().resolve() == Path(minus).expanduser().resolve():
            raise ValueError(f"Each strand needs a file of its own; got {plus} for both.")
        _write_bedgraph(plus, self, ~self._minus)
        _write_bedgraph(minus, self, self._minus)


def _refuse_binary_name(path: FilePath) -> None:
    """Browsers go by the suffix, and cannot open text that is named as bigWig or bigBed."""
    if Path(path).suffix.lower() in (".bw", ".bigwig", ".bb", ".bigbed"):
        raise ValueError(
            f"Cannot write {path} as bigWig or bigBed. Write a .bedgraph or .bed file, which "
            "browsers open and UCSC's bedGraphToBigWig or bedToBigBed converts."
        )


def _write_bedgraph(path: FilePath, hits: Hits, where: np.ndarray | None = None) -> None:
    # A browser replaces a track by the next of the same name, so each is named after its file.
    name = re.sub(r"[^A-Za-z0-9_.+-]", "_", Path(path).name.removesuffix(".gz"))
    rows = hits._escaped()._tuples("seqid", "site", "score", where=where)
    lines = (f"{seqid}\t{at}\t{at + 1}\t{score!r}\n" for seqid, at, score in rows)
    write_lines(path, chain([f'track type=bedGraph name="{name}"\n'], lines))
