"""Least-squares SVMs on a weighted sum of kernels, for several folds and targets at once.

They are solved by conjugate gradients with a Nystroem preconditioner (Frangella, Tropp and Udell
2023, SIAM J Matrix Anal Appl 44:718), so a kernel is needed only through its products.
"""

from collections.abc import Callable, Sequence

import numpy as np

from seqsvm._runtime.threads import blocks, stop_if_abandoned, thread_map

Product = Callable[[np.ndarray], np.ndarray]

_MOST_ITERATIONS = 100  # stopping early only regularises a little more


class Ridge:
    """Solves ``(K + 1 + diag(1 / weights)) x = b``, where K is a mixture of the kernels.

    The constant 1 stands for the intercept. Arrays have the axes (row, fold, target), and `weights`
    (row, fold) is 0 where a fold holds a row out.
    """

    def __init__(
        self, products: Sequence[Product], weights: np.ndarray, mixture: np.ndarray, rank: int = 16
    ) -> None:
        self.products, self.weights = products, weights
        n_rows = len(weights)
        basis = np.random.default_rng(0).standard_normal((n_rows, min(rank, n_rows)), np.float32)
        for columns in blocks(basis.shape[1], 8):
            basis[:, columns] = self.dot(mixture, basis[:, columns].astype(float))
        self.basis = np.linalg.qr(basis)[0]
        self.sketches = thread_map(self._sketch, products)

    def terms(self, mixture: np.ndarray, x: np.ndarray) -> list[np.ndarray]:
        """Return the product of `x` with each weighted kernel whose weight is not 0."""
        flat = x.reshape(len(x), -1)
        used = np.flatnonzero(mixture).tolist()
        return thread_map(lambda j: mixture[j] * self.products[j](flat).reshape(x.shape), used)

    def dot(self, mixture: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Return ``(K + 1) x``."""
        return sum(self.terms(mixture, x), start=x.sum(axis=0))

    def solve(
        self, mixture: np.ndarray, b: np.ndarray, start: np.ndarray | None, tol: float
    ) -> np.ndarray:
        """Return x, once each residual is below `tol` of its `b`."""
        roots = np.sqrt(self.weights)[:, :, None]  # scaling by these keeps the system symmetric
        precondition = self._preconditioner(mixture, roots)
        residual = roots * b
        limit = tol**2 * np.square(residual).sum(axis=0)
        x = np.zeros_like(residual)
        if start is not None:
            # The best multiple of the last solution: the mixture's scale has changed since.
            x = start / np.where(roots > 0, roots, 1)
            image = roots * self.dot(mixture, start) + x
            factor = _ratio(_inner(x, residual), _inner(x, image))
            x, residual = factor * x, residual - factor * image
        direction, last = np.zeros_like(x), np.ones(x.shape[1:])
        for _ in range(_MOST_ITERATIONS):
            stop_if_abandoned()
            if (_inner(residual, residual) <= limit).all():
                break
            step = precondition(residual)
            size = _inner(residual, step)
            direction, last = step + _ratio(size, last) * direction, size
            image = roots * self.dot(mixture, roots * direction) + direction
            length = _ratio(size, _inner(direction, image))
            x += length * direction
            residual -= length * image
        return roots * x

    def _sketch(self, product: Product) -> np.ndarray:
        sketch = np.empty_like(self.basis)
        for columns in blocks(sketch.shape[1], 8):
            sketch[:, columns] = product(self.basis[:, columns].astype(float))
        return sketch

    def _preconditioner(self, mixture: np.ndarray, roots: np.ndarray) -> Product:
        sketch = np.tile(self.basis.sum(axis=0, dtype=float), (len(roots), 1))
        for j in np.flatnonzero(mixture):
            sketch += mixture[j] * self.sketches[j]
        values, vectors = np.linalg.eigh(self.basis.T @ sketch)
        kept = values > 1e-6 * values[-1]
        factor = sketch @ (vectors[:, kept] / np.sqrt(values[kept]))
        inverses = []
        for weights in self.weights.T:
            gram = factor.T @ (weights[:, None] * factor)
            floor = 1 + max(np.linalg.eigvalsh(gram)[0], 0) * kept.all()
            inverses.append(np.linalg.inv(gram + floor * np.eye(len(gram))))

        def by_woodbury(v: np.ndarray) -> np.ndarray:
            low = (factor.T @ (roots * v).reshape(len(v), -1)).reshape(-1, *v.shape[1:])
            low = np.einsum("fij,jft->ift", inverses, low)
            return v - roots * (factor @ low.reshape(len(low), -1)).reshape(v.shape)

        return by_woodbury


def _inner(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ift,ift->ft", a, b)


def _ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.divide(a, b, out=np.zeros_like(a), where=b > 0)
