"""Optimizers. Each sees an objective alone: no data, file, clock or terminal."""

from lmbench.optimizers import elementwise, layerwise, line_search, lm
from lmbench.optimizers.base import OPTIMIZERS, Optimizer, Stop, register_optimizer

__all__ = [
    "OPTIMIZERS",
    "Optimizer",
    "Stop",
    "elementwise",
    "layerwise",
    "line_search",
    "lm",
    "register_optimizer",
]
