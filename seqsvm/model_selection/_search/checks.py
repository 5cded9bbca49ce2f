"""Check the settings and the data of a search, and draw its folds."""

import os
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags, indexable

from seqsvm._folds import check_groups, count_rows, draw_folds
from seqsvm._runtime.parameters import check_flag, check_integer, check_number
from seqsvm.exceptions import MemoryLimitError
from seqsvm.model_selection._search.scoring import is_multimetric, named_scorers
from seqsvm.reuse import Split


def check_pair(name: str, value: Any) -> tuple[float, float]:
    """Return two numbers; one number stands for both."""
    is_pair = isinstance(value, list | tuple | np.ndarray) and len(value) == 2
    first, second = value if is_pair else (value, value)
    return check_number(name, first), check_number(name, second)


def check_settings(search: Any) -> None:
    """Raise a ValueError for the first setting that cannot be right."""
    check_integer("n_particles", search.n_particles)
    check_integer("max_iter", search.max_iter)
    if search.n_iter_no_change is not None:
        check_integer("n_iter_no_change", search.n_iter_no_change)
    if search.resolution is not None:
        check_integer("resolution", search.resolution, 2)
    check_pair("inertia", search.inertia)
    check_pair("acceleration", search.acceleration)
    check_number("memory_budget", search.memory_budget)
    check_flag("return_train_score", search.return_train_score)
    if not isinstance(search.error_score, Real) and search.error_score != "raise":
        raise ValueError(f"error_score must be a number or 'raise'; got {search.error_score!r}.")
    if search.callback is not None and not callable(search.callback):
        raise ValueError(f"callback must be a function or None; got {search.callback!r}.")
    if not isinstance(search.checkpoint, str | os.PathLike | None):
        raise ValueError(f"checkpoint must be a folder's path or None; got {search.checkpoint!r}.")
    if not isinstance(search.refit_params, dict | None):
        raise ValueError(f"refit_params must be a dict or None; got {search.refit_params!r}.")
    metrics, refit = list(named_scorers(search.estimator, search.scoring)), search.refit
    if is_multimetric(search.scoring):
        if refit is not False and not callable(refit) and refit not in metrics:
            raise ValueError(
                f"With several metrics, refit must name the one to maximise, one of {metrics}, "
                f"or be False or a callable; got {refit!r}."
            )
    elif not isinstance(refit, str) and not callable(refit):
        check_flag("refit", refit)


def checked_data(estimator: Any, X: Any, y: Any, groups: Any) -> tuple[Any, Any, Any]:
    """Return the data in forms whose rows can be taken."""
    if isinstance(X, str | bytes | os.PathLike):
        raise ValueError(
            "X must hold many rows, but is one string or path. For FASTA files, call "
            "X, y = seqsvm.io.load_fasta({label: path, ...}) and then fit(X, y)."
        )
    tags = get_tags(estimator)
    if y is None and (tags.target_tags.required or is_classifier(estimator)):
        raise ValueError("This search requires y to be passed, but the target y is None.")
    X, y, groups = indexable(X, y, groups)
    if tags.input_tags.pairwise and (len(shape := np.shape(X)) != 2 or shape[0] != shape[1]):
        raise ValueError(f"A precomputed kernel must be a square matrix; got the shape {shape}.")
    return X, y, check_groups(groups, count_rows(X))


def require_memory_to_refit(models: Iterable[Any], X: Any, y: Any) -> None:
    """Raise `MemoryLimitError` if none of the `models` could be fitted on all rows."""
    for model in models:
        try:
            return _require_memory(model, X, y)
        except MemoryLimitError as error:
            refusal = error
        except Exception:  # the search's own fits report a bad point or bad data
            return None
    refusal.add_note("This is the fit on all rows that ends the search; refit=False skips it.")
    raise refusal


def _require_memory(model: Any, X: Any, y: Any) -> None:
    if hasattr(model, "require_memory_to_fit"):
        model.require_memory_to_fit(X)
    elif isinstance(model, Pipeline):
        if any(hasattr(part, "require_memory_to_fit") for part in model.get_params().values()):
            _require_memory(model[-1], model[:-1].fit_transform(X, y) if len(model) > 1 else X, y)
    else:
        for _, member in getattr(model, "estimators", ()):
            _require_memory(member, X, y)


def draw_splits(cv: Any, estimator: Any, X: Any, y: Any, groups: Any) -> list[Split]:
    """Return the row numbers of each split; a number of folds keeps copies and groups whole."""
    if cv is None or isinstance(cv, Integral):
        return draw_folds(None if cv is None else int(cv), estimator, X, y, groups)
    # Shortcuts know a row by its number, so masks and counts from the end are resolved here.
    rows = np.arange(count_rows(X))
    splits = [
        (_chosen(rows, train), _chosen(rows, test))
        for train, test in check_cv(cv).split(X, y, groups)
    ]
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise ValueError(
            "cv gave no splits, or an empty fold. There may be fewer groups than folds, or cv "
            "may be a generator that is used up."
        )
    return splits


def _chosen(rows: np.ndarray, selection: Any) -> np.ndarray:
    return rows[np.asarray(selection)] if len(selection) else rows[:0]
