"""Read any X as rows, and hash each row by its content."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from seqsvm._runtime.jit import jit
from seqsvm._runtime.threads import blocks
from seqsvm._sequence import UNKNOWN, Codes, as_records, encode

_BASES_AND_SPACE = b"ACGTUNacgtun \t\r\n"
_FNV_BASIS, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


def as_rows(X: Any) -> Any:
    """Return `X` as a table or a list, from which rows can be taken."""
    if sparse.issparse(X):
        return X.tocsr()
    if getattr(X, "shape", ()):
        return X
    if isinstance(X, list | tuple) and len(X):
        if isinstance(X[0], dict):
            return list(X)
        if isinstance(X[0], list | tuple | np.ndarray):
            if len(set(map(len, X))) > 1:
                return list(X)
            return np.array(X, dtype=None if is_numeric(np.asarray(X[0])) else object)
        if isinstance(X[0], int | float | np.number):
            return np.array(X)
    return as_records(X)


def count_rows(X: Any) -> int:
    """Return the number of rows: lists and base codes have no shape, and sparse rows no length."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def as_table(X: Any) -> Any:
    """Return `X` as a 2-D array or a sparse matrix; sequences become one column."""
    rows = as_rows(X)
    if sparse.issparse(rows):
        return rows
    table = np.fromiter(rows, object, len(rows)) if isinstance(rows, list) else np.asarray(rows)
    return table.reshape(len(table), table[:1].size)


def is_numeric(table: Any) -> bool:
    """Return whether an array or a sparse matrix holds real numbers."""
    return table.dtype.kind in "biuf"


def as_texts(column: np.ndarray) -> list[str]:
    """Return the text of each cell, be it a sequence or not."""
    try:
        return as_records(column)
    except ValueError:
        return list(map(str, column))


def is_dna(text: str) -> bool:
    """Return whether `text` is bases, with at most a quarter of other letters."""
    others = text.encode(errors="replace").translate(None, _BASES_AND_SPACE)
    return others.isalpha() and 4 * len(others) <= len(text) if others else bool(text.strip())


def content_keys(texts: list[str]) -> np.ndarray:
    """Return a 64-bit hash of each text: of its bases if it is DNA, else of its characters."""
    with suppress(ValueError):
        sequences = encode(texts)
        if 4 * np.count_nonzero(sequences.codes == UNKNOWN) < len(sequences.codes):
            return sequence_keys(sequences)
    keys = text_keys(texts) << np.uint64(32) | text_keys(text[::-1] for text in texts)
    if dna := [row for row, text in enumerate(texts) if is_dna(text)]:
        keys[dna] = sequence_keys(encode([texts[row] for row in dna]))
    return keys


def sequence_keys(sequences: Codes) -> np.ndarray:
    """Return a 64-bit hash of each sequence, the same for its reverse complement."""
    return _hash_both_strands(sequences.codes, sequences.offsets)


@jit()
def _hash_both_strands(codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the smaller of the two strands' FNV-1a hashes (Fowler, Noll and Vo 1991)."""
    keys = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(keys)):
        bases = codes[offsets[row] : offsets[row + 1]]
        forward = backward = _FNV_BASIS
        for i in range(len(bases)):
            last = bases[len(bases) - 1 - i]
            forward = (forward ^ np.uint64(bases[i])) * _FNV_PRIME
            backward = (backward ^ np.uint64(last ^ 3 * (last != UNKNOWN))) * _FNV_PRIME
        keys[row] = min(forward, backward)
    return keys


def row_keys(X: Any) -> np.ndarray:
    """Hash numeric rows, dense and sparse alike, at single precision to ignore rounding."""
    if sparse.issparse(X):
        terms = _value_bits(X.data) * mix(X.indices.astype(np.uint64))
        return np.diff(np.concatenate([np.zeros(1, np.uint64), terms.cumsum()])[X.indptr])
    multipliers = mix(np.arange(X.shape[1], dtype=np.uint64))
    bands = blocks(len(X), 2**16 // X.shape[1])
    return np.concatenate([np.einsum("ij,j", _value_bits(X[band]), multipliers) for band in bands])


def text_keys(items: Iterable[Any]) -> np.ndarray:
    """Hash group labels, or anything else that is identified by how it prints."""
    return np.array(
        [zlib.crc32(str(item).encode(errors="replace")) for item in items], dtype=np.uint64
    )


def mix(numbers: np.ndarray) -> np.ndarray:
    """Scramble 64-bit numbers with the SplitMix64 finaliser (Steele, Lea and Flood 2014)."""
    mixed = numbers + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


def _value_bits(values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        # Adding zero turns -0.0 into 0.0, whose bits add nothing to a hash.
        return np.add(values, np.float32(0), dtype=np.float32, casting="unsafe").view(np.uint32)
