"""Everything that a plug-in imports. docs/extending.md shows how to write one."""

from lmbench.data.prepare.splitters import Splitter, register_splitter
from lmbench.metrics import Predictions, metric
from lmbench.model.interfaces import Array
from lmbench.model.losses import (
    Loss,
    Residuals,
    SumOfSquares,
    by_class,
    register_loss,
    root_residuals,
)
from lmbench.optimizers import Optimizer, Stop, register_optimizer
from lmbench.optimizers.base import Size
from lmbench.optimizers.elementwise import Adam, AdamW
from lmbench.optimizers.first_order import Decoupled, FirstOrder
from lmbench.optimizers.pytorch import TorchOptimizer
from lmbench.options import (
    BELOW_ONE,
    NON_NEGATIVE,
    POSITIVE,
    SWITCH,
    Option,
    Settings,
    one_of,
    whole_number,
)
from lmbench.trainers import NetworkTrainer, Rows, Trainer, register_trainer
from lmbench.trainers.clock import Budget

__all__ = [
    "BELOW_ONE",
    "NON_NEGATIVE",
    "POSITIVE",
    "SWITCH",
    "Adam",
    "AdamW",
    "Array",
    "Budget",
    "Decoupled",
    "FirstOrder",
    "Loss",
    "NetworkTrainer",
    "Optimizer",
    "Option",
    "Predictions",
    "Residuals",
    "Rows",
    "Settings",
    "Size",
    "Splitter",
    "Stop",
    "SumOfSquares",
    "TorchOptimizer",
    "Trainer",
    "by_class",
    "metric",
    "one_of",
    "register_loss",
    "register_optimizer",
    "register_splitter",
    "register_trainer",
    "root_residuals",
    "whole_number",
]
