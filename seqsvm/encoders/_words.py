"""Number the k-mers of sequences: a word is its bases read as digits in base 4."""

import functools

import numpy as np

from seqsvm._sequence import BASES

LONGEST_WORD = 31  # its column number fills a signed 64-bit index
LONGEST_CANONICAL_WORD = 12  # its table of columns takes 67 MB


def count_columns(k: int, canonical: bool) -> int:
    """Return the number of k-mers, with each strand's spelling counted once if `canonical`."""
    n_palindromes = 0 if k % 2 else 2**k
    return (4**k + n_palindromes) // 2 if canonical else 4**k


def spell_columns(k: int, canonical: bool) -> np.ndarray:
    """Return the k-mer of each column."""
    words = np.arange(4**k)
    if canonical:
        words = words[words <= _reverse_complements(k)]
    letters = np.array(list(BASES))
    digits = [letters[words >> shift & 3] for shift in range(2 * k - 2, -1, -2)]
    return np.column_stack(digits).view(f"U{k}").ravel()


def _reverse_complements(k: int) -> np.ndarray:
    words = np.zeros(1, np.uint32)
    for _ in range(k):  # a base put in front of a word ends its other strand, complemented
        words = np.add.outer(np.array([3, 2, 1, 0], np.uint32), 4 * words).ravel()
    return words


@functools.cache
def canonical_columns(k: int) -> np.ndarray:
    """Return the column that each k-mer shares with its reverse complement."""
    words = np.arange(4**k, dtype=np.uint32)
    canonical = np.minimum(words, _reverse_complements(k))
    return (np.cumsum(words == canonical, dtype=np.uint32) - 1)[canonical]
