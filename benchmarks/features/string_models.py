"""Each kind of string model through each function that takes a fitted model."""

import atexit
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from benchmarks.inputs import planted_motif
from seqsvm import KernelSVC, KernelSVR, evaluate
from seqsvm.explain import attributions, find_motifs, kmer_importance, mutagenesis
from seqsvm.genome import scan, score_pairs, score_variants
from seqsvm.io import predict_fasta, write_fasta
from seqsvm.kernels import GappedKmerKernel, WeightedDegreeKernel
from seqsvm.presets import make_sequence_classifier, make_sequence_regressor

Case = tuple[str, str, Callable[[], object]]

LENGTH, N_TRAINING = 200, 2000
MODELS = {
    "gapped": KernelSVC(kernel=GappedKmerKernel()),
    "gapped, half_life": KernelSVC(kernel=GappedKmerKernel(half_life=50)),
    "gapped, gamma": KernelSVC(kernel=GappedKmerKernel(gamma=2.0)),
    "gapped SVR": KernelSVR(kernel=GappedKmerKernel()),
    "weighted degree": KernelSVC(kernel=WeightedDegreeKernel()),
    "weighted degree, bins": KernelSVC(kernel=WeightedDegreeKernel(4, bin_width=8)),
    "automatic": make_sequence_classifier(),
    "automatic, linear": make_sequence_classifier().set_params(nonlinear=False),
    "automatic regressor": make_sequence_regressor(),
}
# Lives as long as the process, so that the calls outlast the generator.
_FOLDER = tempfile.TemporaryDirectory()
atexit.register(_FOLDER.cleanup)


def repeats(n: int) -> list[str]:
    """Return windows of tandem repeats, with units of 1 to 6 bases and 3% of changes."""
    random = np.random.default_rng(0)
    rows = np.array([np.resize(random.choice(list("ACGT"), 1 + i % 6), LENGTH) for i in range(n)])
    changed = random.random(rows.shape) < 0.03
    rows[changed] = random.choice(list("ACGT"), changed.sum())
    return ["".join(row) for row in rows]


@cache
def genome_and_vcf(n_bases: int, kind: str) -> tuple[Path, Path]:
    """Write a genome, and a VCF file with an SNV in every 100 bases and an indel in every 1,000."""
    windows = repeats(n_bases // LENGTH) if kind == "repeats" else unseen(n_bases // LENGTH)
    size = 1000 if kind == "contigs of 1 kb" else n_bases
    text = "".join(windows)
    contigs = {f"c{at}": text[at : at + size] for at in range(0, n_bases, size)}
    fasta, vcf = (Path(_FOLDER.name, f"{n_bases} {kind}.{suffix}") for suffix in ("fa", "vcf"))
    write_fasta(contigs, fasta)
    with vcf.open("w") as lines:
        for name, bases in contigs.items():
            for at in range(150, size - 150, 100):
                alt = bases[at] + "GA" if at % 1000 == 150 else "CA"[bases[at] == "C"]
                lines.write(f"{name}\t{at + 1}\t.\t{bases[at]}\t{alt}\t.\t.\t.\n")
    return fasta, vcf


@cache
def unseen(n: int) -> list[str]:
    return planted_motif(N_TRAINING + n, LENGTH)[0][N_TRAINING:]


def training_cases(model: Any) -> Iterator[Case]:
    for n in (N_TRAINING // 10, N_TRAINING):
        X, y = planted_motif(n, LENGTH)
        yield "fit", f"{n:,} rows", partial(clone(model).fit, X, y)
        yield "evaluate", f"{n:,} rows", partial(evaluate, model, X, y, cv=3)
    mixed = X[: n * 4 // 5] + repeats(n // 5)
    yield "fit", "a fifth of them repeats", partial(clone(model).fit, mixed, y)


def scoring_cases(model: Any, usual: int) -> Iterator[Case]:
    inputs = {f"{n:,} rows": unseen(n) for n in (1, usual, 10 * usual)}
    for size, X in (inputs | {f"{usual:,} repeats": repeats(usual)}).items():
        path = Path(_FOLDER.name, f"{size}.fa")
        write_fasta(X, path)
        alt = [x[:100] + "CA"[x[100] == "C"] + x[101:] for x in X]
        yield "predict", size, partial(model.predict, X)
        yield "predict_fasta", size, partial(predict_fasta, model, path)
        yield "score_pairs", size, partial(score_pairs, model, X, alt)
        yield "attributions, of a tenth", size, partial(attributions, model, X[: -(-len(X) // 10)])
    yield "mutagenesis", "1 row", partial(mutagenesis, model, unseen(1)[0])
    yield "find_motifs", f"{usual // 2:,} rows", partial(find_motifs, model, unseen(usual // 2))
    yield "kmer_importance", "100 rows", partial(kmer_importance, model, unseen(100), k=4)


def genome_cases(model: Any, usual: int) -> Iterator[Case]:
    kinds = [(usual, "one contig"), (10 * usual, "one contig")]
    for n_bases, kind in [*kinds, (usual, "contigs of 1 kb"), (usual, "repeats")]:
        (fasta, vcf), size = genome_and_vcf(n_bases, kind), f"{n_bases // 1000:,} kb, {kind}"
        yield "scan", size, partial(scan, model, fasta)
        yield "scan, step 50", size, partial(scan, model, fasta, step=50)
        yield "score_variants", size, partial(score_variants, model, fasta, vcf)


def cases() -> Iterator[Case]:
    X, y = planted_motif(N_TRAINING, LENGTH)
    for name, model in MODELS.items():
        fitted = clone(model).fit(X, y.astype(float) if is_regressor(model) else y)
        scale = 1 if "gamma" in name else 10  # each of its scores takes all the support sequences
        for part in (
            training_cases(model),
            scoring_cases(fitted, 100 * scale),
            genome_cases(fitted, 2000 * scale),
        ):
            yield from ((f"{name}: {feature}", size, call) for feature, size, call in part)
