"""What `evaluate` returns: predictions, and figures that are computed from them when asked for."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np

from seqsvm._runtime.parameters import check_choice
from seqsvm.metrics import (
    Estimate,
    Figures,
    Pool,
    RegressionFigures,
    RegressionPool,
    focus_of,
    precision_at_prevalence,
)
from seqsvm.model_selection._evaluation.intervals import (
    Uncertainty,
    jackknife_variance,
    mean_over_repeats,
    regression_interval,
    wilson_interval,
)
from seqsvm.model_selection._evaluation.report import report


def _figure(metric: str) -> float:
    """Return the property for one figure, typed as its value for users' type checkers."""

    def value(result: "Evaluation") -> float:
        if metric not in result._kind._fields:
            raise AttributeError(f"This result has no {metric}; it has {result._kind._fields}.")
        return result._value(metric)

    return cast(float, property(value))


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Out-of-fold predictions and their figures. It prints as a small table.

    Figures are pooled within each repeat and then averaged. With more than two classes and no
    `pos_label`, accuracy and MCC cover all classes and the others are means over them.
    Arrays have an entry for each prediction: repeat after repeat, each in the order of the input.

    Attributes
    ----------
    sensitivity, specificity, accuracy, mcc, roc_auc, average_precision : float
        A classifier's figures, as fractions. The last two are NaN for a model without scores.
    pearson, spearman, r2, rmse : float
        A regressor's figures; see `seqsvm.metrics.measure_regression`.
    classes : ndarray or None
        The labels, sorted; None for a regressor.
    pos_label : label or None
        The positive class.
    rows, repeat, fold : ndarray
        Each prediction's row in the input, its repeat, and its fold within that repeat.
    y_true, y_pred : ndarray
        True and predicted labels or values.
    class_scores : ndarray of shape (n_predictions, n_classes) or None
        Probabilities if the model has them, else decision values.
    groups : ndarray
        A number shared by rows that groups or copies tie together.
    copy_in_training, group_in_training : ndarray of bool
        Whether the model had been trained on a copy, or on a row of the same group.
    prior_opposes_test : bool
        Whether the training sets are poorest in just what they are tested on, as under
        ``LeaveOneOut``. A weak model then scores below chance, and `compare` refuses.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.svm import SVC
    >>> from seqsvm import evaluate
    >>> result = evaluate(SVC(), *make_classification(random_state=0), n_repeats=2)
    >>> low, high = result.interval("accuracy")
    >>> low < result.accuracy < high, len(result.y_pred)
    (True, 200)
    """

    classes: np.ndarray | None
    pos_label: Any
    rows: np.ndarray
    repeat: np.ndarray
    fold: np.ndarray
    y_true: np.ndarray
    y_pred: np.ndarray
    class_scores: np.ndarray | None
    groups: np.ndarray
    copy_in_training: np.ndarray
    group_in_training: np.ndarray
    prior_opposes_test: bool = False
    _values: dict[str, float] = field(default_factory=dict, init=False)

    sensitivity = _figure("sensitivity")
    specificity = _figure("specificity")
    accuracy = _figure("accuracy")
    mcc = _figure("mcc")
    roc_auc = _figure("roc_auc")
    average_precision = _figure("average_precision")
    pearson = _figure("pearson")
    spearman = _figure("spearman")
    r2 = _figure("r2")
    rmse = _figure("rmse")

    @property
    def figures(self) -> Figures | RegressionFigures:
        """All the figures, as a named tuple."""
        return self._kind(*map(self._value, self._kind._fields))

    @property
    def y_score(self) -> np.ndarray | None:
        """The positive class's score, or `class_scores` if no class is the positive one."""
        if self.class_scores is None or self._focus is None:
            return self.class_scores
        return self.class_scores[:, self._focus]

    @property
    def n_repeats(self) -> int:
        """The number of repeats."""
        return int(self.repeat[-1]) + 1

    @property
    def n_copies_in_training(self) -> int:
        """How many test rows had a copy in training, in any repeat."""
        return len(np.unique(self.rows[self.copy_in_training]))

    @cached_property
    def per_class(self) -> dict[Any, "Evaluation"]:
        """The same predictions, judged for each class against the rest."""
        labels = [] if self.classes is None else self.classes.tolist()
        return {label: replace(self, pos_label=label) for label in labels}

    @property
    def predictions(self) -> dict[str, np.ndarray]:
        """The out-of-fold predictions as columns, ready for ``pandas.DataFrame``."""
        scores = self.y_score
        if scores is None:
            score_columns = {}
        elif scores.ndim == 1:
            score_columns = {"y_score": scores}
        else:
            score_columns = {f"y_score_{c}": scores[:, i] for i, c in enumerate(self.per_class)}
        names = ["repeat", "fold", "y_true", "y_pred"]
        return {
            "row": self.rows,
            **{name: getattr(self, name) for name in names},
            **score_columns,
            "copy_in_training": self.copy_in_training,
        }

    def interval(self, metric: str | None = None, confidence: float = 0.95) -> tuple[float, float]:
        """Return a confidence interval for one of the figures.

        It counts groups, not rows, and repeats do not narrow it. For a cross-validation it is
        widened, because the folds share their training rows, and never ends below chance.

        Parameters
        ----------
        metric : str, optional
            The name of a figure, such as ``"mcc"``. By default accuracy, or Pearson's correlation.
        confidence : float, default=0.95
            Between 0 and 1.

        Returns
        -------
        low, high : float
        """
        metric = self._metric(metric)
        figure = self._uncertainty(metric, self._estimates(metric))
        if self.fold.any():
            # Rows sway each other's predictions across folds. In simulations that doubles the
            # variance of a model that guesses, and adds less the better the model is.
            skill = self.pearson if self.classes is None else self.mcc
            figure = figure._replace(variance=figure.variance * (2 - np.fmax(skill, 0)))
        if self.classes is None:
            low, high = regression_interval(figure, confidence, metric)
        else:
            low, high = wilson_interval(figure, confidence, -1.0 if metric == "mcc" else 0.0)
        return low, max(high, figure.value + self._deficit(metric))

    def precision_at(self, prevalence: float) -> float:
        """Return the share of positive calls that would be right if positives were this common.

        Parameters
        ----------
        prevalence : float
            The fraction of positives among the sequences that the model will be given.

        Returns
        -------
        float
        """
        if self._focus is None:
            raise ValueError("Choose a class first: result.per_class[label].precision_at(...).")
        return precision_at_prevalence(self.sensitivity, self.specificity, prevalence)

    def __repr__(self) -> str:
        return report(self)

    @property
    def _kind(self) -> type[Figures | RegressionFigures]:
        return RegressionFigures if self.classes is None else Figures

    @property
    def _focus(self) -> int | None:
        return None if self.classes is None else focus_of(self.classes, self.pos_label)

    @cached_property
    def _repeats(self) -> list[slice]:
        """Each repeat's predictions. Slices copy nothing, so `per_class` shares the scores."""
        ends = [0, *np.flatnonzero(np.diff(self.repeat)) + 1, len(self.rows)]
        return [slice(*span) for span in pairwise(ends)]

    def _metric(self, metric: str | None) -> str:
        if metric is None:
            return "pearson" if self.classes is None else "accuracy"
        check_choice("metric", metric, self._kind._fields)
        return metric

    @cached_property
    def _pools(self) -> list[Any]:
        if self.classes is None:
            return [RegressionPool(self.y_true[at], self.y_pred[at]) for at in self._repeats]
        truth, predicted = map(self.classes.searchsorted, (self.y_true, self.y_pred))
        scores, n_classes = self.class_scores, len(self.classes)
        return [
            Pool(
                truth[at],
                predicted[at],
                None if scores is None else scores[at],
                n_classes,
                self._focus,
            )
            for at in self._repeats
        ]

    def _estimates(self, metric: str) -> list[Estimate]:
        """Return the figure of each repeat."""
        return [pool.estimate(metric) for pool in self._pools]

    def _deficit(self, metric: str) -> float:
        """Return how far a cross-validated figure lies below chance, or else 0.

        That part is an artefact: where there is no signal, leaving rows out tilts the model
        against them (Parker et al. 2007), by more than any variance here allows for.
        """
        chance = np.mean([pool.chance(metric) for pool in self._pools])
        return float(np.fmax(chance - self._value(metric), 0)) if self.fold.any() else 0.0

    def _value(self, metric: str) -> float:
        if metric not in self._values:
            values = [each.value for each in self._estimates(metric) if not np.isnan(each.value)]
            self._values[metric] = float(np.mean(values)) if values else np.nan
        return self._values[metric]

    def _uncertainty(self, metric: str, estimates: list[Estimate]) -> Uncertainty:
        if self.classes is None or metric == "accuracy":
            strata = np.zeros(len(self.rows))
        else:
            strata = self.y_true if self.pos_label is None else self.y_true == self.pos_label
        return mean_over_repeats(
            [
                jackknife_variance(estimate, strata[at], self.groups[at], self.classes is None)
                for estimate, at in zip(estimates, self._repeats, strict=True)
            ]
        )
