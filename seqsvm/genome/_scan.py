"""Run a model along a genome."""

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm._runtime.parameters import check_choice, check_flag, check_integer
from seqsvm._runtime.progress import progress_bar
from seqsvm._runtime.workers import Workers
from seqsvm._scoring import Scorer, geometry_of
from seqsvm.genome._candidates import resolve_motifs, resolve_window
from seqsvm.genome._chunks import contig_lengths, iter_chunks
from seqsvm.genome._genome import Genome, fasta_path
from seqsvm.genome._hits import Hits
from seqsvm.genome._scoring import REFUSED, Found, Plan, scan_chunk
from seqsvm.io._text import FilePath

_CHUNK_BASES = 2**20
_CHUNK_STARTS = 2**15  # to score in one chunk, if each window is scored afresh
_CHUNK_SLIDING_STARTS = 2**18


def scan(
    model: Any,
    fasta: Genome | FilePath,
    *,
    window: int | None = None,
    step: int = 1,
    motif: str | None = None,
    motif_offset: int | None = None,
    strand: str | None = None,
    threshold: float | None = None,
    scale: str = "probability",
    pos_label: Any = None,
    batch_size: int | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Hits:
    r"""Score the windows of a genome, and return the hits.

    A fitted model knows its windows, so `window`, `motif` and `motif_offset` are needed only where
    it cannot, and it is an error to contradict it. The file is streamed, so only the hits take
    memory. A window that is more than half unknown bases is skipped and counted.

    Parameters
    ----------
    model : fitted classifier or regressor
        Any that takes sequences. It gets 1-D arrays of upper-case ``str``.
    fasta : str, path-like or Genome
        A plain, gzip or bgzip file.
    window : int, optional
        The length of a window; by default, that of the model's training sequences.
    step : int, default=1
        The distance between windows, counted from the 5' end of each strand.
    motif : str, optional
        Score only the windows that hold these bases at `motif_offset`. By default, those that the
        model requires, such as a donor's GT.
    motif_offset : int, optional
        Where the training windows had the motif, counted from 0 as their own strand reads. The
        base there is the hit's ``site``; with no motif and no offset it is ``window // 2``.
    strand : {"both", "+", "-"}, optional
        By default both, but only ``"+"`` if the model cannot tell them apart and there is no motif.
    threshold : float, optional
        The lowest score of a hit. By default, hits are the windows that a classifier predicts
        positive, or all windows for a regressor.
    scale : {"probability", "log_odds"}, default="probability"
        The score of a classifier that has probabilities; log-odds do not saturate. Any other
        classifier gives its decision value, and a regressor its prediction.
    pos_label : label, optional
        The positive class. Required unless the labels are 0/1, -1/1 or booleans.
    batch_size : int, optional
        The most windows in one call of the model: by default 4,096, or fewer if they are long or
        their features are wide.
    n_jobs : int, optional
        Worker processes, as in scikit-learn. Inside ``joblib.parallel_config(backend="dask")``
        the cluster does the work. The hits are the same either way.
    progress : bool, optional
        Whether to show a bar. By default one appears on a terminal, after a few seconds.

    Returns
    -------
    Hits

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import KmerEncoder
    >>> model = make_pipeline(KmerEncoder(k=1), LogisticRegression()).fit(["GGGG", "CCCC"], [1, 0])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fasta = pathlib.Path(folder, "genome.fa")
    ...     _ = fasta.write_text(">chr1\nGGGGccccCCCC\n")
    ...     hits = scan(model, fasta, step=4)
    >>> hits.start, hits.strand
    (array([0, 4, 8]), array(['+', '-', '-'], dtype='<U1'))
    """
    if batch_size is not None:
        check_integer("batch_size", batch_size)
    scorer = Scorer(model, pos_label=pos_label, scale=scale, batch_size=batch_size)
    known = geometry_of(model)
    window = resolve_window(known, window)
    motifs, site_offset = resolve_motifs(known, motif, motif_offset, window)
    if strand is None:
        strand = "+" if known.strand_blind and not motifs else "both"
    plan = Plan(
        window=window,
        step=check_integer("step", step),
        motifs=motifs,
        motif_offset=int(site_offset),
        strands=check_choice("strand", strand, ("both", "+", "-")).replace("both", "+-"),
        threshold=_check_threshold(threshold, scorer.kind),
    )
    progress = None if progress is None else check_flag("progress", progress)
    path = fasta_path(fasta)
    if Path(path).expanduser().is_fifo():
        raise ValueError(f"{path} is a pipe, but a genome is read twice: give a file.")
    lengths = contig_lengths(path, progress)
    found = _gather(_scan_genome(scorer, plan, path, lengths, Workers(n_jobs), progress))

    skipped = found.skipped
    skipped += Counter({"contigs shorter than a window": sum(n < window for n in lengths.values())})
    if skipped[REFUSED]:
        warnings.warn(f"Left out {skipped[REFUSED]:,} {REFUSED}.", stacklevel=2)
    return Hits(
        start=found.start,
        score=found.score,
        _contig=found.contig,
        _minus=found.minus,
        n_scored=found.n_scored,
        skipped=dict(skipped),
        _names=np.array(list(lengths), object),
        _window=window,
        _site_offset=plan.motif_offset,
        _kind=scorer.kind,
    )


def _scan_genome(
    scorer: Scorer,
    plan: Plan,
    fasta: FilePath,
    lengths: dict[str, int],
    workers: Workers,
    progress: bool | None,
) -> Iterator[Found]:
    # The size ignores the number of workers, so the model sees the same batches with any.
    n_starts = _CHUNK_SLIDING_STARTS if scorer.slides else _CHUNK_STARTS
    rarity = 4 ** min(map(len, plan.motifs), default=0)
    chunks = iter_chunks(
        fasta, lengths, plan.window, min(n_starts * plan.step * rarity, _CHUNK_BASES)
    )
    with progress_bar(progress, total=sum(lengths.values()), unit="b", unit_scale=True) as bar:
        for chunk, found in workers.stream(scan_chunk, (scorer, plan), chunks):
            yield found
            bar.update(chunk.n_bases_read)
        bar.update(sum(lengths.values()) - bar.n)  # last contigs that were too short for a task


def _gather(parts: Iterator[Found]) -> Found:
    """Join the hits in buffers that grow, since concatenating would hold them all twice."""
    dtypes: list[np.dtype] = [np.dtype(name) for name in ("int64", "float64", "int32", "bool")]
    buffers = [bytearray() for _ in dtypes]
    n_scored, skipped = 0, Counter[str]()
    for part in parts:
        for buffer, column, dtype in zip(buffers, part, dtypes, strict=False):
            buffer += np.ascontiguousarray(column, dtype).data
        n_scored += part.n_scored
        skipped += part.skipped
    start, score, contig, minus = (
        np.frombuffer(b, t) for b, t in zip(buffers, dtypes, strict=True)
    )
    return Found(start, score, contig, minus, n_scored, skipped)


def _check_threshold(value: Any, kind: str) -> float | None:
    if value is not None and (not isinstance(value, Real) or math.isnan(value)):
        raise ValueError(f"threshold must be a number or None; got {value!r}.")
    if value is not None and float(value) > 1 and kind == "probability":
        raise ValueError(f"threshold is a probability for this model, so at most 1; got {value}.")
    return None if value is None else float(value)
