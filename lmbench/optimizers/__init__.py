"""Optimizers. Each sees an objective alone: no data, file, clock or terminal."""

from lmbench.optimizers import elementwise, kfac, line_search, lm, muon, soap
from lmbench.optimizers.base import OPTIMIZERS, Optimizer, Stop, register_optimizer

__all__ = [
    "OPTIMIZERS",
    "Optimizer",
    "Stop",
    "elementwise",
    "kfac",
    "line_search",
    "lm",
    "muon",
    "register_optimizer",
    "soap",
]
