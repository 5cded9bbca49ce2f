"""Each base's part in the scores of many sequences, in the arrays that TF-MoDISco takes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm._runtime.atomic import atomic_write
from seqsvm._runtime.jit import jit
from seqsvm._runtime.memory import require_memory
from seqsvm._runtime.parameters import check_choice
from seqsvm._runtime.progress import progress_bar
from seqsvm._runtime.threads import thread_map
from seqsvm._runtime.workers import Workers
from seqsvm._scoring import Scorer
from seqsvm._sequence import BASES, UNKNOWN, Codes, cut_rows, encode
from seqsvm.io._text import FilePath
from seqsvm.kernels import GappedExpansion, WordExpansion

_METHODS = ("auto", "gkmexplain", "mutagenesis")
_BASES_FROM_TABLES = 2**19
_BASES_AT_ONCE = 2**13  # by slower means; the bar moves between batches


@dataclass(frozen=True, eq=False)
class Attributions:
    """What each base adds to its sequence's score, from `attributions`.

    The last axis is A, C, G and T. Unknown bases, and positions past the end of a shorter
    sequence, are 0 in every array.

    Attributes
    ----------
    one_hot : ndarray of shape (n_sequences, longest, 4)
        The sequences.
    hypothetical : ndarray of shape (n_sequences, longest, 4)
        What each base would add if it stood there.
    lengths : ndarray of shape (n_sequences,)
        The length of each sequence.
    method : {"gkmexplain", "mutagenesis"}
        The method that was used.

    Examples
    --------
    >>> one_hot, hypothetical = np.array([[[0, 0, 1, 0]]]), np.array([[[1, 2, 3, 4]]])
    >>> Attributions(one_hot, hypothetical, np.array([1]), "gkmexplain").importance
    array([[[0, 0, 3, 0]]])
    """

    one_hot: np.ndarray = field(repr=False)
    hypothetical: np.ndarray = field(repr=False)
    lengths: np.ndarray
    method: str

    @property
    def importance(self) -> np.ndarray:
        """The entries of `hypothetical` for the bases that are there, and 0 for the others."""
        return self.hypothetical * self.one_hot

    def to_npz(self, sequences: FilePath, attributions: FilePath) -> None:
        """Write the two files of ``modisco motifs -s sequences -a attributions``.

        They hold `one_hot` and `hypothetical`, each as ``arr_0`` of shape (n_sequences, 4,
        longest). Neither is replaced until both are written.
        """
        paths = [Path(path).expanduser() for path in (sequences, attributions)]
        if paths[0].resolve() == paths[1].resolve():
            raise ValueError(f"TF-MoDISco takes two different files; got {sequences} for both.")
        with atomic_write(paths[0]) as first, atomic_write(paths[1]) as second:
            np.savez(first, self.one_hot.transpose(0, 2, 1))
            np.savez(second, self.hypothetical.transpose(0, 2, 1))


def attributions(
    model: Any,
    X: Any,
    *,
    method: str = "auto",
    pos_label: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Attributions:
    """Return the importance of every base of many sequences, and of every base that could be there.

    The unit is that of the score: log-odds for a classifier with probabilities, the decision
    value for any other, and the prediction for a regressor.

    Parameters
    ----------
    model : fitted classifier or regressor
        Any model that takes a list of strings.
    X : sequences
        The sequences to explain, of any lengths that the model takes.
    method : {"auto", "gkmexplain", "mutagenesis"}, default="auto"
        ``"gkmexplain"`` (Shrikumar, Prakash and Kundaje 2019) is for SVMs on gapped k-mer kernels
        alone. ``"mutagenesis"`` is for any model: the score with a base in place, less the mean
        of the four such scores. ``"auto"`` is the first where it applies.
    pos_label : label, optional
        The class to explain. Needed unless the labels are 0/1, -1/1 or booleans.
    n_jobs : int, optional
        Worker processes, as in scikit-learn. Inside ``joblib.parallel_config(backend="dask")``
        the cluster does the work.
    progress : bool or None, default=None
        Whether to show a bar; None shows one on a terminal, for work that lasts.

    Returns
    -------
    Attributions
        `one_hot`, `importance` and `hypothetical`, each of shape (n_sequences, longest, 4).

    Examples
    --------
    >>> from seqsvm import KernelSVC
    >>> from seqsvm.kernels import GappedKmerKernel
    >>> X = ["AAGTCA", "CCGTCC", "AAAACA", "CCACCC"]
    >>> model = KernelSVC(kernel=GappedKmerKernel(3, 2, 1)).fit(X, [1, 1, 0, 0])
    >>> result = attributions(model, X)
    >>> result.hypothetical.shape, result.method
    ((4, 6, 4), 'gkmexplain')
    """
    scorer = Scorer(model, pos_label=pos_label, scale="log_odds")
    method = choose_method(scorer, method)
    sequences = encode(X)
    n, longest = len(sequences), int(sequences.lengths.max())
    require_memory(
        (8 + 1) * len(BASES) * n * longest,
        f"The attributions of {n:,} sequences, padded to {longest:,} bases,",
        "Explain fewer at a time, and those of like length together.",
    )
    one_hot = np.zeros((n, longest, len(BASES)), np.int8)
    hypothetical = np.zeros(one_hot.shape)
    for rows, batch, values in iter_hypothetical(scorer, sequences, method, n_jobs, progress):
        _spread(batch.codes, batch.offsets, values, one_hot[rows], hypothetical[rows])
    return Attributions(one_hot, hypothetical, sequences.lengths, method)


def choose_method(scorer: Scorer, method: str = "auto") -> str:
    """Return ``"gkmexplain"`` or ``"mutagenesis"``."""
    is_gapped = all(isinstance(term, GappedExpansion) for term in _terms(scorer))
    if check_choice("method", method, _METHODS) == "auto":
        return "gkmexplain" if is_gapped else "mutagenesis"
    if method == "gkmexplain" and not is_gapped:
        raise ValueError(
            "GkmExplain needs a KernelSVC, PlattSVC or LeastSquaresSVC of two classes, or a "
            f"KernelSVR, on gapped k-mer kernels alone; got {scorer.model!r}. "
            "method='mutagenesis' explains any model."
        )
    return method


def iter_hypothetical(
    scorer: Scorer, sequences: Codes, method: str, n_jobs: int | None, progress: bool | None
) -> Iterator[tuple[slice, Codes, np.ndarray]]:
    """Yield some rows, their sequences and their hypothetical scores (position, base) in turn.

    The scores at unknown bases mean nothing.
    """
    from_tables = all(isinstance(term, WordExpansion) for term in _terms(scorer))
    explain = _gkmexplain if method == "gkmexplain" else _centred_mutagenesis
    size = _BASES_FROM_TABLES
    if not from_tables or method != "gkmexplain":
        size = _BASES_AT_ONCE
        scorer(sequences)  # a record that the model refuses is named before the long work
    runs = cut_rows(sequences.offsets, size)
    results = Workers(n_jobs).stream(explain, scorer, (sequences[rows] for rows in runs))
    with progress_bar(progress, total=len(sequences), unit="sequence") as bar:
        try:
            for rows, (batch, values) in zip(runs, results, strict=True):
                yield rows, batch, values
                bar.update(len(batch))
        except ValueError:
            scorer(sequences)  # its error counts the records from the first batch
            raise


def _terms(scorer: Scorer) -> list[Any]:
    """Return the expansions whose sum gives the scores, or ``[None]``."""
    return list(getattr(scorer.expansion, "terms", [scorer.expansion]))


def _gkmexplain(scorer: Scorer, sequences: Codes) -> np.ndarray:
    at_zero, at_one = scorer.from_expansion(np.array([[0.0], [1.0]]))
    first, *others = (term.attributions(sequences)[..., 0] for term in _terms(scorer))
    values = sum(others, first)
    return values if at_one > at_zero else -values  # an expansion speaks for classes_[1]


def _centred_mutagenesis(scorer: Scorer, sequences: Codes) -> np.ndarray:
    def mutate(codes: np.ndarray) -> np.ndarray:
        return scorer.substitutions(codes, 0, len(codes))

    # Only an expansion is known to be safe in threads.
    each = map if scorer.expansion is None else thread_map
    scores = np.concatenate(list(each(mutate, list(sequences))))
    return scores - scores.mean(axis=1, keepdims=True)


@jit()
def _spread(
    codes: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
    one_hot: np.ndarray,
    hypothetical: np.ndarray,
) -> None:
    """Copy the known bases of sequences, and their values, from end to end into rows."""
    for row in range(len(offsets) - 1):
        bases, scores = codes[offsets[row] : offsets[row + 1]], values[offsets[row] :]
        for i in range(len(bases)):
            if bases[i] != UNKNOWN:
                one_hot[row, i, bases[i]] = 1
                for base in range(4):
                    hypothetical[row, i, base] = scores[i, base]
