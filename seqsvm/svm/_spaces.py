"""The two ways in which a solver can see the training rows.

A fitted function has a coefficient for each member of its space's basis: the training rows
themselves, landmarks, or the features.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from seqsvm._runtime.tiles import product
from seqsvm._solvers.matrices import DenseMatrix, ImplicitMatrix, LowRankMatrix, Matrix
from seqsvm._solvers.problem import Solution
from seqsvm.kernels import Kernel


class Functions(NamedTuple):
    """Coefficients (basis, function), intercepts, and the largest KKT violation of each."""

    coefficients: np.ndarray
    intercepts: np.ndarray
    violations: np.ndarray

    @classmethod
    def joined(cls, parts: "list[Functions]") -> "Functions":
        """Return functions on the same basis, side by side."""
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


Solver = Callable[[Matrix], Solution]


def _function(coefficients: np.ndarray, intercept: float, violation: float) -> Functions:
    return Functions(coefficients[:, None], np.array([intercept]), np.array([violation]))


@dataclass(frozen=True)
class RowSpace:
    """The exact kernel matrix, held whole or known by its products; the rows are the basis."""

    kernel: Kernel
    K: DenseMatrix | ImplicitMatrix

    def restricted(self, index: np.ndarray) -> "RowSpace":
        """Return the space of some of the rows."""
        return RowSpace(self.kernel, self.K.restricted(index))

    def solve(self, solver: Solver) -> Functions:
        """Return the function that `solver` finds on the kernel matrix."""
        x, bias, _, violation = solver(self.K)
        return _function(x, bias, violation)


@dataclass(frozen=True)
class ColumnSpace:
    """Few columns, for a cost that is linear in the rows.

    They are the kernel against `landmarks` or, with none, the features of a linear kernel.
    """

    kernel: Kernel
    X: Any
    landmarks: Any

    def restricted(self, index: np.ndarray) -> "ColumnSpace":
        """Return the space of some of the rows."""
        return ColumnSpace(self.kernel, self.X[index], self.landmarks)

    def columns(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the columns, and the landmarks' own kernel matrix."""
        if self.landmarks is None:
            dense = self.X.toarray() if sparse.issparse(self.X) else self.X
            return np.asarray(dense, dtype=np.float64), None
        landmarks = self.kernel.prepare(self.landmarks)
        columns = self.kernel.cross(self.kernel.prepare(self.X), landmarks)
        return columns, self.kernel.gram(landmarks)

    def solve(self, solver: Solver) -> Functions:
        """Return the function that `solver` finds on Nystroem's approximation of the matrix."""
        Z, landmark_gram = self.columns()
        whitening = None
        if landmark_gram is not None:
            eigenvalues, vectors = np.linalg.eigh(landmark_gram)
            kept = eigenvalues >= max(1e-12 * eigenvalues[-1], 1e-100)
            whitening = vectors * (kept / np.sqrt(np.where(kept, eigenvalues, 1)))
            Z = product(Z, whitening)
        # The bias absorbs a shift of the origin, and centred columns are better conditioned.
        centre = Z.mean(axis=0)
        Z = Z - centre if whitening is None else np.subtract(Z, centre, out=Z)
        x, bias, _, violation = solver(LowRankMatrix(Z))
        normal = x @ Z
        coefficients = normal if whitening is None else whitening @ normal
        return _function(coefficients, bias - centre @ normal, violation)


Space = RowSpace | ColumnSpace
