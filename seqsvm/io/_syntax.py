"""The rules of FASTA: one streaming parser, which every reader uses."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from seqsvm.io._formats import name_format
from seqsvm.io._text import FilePath, open_text

_BLOCK = 2**18
LONGEST_HEADER = 2**20

_INDENT = "\n[ \t\f\v\xa0\ufeff]*"  # joining files with cat leaves their byte order marks inside
_HEADER = re.compile(f"{_INDENT}>(.*)")
_COMMENT = re.compile(f"{_INDENT}[;#].*")
_TITLE = re.compile(f"{_INDENT}(?!##fileformat=VCF)[;#].*")
_NOT_A_BASE = re.compile(r"[^A-Za-z\s]")

_BETWEEN_RECORDS = "\r"  # open_text leaves none in the text
_SPACE = bytes(n for n in range(128) if chr(n).isspace() and chr(n) != _BETWEEN_RECORDS)
_UPPER_OR_ZERO = bytes(
    byte.upper()[0] if byte.isalpha() or byte.isspace() else 0
    for byte in (bytes([n]) for n in range(256))
)

_CAUSES = {
    "-.~": "This looks like an alignment: remove its gaps.",
    ">": "A header must start its line. Were files joined that had no last newline?",
    "*": "This marks a stop codon in a protein; DNA is needed.",
    string.digits: "Remove position numbers, and start each header with '>'.",
    ',;"': "If this is a table, save only its headers and sequences, on lines of their own.",
    "\0": "The file may be UTF-16 or damaged: save it as UTF-8 text.",
}


class Block(NamedTuple):
    """A stretch of a FASTA file, of bounded size. Its last record may go on in the next."""

    rest: str  # of the record that began in an earlier block
    headers: list[str]
    sequences: list[str]


def parse_fasta(path: FilePath) -> Iterator[Block]:
    """Yield the file's records, with their bases in upper case."""
    header, header_line, has_bases = None, 0, True  # of the last record so far
    with open_text(path) as file:
        for line, end_line, text in _stretches(file, path):
            if header is None:
                _require_blank(_TITLE.sub("\n", _HEADER.split(text, maxsplit=1)[0]), path, line)
            if ";" in text or "#" in text:
                text = _COMMENT.sub("\n", text)
            parts = _HEADER.split(text) if ">" in text else [text]
            bodies, headers = parts[::2], list(map(str.strip, parts[1::2]))
            letters = _letters(_BETWEEN_RECORDS.join(bodies))
            rest, *sequences = letters.split(_BETWEEN_RECORDS) if headers else [letters]
            if headers and not (has_bases or rest):
                break
            if "\0" in letters or not all(sequences[:-1]):
                _name_fault([header or "", *headers], bodies, path, line)
            has_bases = bool(sequences[-1] if headers else has_bases or rest)
            if headers:
                header, header_line = headers[-1], end_line - bodies[-1].count("\n")
            yield Block(rest, headers, sequences)
    if header is None:
        raise ValueError(f"{path} is empty: it holds no FASTA record.")
    if not has_bases:
        raise _no_sequence(header, path, header_line)


def _stretches(file: TextIO, path: FilePath) -> Iterator[tuple[int, int, str]]:
    """Yield the line at each end of a stretch, and its text, in which a line end starts a line."""
    line, lead = 0, "\n"
    while text := file.read(_BLOCK):
        # A stretch ends with its line, unless that is so long that it can only be sequence.
        rest = file.readline(LONGEST_HEADER)
        cut = len(rest) == LONGEST_HEADER and not rest.endswith("\n")
        text = (lead + text + rest).removesuffix("\n")
        lead, end_line = "" if cut else "\n", line + text.count("\n")
        last = text[max(text.rfind("\n"), 0) :]
        if len(last) > LONGEST_HEADER and (_HEADER.match(last) or _COMMENT.match(last)):
            raise ValueError(
                f"{path}, line {end_line}: a header or comment must be under {LONGEST_HEADER:,} "
                "characters. Has the file lost its line ends?"
            )
        yield line, end_line, text
        line = end_line


def _letters(text: str) -> str:
    """Return `text` in upper case, without white space, and with a zero for what is no letter."""
    if not text.isascii():
        text = re.sub(r"[^\S\r]", "", text)  # such as the no-break space of a web page
    return text.encode().translate(_UPPER_OR_ZERO, _SPACE).decode()


def _name_fault(headers: list[str], bodies: list[str], path: FilePath, line: int) -> None:
    """Raise the error of the first bad record. The first body may be the end of one."""
    for i, (header, body) in enumerate(zip(headers, bodies, strict=True)):
        if fault := _NOT_A_BASE.search(body):
            line += body.count("\n", 0, fault.start())
            cause = next(
                (cause for characters, cause in _CAUSES.items() if fault[0] in characters),
                "A sequence holds only letters, and a header starts with '>'.",
            )
            raise ValueError(
                f"{path}, line {line}: record {header[:80]!r} holds {fault[0]!r}, which is not a "
                f"base. {cause}"
            )
        if i and not body.strip():
            raise _no_sequence(header, path, line)
        line += body.count("\n") + 1


def _no_sequence(header: str, path: FilePath, line: int) -> ValueError:
    return ValueError(
        f"{path}, line {line}: record {header[:80]!r} has no sequence. "
        "Its bases belong on the lines below the header."
    )


def _require_blank(text: str, path: FilePath, line: int) -> None:
    """Refuse what stands above the first header: it may be a record that has lost its own."""
    content = text.lstrip()
    if not content:
        return
    line += text.count("\n", 0, len(text) - len(content))
    cause = "Add a header, or remove the line or start it with '#' if it is a title."
    if "\0" in content:
        cause = _CAUSES["\0"]
    elif name := name_format(content):
        cause = f"This looks like {name}, not FASTA: convert it first. If not: {cause.lower()}"
    found = content[:40].partition("\n")[0]
    raise ValueError(
        f"{path}, line {line}: expected a FASTA header, which starts with '>'; got {found!r}. "
        + cause
    )
