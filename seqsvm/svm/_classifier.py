"""A kernel machine as a classifier: one against one, with weights for the classes."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from seqsvm._runtime.memory import require_memory
from seqsvm._runtime.parameters import check_positive
from seqsvm.metrics import check_class_labels
from seqsvm.svm._inputs import TrainingSet
from seqsvm.svm._multiclass import class_pairs, vote
from seqsvm.svm._shared_fits import SharingMachine
from seqsvm.svm._spaces import ColumnSpace, Functions, Space

ClassWeight = Mapping[Any, float] | str | None


@dataclass(frozen=True)
class Pair:
    """The rows `index` of `data`, which hold two classes; the later class is the positive one."""

    space: Space
    data: TrainingSet
    index: np.ndarray
    positive: np.ndarray
    class_weights: np.ndarray

    @property
    def sample_weight(self) -> np.ndarray:
        """The number of copies that each row counts as."""
        return self.data.weights[self.index]

    @property
    def weights(self) -> np.ndarray:
        """Each row's sample weight times that of its class."""
        return self.sample_weight * self.class_weights[self.positive.astype(np.intp)]


def split_into_pairs(
    space: Space, data: TrainingSet, labels: np.ndarray, class_weights: np.ndarray
) -> Iterator[Pair]:
    """Yield every two classes, in the order of `class_pairs`."""
    for earlier, later in class_pairs(len(class_weights)):
        index = np.flatnonzero((labels == earlier) | (labels == later))
        part = space if len(index) == len(labels) else space.restricted(index)
        yield Pair(part, data, index, labels[index] == later, class_weights[[earlier, later]])


class KernelClassifier(ClassifierMixin, SharingMachine):
    """A subclass says how to solve a pair of classes."""

    class_weight: Any

    @abstractmethod
    def _solve_pair(self, pair: Pair) -> Functions:
        """Return the pair's functions, on the basis of its own space."""

    def _margins(self, outputs: np.ndarray) -> np.ndarray:
        """Return a margin for each row and pair, above zero for the later class."""
        return outputs

    def _class_scores(self, margins: np.ndarray, n_classes: int) -> np.ndarray:
        return vote(margins, n_classes)

    def decision_function(self, X: Any) -> np.ndarray:
        """Score the rows.

        Parameters
        ----------
        X : array-like, sparse matrix or sequences
            Numeric features, or sequences for a string kernel.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, above zero for ``classes_[1]``; with more, a score for each class.
        """
        return self._predict("decision_function", X)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with the highest score.

        Parameters
        ----------
        X : array-like, sparse matrix or sequences
            Numeric features, or sequences for a string kernel.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        return self._predict("predict", X)

    def _answer(self, method: str, outputs: np.ndarray, classes: Any) -> np.ndarray:
        margins = self._margins(outputs)
        if len(classes) == 2:
            scores, winners = margins[:, 0], (margins[:, 0] > 0).astype(np.intp)
        else:
            scores = self._class_scores(margins, len(classes))
            winners = scores.argmax(axis=1)
        return classes[winners] if method == "predict" else scores

    def _check_targets(self, y: np.ndarray) -> np.ndarray:
        check_class_labels(y)
        check_classification_targets(y)
        return y

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return np.unique(y, return_inverse=True)[1]

    def _solve(self, space: Space, data: TrainingSet) -> Functions:
        classes, labels = np.unique(data.y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(
                f"y holds only one class, {classes.tolist()[0]!r}, in rows of a weight above zero; "
                "a classifier needs at least two."
            )
        class_weights = self._class_weights(classes, np.bincount(labels, data.weights))
        solved: list[Functions] = []
        for pair in split_into_pairs(space, data, labels, class_weights):
            functions = self._solve_pair(pair)
            if not isinstance(space, ColumnSpace):  # the basis is all rows, and the pair has some
                coefficients = np.zeros((len(labels), len(functions.intercepts)))
                coefficients[pair.index] = functions.coefficients
                functions = functions._replace(coefficients=coefficients)
            if not solved:  # the first pair shows the size of each, and joining copies them all
                require_memory(
                    functions.coefficients.nbytes * len(classes) * (len(classes) - 1),
                    f"A function for each pair of {len(classes):,} classes",
                    "Merge classes, or set a low n_components.",
                )
            solved.append(functions)
        self.classes_ = classes
        return Functions.joined(solved)

    def _class_weights(self, classes: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Return each class's weight, given the total sample weight of each."""
        given, labels = self.class_weight, classes.tolist()
        if isinstance(given, str) and given == "balanced":
            return totals.sum() / (len(totals) * totals)
        if not isinstance(given := {} if given is None else given, Mapping):
            raise ValueError(f"class_weight must be a dict, 'balanced' or None; got {given!r}.")
        if (strangers := given.keys() - labels) and set(labels) - given.keys():
            raise ValueError(
                f"class_weight names {sorted(strangers)}, but the classes are {labels}."
            )
        return np.array([check_positive(f"class_weight[{c!r}]", given.get(c, 1)) for c in labels])
