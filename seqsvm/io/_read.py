"""Read FASTA as records, as a labelled data set, or in pieces."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm._runtime.parameters import check_integer
from seqsvm.io._syntax import parse_fasta
from seqsvm.io._text import FilePath


@dataclass(slots=True)
class Record:
    """One record of a FASTA file.

    Attributes
    ----------
    header : str
        The whole header line, without its ``>``.
    sequence : str
        The bases.

    Examples
    --------
    >>> Record("YAL001C hotspot", "ATGGTA").id
    'YAL001C'
    """

    header: str
    sequence: str

    @property
    def id(self) -> str:
        """The first word of the header."""
        return _first_word(self.header)


def _first_word(header: str) -> str:
    return header.split(maxsplit=1)[0] if header.strip() else ""


def _whole_records(path: FilePath) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the headers and the sequences of a FASTA file, some records at a time."""
    header, pieces = list[str](), list[str]()  # of the last record so far
    for rest, headers, sequences in parse_fasta(path):
        pieces.append(rest)
        if headers:
            yield header + headers[:-1], ["".join(pieces)] * len(header) + sequences[:-1]
            header, pieces = headers[-1:], sequences[-1:]
    yield header, ["".join(pieces)]


def iter_records(path: FilePath) -> Iterator[Record]:
    """Return the records of a FASTA file, of which only a few are held at a time."""
    return chain.from_iterable(map(Record, *columns) for columns in _whole_records(path))


def read_fasta(path: FilePath) -> list[Record]:
    r"""Read every record of a FASTA file, in order.

    Parameters
    ----------
    path : str or path-like
        A plain, gzip or bgzip file.

    Returns
    -------
    list of Record
        Each has its whole `header`, its `id` and its `sequence` in upper case.

    Raises
    ------
    ValueError
        With the file, the line and the cause, if anything cannot be read safely.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sites.fasta")
    ...     _ = path.write_text(">site1 a donor\nCAGgt\naagt\n")
    ...     read_fasta(path)
    [Record(header='site1 a donor', sequence='CAGGTAAGT')]
    """
    return list(iter_records(path))


def load_fasta(files: Mapping[Any, FilePath | Sequence[FilePath]]) -> tuple[np.ndarray, np.ndarray]:
    r"""Read a FASTA file, or several, for each class.

    Parameters
    ----------
    files : mapping of label to path, or to a list of paths
        For example ``{1: "hotspots.fasta", 0: "coldspots.fasta"}``.

    Returns
    -------
    X : ndarray of str, of shape (n_sequences,)
        The sequences, file after file.
    y : ndarray of shape (n_sequences,)
        Their labels.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     hot, cold = pathlib.Path(folder, "hot.fa"), pathlib.Path(folder, "cold.fa")
    ...     _ = hot.write_text(">a\nGCGC\n>b\nGGCC\n"), cold.write_text(">c\nATAT\n")
    ...     load_fasta({1: hot, 0: cold})
    (array(['GCGC', 'GGCC', 'ATAT'], dtype=object), array([1, 1, 0]))
    """
    if not isinstance(files, Mapping) or not files or not all(map(_paths, files.values())):
        raise ValueError(
            "load_fasta takes a file for each label, as in "
            f"load_fasta({{1: 'positives.fasta', 0: 'negatives.fasta'}}); got {files!r:.80}. "
            "For one file without labels, use read_fasta."
        )
    if not any(map(_exists, files.values())) and all(map(_exists, files)):
        path, label = next(iter(files.items()))
        raise ValueError(f"Each label comes first, and then its file: {{{label!r}: {path!r}}}.")
    labels = np.array(list(files))
    if labels.tolist() != list(files) or labels.dtype == object:
        raise ValueError(f"The labels must be all strings or all numbers; got {list(files)}.")
    _require_distinct([path for given in files.values() for path in _paths(given)])
    classes = [
        [text for path in _paths(given) for _, texts in _whole_records(path) for text in texts]
        for given in files.values()
    ]
    X = np.array([sequence for members in classes for sequence in members], dtype=object)
    return X, labels.repeat([len(members) for members in classes])


def _paths(given: Any) -> list[FilePath]:
    """Return the files of one class, or none if `given` is something else."""
    paths = list(given) if isinstance(given, list | tuple) else [given]
    return paths if all(isinstance(path, str | os.PathLike) for path in paths) else []


def _exists(given: Any) -> bool:
    return any(Path(path).expanduser().exists() for path in _paths(given))


def _require_distinct(paths: list[FilePath]) -> None:
    seen = set()
    for path in paths:
        if (file := Path(path).expanduser().resolve()) in seen:
            raise ValueError(f"{path} is given twice, but each file must have one label.")
        seen.add(file)


def iter_fasta_chunks(path: FilePath, size: int) -> Iterator[tuple[str, int, str]]:
    r"""Stream a FASTA file in pieces, in constant memory however long its lines are.

    Parameters
    ----------
    path : str or path-like
        A plain, gzip or bgzip file.
    size : int
        The bases in a piece. Only the last piece of a record is shorter, and none is empty.

    Yields
    ------
    record_id : str
        The first word of the record's header.
    start : int
        The piece's position in its record. A new record starts at 0, even if its id repeats.
    text : str
        The bases, in upper case.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "genome.fasta")
    ...     _ = path.write_text(">chr1\nACG\nTAC\n>chr2\nGG\n")
    ...     list(iter_fasta_chunks(path, 4))
    [('chr1', 0, 'ACGT'), ('chr1', 4, 'AC'), ('chr2', 0, 'GG')]
    """
    size = check_integer("size", size)
    name, sent, held, n_held = "", 0, list[str](), 0
    for rest, headers, sequences in parse_fasta(path):
        for header, bases in zip([None, *headers], [rest, *sequences], strict=True):
            if header is not None:
                if n_held:
                    yield name, sent, "".join(held)
                name, sent, held, n_held = _first_word(header), 0, [], 0
            held.append(bases)
            n_held += len(bases)
            if n_held >= size:
                text, whole = "".join(held), n_held - n_held % size
                for at in range(0, whole, size):
                    yield name, sent + at, text[at : at + size]
                sent, held, n_held = sent + whole, [text[whole:]], n_held - whole
    if n_held:
        yield name, sent, "".join(held)
