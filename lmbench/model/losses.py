"""Losses on a network's scores.

z is the score before the output sigmoid, y = sigmoid(z), and s = +1 for the true class and −1
for the others. Arrays have a row for each example and a column for each class. In regression
there is one column, and the labels are the scaled targets.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from lmbench.model.interfaces import Array, Scales
from lmbench.options import POSITIVE, Option, Settings, one_of, rounded


class Residuals(NamedTuple):
    """Residuals, whose squares sum to each example's loss, and their derivatives by the scores.

    Either `values` has a column per class, each depending on that class's score alone, or it has
    one column that depends on all scores. `slopes` always has a column per class.
    """

    values: Array
    slopes: Array


class Loss:
    """Subclass this and write `evaluate`, or subclass SumOfSquares and write `residuals`."""

    summary: ClassVar[str] = ""
    options: ClassVar[dict[str, Option]] = {}
    task: ClassVar[Literal["classify", "regress"]] = "classify"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def evaluate(self, scores: Array, labels: Array) -> tuple[Array, Array]:
        """Each example's loss, and its derivative by the scores."""
        raise NotImplementedError

    def residuals(self, scores: Array, labels: Array) -> Residuals:
        """Optional: what full-batch Levenberg-Marquardt needs."""
        raise NotImplementedError

    @classmethod
    def has_residuals(cls) -> bool:
        return cls.residuals is not Loss.residuals

    def probabilities(self, scores: Array) -> Array | None:
        """Optional: the classes' probabilities, if the loss makes the scores stand for them."""
        return None

    def curvature_sample(self, scores: Array, labels: Array, rng: np.random.Generator) -> Array:
        """Random rows whose expected outer products are the Gauss-Newton curvature."""
        if self.has_residuals():
            values, slopes = self.residuals(scores, labels)
        else:
            losses, derivatives = self.evaluate(scores, labels)
            values, slopes = root_residuals(np.abs(losses), derivatives)
        return slopes * (values != 0) * _random_signs(rng, values, 2**0.5)

    @cached_property
    def scales(self) -> Scales:
        """From the loss's slope on an undecided example, so that equal losses get equal defaults.

        That example has two classes and equal scores or, in regression, an error of 1. The squared
        hinge and the squared error have a slope of 2 by each score there.
        """
        if self.task == "regress":
            scores, labels = np.zeros((2, 1)), np.array([-1.0, 1.0])
        else:
            scores, labels = np.zeros((2, 2)), np.array([0, 1])
        slope = float(np.sqrt(np.square(self.evaluate(scores, labels)[1]).mean()))
        # Rounded, so that two ways to write one function agree. A loss that is flat there gets 1.
        scale = rounded(slope / 2) if 0 < slope < np.inf else 1.0
        return Scales(l2=scale, damping=scale, rate=1 / scale)


def _random_signs(rng: np.random.Generator, like: Array, size: float) -> Array:
    return np.array([-size, size], like.dtype).take(rng.integers(2, size=like.shape))


LOSSES: dict[str, type[Loss]] = {}


def register_loss(name: str) -> Callable[[type[Loss]], type[Loss]]:
    def register(loss: type[Loss]) -> type[Loss]:
        LOSSES[name] = loss
        return loss

    return register


@cache
def _class_table(n_classes: int, true: float, other: float, dtype: np.dtype) -> Array:
    return np.where(np.eye(n_classes, dtype=bool), true, other).astype(dtype)


def by_class(scores: Array, labels: Array, true: float, other: float) -> Array:
    """A new array like `scores`, with `true` in each label's column and `other` elsewhere."""
    return _class_table(scores.shape[1], true, other, scores.dtype).take(labels, axis=0)


def root_residuals(losses: Array, derivatives: Array) -> Residuals:
    """r = √loss: the exact gradient, with a curvature of rank one for each example."""
    roots = np.sqrt(losses)[:, None]
    return Residuals(roots, derivatives / np.where(roots > 0, 2 * roots, np.inf))


@cache
def _ones(size: int, dtype: np.dtype) -> Array:
    """A product with these is NumPy's quickest sum along short rows."""
    return np.ones(size, dtype)


class SumOfSquares(Loss):
    def evaluate(self, scores: Array, labels: Array) -> tuple[Array, Array]:
        values, slopes = self.residuals(scores, labels)
        derivatives = values * slopes
        derivatives += derivatives
        return np.square(values).dot(_ones(values.shape[1], values.dtype)), derivatives


@register_loss("hinge")
class Hinge(SumOfSquares):
    summary = "squared hinge, max(0, 1 − s·z)², for every class"

    def residuals(self, scores: Array, labels: Array) -> Residuals:
        minus_signs = by_class(scores, labels, -1.0, 1.0)
        shortfall = minus_signs * scores
        shortfall += 1
        return Residuals(
            np.maximum(shortfall, np.zeros(scores.shape, scores.dtype), out=shortfall), minus_signs
        )


@register_loss("hinge-cs")
class CrammerSinger(SumOfSquares):
    summary = "squared hinge on the true score minus the best other score"

    def residuals(self, scores: Array, labels: Array) -> Residuals:
        rivals = (scores + by_class(scores, labels, -np.inf, 0.0)).argmax(axis=1)
        slopes = by_class(scores, rivals, 1.0, 0.0) - by_class(scores, labels, 1.0, 0.0)
        shortfall = 1 + np.vecdot(slopes, scores)
        return Residuals(np.maximum(shortfall, 0)[:, None], slopes)


@register_loss("ce")
class CrossEntropy(Loss):
    summary = "softmax cross-entropy; LM takes its square root as the residual"

    def evaluate(self, scores: Array, labels: Array) -> tuple[Array, Array]:
        # Class-major, because NumPy reduces slowly along a short last axis.
        shifted = scores.T.copy()
        shifted -= np.maximum.reduce(shifted)
        true = labels, np.arange(len(labels))
        true_scores = shifted[true]
        # The floor keeps denormal numbers, which are slow, out of the backward pass.
        shares = np.exp(np.maximum(shifted, -40, out=shifted), out=shifted)
        totals = np.add.reduce(shares)
        shares /= totals
        shares[true] -= 1
        return np.log(totals) - true_scores, shares.T

    def residuals(self, scores: Array, labels: Array) -> Residuals:
        return root_residuals(*self.evaluate(scores, labels))

    def probabilities(self, scores: Array) -> Array:
        return softmax(scores, axis=1)

    def curvature_sample(self, scores: Array, labels: Array, rng: np.random.Generator) -> Array:
        # The curvature is diag(p) − ppᵀ.
        shares = self.probabilities(np.maximum(scores, scores.max(axis=1, keepdims=True) - 40))
        sample = np.sqrt(shares) * _random_signs(rng, shares, 1.0)
        return sample - shares * sample.sum(axis=1, keepdims=True)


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
