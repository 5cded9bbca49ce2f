"""The points that a search has scored, and the table that it makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from seqsvm.model_selection._search.cross_validation import SplitScores
from seqsvm.model_selection._search.swarm import tie_margin
from seqsvm.reuse import Split


@dataclass
class Trials:
    """A search's seed and folds, and the scores of each distinct point that it has tried.

    Attributes
    ----------
    seed, splits
        The swarm's seed, and the rows of each fold.
    positions : ndarray of shape (n_points, n_axes)
        Where in the unit cube the point was first met.
    failed : ndarray of shape (n_points, n_splits)
        Whether the fit or a scorer raised an error.
    figures : dict of str to ndarray of shape (n_points, n_splits)
        Scores and times; NaN where a failure left none.
    first_error : str
        The text of the first failure.
    """

    seed: int
    splits: list[Split]
    positions: np.ndarray
    failed: np.ndarray
    figures: dict[str, np.ndarray] = field(default_factory=dict)
    first_error: str = ""

    def extend(self, positions: np.ndarray, scores: Sequence[Sequence[SplitScores]]) -> None:
        """Add a row for each position."""
        flat = [split for row in scores for split in row]
        shape = (len(positions), self.failed.shape[1])
        for name in dict.fromkeys([*self.figures, *(name for s in flat for name in s.figures)]):
            old = self.figures.get(name, np.full(self.failed.shape, np.nan))
            new = np.reshape([split.figures.get(name, np.nan) for split in flat], shape)
            self.figures[name] = np.vstack([old, new])
        self.positions = np.vstack([self.positions, positions])
        failed = np.reshape([split.error is not None for split in flat], shape)
        self.failed = np.vstack([self.failed, failed])
        if failed.any() and not self.first_error:
            error = flat[failed.argmax()].error
            self.first_error = f"{type(error).__name__}: {error}"

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics that have been computed at least once."""
        return [name.removeprefix("test_") for name in self.figures if name.startswith("test_")]

    def scores(self, name: str, rows: Sequence[int], error_score: float) -> np.ndarray:
        """Return one figure of `rows` on every split, with `error_score` for the failures."""
        failed = self.failed[rows]
        values = self.figures[name][rows] if name in self.figures else np.full(failed.shape, np.nan)
        return np.where(failed & np.isnan(values), error_score, values)

    def table(
        self, rows: Sequence[int], params: list[dict[str, Any]], error_score: float
    ) -> dict[str, Any]:
        """Return `rows` in the form of scikit-learn's ``cv_results_``."""
        table: dict[str, Any] = {"params": params}
        for name in sorted({name for point in params for name in point}):
            table[f"param_{name}"] = _column(name, params)
        for name in self.figures:
            is_score = name.startswith(("test_", "train_"))
            values = self.scores(name, rows, error_score if is_score else 0.0)
            if is_score:
                table.update({f"split{i}_{name}": column for i, column in enumerate(values.T)})
            with np.errstate(invalid="ignore"):  # an infinite score has no deviation
                table[f"mean_{name}"] = values.mean(axis=1)
                table[f"std_{name}"] = values.std(axis=1)
            if name.startswith("test_"):
                table[f"rank_{name}"] = _ranks(table[f"mean_{name}"])
        return table


def _column(name: str, params: Sequence[Mapping[str, Any]]) -> np.ma.MaskedArray:
    given = {row: point[name] for row, point in enumerate(params) if name in point}
    numeric = all(isinstance(value, Real) for value in given.values())
    values = np.zeros(len(params), np.array(list(given.values())).dtype if numeric else object)
    for row, value in given.items():
        values[row] = value
    return np.ma.MaskedArray(values, mask=[name not in point for point in params])


def _ranks(means: np.ndarray) -> np.ndarray:
    """Rank from 1; a difference of rounding is a tie, and NaN comes last."""
    means = np.where(np.isnan(means), -np.inf, means)
    not_better = np.searchsorted(np.sort(means), means + tie_margin(means), side="right")
    return (len(means) - not_better + 1).astype(np.int32)
