"""The C-SVM (Cortes and Vapnik 1995), alone and with Platt's sigmoid on five inner folds.

With x = y * alpha, its dual is: min x'Kx / 2 - y'x, sum(x) = 0, each x between 0 and y * cost.
"""

from collections.abc import Sequence

import numpy as np

from seqsvm._folds import assign_folds, deciding_keys, fold_counts, inner_splits
from seqsvm._runtime.threads import blocks, thread_map
from seqsvm._solvers.decremental import solve_without_each
from seqsvm._solvers.matrices import DenseMatrix, Matrix
from seqsvm._solvers.problem import Problem, Solution
from seqsvm._solvers.sigmoid import fit_sigmoids
from seqsvm._solvers.solve import solve_all

_NOISE = 1e-4  # of the margin: above what a solver leaves in values that close together


def c_svm(K: Matrix, positive: np.ndarray, costs: np.ndarray) -> Problem:
    """Return the dual problem; a cost of 0 leaves a row out."""
    y = np.where(positive, 1.0, -1.0)
    return Problem(K, y, np.minimum(y * costs, 0), np.maximum(y * costs, 0), has_bias=True)


def solve_platt(
    K: Matrix,
    positive: np.ndarray,
    C: float,
    weights: np.ndarray,
    counts: np.ndarray,
    keys: np.ndarray,
) -> Solution:
    """Return the solution scaled so that its values are log-odds, with the worst violation of all.

    `counts` are the rows' own weights, `weights` those times the classes', and `keys` decide folds.
    """
    splits = _whole_and_inner(assign_folds(keys, positive), positive)
    whole, *inner = solve_all([c_svm(K, positive, C * weights * train) for train, _ in splits])
    held_out = np.empty(len(positive))
    for (_, test), solution in zip(splits[1:], inner, strict=True):
        held_out[test] = solution.values[test]
    (slope,), (shift,) = fit_sigmoids(held_out[None], positive, weights[None], counts[None], _NOISE)
    return _scaled(whole, slope, shift, max(solution.violation for solution in (whole, *inner)))


def solve_platt_without_each(
    K: DenseMatrix,
    positive: np.ndarray,
    C: float,
    weights: np.ndarray,
    counts: np.ndarray,
    keys: np.ndarray,
    subsets: Sequence[np.ndarray],
) -> list[Solution | None]:
    """Return what `solve_platt` gives without each of `subsets`; None asks for a real fit."""
    folds = assign_folds(keys, positive)
    held_out, violations = np.empty((len(subsets), len(positive))), [0.0]

    def solve_fold(split: tuple[np.ndarray, np.ndarray]) -> list[Solution]:
        train, test = split
        solutions = solve_without_each(c_svm(K, positive, C * weights * train), subsets)
        held_out[:, test] = [solution.values[test] for solution in solutions]
        violations.append(max(solution.violation for solution in solutions))
        return [] if test.any() else solutions

    wholes, *_ = thread_map(solve_fold, _whole_and_inner(folds, positive))
    regular = _keeps_the_folds(folds, keys, positive, subsets)

    def calibrate(band: slice) -> np.ndarray:
        kept = np.ones(held_out[band].shape, bool)
        for row, subset in zip(kept, subsets[band], strict=True):
            row[subset] = False
        return np.array(
            fit_sigmoids(held_out[band], positive, weights * kept, counts * kept, _NOISE)
        )

    sigmoids = np.hstack(thread_map(calibrate, blocks(len(subsets), 2**15 // len(positive))))
    return [
        _scaled(whole, slope, shift, max(violations)) if is_regular else None
        for whole, (slope, shift), is_regular in zip(wholes, sigmoids.T, regular, strict=True)
    ]


def _keeps_the_folds(
    folds: np.ndarray, keys: np.ndarray, positive: np.ndarray, subsets: Sequence[np.ndarray]
) -> list[bool]:
    """Return whether, without each subset, the other rows are sure to keep their folds."""
    cells, sizes = 2 * folds + positive, fold_counts(folds, positive, 2).T.ravel()
    deciding = deciding_keys(keys, positive)

    def keeps(subset: np.ndarray) -> bool:
        # Taking the last row of a class out of a fold could change all the folds.
        if not (np.bincount(cells[subset], None, len(sizes)) < sizes)[cells[subset]].all():
            return False
        if deciding is keys:  # no groups
            return True
        kept = np.delete(np.arange(len(folds)), subset)
        return np.array_equal(deciding_keys(keys[kept], positive[kept]), deciding[kept])

    return list(map(keeps, subsets))


def _scaled(solution: Solution, slope: float, shift: float, violation: float) -> Solution:
    x, bias, values, _ = solution
    return Solution(slope * x, slope * bias + shift, slope * values + shift, violation)


def _whole_and_inner(
    folds: np.ndarray, positive: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    everything = np.ones(len(folds), bool)
    return [(everything, ~everything), *inner_splits(folds, positive.astype(np.intp))]
