"""The paper's Eq. 10 as a loss.

lmbench sweep --plugin examples/plain_hinge.py --dataset iris --loss plain-hinge --opt sgd,lbfgs
"""

import numpy as np

from lmbench.plugin import Loss, by_class, register_loss


@register_loss("plain-hinge")
class PlainHinge(Loss):
    summary = "max(0, 1 − s·z) for every class, not squared"

    def evaluate(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        signs = by_class(scores, labels, true=1.0, other=-1.0)
        shortfall = np.maximum(0, 1 - signs * scores)
        return shortfall.sum(axis=1), -signs * (shortfall > 0)
