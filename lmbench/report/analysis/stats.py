"""Means, intervals and tests over seeds. Sums are exact, so no result depends on their order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import ndtri, stdtr, stdtrit

ALPHA = 0.05


def spread(values: Sequence[float]) -> float | None:
    """The sample standard deviation; one value has none."""
    if len(values) < 2:
        return None
    mean = fmean(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


@dataclass(frozen=True)
class Estimate:
    """A mean, its 95% interval, and the two-sided p-value against zero."""

    mean: float
    low: float
    high: float
    p: float
    n: int


def estimate(values: Sequence[float], overlap: float = 0.0, step: float = 0.0) -> Estimate:
    """Student's t with Nadeau and Bengio's variance, (1/n + overlap)·s².

    `overlap` is test rows / training rows when each seed draws its own split, and else 0.
    `step` is the values' resolution. Seeds that agree exactly show only that the spread is below
    it, so s² is then the variance of a difference of two rounded values, step²/6.
    """
    n, mean, deviation = len(values), fmean(values), spread(values)
    if deviation is None:
        return Estimate(mean, -math.inf, math.inf, 1.0, n)
    variance = deviation**2 if deviation > 1e-12 else step**2 / 6
    error = math.sqrt((1 / n + overlap) * variance)
    if error == 0:
        return Estimate(mean, mean, mean, float(mean == 0), n)
    half_width = float(stdtrit(n - 1, 1 - ALPHA / 2)) * error
    p = 2 * float(stdtr(n - 1, -abs(mean) / error))
    return Estimate(mean, mean - half_width, mean + half_width, p, n)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def wilson_lower_bound(share: float, n: int) -> float:
    """The one-sided 95% lower bound of a share measured on n rows."""
    z = float(ndtri(0.95))
    root = math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    return (share + z**2 / (2 * n) - z * root) / (1 + z**2 / n)
