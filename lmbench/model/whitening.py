"""A metric that partly whitens each layer's inputs.

A few directions of a layer's input hold most of its variance, and so most of the curvature: they
limit the step for all the others. With C the second moment of the inputs, a layer's step is
multiplied on the left by

    M = gain · floor·(C + floor·I)⁻¹

where the floor is a share of C's mean eigenvalue, and the gain keeps the mean of aᵀMa at that of
aᵀa, so that step sizes keep their meaning. The first layer's floor rises with the L2 weight: a
table that needs much of it is small or noisy, and its weak directions hold mostly noise. In a wide
layer only the strongest directions are shrunk, each by the root of the factor by which its variance
exceeds the weakest one's.
"""

from typing import NamedTuple

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.kernels import gram, moments
from lmbench.model.kernels.products import padded
from lmbench.model.network import Network

LEAST_SAMPLE_ROWS, MOST_SAMPLE_ROWS = 112, 240
WIDEST_DENSE = 128
# As shares of the mean eigenvalue. Data are often far worse conditioned than hidden layers.
DATA_FLOOR, HIDDEN_FLOOR = 0.04, 1.0
# The data's floor rises by (l2 / STRONG_L2)², up to where M is all but the identity.
STRONG_L2, MOST_RISE = 0.004, 100
RANK = 24
MOST_TIMES_MEAN = 25.0  # of an example's squared length, over the geometric mean


class Factor(NamedTuple):
    """One layer's M, in the form that kernels/gram.py describes."""

    gain: float
    rank: int
    entries: Array


def _low_rank(inputs: Array) -> Factor:
    """From one round of subspace iteration that starts at sample rows."""
    basis = np.linalg.qr(inputs.T @ (inputs @ inputs[:RANK].T))[0]
    projected = inputs @ basis
    variances, axes = np.linalg.eigh(projected.T @ projected / len(inputs))
    total = np.vdot(inputs.T, inputs.T) / len(inputs)
    floor = max(variances[0], total / inputs.shape[1])
    cut = 1 - np.sqrt(floor / np.maximum(variances, floor))
    gain = total / (total - variances @ cut)
    return Factor(float(gain), RANK, np.append(gain, basis @ (axes * np.sqrt(cut))))


def _fit(block: Array, floor: float) -> Factor:
    if len(block) > WIDEST_DENSE:
        return _low_rank(block.T)
    gain, entries = moments.dense_factor(block, floor)
    return Factor(gain, 0, entries)


def sample_size(network: Network) -> int:
    """Whole tiles, since padding would repeat one row."""
    widest = max(n_inputs for n_inputs, _ in network.shapes)
    return min(MOST_SAMPLE_ROWS, padded(max(LEAST_SAMPLE_ROWS, 2 * widest)))


class Whitening:
    def __init__(
        self, network: Network, inputs: Array, previous: "Whitening | None", l2: float
    ) -> None:
        """From a sample's stacked inputs, which it may change."""
        # One wild example would set the gain for all the others.
        if not moments.cap_outlying_columns(inputs, MOST_TIMES_MEAN):
            raise FloatingPointError("the hidden layers' outputs overflowed")
        self.network = network
        data, *hidden = network.input_spans
        floor = DATA_FLOOR + min(l2 / STRONG_L2, MOST_RISE**0.5) ** 2
        # The first layer's inputs are the data, which training doesn't change.
        self.first: Factor = previous.first if previous else _fit(inputs[data], floor)
        others = [_fit(inputs[span], HIDDEN_FLOOR) for span in hidden]
        gains, ranks, entries = zip(self.first, *others, strict=True)
        self.largest_eigenvalue = max(gains)
        self.packed = np.concatenate(entries), np.array(ranks)

    def multiply(self, vector: Array) -> None:
        gram.whiten(self.network.layout, *self.packed, vector)
