"""The classifiers with one plane for each pair, which get a whole jackknife from one solution."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Self, cast

import numpy as np

from seqsvm._runtime.memory import available_memory
from seqsvm._runtime.parameters import check_positive
from seqsvm._solvers.matrices import DenseMatrix
from seqsvm._solvers.problem import Solution
from seqsvm.kernels import Gamma
from seqsvm.reuse import Dataset, Split, Study
from seqsvm.svm._classifier import ClassWeight, KernelClassifier, Pair, split_into_pairs
from seqsvm.svm._machine import KernelSpec
from seqsvm.svm._multiclass import class_pairs
from seqsvm.svm._shared_fits import Fits, SplitFit
from seqsvm.svm._sources import SharedSource
from seqsvm.svm._spaces import RowSpace

_FEWEST_SPLITS = 8
_MOST_LEFT_OUT = 24
_MATRICES_HELD = 10

# For each split's number, the rows that it leaves out and those that it tests.
Omissions = dict[int, tuple[np.ndarray, np.ndarray]]


class SinglePlaneClassifier(KernelClassifier):
    """A classifier with a cost `C`, which can take a few rows out of its solution."""

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: KernelSpec = "rbf",
        gamma: Gamma = "scale",
        gamma_factor: float = 1.0,
        blocks: Sequence[int] | None = None,
        n_components: int | None = None,
        max_exact_rows: int = 0,
        class_weight: ClassWeight = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.gamma_factor = gamma_factor
        self.blocks = blocks
        self.n_components = n_components
        self.max_exact_rows = max_exact_rows
        self.class_weight = class_weight

    def _check_parameters(self) -> None:
        check_positive("C", self.C)

    @abstractmethod
    def _solve_without(
        self, K: DenseMatrix, pair: Pair, subsets: Sequence[np.ndarray]
    ) -> Sequence[Solution | None]:
        """Return the pair's solution without each subset of its rows; None asks for a real fit."""

    def _fit_splits(self, models: Sequence[Self], study: Study) -> list[Fits]:
        omissions = study.memo("omissions", lambda: _omissions(study.splits, len(study.y)))
        tasks = [(model, study.shared, omissions) for model in models if omissions]
        known = study.workers.map(type(self)._jackknife, tasks) or [{} for _ in models]
        jobs = [
            (model, split)
            for model, fits in zip(models, known, strict=True)
            for number, split in enumerate(study.splits)
            if number not in fits
        ]
        rest = iter(self._run(jobs, study))
        return [[fits.get(i) or next(rest) for i in range(len(study.splits))] for fits in known]

    def _jackknife(self, dataset: Dataset, omissions: Omissions) -> dict[int, SplitFit]:
        """Return the fits that follow from the solution on all rows, by their splits' numbers."""
        started = time.perf_counter()
        kernel, data = self._kernel_and_rows(dataset)
        n_rows = len(data.y)
        try:
            # Both the kernel and the basis must stay as they are when rows are taken out.
            if kernel.depends_on_rows or self._n_landmarks(n_rows) or not data.weights.all():
                return {}
            if 8 * _MATRICES_HELD * n_rows**2 > available_memory():
                return {}
            classes, labels = np.unique(data.y, return_inverse=True)
            by_weights = self._group_by_class_weights(classes, labels, data.weights, omissions)
            kernel = kernel.fitted_to(data.X)
            source = SharedSource(data, np.arange(n_rows), dataset)
            space = RowSpace(kernel, DenseMatrix(K := source.gram(kernel, source.rows(kernel))))
        except ValueError:  # each real fit then succeeds or fails in its own right
            return {}

        outputs = {
            number: np.full((len(test), len(class_pairs(len(classes)))), np.nan)
            for number, (_, test) in omissions.items()
        }
        violations = np.zeros(len(class_pairs(len(classes))))
        for weights, numbers in by_weights.items():
            for column, pair in enumerate(split_into_pairs(space, data, labels, np.array(weights))):
                place = np.full(n_rows, -1)
                place[pair.index] = np.arange(len(pair.index))
                subsets = [(own := place[omissions[i][0]])[own >= 0] for i in numbers]
                matrix = cast(DenseMatrix, cast(RowSpace, pair.space).K)
                for i, fit in zip(numbers, self._solve_without(matrix, pair, subsets), strict=True):
                    if fit is not None:
                        entries = K[omissions[i][1]][:, pair.index]
                        outputs[i][:, column] = entries @ fit.x + fit.bias
                        violations[column] = max(violations[column], fit.violation)
        seconds = (time.perf_counter() - started) / len(omissions)
        return {
            number: SplitFit(classes, values, violations, seconds)
            for number, values in outputs.items()
            if np.isfinite(values).all()
        }

    def _group_by_class_weights(
        self, classes: np.ndarray, labels: np.ndarray, weights: np.ndarray, omissions: Omissions
    ) -> dict[tuple[float, ...], list[int]]:
        """Return the splits that keep every class, by their class weights, where several agree."""
        totals, counts = np.bincount(labels, weights), np.bincount(labels)
        groups: dict[tuple[float, ...], list[int]] = {}
        for number, (rows, _) in omissions.items():
            if len(classes) > 1 and (np.bincount(labels[rows], None, len(counts)) < counts).all():
                left = totals - np.bincount(labels[rows], weights[rows], len(counts))
                groups.setdefault(tuple(self._class_weights(classes, left)), []).append(number)
        return {key: numbers for key, numbers in groups.items() if len(numbers) > 2}


def _omissions(splits: Sequence[Split], n_rows: int) -> Omissions:
    """Return the splits that train once on all rows but a few, if there are many such."""
    omissions = {}
    for number, (train, test) in enumerate(splits):
        if n_rows - _MOST_LEFT_OUT <= len(train) < n_rows:
            uses = np.bincount(train, minlength=n_rows)
            if uses.max() == 1:
                omissions[number] = np.flatnonzero(uses == 0), test
    return omissions if len(omissions) >= min(_FEWEST_SPLITS, n_rows) else {}
