"""Support vector regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from seqsvm._runtime.parameters import check_number, check_positive
from seqsvm._solvers.matrices import Matrix
from seqsvm._solvers.problem import Problem, Solution
from seqsvm._solvers.solve import solve_all
from seqsvm.kernels import Gamma
from seqsvm.svm._inputs import TrainingSet
from seqsvm.svm._machine import KernelSpec
from seqsvm.svm._plan import Needs
from seqsvm.svm._shared_fits import SharingMachine
from seqsvm.svm._spaces import Functions, Space


class KernelSVR(RegressorMixin, SharingMachine):
    """Epsilon-support vector regression: LIBSVM's model.

    It minimises ``|w|^2 / 2 + C * sum(max(0, |y - f(x)| - epsilon))`` (Drucker et al. 1997).

    Parameters
    ----------
    C : float, default=1.0
        The cost of an error beyond `epsilon`. Scale it with the targets.
    epsilon : float, default=0.1
        The error that costs nothing, in the targets' units.
    kernel : {"rbf", "linear", "precomputed"}, callable or Kernel, default="rbf"
        With a string kernel of `seqsvm.kernels`, X is raw sequences.
    gamma, gamma_factor, blocks : default="scale", 1.0 and None
        For ``kernel="rbf"``, as in `seqsvm.kernels.RBFKernel`.
    n_components : int, optional
        Use a reduced kernel on this many landmarks: time and memory are then linear in the rows.
    max_exact_rows : int, default=0
        Up to this many training rows the kernel stays exact, despite `n_components`.

    Attributes
    ----------
    kernel_ : Kernel
        The kernel, with its gamma worked out.
    support_vectors_, dual_coef_, intercept_ : ndarray
        ``kernel_(X, support_vectors_) @ dual_coef_ + intercept_`` gives the prediction.
    coef_ : ndarray
        Replaces the first two under the linear kernel: ``X @ coef_.T + intercept_``.

    Examples
    --------
    >>> import numpy as np
    >>> from seqsvm import KernelSVR
    >>> X = np.linspace(0, 3, 30)[:, None]
    >>> KernelSVR(10, epsilon=0.01).fit(X, np.sin(X[:, 0])).predict([[np.pi / 2]]).round(1)
    array([1.])
    """

    _needs = Needs(matrices_held=2.0)
    scores_by_expansion = True
    predict_splits = SharingMachine._predict_splits

    def __init__(
        self,
        C: float = 1.0,
        *,
        epsilon: float = 0.1,
        kernel: KernelSpec = "rbf",
        gamma: Gamma = "scale",
        gamma_factor: float = 1.0,
        blocks: Sequence[int] | None = None,
        n_components: int | None = None,
        max_exact_rows: int = 0,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.kernel = kernel
        self.gamma = gamma
        self.gamma_factor = gamma_factor
        self.blocks = blocks
        self.n_components = n_components
        self.max_exact_rows = max_exact_rows

    def predict(self, X: Any) -> np.ndarray:
        """Return the predicted values.

        Parameters
        ----------
        X : array-like, sparse matrix or sequences
            Numeric features, or sequences for a string kernel.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._predict("predict", X)

    def _check_parameters(self) -> None:
        check_positive("C", self.C)
        check_number("epsilon", self.epsilon)

    def _check_targets(self, y: np.ndarray) -> np.ndarray:
        return check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")

    def _solve(self, space: Space, data: TrainingSet) -> Functions:
        # The solvers' tolerances are absolute, so the targets get a spread of 1.
        mean = np.average(data.y, weights=data.weights)
        unit = np.sqrt(np.average((data.y - mean) ** 2, weights=data.weights))
        unit = unit if unit > 1e-14 * abs(mean) else 1.0
        targets, costs = (data.y - mean) / unit, self.C * data.weights / unit

        def solve(K: Matrix) -> Solution:
            problem = Problem(K, targets, -costs, costs, has_bias=True, epsilon=self.epsilon / unit)
            ((x, bias, values, violation),) = solve_all([problem])
            return Solution(unit * x, unit * bias + mean, unit * values + mean, violation)

        return space.solve(solve)

    def _answer(self, method: str, outputs: np.ndarray, classes: Any) -> np.ndarray:
        return outputs[:, 0]
