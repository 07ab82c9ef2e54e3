"""Everything that a plug-in imports. docs/extending.md shows how to write one."""

from lmbench.model.losses import (
    Loss,
    Residuals,
    SumOfSquares,
    by_class,
    register_loss,
    root_residuals,
)
from lmbench.optimizers import Optimizer, Stop, register_optimizer
from lmbench.optimizers.first_order import FirstOrder
from lmbench.options import BELOW_ONE, NON_NEGATIVE, POSITIVE, SWITCH, Option, one_of, whole_number

__all__ = [
    "BELOW_ONE",
    "NON_NEGATIVE",
    "POSITIVE",
    "SWITCH",
    "FirstOrder",
    "Loss",
    "Optimizer",
    "Option",
    "Residuals",
    "Stop",
    "SumOfSquares",
    "by_class",
    "one_of",
    "register_loss",
    "register_optimizer",
    "root_residuals",
    "whole_number",
]
