"""Losses on a network's scores.

z is the score before the output sigmoid, y = sigmoid(z), and s = +1 for the true class and −1
for the others. Arrays have a row for each example and a column for each class. In regression
there is one column, and the labels are the scaled targets.
"""

from lmbench.model.losses import on_scores, on_sigmoid, regression
from lmbench.model.losses.base import (
    LOSSES,
    Loss,
    Residuals,
    SumOfSquares,
    by_class,
    register_loss,
    root_residuals,
)
from lmbench.model.losses.on_scores import Hinge

__all__ = [
    "LOSSES",
    "Hinge",
    "Loss",
    "Residuals",
    "SumOfSquares",
    "by_class",
    "on_scores",
    "on_sigmoid",
    "register_loss",
    "regression",
    "root_residuals",
]
