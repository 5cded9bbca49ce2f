"""Attributions beside gkmsvm-lite's GkmExplain, and motifs beside TF-MoDISco.

    python -m benchmarks explain      # the comparisons
    python -m benchmarks.explain      # the first two motifs of four yeast factors

Needs SEQSVM_DATA, with nanog/ and yeast_genome/. TF-MoDISco is given our attributions, with the
defaults of its command line; the time of find_motifs includes computing them.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Comparison
from examples.chip_to_variants import YEAST_ALIASES
from seqsvm import KernelSVC
from seqsvm._runtime.threads import thread_count
from seqsvm.explain import attributions, find_motifs
from seqsvm.genome import Genome, interval_windows, matched_negatives, shuffled_negatives
from seqsvm.io import load_fasta
from seqsvm.kernels import GappedKmerKernel
from seqsvm.persistence import load_lsgkm_model
from seqsvm.presets import make_sequence_classifier

NANOG = Path(os.environ["SEQSVM_DATA"], "nanog")
YEAST = NANOG.with_name("yeast_genome")
MODEL = NANOG / "lsgkm.model.txt.gz"


def comparisons(n: int = 5000) -> Iterator[Comparison]:
    import gkmsvm
    import numba
    from modiscolite.tfmodisco import TFMoDISco

    gkmsvm.set_num_threads(thread_count())
    numba.set_num_threads(thread_count())
    peaks, _ = load_fasta({1: [NANOG / f"positives_{part}.fa.gz" for part in ("train", "test")]})
    X = list(peaks[:n])
    ours, theirs = load_lsgkm_model(MODEL), gkmsvm.load_lsgkm_model(MODEL)
    result = attributions(ours, X)
    np.testing.assert_allclose(
        result.hypothetical.transpose(0, 2, 1),
        gkmsvm.gkmexplain(theirs, X, mode="hypothetical"),  # which also compiles it
        atol=1e-6,
    )
    yield Comparison(
        f"hypothetical scores of {len(X):,} sequences, from a model file",
        "gkmsvm-lite",
        5,
        lambda: attributions(load_lsgkm_model(MODEL), X),
        lambda: gkmsvm.gkmexplain(gkmsvm.load_lsgkm_model(MODEL), X, mode="hypothetical"),
    )
    yield Comparison(
        f"hypothetical scores of {len(X):,} sequences, later batches",
        "gkmsvm-lite",
        5,
        lambda: attributions(ours, X),
        lambda: gkmsvm.gkmexplain(theirs, X, mode="hypothetical"),
    )

    arrays = result.one_hot.astype(np.float32), result.hypothetical.astype(np.float32)

    def modisco(n_rows: int = n) -> object:
        one_hot, hypothetical = (array[:n_rows] for array in arrays)
        settings = {"sliding_window_size": 20, "flank_size": 5, "target_seqlet_fdr": 0.05}
        return TFMoDISco(one_hot, hypothetical, n_leiden_runs=2, **settings)

    modisco(min(n, 1000))  # compiles it
    yield Comparison(
        f"the motifs of {len(X):,} sequences",
        "modisco-lite",
        2,
        lambda: find_motifs(ours, X),
        modisco,
    )


def main() -> None:
    genome = Genome(YEAST / "genome.fa.gz", aliases=YEAST_ALIASES)
    print("| factor | negatives | gapped `KernelSVC` | `make_sequence_classifier()` |")
    print("|---|---|---|---|")
    for factor in ("Reb1", "Abf1", "Rap1", "Cbf1"):
        peaks = interval_windows(genome, YEAST / f"peaks/{factor}.bed", window=200)
        negatives = {
            "matched": matched_negatives(genome, peaks),
            "shuffled": shuffled_negatives(peaks),
        }
        for kind, windows in negatives.items():
            data, cells = peaks + windows, [factor, kind]
            for model in (KernelSVC(kernel=GappedKmerKernel()), make_sequence_classifier()):
                motifs = find_motifs(model.fit(data.sequence, data.label), data.sequence)
                cells.append(", ".join(motif.consensus for motif in motifs[:2]))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
