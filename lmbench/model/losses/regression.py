"""Losses on the error e of a scaled target."""

from typing import ClassVar

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.losses.base import (
    Loss,
    Residuals,
    SumOfSquares,
    register_loss,
    root_residuals,
)
from lmbench.options import POSITIVE, Option


@register_loss("mse")
class MeanSquaredError(SumOfSquares):
    summary = "regression: the squared error"
    task = "regress"

    def residuals(self, scores: Array, labels: Array) -> Residuals:
        return Residuals(scores - labels[:, None], np.ones_like(scores))


@register_loss("huber")
class Huber(Loss):
    summary = "regression: the squared error e² up to delta, and delta·(2|e| − delta) beyond"
    task = "regress"
    options: ClassVar = {
        "delta": Option(1, POSITIVE, "the error, in target deviations, where the loss turns linear")
    }

    def evaluate(self, scores: Array, labels: Array) -> tuple[Array, Array]:
        errors = scores - labels[:, None]
        capped = errors.clip(-self.settings["delta"], self.settings["delta"])
        return (capped * (2 * errors - capped))[:, 0], 2 * capped

    def residuals(self, scores: Array, labels: Array) -> Residuals:
        return root_residuals(*self.evaluate(scores, labels))
