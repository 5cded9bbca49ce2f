"""Random access to the bases of a genome."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, Self

import numpy as np

from seqsvm._runtime.parameters import check_choice, check_integer
from seqsvm._sequence import BASES, UNKNOWN
from seqsvm.genome._contigs import other_strand
from seqsvm.genome._copy import TemporaryCopy
from seqsvm.genome._names import ContigNames, some
from seqsvm.genome._tables import STRANDS
from seqsvm.io._text import FilePath

_CODE_OF_LETTER = bytes(BASES.index(chr(n)) if chr(n) in BASES else UNKNOWN for n in range(256))


class Genome:
    r"""A FASTA file, opened for cutting windows.

    The file is read once into a copy in the temporary folder, which takes a byte for each base.
    So it may be gzipped, unevenly wrapped or in a read-only folder, and no index beside it,
    which could be stale, is ever read or written. Functions that take a genome also take its
    path; open a large one yourself to have it read only once.

    Threads and worker processes may share a genome. A pickle holds no bases: it uses the same
    copy, or, where that is gone or on another machine, reads the FASTA file again.

    Parameters
    ----------
    path : str or path-like
        A plain, gzip or bgzip file.
    aliases : mapping, str or path-like, optional
        ``{name in another file: name in the genome}``, or a UCSC chromAlias file. ``1`` and
        ``chr1``, or ``MT``, ``Mito`` and ``chrM``, need no alias where only one contig fits.

    Attributes
    ----------
    path : str or path-like
        The file.
    lengths : dict of str to int
        The length of each contig, in the file's order.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "genome.fa")
    ...     _ = path.write_text(">chr1\nAACCgt\n")
    ...     with Genome(path) as genome:
    ...         genome.lengths, genome.fetch("chr1", 1, 5), genome.fetch("chr1", 1, 5, "-")
    ({'chr1': 6}, 'ACCG', 'CGGT')
    """

    def __init__(
        self, path: FilePath, *, aliases: Mapping[Any, str] | FilePath | None = None
    ) -> None:
        self.path = _check_path(path)
        self._copy = TemporaryCopy(path)
        self.lengths = self._copy.lengths
        origins = accumulate(self.lengths.values(), initial=0)
        self._origins = dict(zip(self.lengths, origins, strict=False))
        try:
            self._names = ContigNames(self.lengths, aliases)
        except BaseException:
            self.close()
            raise

    def resolve(self, name: str) -> str | None:
        """Return the genome's name for the contig that another file calls `name`, or None."""
        return self._names.resolve(str(name))

    def fetch(self, seqid: str, start: int, end: int, strand: str = "+") -> str:
        """Return the bases of an interval, in upper case.

        Parameters
        ----------
        seqid : str
            The contig, by any name that `resolve` knows.
        start, end : int
            On the forward strand, as BED counts them.
        strand : {"+", "-", "."}
            With ``"-"``, the bases are reverse-complemented.

        Returns
        -------
        str
        """
        origin, length = self._locate(seqid)
        if not 0 <= start < end <= length:
            raise ValueError(
                f"{start}-{end} is no interval of {seqid!r}, which has {length} bases."
            )
        text = self._copy.bases[origin + int(start) : origin + int(end)].decode()
        return other_strand(text) if check_choice("strand", strand, STRANDS) == "-" else text

    def codes(self, seqid: str, start: int = 0, end: int | None = None) -> np.ndarray:
        """Return a stretch of the forward strand as numbers: A 0, C 1, G 2, T 3, unknown 4.

        Parameters
        ----------
        seqid : str
            The contig.
        start, end : int, optional
            As BED counts them; by default the whole contig. What lies off it is unknown.

        Returns
        -------
        ndarray of uint8, of shape (end - start,)
        """
        end = self._locate(seqid)[1] if end is None else end
        return self.window_codes(seqid, [start], end - start)[0]

    def window_codes(self, seqids: str | Iterable[str], starts: Any, length: int) -> np.ndarray:
        """Return many windows of the forward strand, as `codes` returns one.

        Parameters
        ----------
        seqids : str or sequence of str
            The contig of all windows, or of each.
        starts : array-like of int
            Where each window starts, counted from 0. What lies off a contig is unknown.
        length : int
            The length of a window.

        Returns
        -------
        ndarray of uint8, of shape (n_windows, length)
        """
        length, starts = check_integer("length", length, 0), np.asarray(starts, np.int64).tolist()
        if isinstance(seqids, str):
            contigs = [self._locate(seqids)] * len(starts)
        else:
            contigs = [self._locate(seqid) for seqid in seqids]
        bases, letters = self._copy.bases, bytearray()
        for (origin, size), start in zip(contigs, starts, strict=True):
            if 0 <= start <= size - length:
                letters += bases[origin + start : origin + start + length]
            else:
                inside = bases[origin + max(start, 0) : origin + min(max(start + length, 0), size)]
                letters += (b"N" * min(-start, length) + inside).ljust(length, b"N")
        codes = np.frombuffer(letters.translate(_CODE_OF_LETTER), np.uint8)
        return codes.reshape(len(starts), length)

    def _locate(self, seqid: str) -> tuple[int, int]:
        """Return where a contig starts in the copy, and its length."""
        own = seqid if seqid in self._origins else self.resolve(seqid)
        if own is None:
            raise ValueError(mismatch_message(self, [str(seqid)], "the interval"))
        return self._origins[own], self.lengths[own]

    def close(self) -> None:
        """Delete the temporary copy now, instead of when the object is collected."""
        self._copy.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "path": self._copy.source}  # a worker has its own current folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Genome({str(self.path)!r})"


def _check_path(path: Any) -> FilePath:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(
            f"A genome is opened from the path of a FASTA file; got {type(path).__name__}. "
            "In a call, the genome comes before any intervals, windows or variants."
        )
    return path


def fasta_path(genome: Genome | FilePath) -> FilePath:
    """Return the genome's FASTA file, even if the current folder has changed since it opened."""
    return genome._copy.source if isinstance(genome, Genome) else _check_path(genome)


@contextmanager
def opened(genome: Genome | FilePath) -> Iterator[Genome]:
    """Yield a `Genome`, and close it only if it was opened here."""
    if isinstance(genome, Genome):
        yield genome
    else:
        with Genome(genome) as own:
            yield own


def match_names(
    genome: Genome, names: Iterable[str], source: FilePath, ignore_missing: bool
) -> dict[str, str]:
    """Map the contig names of `source` to the genome's, or raise an error that shows both."""
    resolved = {name: genome.resolve(name) for name in dict.fromkeys(names)}
    found = {name: own for name, own in resolved.items() if own is not None}
    missing = [name for name in resolved if name not in found]
    if missing and not (ignore_missing and found):
        advice = " To use only the contigs that both have, pass ignore_missing=True."
        raise ValueError(mismatch_message(genome, missing, source) + (advice if found else ""))
    return found


def mismatch_message(genome: Genome, missing: list[str], source: FilePath) -> str:
    """Return the text of the error for contigs of `source` that the genome lacks."""
    return (
        f"Contig names do not match: {source} has {some(missing)}, but {genome.path} has "
        f"{some(genome.lengths)}. If they are other names for its contigs, open it as "
        f"Genome({str(genome.path)!r}, aliases={{{missing[0][:60]!r}: <name in the genome>}}), "
        "or give aliases a UCSC chromAlias file."
    )
