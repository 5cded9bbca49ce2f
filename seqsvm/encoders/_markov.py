"""Log-odds of a sequence under one Markov chain for each class."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax

from seqsvm._folds import assign_folds, check_groups, fold_keys, inner_splits
from seqsvm._runtime.memory import require_memory
from seqsvm._runtime.parameters import check_choice, check_integer, check_positive
from seqsvm._sequence import Codes, encode
from seqsvm.encoders._chains import fit_chain, sum_by_phase
from seqsvm.encoders._regions import (
    LONGEST_PLACED_WORD,
    WHOLE,
    Region,
    Words,
    check_region,
    place_words,
    require_exact_length,
    require_words,
)
from seqsvm.encoders._supervised import SupervisedEncoder

_STOP_CODONS = [48, 50, 56]  # TAA, TAG and TGA among the 64 codons
_LOG_CHANCE_OF_A_STOP = -4.0  # in the first guess at a reading frame


class MarkovEncoder(SupervisedEncoder):
    """Encode each sequence by how much likelier it is under one class's Markov chain.

    A column is a log-likelihood ratio against ``classes_[0]``, so two classes give one column.
    It sums up thousands of k-mer counts in a number that a kernel can weigh against others.
    Words that touch an unknown base add nothing, and a region with no known word scores 0.

    ``fit_transform`` scores each row with chains that were fitted without it, on the other four
    of five folds, so that the next step does not learn to trust scores that are too good. Like
    scikit-learn's ``TargetEncoder``, it therefore differs from ``fit(X, y).transform(X)``.
    A row's group decides its fold, or else its content, so copies on either strand share one.

    Parameters
    ----------
    order : int, default=4
        The number of bases, from 0 to 9, on which the next one depends. The first `order` bases
        of the region serve only as context.
    kind : {"homogeneous", "positional", "coding"}, default="homogeneous"
        One table for the whole region; one for each position, which at order 0 is a weight
        matrix; or one for each codon position. A coding sequence's frame need not be known:
        it is guessed from stop codons, refined while fitting, and summed over when scoring.
    region : (start, stop), default=(0, None)
        The positions that are read, as in a slice.
    pseudocount : float, default=2.0
        Added to the count of every word.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    log_probabilities_ : ndarray of shape (n_classes, n_tables, 4 ** (order + 1))
        For each word, the log of the chance of its last base after the others.
    region_ : tuple
        The checked region.

    Examples
    --------
    >>> from seqsvm.encoders import MarkovEncoder
    >>> encoder = MarkovEncoder(order=1).fit(["ATATATAT", "AATTAATT"], [0, 1])
    >>> encoder.transform(["TATATA", "AAATTT"]).round(1)
    array([[-2.3],
           [ 2.4]])
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        order: int = 4,
        *,
        kind: str = "homogeneous",
        region: Region = WHOLE,
        pseudocount: float = 2.0,
    ) -> None:
        self.order = order
        self.kind = kind
        self.region = region
        self.pseudocount = pseudocount

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fit the chains to all rows; the arguments are those of `fit_transform`."""
        return super().fit(X, y)

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, **fit_params: Any) -> Any:
        """Fit to sequences, and score each with chains that were fitted without it.

        Parameters
        ----------
        X : list, array or Series of shape (n_sequences,)
            DNA sequences.
        y : array-like of shape (n_sequences,)
            Class labels.
        groups : array-like of shape (n_sequences,), optional
            The rows of a group share a fold.
        **fit_params
            Passed to `fit`.

        Returns
        -------
        ndarray of shape (n_sequences, n_classes - 1)
            Out-of-fold log-odds.
        """
        sequences = encode(X)
        labels = self.fit(sequences, y, **fit_params)._fit_classes(sequences, y)
        words, phases = self._words(sequences), self._guess_phases(sequences)
        keys = fold_keys(sequences, check_groups(groups, len(labels)))
        scores = np.empty((len(sequences), len(self.classes_) - 1))
        for train, test in inner_splits(assign_folds(keys, labels), labels):
            chains = self._fit_chains(words, phases, np.where(train, labels, -1))
            scores[test] = self._log_odds(words, np.flatnonzero(test), chains)
        return scores

    def _fit(self, sequences: Codes, y: Any) -> None:
        order = check_integer("order", self.order, 0, LONGEST_PLACED_WORD - 1)
        check_choice("kind", self.kind, ("homogeneous", "positional", "coding"))
        check_positive("pseudocount", self.pseudocount)
        self.region_ = check_region("region", self.region, order + 1)
        words = self._words(sequences)
        self._check_width(sequences, self._n_states(words))
        labels = self._fit_classes(sequences, y)
        self.log_probabilities_ = self._fit_chains(words, self._guess_phases(sequences), labels)

    def _transform(self, sequences: Codes) -> np.ndarray:
        self._check_width(sequences, self.log_probabilities_.shape[1])
        rows = np.arange(len(sequences))
        return self._log_odds(self._words(sequences), rows, self.log_probabilities_)

    def _feature_names(self) -> list[str]:
        return [f"log_odds_{label}" for label in self.classes_[1:]]

    def _words(self, sequences: Codes) -> Words:
        words = place_words(sequences, self.order + 1, self.region_)
        require_words(sequences, words)
        return words

    def _n_states(self, words: Words) -> int:
        return {"homogeneous": 1, "coding": 3, "positional": int(words.offsets[1])}[self.kind]

    def _check_width(self, sequences: Codes, n_states: int) -> None:
        start, stop = self.region_
        if self.kind == "positional" and stop is None:
            require_exact_length(sequences, start + n_states + self.order)

    def _guess_phases(self, sequences: Codes) -> np.ndarray:
        """Return the chance of each phase of each record, from its stop codons alone."""
        if self.kind != "coding":
            return np.ones((len(sequences), 1))
        penalties = np.zeros((3, 64))
        penalties[0, _STOP_CODONS] = _LOG_CHANCE_OF_A_STOP
        codons = place_words(sequences, 3, check_region("a coding region", self.region_, 3))
        return softmax(sum_by_phase(codons, np.arange(len(sequences)), penalties, 3), axis=1)

    def _fit_chains(self, words: Words, phases: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return a chain for each class; a row with the label -1 is left out."""
        n_states, n_classes = self._n_states(words), len(self.classes_)
        require_memory(16 * n_classes * n_states * 4**words.k, "The Markov chains", "Lower order.")
        members = [np.flatnonzero(labels == label) for label in range(n_classes)]
        pseudocount = float(self.pseudocount)
        return np.stack([fit_chain(words, i, phases[i], n_states, pseudocount) for i in members])

    def _log_odds(self, words: Words, rows: np.ndarray, chains: np.ndarray) -> np.ndarray:
        n_phases = 3 if self.kind == "coding" else 1
        by_phase = np.stack([sum_by_phase(words, rows, chain, n_phases) for chain in chains], 1)
        likelihoods = np.logaddexp.reduce(by_phase, axis=2)
        return likelihoods[:, 1:] - likelihoods[:, :1]
