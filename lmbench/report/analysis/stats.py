"""Means, intervals and tests over seeds. Sums are exact, so no result depends on their order."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from scipy.special import stdtr, stdtrit

ALPHA = 0.05
# Means of exact shares that are equal may still differ by a rounding error.
DIGITS = 12
MOST_SEEDS = 1000


def spread(values: Sequence[float]) -> float | None:
    """The sample standard deviation; one value has none."""
    if len(values) < 2:
        return None
    mean = fmean(values)
    return math.hypot(*(value - mean for value in values)) / math.sqrt(len(values) - 1)


def geometric_mean(values: Sequence[float]) -> float | None:
    return math.exp(fmean(map(math.log, values))) if values else None


class Sampling(NamedTuple):
    """What more seeds can't average away: they all draw on one set of rows."""

    overlap: float = 0.0  # test rows / training rows, if each seed draws its own split
    row_variance: float | None = None  # the most that the choice of rows can add, if it is known
    step: float = 0.0  # the values' resolution


INDEPENDENT = Sampling()


@dataclass(frozen=True)
class Estimate:
    """A mean, its 95% interval, and the two-sided p-value against zero."""

    mean: float
    low: float
    high: float
    p: float
    n: int
    variance: float = 0.0  # of one value
    sampling: Sampling = INDEPENDENT

    def seeds_to_settle(self, alpha: float) -> int | None:
        """How many would bring p below alpha, if the mean and the spread stayed as they are."""

        def settles(n: int) -> bool:
            return _p_value(self.mean, _errors(self.variance, n, self.sampling)) < alpha

        if not (self.variance and settles(MOST_SEEDS)):
            return None
        return bisect_left(range(MOST_SEEDS), True, lo=min(self.n + 1, MOST_SEEDS), key=settles)


def estimate(values: Sequence[float], sampling: Sampling = INDEPENDENT) -> Estimate:
    """Student's t, with the better of the standard errors that the sampling allows.

    Seeds that agree exactly show only that the spread is below the values' resolution, so s² is
    then the variance of a difference of two rounded values, step²/6.
    """
    n, mean, deviation = len(values), fmean(values), spread(values)
    if deviation is None:
        return Estimate(mean, -math.inf, math.inf, 1.0, n)
    variance = deviation**2 if round(deviation, DIGITS) else sampling.step**2 / 6
    if not variance:
        return Estimate(mean, mean, mean, 1.0, n)
    errors = _errors(variance, n, sampling)
    level = 1 - ALPHA / 2 / len(errors)
    reach = min(error * float(stdtrit(freedom, level)) for error, freedom in errors)
    return Estimate(mean, mean - reach, mean + reach, _p_value(mean, errors), n, variance, sampling)


def _errors(variance: float, n: int, sampling: Sampling) -> list[tuple[float, float]]:
    """Standard errors of the mean, each with its degrees of freedom."""
    of_seeds, errors = variance / n, []
    if sampling.overlap or sampling.row_variance is None:
        # Nadeau and Bengio's: the rows' part is taken from the spread over seeds.
        errors.append((math.sqrt(of_seeds + sampling.overlap * variance), n - 1.0))
    if sampling.row_variance is not None:
        # A part that is known adds degrees of freedom, by Satterthwaite's formula. With few
        # seeds that is a little bold, so a test that stands alone takes the factor's square root.
        total, power = of_seeds + sampling.row_variance, 2 if errors else 1
        errors.append((math.sqrt(total), (n - 1) * (total / of_seeds) ** power))
    return errors


def _p_value(mean: float, errors: Sequence[tuple[float, float]]) -> float:
    """Taking the better of two tests costs a factor of two, by Bonferroni's rule."""
    best = min(2 * float(stdtr(freedom, -abs(mean) / error)) for error, freedom in errors)
    return min(1.0, len(errors) * best)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted
