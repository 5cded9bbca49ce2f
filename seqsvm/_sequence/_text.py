"""From text to base codes: the only code that looks at a sequence's characters."""

import functools
import operator
import re
import string
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import thread_map
from seqsvm._sequence._codes import UNKNOWN, Codes, cut_rows
from seqsvm._sequence._records import as_records

# A character is a base code or one of these bits, so that one OR tells what a text holds.
_RARE_LETTER, _SPACE, _FORBIDDEN = 8, 16, 32
_A, _C, _G, _N, _T, _U, _Z, _TAB, _RETURN, _BLANK = b"acgntuz\t\r "
_LONGEST_MOTIF = 19  # a record this short may be written mostly in ambiguity codes
_NOT_IUPAC = re.compile("[EFIJLOPQXZ]", re.IGNORECASE)
_JOINED_AT_ONCE = 2**20  # characters: enough to repay a thread, and few enough to stay in the cache

_LIKELY_CAUSES = {
    string.digits: "Remove position numbers, as in a GenBank listing, or pass the right column.",
    "-~": "It looks like an alignment gap: remove the gaps first.",
    ".": "It looks like an alignment gap or a file name: remove gaps; read files with seqsvm.io.",
    "/\\": "It looks like a path: read files with seqsvm.io.read_fasta.",
    ">": "It looks like a FASTA header: read files with seqsvm.io.read_fasta.",
    "@+": "It looks like FASTQ: pass only the lines of bases.",
    "*": "It looks like the stop sign of a protein, but DNA is needed.",
    ",;\"'": "It looks like a row of a table: pass only the column of sequences.",
    "\ufeff": 'It is a byte order mark: open the file with encoding="utf-8-sig".',
    "\0\ufffd": "The text was probably read with the wrong encoding, or is compressed.",
}


def encode(X: Any) -> Codes:
    """Return the base codes of `X`, or raise a ValueError that names the record at fault."""
    if isinstance(X, Codes) and len(X):
        return X
    records = as_records(X)
    codes, offsets, rare = _parse(records, name_of=str)
    sequences = Codes(codes, offsets)
    if not sequences.lengths.all():
        raise ValueError(f"Record {sequences.lengths.argmin()} is empty, but bases are needed.")
    if len(rare):
        _require_dna(X, records, sequences.lengths, n_rare=np.diff(np.searchsorted(rare, offsets)))
    return sequences


def text_to_codes(text: str | bytes, record: object = 0, start: int = 0) -> np.ndarray:
    """Return the codes of a piece of `record`, which begins at its position `start`.

    Characters are checked, but the piece may be empty or hold any share of unknown bases.
    """
    return _parse(as_records([text]), name_of=lambda _: repr(record), start=start)[0]


def _parse(
    records: Sequence[str], name_of: Callable[[int], str], start: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return codes, offsets, and where the letters other than ACGTUN were."""
    offsets = np.zeros(len(records) + 1, np.int64)
    np.fromiter(map(len, records), np.int64, len(records)).cumsum(out=offsets[1:])
    codes = np.empty(offsets[-1], np.uint8)

    def classify(rows: slice) -> int:
        text = _ascii("".join(records[rows]))
        return _classify(text, codes[offsets[rows.start] : offsets[rows.stop]])

    seen = functools.reduce(operator.or_, thread_map(classify, cut_rows(offsets, _JOINED_AT_ONCE)))
    if seen & _FORBIDDEN:
        first = np.argmax(codes == _FORBIDDEN)
        record = int(np.searchsorted(offsets, first, side="right")) - 1
        position = int(first - offsets[record])
        raise _bad_character(name_of(record), start + position, records[record][position])
    if seen & _SPACE:
        is_space = codes == _SPACE
        offsets -= np.searchsorted(np.flatnonzero(is_space), offsets)
        codes = codes[~is_space]
    rare = np.flatnonzero(codes == _RARE_LETTER) if seen & _RARE_LETTER else np.empty(0, np.intp)
    codes[rare] = UNKNOWN
    return codes, offsets, rare


def _ascii(text: str) -> np.ndarray:
    """Return one byte for each character, so that positions stay as the user counts them."""
    if not text.isascii():
        text = re.sub(r"[^\S\x00-\x7f]", " ", text)  # such as the no-break space of a web page
    return np.frombuffer(text.encode("ascii", errors="replace"), np.uint8)


@jit()
def _classify(text: np.ndarray, out: np.ndarray) -> int:
    # Arithmetic compiles to SIMD instructions; a look-up table or a branch does not.
    seen = np.uint8(0)
    for i in range(len(out)):
        character = text[i]
        lower = np.uint8(character | 32)
        is_letter = (lower >= _A) & (lower <= _Z)
        is_space = (character == _BLANK) | ((character >= _TAB) & (character <= _RETURN))
        is_c, is_g, is_n = lower == _C, lower == _G, lower == _N
        is_t = (lower == _T) | (lower == _U)
        is_rare = is_letter ^ ((lower == _A) | is_c | is_g | is_t | is_n)
        is_other = not (is_letter | is_space)
        code = is_c | 2 * is_g | 3 * is_t | UNKNOWN * is_n
        bits = _RARE_LETTER * is_rare | _SPACE * is_space | _FORBIDDEN * is_other
        found = np.uint8(code | bits)
        out[i] = found
        seen = np.uint8(seen | found)
    return int(seen)


def _bad_character(record: str, position: int, character: str) -> ValueError:
    cause = next(
        (cause for signs, cause in _LIKELY_CAUSES.items() if character in signs),
        "Only ASCII letters and white space are allowed; write N for an unknown base.",
    )
    return ValueError(
        f"Record {record} has {character!r} at position {position} (counted from 0), "
        f"which is not a base. {cause}"
    )


def _require_dna(X: Any, records: list[str], lengths: np.ndarray, n_rare: np.ndarray) -> None:
    for record in np.flatnonzero(2 * n_rare > lengths):
        if lengths[record] > _LONGEST_MOTIF or _NOT_IUPAC.search(records[record]):
            name = getattr(X[record], "id", "") if isinstance(X, list | tuple) else ""
            raise ValueError(
                f"Record {record} is not DNA, perhaps protein: only "
                f"{lengths[record] - n_rare[record]} of its {lengths[record]} letters are A, C, G, "
                f"T, U or N. {f'Its id is {name!r}. ' if name else ''}It starts "
                f"{records[record][:30]!r}."
            )
