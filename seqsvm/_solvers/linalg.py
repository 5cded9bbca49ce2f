"""Cholesky factors and triangular solves that leave the GIL free."""

import numpy as np
from scipy.linalg import blas, lapack

from seqsvm._runtime.threads import blocks, one_thread, stop_if_abandoned

_PANEL = 64
_WORTH_THREADS = 1500
_LARGEST_SINGLE_CALL = 6000


def cholesky(matrix: np.ndarray, shift: float | np.ndarray = 0.0) -> np.ndarray:
    """Factor ``matrix + shift * I``, overwriting `matrix`; only the lower triangle is L."""
    n = len(matrix)
    matrix = np.ascontiguousarray(matrix)
    matrix.flat[:: n + 1] += shift
    # One LAPACK call on a huge matrix could not be interrupted for many seconds.
    for done in blocks(n, n if n <= _LARGEST_SINGLE_CALL else _LARGEST_SINGLE_CALL // 4):
        stop_if_abandoned()
        start, stop = done.start, done.stop
        if start:
            matrix[start:, done] -= matrix[start:, :start] @ matrix[done, :start].T
        # Our rows are LAPACK's columns, so its upper triangle is our lower one.
        with one_thread(n < _WORTH_THREADS):
            factor, failed = lapack.dpotrf(matrix[done, done].T, clean=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        if stop - start == n:
            return factor.T
        matrix[done, done] = factor.T
        matrix[stop:, done] = solve_lower(factor.T, matrix[stop:, done].T).T
    return matrix


def solve_lower(L: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return ``inv(L) @ B``, perhaps overwriting `B`.

    SciPy's own solve holds the GIL, so most of the work goes to matmul.
    """
    X = np.ascontiguousarray(B)
    _solve_in_place(L, X)
    return X


def _solve_in_place(L: np.ndarray, X: np.ndarray) -> None:
    if len(L) <= _PANEL:
        with one_thread():  # SciPy's BLAS threads would stall NumPy's in the next product
            X[...] = blas.dtrsm(1.0, L.T, X.T, side=1, overwrite_b=True).T
        return
    half = len(L) // 2
    _solve_in_place(L[:half, :half], X[:half])
    for band in blocks(len(L) - half, _PANEL * 8):
        stop_if_abandoned()
        X[half:][band] -= L[half:, :half][band] @ X[:half]
    _solve_in_place(L[half:, half:], X[half:])


def solve_upper(L: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return ``inv(L.T) @ B``, for a `B` of few columns."""
    return lapack.dtrtrs(L.T, B)[0]


def solve_factored(L: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return ``inv(L @ L.T) @ B``, for a `B` of few columns."""
    return lapack.dpotrs(L.T, B)[0]
