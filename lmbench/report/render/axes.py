"""A chart's axis: its scale, its range and its ticks, for the figures and the page alike."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

LINEAR, LOG, LOGIT = "linear", "log", "logit"
_NEVER_100 = 99.95
_MARGIN = 0.06


class Axis(NamedTuple):
    title: str
    scale: str
    low: float  # its ends, as places
    high: float
    ticks: Sequence[tuple[float, str]]

    def places(self, values: Any) -> Any:
        """Where the values lie, in units that are evenly spaced along the axis."""
        return _SCALES[self.scale][0](np.asarray(values, float))


def _log(values: Any) -> Any:
    return np.log10(np.maximum(values, 1e-300))


def _logit(percent: Any) -> Any:
    """On this scale 97% and 98% are as far apart as 50% and 60%."""
    clipped = np.clip(percent, 100 - _NEVER_100, _NEVER_100)
    return np.log(clipped / (100 - clipped))


def _percent_at(place: Any) -> Any:
    return 50 * (1 + np.tanh(place / 2))


def fitted_axis(title: str, scale: str, in_view: Iterable[float]) -> Axis:
    warp, ticks_in = _SCALES[scale]
    places = [float(warp(v)) for v in in_view if math.isfinite(v) and (v > 0 or scale != LOG)]
    least, most = min(places, default=0.0), max(places, default=1.0)
    is_flat = most - least <= 1e-4 * max(abs(least), abs(most))
    margin = max(0.1 * abs(most), 0.2) if is_flat else _MARGIN * (most - least)
    low, high = least - margin, most + margin
    return Axis(title, scale, low, high, [(tick, f"{tick:zg}") for tick in ticks_in(low, high)])


def named_axis(title: str, names: Sequence[str]) -> Axis:
    return Axis(title, LINEAR, -0.5, len(names) - 0.5, list(enumerate(names)))


def _linear_ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = unit * next(factor for factor in (1, 2, 5, 10) if high - low <= 6.001 * unit * factor)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    if high - low < 0.7:
        return _linear_ticks(10**low, 10**high)
    factors = (1,) if high - low > 2.5 else (1, 3) if high - low > 1.5 else (1, 2, 5)
    powers = range(math.floor(low), min(math.floor(high), 307) + 1, math.ceil((high - low) / 6))
    return [f * 10.0**p for p in powers for f in factors if low <= p + math.log10(f) <= high]


def _logit_ticks(low: float, high: float) -> list[float]:
    """Evenly spaced places, each moved to the roundest percentage near it."""
    if high - low < 1:
        return _linear_ticks(float(_percent_at(low)), float(_percent_at(high)))
    ticks = set()
    for place in np.linspace(low, high, 11)[1::2]:
        options = (round(_percent_at(place) / s) * s for s in (10, 5, 1, 0.5, 0.1, 0.01, 0.001))
        near = (tick for tick in options if abs(_logit(tick) - place) < 0.08 * (high - low))
        ticks.add(round(next(near, 100), 3))
    return sorted(tick for tick in ticks if low <= _logit(tick) <= high)


_SCALES: dict[str, tuple[Callable[[Any], Any], Callable[[float, float], list[float]]]] = {
    LINEAR: (np.asarray, _linear_ticks),
    LOG: (_log, _log_ticks),
    LOGIT: (_logit, _logit_ticks),
}
