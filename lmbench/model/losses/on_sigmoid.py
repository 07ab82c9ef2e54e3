"""The paper's losses on the outputs y = sigmoid(z)."""

from typing import ClassVar

import numpy as np
from scipy.special import expit

from lmbench.model.interfaces import Array
from lmbench.model.losses.base import (
    Residuals,
    SumOfSquares,
    by_class,
    register_loss,
)
from lmbench.options import Option, one_of


class OnSigmoid(SumOfSquares):
    def residuals(self, scores: Array, labels: Array) -> Residuals:
        outputs = expit(scores)
        values, slopes = self.of_outputs(outputs, scores, labels)
        return Residuals(values, slopes * outputs * (1 - outputs))

    def of_outputs(self, outputs: Array, scores: Array, labels: Array) -> Residuals:
        """The residuals, with their derivatives by y."""
        raise NotImplementedError


class WithTargets(OnSigmoid):
    options: ClassVar = {
        "targets": Option(
            "0.9/0.1", one_of("0.9/0.1", "1/0"), "wanted outputs: true class / other classes"
        )
    }

    def errors(self, outputs: Array, labels: Array) -> Array:
        """y − d."""
        true, other = map(float, self.settings["targets"].split("/"))
        return outputs - by_class(outputs, labels, true, other)


@register_loss("hinge-sigmoid")
class SigmoidHinge(WithTargets):
    summary = "squared hinge on the outputs: above 0.9 for the true class, below 0.1 for others"

    def of_outputs(self, outputs: Array, scores: Array, labels: Array) -> Residuals:
        minus_signs = by_class(outputs, labels, -1.0, 1.0)
        return Residuals(np.maximum(minus_signs * self.errors(outputs, labels), 0), minus_signs)


@register_loss("hinge-eq14")
class PrintedHinge(OnSigmoid):
    summary = "the paper's Eq. 14 as printed, max(0, 1 − (d − y))²: it drives every output to 0"

    def of_outputs(self, outputs: Array, scores: Array, labels: Array) -> Residuals:
        # 1 − d + y is never negative, so the max does nothing.
        return Residuals(outputs + by_class(outputs, labels, 0.0, 1.0), np.ones_like(outputs))


class SquaredError(WithTargets):
    def of_outputs(self, outputs: Array, scores: Array, labels: Array) -> Residuals:
        weights = self.weights(scores, labels)
        return Residuals(weights * self.errors(outputs, labels), weights)

    def weights(self, scores: Array, labels: Array) -> Array:
        """The root of the number of times that each output's error counts."""
        raise NotImplementedError


@register_loss("opt1")
class AllOutputs(SquaredError):
    summary = "squared error of all outputs (Eq. 6)"

    def weights(self, scores: Array, labels: Array) -> Array:
        return np.ones_like(scores)


@register_loss("opt2")
class TrueOutput(SquaredError):
    summary = "squared error of the true class's output (Eq. 7)"

    def weights(self, scores: Array, labels: Array) -> Array:
        return by_class(scores, labels, 1.0, 0.0)


@register_loss("opt3")
class PredictedOutput(SquaredError):
    summary = "squared error of the predicted class's output (Eq. 8)"

    def weights(self, scores: Array, labels: Array) -> Array:
        return by_class(scores, scores.argmax(axis=1), 1.0, 0.0)


@register_loss("opt4")
class TrueAndPredictedOutputs(SquaredError):
    summary = "opt2 + opt3 (Eq. 9): a right prediction's output counts twice"

    def weights(self, scores: Array, labels: Array) -> Array:
        predicted = by_class(scores, scores.argmax(axis=1), 1.0, 0.0)
        return np.sqrt(predicted + by_class(scores, labels, 1.0, 0.0))
