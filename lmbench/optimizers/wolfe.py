"""SciPy's strong Wolfe line search, for objectives with kinks and in either precision."""

import math
import warnings
from typing import NamedTuple

import numpy as np
import scipy

from lmbench.model.interfaces import Array, Objective

SUFFICIENT_DECREASE = 1e-4
# SciPy's ten leave a step far too short on a badly scaled problem.
MOST_DOUBLINGS = 50
# A slope that has turned and grown by this factor is that of a step far too long, not of a kink.
FAR_TOO_STEEP = 10
_ORIGIN, _UNIT = np.zeros(1), np.ones(1)


class Point(NamedTuple):
    weights: Array
    value: float
    gradient: Array


def point_at(objective: Objective, weights: Array) -> Point:
    return Point(weights, *objective.value_and_gradient(weights))


def search_line(objective: Objective, start: Point, step: Array, flatness: float) -> Point | None:
    """A lower point along `step`, trying its full length first; None if there is none.

    `flatness` is Wolfe's c₂. At a ReLU's kink no point may be that flat; the lowest one with
    sufficient decrease then serves.
    """
    start_slope = float(start.gradient @ step)
    if not -math.inf < start_slope < 0:
        return None
    tried: dict[float, tuple[float, float]] = {}
    best = start

    # SciPy sees a function of the step length alone, or it would turn float32 into float64.
    def probe(position: Array) -> tuple[float, float]:
        nonlocal best
        length = float(position[0])
        if length not in tried:
            point = point_at(objective, start.weights + length * step)
            value = point.value if math.isfinite(point.value) else math.inf
            tried[length] = value, float(point.gradient @ step)
            enough = start.value + SUFFICIENT_DECREASE * length * start_slope
            if value <= enough and value < best.value:
                best = point
        return tried[length]

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        scipy.optimize.line_search(
            lambda position: probe(position)[0],
            lambda position: np.array([probe(position)[1]]),
            _ORIGIN,
            _UNIT,
            gfk=np.array([start_slope]),
            old_fval=start.value,
            c1=SUFFICIENT_DECREASE,
            c2=flatness,
            maxiter=MOST_DOUBLINGS,
        )
    if best is not start:
        return best
    # SciPy shortens a step only ten times. On a badly scaled problem that may not be enough.
    shortest = min(tried, default=0.0)
    if 0 < shortest < 0.5 and not tried[shortest][1] < FAR_TOO_STEEP * -start_slope:
        return search_line(objective, start, step * shortest, flatness)
    return None
