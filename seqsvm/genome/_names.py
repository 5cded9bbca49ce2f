"""Find the contig of a genome that another file's name stands for."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from seqsvm.genome._tables import iter_rows
from seqsvm.io._text import FilePath

_NAMES_SHOWN = 5
_HG19_CHRM_LENGTH = 16_571  # another sequence than the 16,569 bases that GRCh37 calls MT
# UCSC's chromAlias table has the rows "alias, name, source"; its other files list only names.
_SOURCES = {"assembly", "custom", "ensembl", "genbank", "ncbi", "refseq", "ucsc"}


class ContigNames:
    """A genome's own names, then the user's aliases, then other spellings of either."""

    def __init__(self, lengths: Mapping[str, int], aliases: Any) -> None:
        self._lengths = lengths
        self._aliases: dict[str, str] = {}
        own = [(_stem(name), name) for name in lengths]
        self._by_stem = _unambiguous(own)
        if isinstance(aliases, str | os.PathLike):
            self._aliases = self._from_file(aliases)
        elif aliases is not None:
            self._aliases = self._from_mapping(aliases)
        if self._aliases:
            others = [(_stem(alias), name) for alias, name in self._aliases.items()]
            self._by_stem = _unambiguous(own + others)

    def resolve(self, name: str) -> str | None:
        """Return the genome's name for a contig, or None."""
        for spelling in (name, unquote(name)):  # GFF3 and our BED percent-encode names
            if spelling in self._lengths:
                return spelling
            if spelling in self._aliases:
                own = self._aliases[spelling]
                return own if own in self._lengths else None
        own = self._by_stem.get(_stem(spelling), "")
        if own == "chrM" and self._lengths.get(own) == _HG19_CHRM_LENGTH and "T" in name.upper():
            return None
        return own if own in self._lengths else None

    def _from_mapping(self, aliases: Any) -> dict[str, str]:
        if not hasattr(aliases, "items"):
            raise TypeError(
                "aliases must be a mapping, {name in another file: name in the genome}, or the "
                f"path of a UCSC chromAlias file; got {type(aliases).__name__}."
            )
        found = {str(alias): self.resolve(str(own)) or str(own) for alias, own in aliases.items()}
        if found and self._lengths.keys().isdisjoint(found.values()):
            raise ValueError(
                "aliases must map each name in another file to a name in the genome, but it maps "
                f"to {some(found.values())}, and the genome has {some(self._lengths)}."
            )
        for alias, own in found.items():
            if alias in self._lengths and own in self._lengths and alias != own:
                raise ValueError(f"aliases maps {alias!r} to {own!r}, but the genome has both.")
        return found

    def _from_file(self, path: FilePath) -> dict[str, str]:
        pairs = []
        for names in _read_synonyms(path):
            own = [name for name in names if name in self._lengths]
            own = own or [name for name in map(self.resolve, names) if name]
            if len(set(own)) == 1:
                pairs += [(alias, own[0]) for alias in names]
        if not pairs:
            raise ValueError(
                f"{path} names no contig of the genome, which has {some(self._lengths)}. A "
                "chromAlias file has a line for each contig, with its names separated by tabs."
            )
        return _unambiguous(pairs)


def _read_synonyms(path: FilePath) -> Iterable[list[str]]:
    """Return the names of each contig in a chromAlias file."""
    synonyms: dict[str, list[str]] = {}
    for _, row in iter_rows(path):
        names = re.findall(r'[^\s,;"]+', row)
        if len(names) > 2 and names[2].lower() in _SOURCES:
            names = [names[1], names[0]]
        if names:
            synonyms.setdefault(names[0], []).extend(names)
    return synonyms.values()


def _stem(name: str) -> str:
    """Return what ``1`` and ``chr1``, or ``MT``, ``Mito`` and ``chrM``, have in common."""
    stem = name.upper().removeprefix("CHR")
    return "M" if stem in ("MT", "MITO") else stem


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the pairs as a dict, in which a key with several values has the empty string."""
    found: dict[str, str] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else ""
    return found


def some(names: Collection[str]) -> str:
    """Return the first few names, for a message."""
    shown = [repr(name[:60]) for name, _ in zip(names, range(_NAMES_SHOWN), strict=False)]
    rest = len(names) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
