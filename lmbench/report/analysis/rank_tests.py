"""Friedman's and Wilcoxon's tests over data sets, as Demšar (JMLR 7, 2006) applies them.

SciPy's Wilcoxon test is exact with ties only by trying every pattern of signs, which is too slow
for the thousand tests of a report.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtr

from lmbench.report.analysis.stats import DIGITS

Array = NDArray[Any]

MOST_EXACT = 100


class Test(NamedTuple):
    statistic: float
    p: float


def ranks_of(values: Array) -> Array:
    """From 1 for the smallest. Equal values share the mean of their ranks."""
    rounded = np.round(values, DIGITS)
    rising = np.sort(rounded)
    return (rising.searchsorted(rounded, "left") + rising.searchsorted(rounded, "right") + 1) / 2


def friedman(ranks: Array) -> Test:
    """χ², corrected for ties, of ranks with a row for each data set."""
    centred = ranks - (ranks.shape[1] + 1) / 2
    if not centred.any():
        return Test(0.0, 1.0)
    freedom = ranks.shape[1] - 1
    statistic = float(freedom * np.square(centred.sum(axis=0)).sum() / np.square(centred).sum())
    return Test(statistic, float(chdtrc(freedom, statistic)))


def wilcoxon(differences: Array) -> Test:
    """The smaller sum of signed ranks, and its two-sided p-value. Zeros go half to each sum."""
    signs, ranks = np.sign(np.round(differences, DIGITS)), ranks_of(np.abs(differences))
    smaller = float(min(ranks[signs > 0].sum(), ranks[signs < 0].sum()))
    signed = ranks[signs != 0]
    if len(signed) <= MOST_EXACT:
        tail = _sums_up_to(tuple(sorted(round(2 * rank) for rank in signed)))[round(2 * smaller)]
    else:
        tail = ndtr((2 * smaller - signed.sum()) / math.hypot(*signed))
    return Test(smaller + float(ranks[signs == 0].sum()) / 2, min(1.0, 2 * float(tail)))


@lru_cache(256)
def _sums_up_to(values: tuple[int, ...]) -> Array:
    """For each s, the chance that the values chosen by coin tosses add up to s or less."""
    chances = np.zeros(sum(values) + 1)
    chances[0] = 1
    for value in values:
        chances[value:] += chances[:-value].copy()
        chances /= 2
    return chances.cumsum()


def least_p(n_datasets: int) -> float:
    """Wilcoxon's p-value for an entrant that is ahead on every data set."""
    return 2.0 ** (1 - n_datasets)
