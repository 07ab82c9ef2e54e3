"""The settings that a search tries."""

from typing import Any

import numpy as np

from lmbench.options import Option, Space, TimesAuto, rounded
from lmbench.runs.spec import RunSpec

L2_GRID = (1, 0.01, 0.1, 0.3, 3)  # times the default


def count_trials(spec: RunSpec) -> int:
    return spec.settings.get("trials") or len(L2_GRID) * (spec.settings.get("l2") == "search")


def candidates(spec: RunSpec, seed: int) -> list[dict[str, Any]]:
    """The first is the defaults, or as near to them as the user's own spaces allow."""
    if not spec.settings["trials"]:
        return [{"l2": _multiple(factor)} for factor in L2_GRID]
    options = spec.options
    spaces = dict(sorted(item for item in spec.settings.items() if isinstance(item[1], dict)))
    points = _spread(spec.settings["trials"] - 1, len(spaces), seed) if spaces else []
    return [
        {name: _first(space, options[name]) for name, space in spaces.items()},
        *(
            dict(zip(spaces, map(_value_at, spaces.values(), point), strict=True))
            for point in points
        ),
    ]


def _spread(count: int, dimensions: int, seed: int) -> list[list[float]]:
    """A Latin hypercube: however few the trials, they cover each setting's range evenly."""
    rng = np.random.default_rng([seed, 103])
    strata = rng.permuted(np.tile(np.arange(count), (dimensions, 1)), axis=1).T
    return ((strata + rng.random(strata.shape)) / max(count, 1)).tolist()


def _first(space: Space, option: Option) -> Any:
    [(shape, values)] = space.items()
    if space == option.search:
        return option.default
    if shape == "choice":
        return option.default if option.default in values else values[0]
    low, high = values
    if shape == "times_auto":
        return _multiple(min(max(1, low), high))
    if isinstance(option.default, int | float):
        return min(max(option.default, low), high)
    return _value_at(space, 0.5)


def _value_at(space: Space, position: float) -> Any:
    """The value that lies `position` (0 to 1) of the way through the space."""
    [(shape, values)] = space.items()
    if shape == "choice":
        return values[int(position * len(values))]
    low, high = values
    value = min(max(rounded(low ** (1 - position) * high**position), low), high)
    return _multiple(value) if shape == "times_auto" else value


def _multiple(factor: float) -> str:
    return "auto" if factor == 1 else TimesAuto.of(factor)
