"""The splice-site classifier: its fit, and its log-odds as one function of base codes."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from seqsvm._folds import assign_folds, check_groups, fold_keys, inner_splits
from seqsvm._runtime.parameters import check_choice, check_integer, check_positive
from seqsvm._runtime.threads import blocks
from seqsvm._sequence import UNKNOWN, Codes, encode
from seqsvm.encoders._regions import require_exact_length
from seqsvm.kernels import Expansion
from seqsvm.kernels._weighted_degree.trie import find_nodes
from seqsvm.metrics import check_class_labels
from seqsvm.presets._splice import motif
from seqsvm.presets._splice.anatomy import DEGREE, Anatomy, anatomy_of
from seqsvm.presets._splice.chains import core_table, segment_table
from seqsvm.presets._splice.evidence import (
    N_SITE_SCORES,
    Tables,
    evidence,
    map_windows,
    sum_by_position,
)
from seqsvm.presets._splice.quadratic import Quadratic, fit_quadratic
from seqsvm.presets._splice.svms import core_kernel, fit_tables, window_kernel
from seqsvm.presets._threshold import best_threshold, predict_by_threshold
from seqsvm.svm import KernelSVC

_SHORTEST_FLANK = 25
# Without a site's dinucleotide, a window's log-odds fall by the first, and to at most the second.
_NO_SITE_PENALTY, _NO_SITE_CEILING = 12.0, -7.0


class SpliceSiteClassifier(ClassifierMixin, BaseEstimator):
    """Tell true splice sites from other positions; `make_splice_classifier` describes how.

    Parameters
    ----------
    site : {"donor", "acceptor"}, default="donor"
        Whether the windows are centred on the start of an intron or on its end.
    upstream, downstream : int, default=70
        The bases before and after the junction, at least 25 each.
    C : float, default=0.3
        The cost of a margin violation in the two SVMs.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels.
    site_class_ : int
        Which of `classes_` are the sites: 1, unless the others plainly match the consensus.
    motifs_ : tuple of str
        The dinucleotides of the training sites, commonest first. Any other is no site.
    motif_log_odds_ : ndarray
        What each of them adds to the log-odds.
    motif_offset_, window_length_ : int
        Where the dinucleotide lies in a window, and the window's length.
    threshold_ : float
        The probability from which `predict` gives ``classes_[1]``. It has the best MCC at the
        training set's class shares.
    tables_, stack_ : tuple of ndarray
        The weights of the words, and of the logistic model on their sums.

    Examples
    --------
    >>> from seqsvm.datasets import load_splice_junctions
    >>> from seqsvm.presets import SpliceSiteClassifier
    >>> X, y = load_splice_junctions(return_X_y=True)
    >>> model = SpliceSiteClassifier("acceptor", upstream=30, downstream=30)
    >>> model.fit(X[::8], y[::8] == "IE").motifs_, model.motif_offset_
    (('AG',), 28)
    """

    scores_by_expansion = True
    predicts_by_threshold = True
    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self, site: str = "donor", *, upstream: int = 70, downstream: int = 70, C: float = 0.3
    ) -> None:
        self.site = site
        self.upstream = upstream
        self.downstream = downstream
        self.C = C

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit to windows and their labels.

        Parameters
        ----------
        X : list, array or Series of shape (n_windows,)
            DNA windows, on the gene's strand.
        y : array-like of shape (n_windows,)
            Labels of two classes.
        groups : array-like of shape (n_windows,), optional
            The windows of a group, such as a gene, share an inner fold.

        Returns
        -------
        self
            The fitted model.
        """
        parts, sequences = self._anatomy(), encode(X)
        windows = _as_windows(sequences, parts.length)
        check_class_labels(y := column_or_1d(y, warn=True))
        check_classification_targets(y)
        check_consistent_length(windows, y)
        groups = check_groups(groups, len(y))
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise ValueError(
                f"y must hold two classes, sites and others; got {classes.tolist()!r:.80}. "
                "Donors and acceptors need a model each."
            )
        site_class = motif.class_of_sites(windows, labels, self.site, parts.junction)
        is_site, offset = labels == site_class, motif.motif_offset(self.site, parts.junction)
        motif.check_motif(windows[is_site], self.site, parts.junction)
        found = motif.dinucleotides(sequences.codes, sequences.offsets[:-1] + offset)
        by_motif = motif.motif_log_odds(found, is_site, self.site)
        # The rest of the model must not learn from a dinucleotide that only one class has.
        masked = Codes.from_matrix(motif.with_motif(windows, next(iter(by_motif)), offset))
        folds = assign_folds(fold_keys(masked, groups), labels)
        tables, held_out = _cross_fit(masked, is_site, inner_splits(folds, labels), parts, self.C)
        stack = fit_quadratic(held_out, is_site, *_priors(len(held_out)))

        self.classes_, self.site_class_ = classes, site_class
        self.site_, self.window_length_, self.motif_offset_ = self.site, parts.length, offset
        self.motifs_, self.motif_log_odds_ = tuple(by_motif), np.array(list(by_motif.values()))
        self.tables_, self.stack_, self.intercept_ = tuple(tables), tuple(stack), np.zeros(1)
        chances = expit(self.expansion_.with_motifs(stack(held_out), found))
        # With few sites, their chances give a steadier threshold than their labels do.
        threshold = best_threshold(chances, chances, np.ones(len(chances)))
        self.threshold_ = threshold if site_class else 1 - threshold
        return self

    @property
    def expansion_(self) -> "SpliceLogOdds":
        """The log-odds as a function of base codes, with which scans read windows in place."""
        check_is_fitted(self)
        return SpliceLogOdds(self)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of ``classes_[1]``, which are always finite.

        Parameters
        ----------
        X : list, array or Series of shape (n_windows,)
            DNA windows.

        Returns
        -------
        ndarray of shape (n_windows,)
        """
        return self.expansion_(encode(X))[:, 0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, at the training set's class shares.

        Parameters
        ----------
        X : list, array or Series of shape (n_windows,)
            DNA windows.

        Returns
        -------
        ndarray of shape (n_windows, 2)
        """
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        """Return ``classes_[1]`` where its probability reaches `threshold_`.

        Parameters
        ----------
        X : list, array or Series of shape (n_windows,)
            DNA windows.

        Returns
        -------
        ndarray of shape (n_windows,)
        """
        return predict_by_threshold(self.predict_proba(X), self.classes_, self.threshold_)

    def _anatomy(self) -> Anatomy:
        check_choice("site", self.site, motif.CANONICAL)
        check_positive("C", self.C)
        junction = check_integer("upstream", self.upstream, _SHORTEST_FLANK)
        length = junction + check_integer("downstream", self.downstream, _SHORTEST_FLANK)
        return anatomy_of(self.site, junction, length)


class SpliceLogOdds(Expansion):
    """The log-odds of a fitted `SpliceSiteClassifier`."""

    def __init__(self, model: SpliceSiteClassifier) -> None:
        self.model, self.offset = model, model.motif_offset_
        junction = self.offset - motif.motif_offset(model.site_, 0)
        self.parts = anatomy_of(model.site_, junction, model.window_length_)
        self.tables, self.stack = Tables(*model.tables_), Quadratic(*model.stack_)
        self.numbers = [motif.DINUCLEOTIDES.tolist().index(each) for each in model.motifs_]

    def __call__(self, X: Codes) -> np.ndarray:
        """Return the log-odds, of shape (n_windows, 1)."""
        length = _as_windows(X, self.parts.length).shape[1]
        return self.windows(X.codes, X.offsets[:-1], length)

    def windows(self, codes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
        """Return the log-odds of the windows at ascending `starts`."""
        if length != self.parts.length:
            raise ValueError(f"This model reads windows of {self.parts.length}; got {length}.")
        found = motif.dinucleotides(codes, starts + self.offset)
        context, is_usual = np.empty(len(starts)), found == self.numbers[0]
        context[is_usual] = self._context(codes, starts[is_usual])
        others = np.flatnonzero(~is_usual)
        for band in blocks(len(others), 2**23 // length):
            windows = np.lib.stride_tricks.sliding_window_view(codes, length)[starts[others[band]]]
            masked = motif.with_motif(windows, self.model.motifs_[0], self.offset).ravel()
            context[others[band]] = self._context(masked, np.arange(len(windows)) * length)
        log_odds = self.with_motifs(context, found)[:, None]
        return log_odds if self.model.site_class_ else -log_odds

    def with_motifs(self, context: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Return the log-odds of a site, given those of all but the dinucleotide `found`."""
        shifts = np.full(len(motif.DINUCLEOTIDES), np.nan)
        shifts[self.numbers] = self.model.motif_log_odds_
        no_site = np.minimum(context + np.nanmin(shifts) - _NO_SITE_PENALTY, _NO_SITE_CEILING)
        return np.where(np.isnan(shifts[found]), no_site, context + shifts[found])

    def _context(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        def of_band(nodes: np.ndarray, local: np.ndarray) -> np.ndarray:
            return self.stack(evidence(nodes, local, self.tables, self.parts))

        return (
            map_windows(of_band, codes, starts, self.parts.length) if len(starts) else np.empty(0)
        )


def _as_windows(sequences: Codes, length: int) -> np.ndarray:
    require_exact_length(sequences, length)
    windows = sequences.codes.reshape(-1, length)
    if (blank := windows.min(axis=1) == UNKNOWN).any():
        raise ValueError(f"Record {blank.argmax()} has no known base; it needs at least one.")
    return windows


def _cross_fit(
    sequences: Codes,
    is_site: np.ndarray,
    splits: list[tuple[np.ndarray, np.ndarray]],
    parts: Anatomy,
    C: float,
) -> tuple[Tables, np.ndarray]:
    """Return the tables, and each row's evidence from tables that were fitted without it."""
    windows, starts = sequences.codes.reshape(-1, parts.length), sequences.offsets[:-1]
    nodes, core = find_nodes(sequences.codes, DEGREE).reshape(windows.shape), slice(*parts.core)

    def chains(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        classes = nodes[rows & is_site], nodes[rows & ~is_site]
        return core_table(*classes, parts.core), segment_table(*classes, parts)

    final_chains, trains = chains(np.ones(len(nodes), bool)), [train for train, _ in splits]
    first_guess = sum_by_position(nodes.ravel(), starts + core.start, final_chains[0])
    window_svms, core_svms = (
        fit_tables(KernelSVC(C, kernel=kernel), windows, nodes, is_site, trains, first_guess)
        for kernel in (window_kernel(parts), core_kernel(parts))
    )
    scores = []
    for (train, test), window_svm, core_svm in zip(splits, window_svms, core_svms, strict=True):
        tables = Tables(window_svm, core_svm[core], *chains(train))
        scores.append(evidence(nodes.ravel(), starts[test], tables, parts))
    order = np.concatenate([np.flatnonzero(test) for _, test in splits]).argsort()
    # The mean of the folds' SVMs has seen every row, and is on the scale of the held-out scores.
    tables = Tables(np.mean(window_svms, axis=0), np.mean(core_svms, axis=0)[core], *final_chains)
    return tables, np.hstack(scores)[:, order].astype(float)


def _priors(n_scores: int) -> tuple[np.ndarray, float]:
    """Return how large each weight of the stack is expected to be; with few rows they decide."""
    is_site_score = np.arange(n_scores) < N_SITE_SCORES
    return np.where(is_site_score, 1.5, 0.3), 1.2 / n_scores


def make_splice_classifier(
    site: str = "donor", *, upstream: int = 70, downstream: int = 70
) -> SpliceSiteClassifier:
    """Return our best model for telling true splice sites from other GT or AG positions.

    Two SVMs with weighted degree kernels read the site and the whole window, and Markov chains
    say how much each stretch looks like coding DNA, an exon or an intron. A logistic model joins
    their scores into log-odds. Wider windows and more negatives both make it more precise.

    Parameters
    ----------
    site : {"donor", "acceptor"}, default="donor"
        Whether the windows are centred on the start of an intron or on its end.
    upstream, downstream : int, default=70
        The bases before and after the junction, at least 25 each. The defaults are the 140-nt
        windows of HS3D, with a donor's GT at offset 70 and an acceptor's AG at offset 68.
        A window of another length is an error.

    Returns
    -------
    SpliceSiteClassifier
        Unfitted. It takes raw sequences, and labels of two classes.

    Examples
    --------
    >>> from seqsvm.datasets import load_splice_junctions
    >>> from seqsvm.presets import make_splice_classifier
    >>> X, y = load_splice_junctions(return_X_y=True)
    >>> model = make_splice_classifier("donor", upstream=30, downstream=30)
    >>> model.fit(X[::4], y[::4] == "EI").score(X[1::4], y[1::4] == "EI") > 0.95
    True
    """
    model = SpliceSiteClassifier(site, upstream=upstream, downstream=downstream)
    model._anatomy()
    return model
