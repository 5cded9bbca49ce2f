"""The few motifs that drive a model."""

from typing import Any

import numpy as np

from seqsvm._runtime.memory import require_memory
from seqsvm._runtime.parameters import check_integer
from seqsvm._scoring import Scorer
from seqsvm._sequence import BASES, Codes, encode
from seqsvm.explain._attributions import choose_method, iter_hypothetical
from seqsvm.explain._motif import SITE, Motif, Motifs
from seqsvm.explain._motif_search import Pattern, find_patterns
from seqsvm.explain._track import MAX_WIDTH, Track

_BYTES_PER_BASE = 64
_SAME_MOTIF = 0.75
_MAX_TRIALS, _TRIALS_PER_SITE = 500, 4


def find_motifs(
    model: Any,
    X: Any,
    *,
    max_motifs: int = 10,
    pos_label: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Motifs:
    """Return the motifs on which the model's scores for `X` rest, strongest first.

    They are the patterns that recur in `attributions`, on either strand, of 4 to 30 bases and
    perhaps spaced. A weaker one that repeats a stronger, or a part of it, is left out. So is one
    that a model of random labels could give, so the list may be empty.

    Parameters
    ----------
    model : fitted classifier or regressor
        Any model that takes a list of strings.
    X : sequences
        Those that hold the motifs, such as the positives or the whole training set.
    max_motifs : int, default=10
        The most motifs to return.
    pos_label : label, optional
        The class to explain. Needed unless the labels are 0/1, -1/1 or booleans.
    n_jobs : int, optional
        Worker processes, as in scikit-learn. Inside ``joblib.parallel_config(backend="dask")``
        the cluster does the work.
    progress : bool or None, default=None
        Whether to show a bar; None shows one on a terminal, for work that lasts.

    Returns
    -------
    Motifs
        A list of `Motif`, with `to_meme`.

    Examples
    --------
    >>> from seqsvm import KernelSVC
    >>> from seqsvm.kernels import GappedKmerKernel
    >>> X = ["".join(row) for row in np.random.default_rng(0).choice(list("ACGT"), (200, 60))]
    >>> X[:100] = [x[: i % 50] + "TGACGTCA" + x[i % 50 + 8 :] for i, x in enumerate(X[:100])]
    >>> model = KernelSVC(kernel=GappedKmerKernel(8, 6, 2)).fit(X, np.arange(200) < 100)
    >>> motifs = find_motifs(model, X)
    >>> motifs[0].consensus, motifs[0].matrix.shape
    ('TGACGTCA', (8, 4))
    """
    max_motifs = check_integer("max_motifs", max_motifs)
    scorer = Scorer(model, pos_label=pos_label, scale="log_odds")
    sequences = encode(X)
    n_bases = len(sequences.codes)
    require_memory(
        _BYTES_PER_BASE * (n_bases + MAX_WIDTH * len(sequences)),
        f"Finding the motifs of {n_bases:,} bases",
        "Pass a sample of the sequences.",
    )
    importance = _importance(scorer.first_stage(), sequences, n_jobs, progress)
    track = Track(sequences, importance, may_jump=scorer.expansion is None)
    motifs: list[Motif] = []
    # Some patterns repeat others, so more are sought than are wanted.
    for pattern in find_patterns(track, max(2 * max_motifs, 20)):
        matrix = pattern.counts / pattern.counts.sum(axis=1, keepdims=True)
        if not any(_repeats(matrix, motif.matrix) for motif in motifs):
            sites = _locate(track, pattern)
            effect, effect_of_order = _effects(scorer, sequences, sites, pattern.matters)
            strength = abs(effect_of_order) * (len(sites) / len(sequences)) ** 0.5
            motif = Motif("", matrix, strength, effect, sites, track.background)
            motifs.append(motif.reverse_complement() if pattern.is_reverse.mean() > 0.5 else motif)
    motifs.sort(key=lambda motif: -motif.strength)
    for rank, motif in enumerate(motifs, 1):
        motif.name = f"motif_{rank}"
    return Motifs(motifs[:max_motifs])


def _importance(
    scorer: Scorer, sequences: Codes, n_jobs: int | None, progress: bool | None
) -> np.ndarray:
    """Return what each base adds beyond the mean of the four that could stand there."""
    batches = iter_hypothetical(scorer, sequences, choose_method(scorer), n_jobs, progress)
    return np.concatenate(
        [
            values[np.arange(len(values)), batch.codes % len(BASES)] - values.mean(axis=1)
            for _, batch, values in batches
        ]
    )


def _repeats(weaker: np.ndarray, stronger: np.ndarray) -> bool:
    """Return whether all of `weaker` correlates with some stretch of `stronger`, on a strand."""
    margin = len(weaker) - 1
    padded = np.pad(stronger - 0.25, ((margin, margin), (0, 0)))
    stretches = np.lib.stride_tricks.sliding_window_view(padded, weaker.shape)
    stretches, centred = stretches.reshape(len(stretches), -1), weaker.ravel() - 0.25
    products = np.maximum(stretches @ centred, stretches @ centred[::-1])
    norms = np.linalg.norm(stretches, axis=1) * np.linalg.norm(centred)
    return bool((products > _SAME_MOTIF * norms).any())


def _locate(track: Track, pattern: Pattern) -> np.ndarray:
    """Return a pattern's sites in the order, and the coordinates, of the sequences."""
    sites = np.empty(len(pattern.starts), SITE)
    sites["row"] = np.searchsorted(track.firsts, pattern.starts, side="right") - 1
    sites["start"] = pattern.starts - track.firsts[sites["row"]]
    sites["end"] = sites["start"] + pattern.width
    sites["strand"] = np.where(pattern.is_reverse, "-", "+")
    return sites[np.argsort(pattern.starts)]


def _effects(
    scorer: Scorer, sequences: Codes, sites: np.ndarray, matters: np.ndarray
) -> list[float]:
    """Return the mean fall in score when one site is overwritten, and when it is shuffled.

    Only the columns that matter are overwritten, each with another base.
    """
    random = np.random.default_rng(0)
    sites = np.resize(random.permutation(sites), min(_MAX_TRIALS, _TRIALS_PER_SITE * len(sites)))
    chosen, columns = sequences[sites["row"]], np.arange(len(matters))
    columns = np.where(sites["strand"][:, None] == "+", columns, columns[::-1])
    positions = (chosen.offsets[:-1] + sites["start"])[:, None] + columns
    bases, before, falls = chosen.codes[positions], scorer(chosen), []
    others = (bases + matters * random.integers(1, len(BASES), bases.shape)) % len(BASES)
    for replacement in (others, random.permuted(bases, axis=1)):
        codes = chosen.codes.copy()
        codes[positions] = replacement
        falls.append(float(np.mean(before - scorer(Codes(codes, chosen.offsets)))))
    return falls
