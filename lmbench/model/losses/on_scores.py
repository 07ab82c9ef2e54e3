"""Losses on the scores z themselves."""

import numpy as np
from scipy.special import softmax

from lmbench.model.interfaces import Array
from lmbench.model.losses.base import (
    Loss,
    Residuals,
    SumOfSquares,
    by_class,
    random_signs,
    register_loss,
    root_residuals,
)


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
        sample = np.sqrt(shares) * random_signs(rng, shares, 1.0)
        return sample - shares * sample.sum(axis=1, keepdims=True)
