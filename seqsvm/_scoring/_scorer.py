"""One score for each sequence, from any fitted classifier or regressor."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.utils.validation import check_is_fitted

from seqsvm._runtime.parameters import check_choice
from seqsvm._runtime.progress import progress_bar
from seqsvm._scoring._batches import Batcher, iter_batches
from seqsvm._scoring._log_odds import log_odds
from seqsvm._scoring._parts import promises, takes_codes, unwrap
from seqsvm._scoring._sliding import sliding_gaussians
from seqsvm._sequence import BASES, Codes, as_records, decode
from seqsvm.kernels import Expansion
from seqsvm.metrics import positive_label, positive_scores

SCALES = ("probability", "log_odds")
_MAX_SLIDING_ROWS = 2**21


class Scorer:
    """Scores sequences in batches of bounded memory. A score is never NaN.

    Parameters
    ----------
    model : fitted classifier or regressor
        Any that takes sequences.
    pos_label : label, optional
        The class whose score is wanted; see `seqsvm.metrics.positive_label`.
    scale : {"probability", "log_odds"}, default="probability"
        For a classifier with probabilities. Any other gives its decision value, and a regressor
        its prediction, on either scale.
    batch_size : int, optional
        The most sequences in one call of the model.

    Attributes
    ----------
    kind : {"probability", "log_odds", "margin", "value"}
        What the scores are.
    """

    def __init__(
        self,
        model: Any,
        *,
        pos_label: Any = None,
        scale: str = "probability",
        batch_size: int | None = None,
    ) -> None:
        self.model = model
        self.kind = _kind_of_score(model, check_choice("scale", scale, SCALES))
        self.pos_label, self._column = None, 0
        if self.kind != "value":
            self.pos_label = positive_label(model.classes_, pos_label)
            self._column = np.asarray(model.classes_).tolist().index(self.pos_label)
        elif pos_label is not None:
            raise ValueError(f"A regressor has no classes, so no pos_label; got {pos_label!r}.")
        self._steps, self._estimator = unwrap(model)
        # The probability of classes_[1] above which it is predicted, if that is known.
        self._cutoff = 0.5 if promises(self._estimator, "predicts_top_score") else None
        if promises(self._estimator, "predicts_by_threshold"):
            self._cutoff = self._estimator.threshold_ and np.nextafter(
                self._estimator.threshold_, 0
            )
            if hasattr(self._estimator, "estimator_"):
                steps, self._estimator = unwrap(self._estimator.estimator_)
                self._steps += steps
        self._has_one_function = self.kind == "value" or len(model.classes_) == 2
        self._first_stage_only = False
        self._batcher = Batcher(batch_size)
        self._sliding_batcher = Batcher(batch_size or _MAX_SLIDING_ROWS)

    @property
    def expansion(self) -> Expansion | None:
        """The function of base codes that gives the scores, if the model is one.

        With `intercept` added, it is the regressor's value, or the margin or log-odds of
        ``classes_[1]``; `from_expansion` does that and turns it into scores.
        """
        kernel = getattr(self._estimator, "kernel_", None)
        if self._is_kernel_machine and not self._steps and getattr(kernel, "takes_sequences", True):
            whole = self._estimator.expansion_
            return getattr(whole, "first_stage", whole) if self._first_stage_only else whole
        return None

    @property
    def intercept(self) -> float:
        """The constant that goes with `expansion`."""
        return float(self._estimator.intercept_[0])

    @property
    def slides(self) -> bool:
        """Whether `windows` may share work between neighbouring windows."""
        return self.expansion is not None or self._gaussians is not None

    @property
    def takes_codes(self) -> bool:
        """Whether `windows` can do without strings."""
        return takes_codes(self._steps[0]) if self._steps else self.slides

    def first_stage(self) -> "Scorer":
        """Return a scorer of `Codes` that leaves out a stacked model's correction, if it has one.

        The correction sees only a few summaries of a sequence, so it has no motif of its own.
        """
        scorer = copy(self)
        scorer._first_stage_only = True
        return scorer

    def from_expansion(self, values: np.ndarray) -> np.ndarray:
        """Return the scores for values of `expansion`, without their last axis."""
        return self._from_margins(values[..., 0] + self.intercept)

    def __call__(self, sequences: Any) -> np.ndarray:
        """Return the score of each of some sequences, which may be `Codes`."""
        if isinstance(sequences, Codes):
            if (expansion := self.expansion) is not None:
                return self._in_batches(
                    lambda rows: self.from_expansion(expansion(sequences[rows])), sequences.lengths
                )
            return self._in_batches(
                lambda rows: self._score(self._as_input(sequences[rows])), sequences.lengths
            )
        texts = as_records(sequences)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        return self._in_batches(lambda rows: self._score(texts[rows]), lengths)

    def stream(self, texts: Iterable[str], total: int, progress: bool | None) -> np.ndarray:
        """Return the scores of `total` sequences, which are made only as they are needed."""
        scores = [np.empty(0)]
        with progress_bar(progress, total=total, unit="sequence") as bar:
            for batch in iter_batches(texts, len):
                scores.append(self(batch))
                bar.update(len(batch))
        return np.concatenate(scores)

    def windows(
        self, codes: np.ndarray, starts: np.ndarray, length: int, text: str | None = None
    ) -> np.ndarray:
        """Return the score of ``codes[start : start + length]``, for ascending `starts`.

        A model that needs strings gets them from `text`, if given, with its ambiguity codes.
        """
        if len(starts) and (expansion := self.expansion) is not None:
            # Long runs suit sliding, but a term on an encoder's features may ask for shorter ones.
            parts = self._sliding_batcher.map(
                lambda rows: expansion.windows(codes, starts[rows], length),
                lengths=np.broadcast_to(1, len(starts)),
            )
            return self.from_expansion(parts[0] if len(parts) == 1 else np.concatenate(parts))
        if self._gaussians is not None and self._gaussians.pays(starts, length):
            return self._from_margins(self._gaussians(codes, starts, length) + self.intercept)
        return self._map_windows(self._score, codes, starts, length, text)

    def positive_windows(
        self, codes: np.ndarray, starts: np.ndarray, length: int, text: str | None = None
    ) -> np.ndarray:
        """Return what `windows` does, with -inf where a classifier predicts another class."""
        if not self._cutoff_is_known:
            return self._map_windows(self._score_if_predicted, codes, starts, length, text)
        scores = self.windows(codes, starts, length, text)
        if self.kind == "value":
            return scores
        cutoff: Any = self._cutoff
        if self._column:
            is_positive = scores > (cutoff if self.kind == "probability" else logit(cutoff))
        else:
            is_positive = scores >= (1 - cutoff if self.kind == "probability" else -logit(cutoff))
        return np.where(is_positive, scores, -np.inf)

    def substitutions(
        self, codes: np.ndarray, start: int, stop: int, progress: bool | None = False
    ) -> np.ndarray:
        """Return the scores (position, base) of one sequence with one base replaced."""
        if (expansion := self.expansion) is not None:
            return self.from_expansion(expansion.substitutions(codes, start, stop))
        text = decode(codes)
        changed = codes[start:stop, None] != np.arange(len(BASES))
        mutants = (
            text[: start + at] + BASES[base] + text[start + at + 1 :]
            for at, base in np.argwhere(changed).tolist()
        )
        scores = np.full(changed.shape, self([text])[0])
        scores[changed] = self.stream(mutants, int(changed.sum()), progress)
        return scores

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_gaussians"}

    @cached_property
    def _gaussians(self) -> Any:
        return sliding_gaussians(self._steps, self._estimator) if self._is_kernel_machine else None

    @property
    def _is_kernel_machine(self) -> bool:
        return self._has_one_function and promises(self._estimator, "scores_by_expansion")

    @property
    def _cutoff_is_known(self) -> bool:
        return self.kind == "value" or (self._has_one_function and self._cutoff is not None)

    def _as_input(self, sequences: Codes) -> Any:
        return sequences if self._steps and self.takes_codes else as_records(sequences)

    def _map_windows(
        self,
        score: Callable[[Any], np.ndarray],
        codes: np.ndarray,
        starts: np.ndarray,
        length: int,
        text: str | None,
    ) -> np.ndarray:
        def score_batch(rows: slice) -> np.ndarray:
            if text is None:
                return score(self._as_input(Codes.from_windows(codes, starts[rows], length)))
            spans = map(slice, starts[rows].tolist(), (starts[rows] + length).tolist())
            return score(np.fromiter(map(text.__getitem__, spans), object))

        return self._in_batches(score_batch, np.broadcast_to(length, len(starts)))

    def _score_if_predicted(self, sequences: Any) -> np.ndarray:
        """Ask the model where it draws its line; only its few positives need a score as well."""
        rows = np.flatnonzero(np.asarray(self.model.predict(sequences)) == self.pos_label)
        scores = np.full(len(sequences), -np.inf)
        if len(rows):
            scores[rows] = self._score(
                [sequences[row] for row in rows] if isinstance(sequences, list) else sequences[rows]
            )
        return scores

    def _in_batches(self, score: Callable[[slice], np.ndarray], lengths: np.ndarray) -> np.ndarray:
        return np.concatenate([np.empty(0), *self._batcher.map(score, lengths)])

    def _score(self, sequences: Any) -> np.ndarray:
        X, estimator = sequences, self._estimator
        for step in self._steps:
            X = step.transform(X)
        if self.kind == "value":
            scores = np.asarray(estimator.predict(X), float)
            if scores.size != len(sequences):
                raise ValueError(f"Expected one value for each sequence; got shape {scores.shape}.")
            scores = scores.ravel()
        elif self._is_kernel_machine:
            scores = self._from_margins(estimator.decision_function(X))
        elif self.kind == "log_odds":
            scores = log_odds(estimator, X, self._column)
        else:
            scores = positive_scores(estimator, X, self.pos_label)
        if np.isnan(scores).any():
            text = as_records(sequences)[np.isnan(scores).argmax()]
            raise ValueError(f"The model scores the sequence {text!r:.200} as NaN.")
        return scores

    def _from_margins(self, margins: np.ndarray) -> np.ndarray:
        if self.kind != "value" and self._column == 0:
            margins = -margins
        return expit(margins) if self.kind == "probability" else margins


def _kind_of_score(model: Any, scale: str) -> str:
    if not hasattr(model, "classes_"):
        if hasattr(model, "fit"):
            check_is_fitted(model)
        if hasattr(model, "predict"):
            return "value"
        raise TypeError(
            f"model must be a fitted classifier or regressor; got {model!r:.80}. "
            "Open a saved one with seqsvm.persistence.load_model."
        )
    if hasattr(model, "predict_proba"):
        return scale
    if hasattr(model, "decision_function"):
        return "margin"
    raise TypeError(
        f"{type(model).__name__} gives no scores: it needs predict_proba or decision_function."
    )
