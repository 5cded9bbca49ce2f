"""Gapped k-mer SVMs beside gkmsvm-lite.

    python -m benchmarks gapped --only "^(?!train)"    # the quick rows
    python -m benchmarks gapped --only "train.*one fit"

Its Nanog fit and its cross-validation take about 3 minutes each. benchmarks/sliding_scan.py times
the scan of the yeast genome. Needs SEQSVM_DATA, with nanog/ and activity/.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import gkmsvm
import numpy as np

from benchmarks.timing import Comparison
from seqsvm import KernelSVC, KernelSVR, PlattSVC, evaluate
from seqsvm._runtime.threads import thread_count
from seqsvm.explain import mutagenesis
from seqsvm.io import load_fasta
from seqsvm.kernels import GappedKmerKernel
from seqsvm.persistence import load_lsgkm_model

DATA = Path(os.environ["SEQSVM_DATA"])
MODEL = DATA / "nanog" / "lsgkm.model.txt.gz"
PEER = "gkmsvm-lite"


def nanog(part: str) -> tuple[np.ndarray, np.ndarray]:
    files = {1: f"positives_{part}.fa.gz", 0: f"negatives_{part}.fa.gz"}
    return load_fasta({label: DATA / "nanog" / name for label, name in files.items()})


def training(step: int) -> Iterator[Comparison]:
    X, y = (part[::step] for part in nanog("train"))
    classes = list(X[y == 1]), list(X[y == 0])
    table = np.loadtxt(DATA / "activity" / "fly_enhancers.csv.gz", str, delimiter=",", skiprows=1)
    enhancers, values = list(table[::step, 0]), table[::step, 1].astype(float)
    svc, platt, svr = (svm(kernel=GappedKmerKernel()) for svm in (KernelSVC, PlattSVC, KernelSVR))
    gkmsvm.train_gkmsvm(*(rows[:20] for rows in classes), device="cpu")  # compiles
    if step == 1:
        expected = np.loadtxt(DATA / "nanog" / "lsgkm_test_scores.txt")
        scores = svc.fit(X, y).decision_function(nanog("test")[0])
        np.testing.assert_allclose(scores, expected, atol=2e-3)

    one_fit = partial(gkmsvm.train_gkmsvm, *classes, device="cpu")
    job = f"train on Nanog, {len(X):,} x 200 bases"
    yield Comparison(f"{job}: KernelSVC, one fit", PEER, 100, partial(svc.fit, X, y), one_fit)
    yield Comparison(f"{job}: PlattSVC, one fit", PEER, 30, partial(platt.fit, X, y), one_fit)
    yield Comparison(
        f"{job}: 5-fold evaluate",
        PEER,
        100,
        partial(evaluate, svc, X, y, cv=5),
        partial(gkmsvm.cross_val_gkmsvm, *classes, n_folds=5, device="cpu"),
    )
    yield Comparison(
        f"train on {len(enhancers):,} fly enhancers: KernelSVR",
        PEER,
        30,
        partial(svr.fit, enhancers, values),
        partial(gkmsvm.train_gkmsvr, enhancers, values, device="cpu"),
    )


def scoring(step: int) -> Iterator[Comparison]:
    X = list(nanog("train")[0][::step])
    batch, one_hot = X[:2000], gkmsvm.encode_batch(X[:3000])[0]
    ours, theirs = load_lsgkm_model(MODEL), gkmsvm.load_lsgkm_model(MODEL)
    np.testing.assert_allclose(ours.decision_function(batch), theirs(batch)[:, 0], atol=1e-6)
    yield Comparison(
        f"from a model file to the first {len(batch):,} scores",
        PEER,
        20,
        lambda: load_lsgkm_model(MODEL).decision_function(batch),
        lambda: gkmsvm.load_lsgkm_model(MODEL)(batch),
    )
    yield Comparison(
        f"a later batch of {len(batch):,} scores",
        PEER,
        2,
        partial(ours.decision_function, batch),
        partial(theirs, batch),
    )
    gkmsvm.ism(theirs, one_hot[:20])  # compiles
    yield Comparison(
        "mutagenesis of 200 bases, 20 sequences",
        f"{PEER}, in one batch",
        5,
        lambda: [mutagenesis(ours, sequence) for sequence in X[:20]],
        partial(gkmsvm.ism, theirs, one_hot[:20]),
    )
    rows, columns, kernel = X[:3000], X[-3000:], GappedKmerKernel()
    sample, others = one_hot[: len(rows) // 5], gkmsvm.encode_batch(columns)[0]
    entries = theirs.kernel.pairwise(sample[:5], others)
    np.testing.assert_allclose(kernel(rows[:5], columns), entries, atol=1e-6)
    yield Comparison(
        f"{len(rows):,} x {len(columns):,} entries",
        PEER,
        3,
        partial(kernel, rows, columns),
        partial(theirs.kernel.pairwise, sample, others),
        baseline_scale=len(rows) / len(sample),
    )


def comparisons(step: int = 1) -> Iterator[Comparison]:
    """Yield every row; a `step` above 1 thins the sequences, for a quick try."""
    gkmsvm.set_num_threads(thread_count())
    yield from scoring(step)
    yield from training(step)
