"""How much each training row counts."""

import numpy as np

from lmbench.model.interfaces import Array


def training_weights(labels: Array, row_weights: Array | None, class_weight: str) -> Array | None:
    """`balanced` gives each present class the same total, and keeps the sum of the weights."""
    if class_weight != "balanced":
        return row_weights
    totals = np.bincount(labels, row_weights)
    share = totals.sum() / np.count_nonzero(totals)
    factors = np.divide(share, totals, out=np.zeros(len(totals)), where=totals > 0)[labels]
    return factors if row_weights is None else factors * row_weights
