"""The estimator that tunes another by particle swarm."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.utils import Bunch, check_random_state
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted

from seqsvm._folds import inner_groups
from seqsvm._runtime.parameters import check_integer
from seqsvm._runtime.progress import ticking_bar
from seqsvm._runtime.workers import Workers
from seqsvm.model_selection._search import checks
from seqsvm.model_selection._search.checkpoint import Checkpoint
from seqsvm.model_selection._search.cross_validation import CrossValidation
from seqsvm.model_selection._search.delegation import BestEstimatorDelegator
from seqsvm.model_selection._search.run import SearchRun
from seqsvm.model_selection._search.scoring import (
    SEARCHES_WEIGHT_SCORES,
    is_multimetric,
    named_scorers,
    named_scoring,
)
from seqsvm.model_selection._search.space import SearchSpace
from seqsvm.model_selection._search.swarm import Swarm
from seqsvm.model_selection._search.trials import Trials
from seqsvm.reuse import Split, Study, configured, fit_with_groups

# With the data, the estimator, the space and cv, these tell one checkpoint from another.
_IDENTIFYING_SETTINGS = (
    "n_particles",
    "max_iter",
    "n_iter_no_change",
    "resolution",
    "inertia",
    "acceleration",
    "scoring",
    "random_state",
    "error_score",
    "return_train_score",
)


class PSOSearchCV(BestEstimatorDelegator):
    """Tune any estimator by particle swarm, in the place of ``RandomizedSearchCV``.

    Each particle moves by ``v <- w v + c1 r1 (own best - x) + c2 r2 (swarm's best - x)``. Its
    fitness is the mean score over folds that are drawn once, and no point is scored twice.

    Parameters
    ----------
    estimator : estimator
        The model or pipeline to tune.
    param_distributions : dict or list of dict
        For each parameter a list of values or a SciPy distribution, as in ``RandomizedSearchCV``.
    n_particles : int, default=40
        The size of the swarm.
    max_iter : int, default=200
        The most iterations; the first scores the starting points.
    n_iter_no_change : int or None, default=20
        Stop after this many iterations without a better score. None never stops early.
    resolution : int, optional
        Snap each distribution to this many values, both ends included. Particles then meet the
        same points, and fits can share far more work.
    inertia : float or (float, float), default=(0.9, 0.4)
        ``w``; a pair runs linearly from its first value to its last over `max_iter`.
    acceleration : float or (float, float), default=(2.0, 2.0)
        ``c1`` and ``c2``: the pulls to a particle's own best point and to the swarm's.
    scoring : str, callable, list or dict, optional
        As in scikit-learn. Of several metrics the swarm climbs the one that `refit` names, or
        else the first.
    cv : int, splitter or iterable, optional
        As in scikit-learn, except that an integer or None keeps copies of a row, and the
        groups of `fit`, in one fold.
    refit : bool, str or callable, default=True
        Whether to fit the best point on all rows. A string names the metric that decides; a
        callable takes ``cv_results_`` and returns the index of the point.
    refit_params : dict, optional
        Parameters of `estimator` that are set only for that last fit, such as another solver.
    n_jobs : int, optional
        The number of processes. It does not change the result.
    random_state : int or RandomState, optional
        Seeds the swarm.
    verbose : int, default=0
        Above 0, show a progress bar. At 0 one appears only on a terminal, after a few seconds.
    checkpoint : path, optional
        A folder in which the scores are kept after each iteration. The same call resumes there.
    callback : callable, optional
        Called after each iteration with an object that has ``iteration`` (from 1),
        ``best_score`` and ``best_params``. The search stops if it returns True.
    error_score : float or "raise", default=nan
        The score of a fit that fails.
    return_train_score : bool, default=False
        Whether to score the training rows too. Fits then share no work.
    memory_budget : int, default=2**30
        The bytes that may be kept between fits, such as kernel matrices.

    Attributes
    ----------
    cv_results_ : dict of ndarray
        As in scikit-learn, with a row for each distinct point; ``"iter"`` is the iteration that
        first reached it.
    best_params_, best_score_, best_index_, best_estimator_
        As in scikit-learn. Of points that tie, the one found first is the best.
    history_ : ndarray of shape (n_iter_,)
        The best score after each iteration.
    metric_ : str
        The name in ``cv_results_`` of the metric that the swarm climbed.
    n_iter_, n_splits_ : int
        The numbers of iterations and of folds.
    multimetric_ : bool
        Whether the metrics have names.
    refit_time_ : float
        The seconds that the last fit took.

    Examples
    --------
    >>> from scipy.stats import loguniform
    >>> from sklearn.datasets import make_circles
    >>> from sklearn.svm import SVC
    >>> from seqsvm import PSOSearchCV
    >>> X, y = make_circles(noise=0.05, factor=0.5, random_state=0)
    >>> space = {"C": loguniform(1e-2, 1e2), "gamma": loguniform(1e-3, 1e2)}
    >>> search = PSOSearchCV(SVC(), space, n_particles=5, max_iter=3, random_state=0).fit(X, y)
    >>> search.best_score_
    1.0
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    # Under routing, Pipeline.score fails unless its last step knows this name.
    __metadata_request__score: ClassVar = {"sample_weight": None}

    def __init__(
        self,
        estimator: Any,
        param_distributions: Any,
        *,
        n_particles: int = 40,
        max_iter: int = 200,
        n_iter_no_change: int | None = 20,
        resolution: int | None = None,
        inertia: float | tuple[float, float] = (0.9, 0.4),
        acceleration: float | tuple[float, float] = (2.0, 2.0),
        scoring: Any = None,
        cv: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        refit_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        checkpoint: str | os.PathLike[str] | None = None,
        callback: Callable[[Bunch], bool | None] | None = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        memory_budget: int = 2**30,
    ) -> None:
        self.estimator = estimator
        self.param_distributions = param_distributions
        self.n_particles = n_particles
        self.max_iter = max_iter
        self.n_iter_no_change = n_iter_no_change
        self.resolution = resolution
        self.inertia = inertia
        self.acceleration = acceleration
        self.scoring = scoring
        self.cv = cv
        self.refit = refit
        self.refit_params = refit_params
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.checkpoint = checkpoint
        self.callback = callback
        self.error_score = error_score
        self.return_train_score = return_train_score
        self.memory_budget = memory_budget

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Search, then fit the best point on all rows.

        Parameters
        ----------
        X, y : array-like
            The training rows and their targets, as `estimator` takes them.
        groups : array-like, optional
            A group for each row, for `cv` and for any folds that `estimator` draws itself.
            Under metadata routing it is requested by default.
        **params
            Arguments of the estimator's ``fit``. The scorers get those that they would get in
            ``RandomizedSearchCV``.

        Returns
        -------
        self
            The fitted search.
        """
        checks.check_settings(self)
        space = SearchSpace(self.param_distributions, self.resolution)
        for example in space.examples():  # a misspelt name is no failed particle
            self._final_model(example)
        X, y, groups = checks.checked_data(self.estimator, X, y, groups)
        fit_params, score_params = self._route("fit", params)
        if self.refit:  # the need may depend on the point, so several are tried
            keys = space.keys(Swarm(8, space.n_axes, seed=0).position)
            checks.require_memory_to_refit((self._final_model(space.params(k)) for k in keys), X, y)
        study = Study(
            X,
            y,
            splits=[],
            groups=inner_groups(self.estimator, X, groups),
            grid=space.grid(),
            workers=Workers(self.n_jobs),
            memory_budget=int(self.memory_budget),
            fit_params=fit_params,
        )
        self._search(self._open_run(space, study, groups, score_params))
        if self.refit:
            started, best = time.perf_counter(), self._final_model(self.best_params_)
            try:
                self.best_estimator_ = fit_with_groups(best, X, y, study.groups, **fit_params)
            except Exception as error:
                error.add_note(
                    "Only the last fit, on all rows, failed. The search keeps its cv_results_, and "
                    f"its best_params_: {self.best_params_}"
                )
                raise
            self.refit_time_ = time.perf_counter() - started
        return self

    def _final_model(self, params: dict[str, Any]) -> Any:
        return configured(configured(self.estimator, params), self.refit_params or {})

    def _open_run(
        self, space: SearchSpace, study: Study, groups: Any, score_params: dict[str, Any]
    ) -> SearchRun:
        """Return the run on new folds, or on those of a checkpoint that still holds."""
        estimator, X, y = clone(self.estimator), study.X, study.y
        cv = list(self.cv) if isinstance(self.cv, Iterable) else self.cv
        metric = self.refit if isinstance(self.refit, str) else None
        if metric is None and is_multimetric(self.scoring):
            metric = next(iter(named_scoring(self.scoring)))
        is_weighted = SEARCHES_WEIGHT_SCORES and not score_params
        weights = study.fit_params.get("sample_weight") if is_weighted else None
        draw = partial(checks.draw_splits, cv, estimator, X, y, groups)

        def on(splits: list[Split]) -> CrossValidation:
            options = score_params, weights, self.return_train_score
            return CrossValidation(estimator, self.scoring, replace(study, splits=splits), *options)

        checkpoint = None
        if self.checkpoint is not None:  # before the folds, which may advance a RandomState
            settings = {name: getattr(self, name) for name in _IDENTIFYING_SETTINGS}
            identity = [estimator, space.sample_values(), cv, metric, settings, X, y, groups]
            checkpoint = Checkpoint(
                self.checkpoint,
                [*identity, study.fit_params, score_params],
                model=[estimator, study.grid, self.scoring],
                weighted=weights is not None,
            )
        splits = draw()
        trials = checkpoint and checkpoint.resume(splits, draw, space, on)
        if not trials:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
            trials = Trials(
                seed, splits, np.empty((0, space.n_axes)), np.empty((0, len(splits)), bool)
            )
        save = checkpoint.save if checkpoint else None
        return SearchRun(space, on(trials.splits), trials, save, metric, self.error_score)

    def _search(self, run: SearchRun) -> None:
        """Run the swarm, and set every fitted attribute but the best estimator."""
        inertias = np.linspace(*checks.check_pair("inertia", self.inertia), self.max_iter - 1)
        acceleration = checks.check_pair("acceleration", self.acceleration)
        history = []
        with ticking_bar(bool(self.verbose) or None, total=self.max_iter, desc="Swarm") as bar:
            for score, params in run.iterate(
                self.n_particles, inertias, acceleration, self.n_iter_no_change
            ):
                history.append(score)
                bar.set_postfix_str(f"best {score:.4g}", refresh=False)
                bar.update()
                progress = Bunch(iteration=len(history), best_score=score, best_params=params)
                if self.callback is not None and self.callback(progress):
                    break
        results = run.results()
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)  # a failure below must not leave the last fit's best estimator
        self.cv_results_, self.history_, self.metric_ = results, np.array(history), run.metric
        self.multimetric_ = is_multimetric(self.scoring) or run.trials.metrics != ["score"]
        self.n_iter_, self.n_splits_ = len(history), len(run.trials.splits)
        ranks = results[f"rank_test_{run.metric}"]
        index = self.refit(results) if callable(self.refit) else ranks.argmin()
        self.best_index_ = check_integer("The index that refit returns", index, 0, len(ranks) - 1)
        self.best_params_ = results["params"][index]
        self.best_score_ = float(results[f"mean_test_{run.metric}"][index])

    @property
    def scorer_(self) -> Any:
        """The scorer, or a dict of them; made on request, so that a saved model holds none."""
        check_is_fitted(self)
        scorers = named_scorers(self.estimator, self.scoring)
        return scorers if is_multimetric(self.scoring) else scorers["score"]

    def score(self, X: Any, y: Any = None, **params: Any) -> float:
        """Return the best estimator's score, by the metric that the swarm climbed.

        Parameters
        ----------
        X, y : array-like
            Rows and their targets.
        **params
            Arguments of the scorer, such as ``sample_weight``.

        Returns
        -------
        float
            The score.
        """
        self._require_refit("score")
        check_is_fitted(self, "best_estimator_")
        scorer, name = self.scorer_, "score"
        if isinstance(scorer, dict):
            scorer, name = scorer[self.metric_], self.metric_
        params = self._route("score", params)[1].get(name, params)
        score = scorer(self.best_estimator_, *([X] if y is None else [X, y]), **params)
        return score[self.metric_] if isinstance(score, dict) else score

    def get_metadata_routing(self) -> MetadataRouter:
        """Return where metadata goes: to this search, its estimator and its scorers."""
        to_scorer = MethodMapping().add(caller="fit", callee="score")
        to_scorer.add(caller="score", callee="score")
        scorers = named_scorers(self.estimator, self.scoring)
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        router.add(
            estimator=self.estimator, method_mapping=MethodMapping().add(caller="fit", callee="fit")
        )
        named = {f"scorer {name}": scorer for name, scorer in scorers.items()}
        return router.add(method_mapping=to_scorer, **named)

    def _route(self, method: str, params: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the arguments of the estimator's ``fit``, and those routed to each metric."""
        if not (params and get_config()["enable_metadata_routing"]):
            return params, {}
        routed = process_routing(self, method, **params)
        score = {name: dict(routed[f"scorer {name}"].score) for name in named_scoring(self.scoring)}
        return dict(routed.estimator.get("fit", {})), score
