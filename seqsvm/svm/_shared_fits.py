"""Many fits of one SVM on the same rows, which are checked once and share their kernel."""

import copy
import time
import traceback
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import clone

from seqsvm._folds import heeds_groups
from seqsvm._runtime.threads import blocks, one_thread, thread_count
from seqsvm.kernels import Kernel, has_feature_terms
from seqsvm.reuse import Candidate, Dataset, Outcome, Split, SplitOutputs, Study, configured
from seqsvm.svm._inputs import TrainingSet
from seqsvm.svm._machine import KernelMachine, is_quicker_on_one_core
from seqsvm.svm._sources import SharedSource, Source


class SplitFit(NamedTuple):
    """All that is kept of a fit: its classes, and its functions on the test rows."""

    classes: np.ndarray | None
    outputs: np.ndarray
    violations: np.ndarray
    seconds: float


Fits = list[SplitFit | Exception]


class SharingMachine(KernelMachine):
    """A kernel machine with the shortcut that its subclasses may declare as ``predict_splits``."""

    def _predict_splits(
        self, candidates: Sequence[Candidate], study: Study
    ) -> list[list[Outcome] | None]:
        """Predict many refits on one kernel; see `seqsvm.reuse.predict_splits`."""
        models = {}
        for number, params in enumerate(candidates):
            try:
                model = configured(self, params)
                model._check_parameters()
                if model._can_share(study):
                    model._kernel_and_rows(study.dataset)
                    models[number] = model
            except ValueError:  # plain fits then report it, for the splits that it concerns
                continue
        fits = self._fit_splits(list(models.values()), study) if models else []
        outcomes = {
            number: [model._outcome(fit, study.methods) for fit in row]
            for (number, model), row in zip(models.items(), fits, strict=True)
        }
        return [outcomes.get(number) for number in range(len(candidates))]

    def _can_share(self, study: Study) -> bool:
        own_kernel = isinstance(self.kernel, Kernel) or self.kernel in ("rbf", "linear")
        return own_kernel and study.fit_params.keys() <= {"sample_weight"}

    def _kernel_and_rows(self, data: Dataset) -> tuple[Kernel, TrainingSet]:
        """Return the unfitted kernel, and all rows, checked for it."""
        kernel = self._make_kernel(data.X)
        groups = data.groups if data.groups is not None and heeds_groups(self) else None
        given = kernel, data.X, data.y, data.fit_params.get("sample_weight"), groups
        key = "checked", kernel.takes_sequences, has_feature_terms(kernel), groups is None
        return kernel, data.memo(key, lambda: clone(self)._check_training_data(*given))

    def _fit_splits(self, models: Sequence[Self], study: Study) -> list[Fits]:
        """Return ``fits[model][split]``."""
        fits = iter(self._run([(model, s) for model in models for s in study.splits], study))
        return [[next(fits) for _ in study.splits] for _ in models]

    def _run(self, jobs: Sequence[tuple[Self, Split]], study: Study) -> Fits:
        """Fit each model on its split, side by side where memory allows."""
        if not jobs:
            return []
        workers, n_train = study.workers, len(jobs[0][1][0])
        # A single hold-out of a few training rows gains nothing from the entries of all.
        shares = sum(len(train) ** 2 for train, _ in study.splits) > len(study.y) ** 2 / 3
        # Another process computes the shared entries again for each task, so it gets few tasks.
        size = 1 if workers.count == 1 else -(-len(jobs) // (4 * workers.count))
        tasks = [(study.shared, jobs[chunk], shares) for chunk in blocks(len(jobs), size)]
        n_bytes = 8 * self._needs.matrices_held * n_train * (jobs[0][0].n_components or n_train)
        threads = (thread_count() - 1) * n_bytes <= study.memory_budget
        kernel = jobs[0][0]._make_kernel(study.X)
        with one_thread(workers.count == 1 and is_quicker_on_one_core(kernel, n_train)):
            parts = workers.map(self._fit_each, tasks, threads=threads)
        return [fit for fits in parts for fit in fits]

    @classmethod
    def _fit_each(cls, data: Dataset, jobs: Sequence[tuple[Self, Split]], shares: bool) -> Fits:
        fits: Fits = []
        for template, (train, test) in jobs:
            started, model = time.perf_counter(), copy.copy(template)
            try:
                kernel, whole = model._kernel_and_rows(data)
                source = SharedSource(whole, train, data) if shares else Source(whole, train)
                violations = model._fit_checked(kernel, source)
                outputs, classes = model._outputs(whole.X[test]), getattr(model, "classes_", None)
                fits.append(SplitFit(classes, outputs, violations, time.perf_counter() - started))
            except Exception as error:  # the caller decides whether one failed fit ends the study
                traceback.clear_frames(error.__traceback__)  # or it would keep the kernel alive
                fits.append(error)
        return fits

    def _outcome(self, fit: SplitFit | Exception, methods: Sequence[str]) -> Outcome:
        if isinstance(fit, Exception):
            return fit
        self._warn_unless_optimal(fit.violations)
        wanted = [method for method in methods if hasattr(self, method)]
        outputs = {method: self._answer(method, fit.outputs, fit.classes) for method in wanted}
        return SplitOutputs(fit.classes, outputs, fit.seconds)
