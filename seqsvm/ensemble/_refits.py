"""Refit an ensemble member by member, each through its own shortcut."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from seqsvm._folds import fold_keys
from seqsvm.ensemble._calibration import calibrate, calibration_splits, to_probabilities
from seqsvm.ensemble._members import Member
from seqsvm.reuse import (
    Candidate,
    Outcome,
    SplitOutputs,
    Study,
    params_of,
    predict_splits,
    value_key,
)

Winners = Callable[[np.ndarray, np.ndarray], np.ndarray]  # labels, from probabilities and classes


def predict_votes(
    members: Sequence[Member],
    candidates: Sequence[Candidate],
    study: Study,
    weights_of: Callable[[Candidate], list[float]],
    winners: Winners,
) -> list[list[Outcome] | None]:
    """Predict each member once for each of its own parameters, whatever the others' are."""
    names, weights = {member.name for member in members}, {}
    for number, params in enumerate(candidates if not study.fit_params else ()):
        if all(_keeps_members(names, *item) for item in params.items()):
            with suppress(ValueError):  # a plain fit then reports the bad weights
                weights[number] = weights_of(params)
    by_member = [
        _probabilities(member, [params_of(candidates[i], member.name) for i in weights], study)
        for member in members
    ]
    outcomes = {
        number: [
            _average(each, weights[number], study.methods, winners)
            for each in zip(*rows, strict=True)
        ]
        for number, rows in zip(weights, zip(*by_member, strict=True), strict=True)
        # A member that lost its probabilities in the fit needs a calibration.
        if all(isinstance(o, Exception) or o.outputs for row in rows for o in row)
    }
    return [outcomes.get(number) for number in range(len(candidates))]


def _keeps_members(names: set[str], name: str, value: Any) -> bool:
    part, _, own = name.partition("__")
    return name == "weights" or (part in names and bool(own) and not hasattr(value, "fit"))


def _average(
    outcomes: Sequence[Any], weights: list[float], methods: Sequence[str], winners: Winners
) -> Outcome:
    if errors := [outcome for outcome in outcomes if isinstance(outcome, Exception)]:
        return errors[0]
    mean = np.average([o.outputs["predict_proba"] for o in outcomes], axis=0, weights=weights)
    classes = outcomes[0].classes
    answers = {"predict_proba": mean, "predict": winners(mean, classes)}
    outputs = {name: answers[name] for name in methods if name in answers}
    return SplitOutputs(classes, outputs, sum(outcome.seconds for outcome in outcomes))


def _probabilities(
    member: Member, candidates: Sequence[Candidate], study: Study
) -> list[list[Outcome]]:
    """Return the member's outcomes, from the cache where it has them."""
    grid = params_of(study.grid, member.name)
    study = study.derive(("member", member.name), grid=grid, methods=("predict_proba",))
    keys = [(*study.key, "outcomes", value_key(params)) for params in candidates]
    known = {key: study.cache.get(key) for key in keys}
    new = {key: params for key, params in zip(keys, candidates, strict=True) if known[key] is None}
    predict = predict_splits if hasattr(member.estimator, "predict_proba") else _calibrated
    for key, outcomes in zip(
        new, predict(member.estimator, list(new.values()), study), strict=True
    ):
        known[key] = outcomes
        study.cache.put(key, outcomes)
    return [known[key] for key in keys]


def _calibrated(
    estimator: Any, candidates: Sequence[Candidate], study: Study
) -> list[list[Outcome]]:
    """Treat the inner folds of every split as further splits of the same rows."""
    y, keys = np.asarray(study.y).ravel(), fold_keys(study.X, study.groups)
    inner = [calibration_splits(train, keys, y) for train, _ in study.splits]
    splits = [s for outer, own in zip(study.splits, inner, strict=True) for s in (outer, *own)]
    wider = study.derive(
        "calibration", splits=splits, methods=("decision_function", "predict_proba")
    )

    def combine(own_splits: list[Any], outer: Outcome, *held_out: Outcome) -> Outcome:
        # A parameter or a search may have given the member probabilities of its own.
        if isinstance(outer, Exception) or "predict_proba" in outer.outputs:
            return outer
        try:
            sigmoids = calibrate(list(held_out), own_splits, y, np.ones(len(y)))
        except Exception as error:
            return error
        probabilities = to_probabilities(outer.outputs["decision_function"], sigmoids)
        return replace(outer, outputs={"predict_proba": probabilities})

    return [
        [combine(own, *islice(outcomes, len(own) + 1)) for own in inner]
        for outcomes in map(iter, predict_splits(estimator, candidates, wider))
    ]
