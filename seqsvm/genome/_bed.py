"""Read and write BED, as the GA4GH specification (version 1) defines it."""

import re
from collections.abc import Container, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from seqsvm.genome._tables import (
    FRAME,
    NO_STRAND,
    NOT_UTF8,
    fault,
    is_header,
    iter_rows,
    read_span,
    read_strand,
    split_tabs,
    wrong_format,
)
from seqsvm.io._formats import name_format
from seqsvm.io._text import FilePath, create_text

_NAME, _SCORE, _STRAND, _SUMMIT = 3, 4, 5, 9  # columns, counted from 0
_LINES_AT_ONCE = 2**14
_STRAND_SIGNS = {"+", "-", *NO_STRAND}
_MINUS_WORDS = {"-1", "-1.0", "minus", "reverse", "rev", "r", "\N{MINUS SIGN}", "\N{EN DASH}"}
_PLUS_WORDS = {"1", "+1", "1.0", "plus", "forward", "fwd", "f", "0"}
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+(e[-+]?\d+)?|\.\d*|inf|nan?)", re.IGNORECASE)
_OFFSET = re.compile(r"(-1|\d{1,18})(\.0)?")
_THOUSANDS = re.compile(r"[\d\s]+\t\d{1,3}(\s\d{3})+")  # a start, and an end such as 1 200
_COUNTS_FROM_ONE = "tables of MACS and of GRanges count from 1. Use a narrowPeak or BED file."
_FRAME_COLUMNS = {
    "contig": ("chrom", "seqid", "chr", "chromosome", "contig", "seqname", "seqnames"),
    "start": ("start", "chromstart"),
    "end": ("end", "chromend", "stop"),
    "name": ("name",),
    "strand": ("strand",),
    "summit": ("peak", "summit"),
}
# A first character that makes a formula, a comment, a quotation or a line that bedtools skips,
# and anything that could end a field or a line.
_UNSAFE = re.compile(
    r"""^[-=+@#!"%]|^(?=track|browser|chrom$).|[\s\x00-\x1f\x7f-\x9f]""", re.IGNORECASE
)


_Row = tuple[int, list[str]]


class Interval(NamedTuple):
    """A line of a BED file."""

    seqid: str
    start: int
    end: int
    name: str
    strand: str
    summit: int | None  # a position on the contig


def read_bed(bed: Any, *, summits: bool = False) -> list[Interval]:
    """Return the intervals of a BED file or a data frame; on request, with narrowPeak's summits."""
    source = source_name(bed)
    rows = list(_frame_rows(bed) if source is FRAME else _file_rows(bed))
    if not rows:
        raise ValueError(f"{source} is empty: it holds no BED interval.")
    spans = [read_span(source, number, *fields[1:3]) for number, fields in rows]
    strands = _strands(source, rows)
    declared = _has_titles(bed) if source is FRAME else "narrowpeak" in Path(bed).name.lower()
    positions = _summits(source, rows, spans, declared) if summits else [None] * len(rows)
    return [
        Interval(fields[0], *span, "".join(fields[_NAME:_SCORE]) or ".", strand, summit)
        for (_, fields), span, strand, summit in zip(rows, spans, strands, positions, strict=True)
    ]


def source_name(bed: Any) -> FilePath:
    """Return what messages call a file or a data frame."""
    return FRAME if hasattr(bed, "columns") else bed


def _file_rows(path: FilePath) -> Iterator[_Row]:
    for number, row in iter_rows(path):
        fields = _split(row)
        if len(fields) > 2 and is_header(fields[1], fields[2]):
            if _counts_from_one(fields):
                raise fault(path, number, _COUNTS_FROM_ONE)
            continue
        if "\ufffd" in "".join(fields[:_SCORE]):
            raise fault(path, number, NOT_UTF8)
        if len(fields) < 3 or not (fields[1].isdecimal() and fields[2].isdecimal()):
            if (name := name_format(row)) == "GTF or GFF3":
                raise fault(path, number, "it looks like GTF or GFF3, which splice_windows reads.")
            if len(fields) < 3 or name == "VCF" or not re.search(r"\d", fields[1] + fields[2]):
                expected = "expected a contig, a start and an end, separated by tabs or spaces"
                raise wrong_format(path, number, row, expected)
        yield number, fields[: _SUMMIT + 2]


def _counts_from_one(titles: Container[str]) -> bool:
    return "abs_summit" in titles or ("seqnames" in titles and "width" in titles)


def _split(row: str) -> list[str]:
    """Split at any run of white space, except that between single tabs a name may hold spaces."""
    cells = split_tabs(row)
    words = [word.strip('"') for word in row.split()]
    if len(cells) < 3 or cells[:3] != words[:3]:
        return cells if _THOUSANDS.fullmatch("\t".join(cells[1:3])) else words
    if _has_strand(cells):
        rest = cells[_STRAND + 1 :]
        return cells if len(cells) > _SUMMIT else cells[: _STRAND + 1] + " ".join(rest).split()
    return words if _has_strand(words) and _NUMBER.fullmatch(words[_SCORE]) else cells


def _has_strand(fields: list[str]) -> bool:
    return len(fields) > _STRAND and fields[_STRAND] in _STRAND_SIGNS


def _has_titles(frame: Any) -> bool:
    """Return False for a data frame that was read from a file without a header."""
    labels = list(frame.columns)
    return len(labels) < 3 or labels != list(range(len(labels)))


def _frame_rows(frame: Any) -> Iterator[_Row]:
    """Yield the rows of a data frame as a BED file would have them."""
    labels = list(frame.columns)
    if not _has_titles(frame):
        yield from enumerate(map(list, zip(*(_texts(frame[c]) for c in labels), strict=True)))
        return
    spelled = {str(label).strip("# ").lower(): label for label in labels}
    if _counts_from_one(spelled):
        raise ValueError(
            f"{FRAME}: {_COUNTS_FROM_ONE} Or subtract 1 from each start, and drop the column "
            "abs_summit or width."
        )
    columns = {}
    for role, names in _FRAME_COLUMNS.items():
        label = next((spelled[name] for name in names if name in spelled), None)
        if labels.count(label) > 1 or (label is None and role in ("contig", "start", "end")):
            raise ValueError(
                f"{FRAME} needs one column for the {role}, named {' or '.join(names)}; "
                f"it has {labels!r:.200}."
            )
        columns[role] = ["."] * len(frame) if label is None else _texts(frame[label])
    for number, (*fields, strand, summit) in enumerate(zip(*columns.values(), strict=True)):
        strand = read_strand(FRAME, number, strand)
        yield number, [*fields, ".", strand, ".", ".", ".", "-1" if summit == "." else summit]


def _texts(column: Any) -> list[str]:
    """Return a column as text, with a dot for what is missing."""
    texts = (str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in column)
    return ["." if text in ("nan", "None", "<NA>", "") else text.strip() for text in texts]


def _strands(source: FilePath, rows: list[_Row]) -> list[str]:
    """Read column 6, unless the file is BED3 to BED5 followed by a program's own columns."""
    values = {
        column: {fields[column].lower() for _, fields in rows if len(fields) > column}
        for column in (_NAME, _SCORE, _STRAND)
    }
    sixth = values[_STRAND] - {*NO_STRAND}
    if sixth & {"+", "-"} or (sixth & _MINUS_WORDS and sixth <= _MINUS_WORDS | _PLUS_WORDS):
        for number, fields in rows:
            if len(fields) <= _STRAND:
                raise fault(source, number, "only some lines have a strand. Is the file cut short?")
        return [read_strand(source, number, fields[_STRAND]) for number, fields in rows]
    if (sixth or not values[_STRAND]) and any(
        values[column] & {"+", "-"} and values[column] <= _STRAND_SIGNS for column in values
    ):
        raise fault(source, rows[0][0], "the strand belongs in column 6, after a name and a score.")
    return ["."] * len(rows)


def _summits(
    source: FilePath, rows: list[_Row], spans: list[tuple[int, int]], declared: bool
) -> list[int | None]:
    """Read column 10 of narrowPeak: the summit's offset from the start, or -1 for none.

    Unless a file's name or a column's title has `declared` it, the values must show the format.
    """
    summits: list[int | None] = []
    faults = []
    for (number, fields), (start, end) in zip(rows, spans, strict=True):
        text = fields[_SUMMIT] if len(fields) > _SUMMIT else ""
        found = _OFFSET.fullmatch(text) if declared or _is_peak(fields, start, end) else None
        if found and (offset := int(found[1])) <= end - start:
            summits.append(None if offset < 0 else start + offset)
        else:
            faults.append((number, text))
    has_tenth = any(len(fields) > _SUMMIT for _, fields in rows)
    if not has_tenth or (not declared and len(faults) >= len(summits)):  # it is no narrowPeak
        return [None] * len(rows)
    if faults:
        number, text = faults[0]
        cause = f"the summit must be an offset within the peak, or -1; got {text[:40]!r}."
        raise fault(source, number, cause)
    return summits


def _is_peak(fields: list[str], start: int, end: int) -> bool:
    """Tell narrowPeak's signal, p and q from the thick part and the colour of BED9."""
    if len(fields) != _SUMMIT + 1:
        return False
    signal, p, q = values = fields[_STRAND + 1 : _SUMMIT]
    if not all(_NUMBER.fullmatch(value or ".") for value in values):
        return False
    is_thick = q == "0" and signal.isdecimal() and p.isdecimal()
    return not (is_thick and start <= float(signal) <= float(p) <= end)


def as_field(name: str) -> str:
    """Percent-encode the characters of a name that a reader would not take as plain text."""
    escaped = _UNSAFE.sub(lambda found: "".join(f"%{b:02X}" for b in found[0].encode()), name)
    return escaped or "."


def write_lines(path: FilePath, lines: Iterator[str]) -> None:
    """Write the lines, whole or not at all."""
    with create_text(path) as file:
        while text := "".join(islice(lines, _LINES_AT_ONCE)):
            file.write(text)
