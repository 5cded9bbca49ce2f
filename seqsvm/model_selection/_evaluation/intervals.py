"""Standard errors over groups, and the intervals that follow from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from seqsvm._runtime.parameters import check_number
from seqsvm.metrics import Estimate


class Uncertainty(NamedTuple):
    """A figure, its variance, and how many groups of equal size that variance is worth."""

    value: float
    variance: float
    n_groups: float

    @property
    def degrees_of_freedom(self) -> float:
        """The degrees of freedom of Student's t."""
        return max(self.n_groups - 1, 1)

    def quantile(self, confidence: float) -> float:
        """Return the half-width of a two-sided interval, in standard errors."""
        if check_number("confidence", confidence, 0, 1) in (0, 1):
            raise ValueError(f"confidence must lie between 0 and 1; got {confidence}.")
        return float(stdtrit(self.degrees_of_freedom, (1 + confidence) / 2))


def jackknife_variance(
    estimate: Estimate, strata: np.ndarray, groups: np.ndarray, unbounded: bool
) -> Uncertainty:
    """Return the variance that leaving out each group in turn would show.

    The figure weighs each of the `strata` alike, however few its rows, so the stratum with the
    fewest groups decides how well the variance is known. If rows have `unbounded` influence, a
    few outliers may make up the variance: that leaves fewer degrees of freedom
    (Satterthwaite 1946).
    """
    if np.isnan(estimate.value):
        return Uncertainty(np.nan, np.nan, np.nan)
    influence, groups = estimate.influence[estimate.basis], groups[estimate.basis]
    strata = strata[estimate.basis]
    shifts, n_groups = np.zeros(groups.max() + 1), np.inf
    for stratum in np.unique(strata):
        members = groups[strata == stratum]
        shares = np.bincount(members, minlength=len(shifts)) / len(members)
        if shares.max() == 1:  # one group says nothing of how groups vary
            return Uncertainty(estimate.value, np.inf, 1)
        # A large group pulls the figure towards itself, and so hides part of its own deviation.
        shifts += np.bincount(members, influence[strata == stratum], len(shifts)) / (1 - shares)
        n_groups = min(n_groups, 1 / float(shares @ shares))
    if unbounded and shifts.any():
        squares = (shifts / abs(shifts).max()) ** 2
        n_groups = min(n_groups, 1 + 2 * squares.sum() ** 2 / (squares @ squares))
    return Uncertainty(
        estimate.value, float(shifts @ shifts * (1 - 1 / len(np.unique(groups)))), n_groups
    )


def mean_over_repeats(repeats: Sequence[Uncertainty]) -> Uncertainty:
    """Average over the repeats that define the figure.

    Repeats test the same rows again, so the variance is averaged too, not divided among them.
    """
    defined = [repeat for repeat in repeats if not np.isnan(repeat.value)]
    return Uncertainty(*np.mean(defined, axis=0).tolist()) if defined else repeats[0]


def wilson_interval(figure: Uncertainty, confidence: float, lowest: float) -> tuple[float, float]:
    """Return Wilson's (1927) interval for a figure from `lowest` to 1, at its effective size."""
    z, span = figure.quantile(confidence), 1 - lowest
    if np.isinf(figure.variance):
        return lowest, 1.0
    p, variance = (figure.value - lowest) / span, figure.variance / span**2
    # Where no group differs from another, as with no error at all, count each group once.
    n = p * (1 - p) / variance if min(variance, p, 1 - p) > 1e-15 else figure.n_groups
    centre, half_width = p + z * z / (2 * n), z * np.sqrt(abs(p * (1 - p)) / n + (z / (2 * n)) ** 2)
    low, high = lowest + span * np.array([centre - half_width, centre + half_width]) / (
        1 + z * z / n
    )
    return float(np.clip(low, lowest, figure.value)), float(np.clip(high, figure.value, 1))


def regression_interval(figure: Uncertainty, confidence: float, metric: str) -> tuple[float, float]:
    """Return an interval that is symmetric in Fisher's z, or in the log of the error."""
    value, half_width = figure.value, figure.quantile(confidence) * np.sqrt(figure.variance)
    ends = np.array([-half_width, half_width])
    if value in {"rmse": (0,), "r2": (1,)}.get(metric, (-1, 1)):  # a perfect fit
        return value, value
    with np.errstate(all="ignore"):
        if metric == "rmse":
            low, high = value * np.exp(ends / value)
        elif metric == "r2":
            low, high = 1 - (1 - value) * np.exp(-ends / (1 - value))
        else:
            low, high = np.tanh(np.arctanh(value) + ends / (1 - value**2))
    return float(low), float(high)
