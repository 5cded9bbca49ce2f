"""Both solvers against cvxopt on dense matrices, singular ones included."""

from dataclasses import replace

import cvxopt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm._solvers import decremental, linalg, solve
from seqsvm._solvers.active_set import solve_active_set
from seqsvm._solvers.c_svm import c_svm
from seqsvm._solvers.descent import descend
from seqsvm._solvers.interior_point import solve_interior_point
from seqsvm._solvers.matrices import DenseMatrix, LowRankMatrix
from seqsvm._solvers.pivoting import pivot
from seqsvm._solvers.problem import Problem
from seqsvm._solvers.proximal import solve_proximal
from tests.svm.oracles import TIGHT, blobs


@st.composite
def problems(draw, may_balance=True):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, rank = draw(st.integers(2, 40)), draw(st.integers(1, 40))
    Z = rng.normal(size=(n, rank)) * 10.0 ** draw(st.integers(-1, 1)) + draw(st.integers(0, 2))
    Z = Z[rng.integers(n, size=n)] if draw(st.booleans()) else Z
    Q = LowRankMatrix(Z) if draw(st.booleans()) else DenseMatrix(Z @ Z.T)
    costs = np.full(n, 10.0 ** draw(st.integers(-3, 2)))
    if may_balance and draw(st.booleans()):
        return c_svm(Q, np.arange(n) % 2 == 1, costs), Z @ Z.T
    return Problem(Q, np.ones(n), np.zeros(n), costs), Z @ Z.T


def optimum(problem, Q, linear=0):
    n = len(Q)
    parts = [
        Q,
        linear - problem.target,
        np.r_[-np.eye(n), np.eye(n)],
        np.r_[-problem.lower, problem.upper],
    ]
    parts += [np.ones((1, n)), np.zeros(1)] if problem.has_bias else []
    return np.ravel(cvxopt.solvers.qp(*map(cvxopt.matrix, parts), options=TIGHT)["x"])


def assert_optimal(solution, problem, Q):
    x = solution.x
    assert ((x >= problem.lower) & (x <= problem.upper)).all()
    assert not problem.has_bias or abs(x.sum()) < 1e-6 * np.abs(x).max()
    ours, best = (v @ Q @ v / 2 - problem.target @ v for v in (x, optimum(problem, Q)))
    assert ours <= best + 1e-6 * abs(best)
    assert solution.violation < 1e-4
    np.testing.assert_allclose(solution.values, Q @ x + solution.bias, atol=1e-7)


@given(problems(), st.booleans())
def test_the_active_set_reaches_the_optimum_from_anywhere(case, warm):
    start = np.random.default_rng(0).normal(size=len(case[1])) if warm else None
    assert_optimal(solve_active_set(case[0], start), *case)


@given(problems(may_balance=False))
def test_the_interior_point_reaches_the_optimum(case):
    assert_optimal(solve_interior_point(case[0]), *case)


@given(problems())
def test_a_proximal_step_solves_its_own_problem(case):
    problem, Q = case
    centre, prox_step = problem.assess((problem.lower + problem.upper) / 3), 30 / problem.Q.scale
    # The step keeps the balance by a stiff penalty about the centre's bias, not by a constraint.
    stiffness = 1e4 * prox_step * problem.Q.scale**2 * problem.has_bias
    expected = optimum(
        replace(problem, has_bias=False),
        Q + np.eye(len(Q)) / prox_step + stiffness,
        centre.bias - centre.x / prox_step,
    )
    np.testing.assert_allclose(
        solve_proximal(problem, centre, prox_step), expected, atol=2e-3 * problem.upper.max()
    )


@pytest.mark.parametrize("low_rank", [False, True])
@pytest.mark.parametrize("balanced", [False, True])
def test_descent_and_pivoting_each_do_their_part(low_rank, balanced):
    """The proximal steps would make up for either, at many times the cost."""
    Z = np.eye(40) + np.random.default_rng(0).normal(size=(40, 40)) / 20
    Q, costs = LowRankMatrix(Z) if low_rank else DenseMatrix(Z @ Z.T), np.ones(40)
    problem = c_svm(Q, (np.arange(40) % 2 == 1) | (not balanced), costs)
    problem = replace(problem, has_bias=balanced)
    expected = optimum(problem, Z @ Z.T)
    np.testing.assert_allclose(descend(problem, np.zeros(40), 60), expected, atol=0.02)
    middle = problem.assess((problem.lower + problem.upper) / 2)
    np.testing.assert_allclose(pivot(problem, middle, 1e-9).x, expected, atol=1e-6)


def test_a_point_off_the_optimum_shows_a_violation():
    problem = Problem(DenseMatrix(np.eye(2)), np.ones(2), np.zeros(2), np.full(2, 5.0))
    assert [problem.assess(np.array([1.0, x])).violation for x in (0, 1, 1.5, 5)] == [1, 0, 0.5, 4]


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("copies", [1, 2])
def test_decremental_updates_need_no_second_solve(monkeypatch, copies, size):
    X, y = blobs(100)
    X, y = np.tile(X, (copies, 1)), np.tile(y, copies) == 1
    K, solves = DenseMatrix(np.exp(-0.1 * ((X[:, None] - X) ** 2).sum(axis=2))), []
    monkeypatch.setattr(
        decremental, "solve_active_set", lambda p: solves.append(p) or solve_active_set(p)
    )
    subsets = [np.array([row, (row + 31) % 100, (row + 50) % 100][:size]) for row in range(100)]
    solutions = decremental.solve_without_each(c_svm(K, y, np.full(len(y), 4.0)), subsets)
    assert len(solves) == 1
    for row in range(0, 100, 7):
        expected = solve_active_set(c_svm(K, y, 4.0 * ~np.isin(np.arange(len(y)), subsets[row])))
        np.testing.assert_allclose(solutions[row].values, expected.values, atol=1e-6)


def test_with_no_free_row_a_row_of_weight_zero_bounds_the_bias():
    x, positive = np.array([[1.0], [-1.0], [1.3], [-4.0]]), np.array([True, False, True, False])
    K, costs = DenseMatrix(x @ x.T), np.full(4, 0.4)
    (solution,) = decremental.solve_without_each(c_svm(K, positive, costs), [np.array([2])])
    np.testing.assert_allclose(solution.values, 0.8 * x[:, 0], atol=1e-9)


@pytest.mark.parametrize("largest", [6000, 200])
def test_factors_and_solves_in_panels(monkeypatch, largest):
    monkeypatch.setattr(linalg, "_LARGEST_SINGLE_CALL", largest)
    B = np.random.default_rng(0).normal(size=(333, 400))
    expected = np.linalg.cholesky(B @ B.T + 2 * np.eye(333))
    L = linalg.cholesky(B @ B.T, 2)
    np.testing.assert_allclose(np.tril(L), expected, atol=1e-10)
    np.testing.assert_allclose(expected @ linalg.solve_lower(L, B.copy()), B, atol=1e-10)


@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_a_start_from_a_low_rank_factor_reaches_the_same_optimum(monkeypatch, epsilon):
    X, y = blobs(500)
    K = DenseMatrix(np.exp(-0.002 * ((X[:, None] - X) ** 2).sum(axis=2)))
    problem = replace(c_svm(K, y == 1, np.full(500, 1000.0)), epsilon=epsilon)
    (cold,) = solve.solve_all([problem])
    monkeypatch.setattr(solve, "_MANY_ROWS", 0)
    np.testing.assert_allclose(solve.solve_all([problem])[0].values, cold.values, atol=1e-6)
    Z = K.approximation(1e-4).Z
    assert np.abs(Z @ Z.T - K.matrix).mean() < 1e-4
    assert DenseMatrix(np.eye(500)).approximation(1e-4) is None
