"""The effects of variants, and the files they go to."""

from collections import Counter
from typing import Any

import numpy as np

from seqsvm._runtime.extras import import_extra
from seqsvm.genome._variants import causes
from seqsvm.genome._variants.annotate import write_vcf
from seqsvm.genome._variants.vcf import VcfReader
from seqsvm.io import Predictions
from seqsvm.io._text import FilePath


class VariantEffects:
    """What `score_variants` or `score_pairs` found: a row for each allele, in the order given.

    ``effects["effect"]`` is a column. A row without a score has NaN there, and a ``cause``.

    Parameters
    ----------
    columns : dict of str to ndarray
        The table, which is kept under this name.
    descriptions : dict of str to str
        What each column that goes into a VCF file's INFO holds.
    source : object, optional
        The VCF file that `to_vcf` copies, if the variants came from one.

    Attributes
    ----------
    effect : ndarray of float
        The alternative's score less the reference's.
    skipped : dict of str to int
        The rows without a score, by cause.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import KmerEncoder
    >>> from seqsvm.genome import score_pairs
    >>> model = make_pipeline(KmerEncoder(k=1), LinearRegression()).fit(["AAAA", "GGGG"], [0, 4])
    >>> effects = score_pairs(model, ["AAAA", "NNNA"], ["AGGA", "NNNG"])
    >>> effects
    <VariantEffects: 1 of 2 alleles scored; 1 unknown_bases>
    >>> effects.effect.round(2)
    array([ 2., nan])
    """

    def __init__(
        self,
        columns: dict[str, np.ndarray],
        descriptions: dict[str, str],
        source: VcfReader | None = None,
    ) -> None:
        self.columns = columns
        self._descriptions = descriptions | {"cause": "Why seqsvm gave an allele no score"}
        self._source = source

    @property
    def effect(self) -> np.ndarray:
        """The effect of each allele."""
        return self.columns["effect"]

    @property
    def skipped(self) -> dict[str, int]:
        """The number of alleles without a score, by cause."""
        counts = Counter(self.columns["cause"]).most_common()
        return {cause: count for cause, count in counts if cause != causes.SCORED}

    def __len__(self) -> int:
        return len(self.effect)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self.columns:
            raise KeyError(f"{name!r:.40} is none of the columns {', '.join(self.columns)}.")
        return self.columns[name]

    def __repr__(self) -> str:
        skipped = self.skipped
        scored = f"{len(self) - sum(skipped.values()):,} of {len(self):,} alleles scored"
        counts = "".join(f"; {count:,} {cause}" for cause, count in skipped.items())
        return f"<VariantEffects: {scored}{counts}>"

    def to_frame(self) -> Any:
        """Return a pandas data frame, with a row for each allele."""
        return import_extra("pandas", "genome").DataFrame(self.columns)

    def write(self, path: FilePath) -> None:
        """Write the table, whole or not at all, as `seqsvm.io.Predictions.write` does.

        Parameters
        ----------
        path : str or path-like
            CSV if the name ends in ``.csv``, what `to_vcf` writes if in ``.vcf``, and TSV
            otherwise. A further ``.gz`` compresses it.
        """
        if str(path).lower().endswith((".vcf", ".vcf.gz", ".vcf.bgz", ".bcf")):
            self.to_vcf(path)
        else:
            Predictions(self.columns).write(path)

    def to_vcf(self, path: FilePath, *, field: str = "SEQSVM") -> None:
        """Write the VCF file again, whole or not at all, with the effects in INFO.

        All else is copied from the file that was scored, which must still hold those variants.
        A data frame gives a record for each allele.

        Parameters
        ----------
        path : str or path-like
            A name that ends in ``.gz`` is bgzipped, so that it can be indexed.
        field : str, default="SEQSVM"
            The key of the effect, and the start of the other keys, as in ``SEQSVM_CAUSE``.
            Older values of these keys are replaced.
        """
        if "CHROM" not in self.columns:
            raise ValueError("Pairs of sequences have no place in a genome. Write a table instead.")
        write_vcf(path, self._source, self.columns, self._descriptions, field)
