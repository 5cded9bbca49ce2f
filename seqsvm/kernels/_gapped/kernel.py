"""The public gapped k-mer kernel: its parameters, and the choice of a method for each job."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import clone

from seqsvm._runtime.parameters import check_flag, check_integer, check_positive
from seqsvm._runtime.threads import blocks
from seqsvm._runtime.tiles import TILE
from seqsvm._sequence import Codes
from seqsvm.kernels._base import Cost, Kernel, SequenceKernel
from seqsvm.kernels._expansion import Expansion
from seqsvm.kernels._gapped import entries
from seqsvm.kernels._gapped.expansion import GappedExpansion, WordExpansion
from seqsvm.kernels._gapped.product import product_seconds
from seqsvm.kernels._gapped.rows import GappedRows
from seqsvm.kernels._gapped.similarity import Similarity, by_mismatches

LONGEST_WORD = 12


class GappedKmerKernel(SequenceKernel):
    """The gapped k-mer kernel of gkm-SVM and LS-GKM, with LS-GKM's defaults.

    Two sequences are alike if they hold words that differ in few bases, wherever these lie. The
    kernel is normalised, so sequences may differ in length. A word that holds an unknown base is
    left out. Without `gamma`, an SVM trains in time linear in the number of bases.

    Parameters
    ----------
    length : int, default=11
        The bases in a word, at most 12. LS-GKM's ``-l``.
    k : int, default=7
        The bases of a word that are not gaps, at most `length`. LS-GKM's ``-k``.
    max_mismatches : int, default=3
        Words that differ in more bases add nothing. LS-GKM's ``-d``.
    filter : {"truncated", "full"} or None, default="truncated"
        None counts the gapped k-mers that two words share. The others compare the counts of
        whole words that the gapped k-mers suggest. LS-GKM's ``-t 2``, ``-t 1`` and ``-t 0``.
    both_strands : bool, default=True
        Whether a word also matches the other strand. False is LS-GKM's ``-R``.
    half_life : float, default=None
        If given, a word's weight halves with every so many bases from the sequence's middle.
        LS-GKM's ``-t 4`` and ``-H``.
    peak_weight : int, default=50
        With `half_life`, the weight in the middle; weights are integers of at least 1.
        LS-GKM's ``-M``.
    gamma : float, default=None
        If given, the kernel is ``exp(gamma * (K - 1))``, and training takes quadratic time.
        LS-GKM's ``-t 3`` and ``-g``, or ``-t 5`` with `half_life`.

    References
    ----------
    Ghandi, Lee, Mohammad-Noori and Beer (2014), PLoS Comput Biol 10:e1003711.

    Lee (2016), Bioinformatics 32:2196.

    Examples
    --------
    >>> from seqsvm.kernels import GappedKmerKernel
    >>> kernel = GappedKmerKernel(length=6, k=4, max_mismatches=2)
    >>> kernel(["TTACCCGGAT"], ["ATCCGGGTAA", "TTACCTGGAT", "GAGAGAGAGA"]).round(2)
    array([[1. , 0.3, 0. ]])
    """

    def __init__(
        self,
        length: int = 11,
        k: int = 7,
        max_mismatches: int = 3,
        *,
        filter: str | None = "truncated",
        both_strands: bool = True,
        half_life: float | None = None,
        peak_weight: int = 50,
        gamma: float | None = None,
    ) -> None:
        self.length = length
        self.k = k
        self.max_mismatches = max_mismatches
        self.filter = filter
        self.both_strands = both_strands
        self.half_life = half_life
        self.peak_weight = peak_weight
        self.gamma = gamma

    @property
    def strand_blind(self) -> bool:
        """True with both strands and no `half_life`, whose peak may be half a base off centre."""
        return bool(self.both_strands) and self.half_life is None

    def similarity(self) -> Similarity:
        """Check the parameters, and return the similarity of words that they define."""
        length = check_integer("length", self.length, 1, LONGEST_WORD)
        k = check_integer("k", self.k)
        limit = check_integer("max_mismatches", self.max_mismatches, 0)
        for name, value in (("k", k), ("max_mismatches", limit)):
            if value > length:
                raise ValueError(
                    f"{name} must be at most length, the bases in a word; got {name}={value} "
                    f"and length={length}."
                )
        if self.filter not in ("truncated", "full", None):
            raise ValueError(f"filter must be 'truncated', 'full' or None; got {self.filter!r}.")
        if self.gamma is not None:
            check_positive("gamma", self.gamma)
        return Similarity(
            length,
            limit,
            by_mismatches(length, k, limit, self.filter),
            check_flag("both_strands", self.both_strands),
            None if self.half_life is None else check_positive("half_life", self.half_life),
            check_integer("peak_weight", self.peak_weight, 1, 2**24),
        )

    def prepare(self, X: Codes) -> GappedRows:
        """Check the parameters and the sequences, and return these with their norms."""
        return GappedRows.of(X, self.similarity())

    def diagonal(self, rows: GappedRows) -> np.ndarray:
        """Return K(x, x), which is 1."""
        return np.ones(len(rows))

    def block(self, rows: GappedRows, others: GappedRows) -> np.ndarray:
        """Return K(rows, others)."""
        return self._with_gamma(entries.normalised(rows, others))

    def components(self) -> list[Kernel]:
        """Return the kernel without `gamma`, whose matrix serves every `gamma`."""
        return [clone(self).set_params(gamma=None)]

    def from_components(self, matrices: Iterator[np.ndarray]) -> np.ndarray:
        """Return the matrix from that without `gamma`."""
        return self._with_gamma(next(matrices))

    def _with_gamma(self, matrix: np.ndarray) -> np.ndarray:
        if self.gamma is not None:
            matrix -= 1
            matrix *= self.gamma
            np.exp(matrix, out=matrix)
        return matrix

    def cross(self, rows: GappedRows, others: GappedRows) -> np.ndarray:
        """Return K(rows, others); `block` already uses every core."""
        return self.block(rows, others)

    def gram(self, rows: GappedRows) -> np.ndarray:
        """Return K(rows, rows)."""
        by_pairs, by_table, _ = entries.seconds(rows.spans, rows.spans, rows.similarity)
        matrix = self.block(rows, rows) if by_table < by_pairs / 2 else super().gram(rows)
        # The two halves differ by rounding.
        for band in blocks(len(rows), TILE):
            square = matrix[band, band]
            square[:] = (square + square.T) / 2
            matrix[band, band.stop :] = matrix[band.stop :, band].T
        np.fill_diagonal(matrix, 1)
        return matrix

    def product(self, rows: GappedRows, weights: np.ndarray) -> np.ndarray:
        """Return ``K(rows, rows) @ weights``; without `gamma`, to about six digits."""
        if self.gamma is not None:
            return GappedExpansion(self, rows, weights).of_prepared(rows)
        scales = rows.scales[:, None]
        return rows.sorted_words.product(weights * scales) * scales

    def expansion(self, rows: GappedRows, weights: np.ndarray) -> Expansion:
        """Return the function ``X -> K(X, rows) @ weights``."""
        if self.gamma is not None:
            return GappedExpansion(self, rows, weights)
        return WordExpansion(self, rows, weights)

    def cost(self, rows: GappedRows) -> Cost:
        """Estimate the seconds of one core for the matrix, and for one product."""
        by_pairs, by_table, _ = entries.seconds(rows.spans, rows.spans, rows.similarity)
        product = product_seconds(rows.spans.n_bases, rows.similarity.length)
        return Cost(min(by_pairs / 2, by_table), product if self.gamma is None else np.inf)
