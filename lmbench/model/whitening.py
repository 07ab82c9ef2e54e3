"""A metric that partly whitens each layer's inputs.

A few directions of a layer's input hold most of its variance, and so most of the curvature: they
limit the step for all the others. With C the second moment of the inputs, a layer's step is
multiplied on the left by

    M = gain · floor·(C + floor·I)⁻¹

where the floor is a share of C's mean eigenvalue, and the gain keeps the mean of aᵀMa at that of
aᵀa, so that step sizes keep their meaning. In a wide layer only the strongest directions are
shrunk, each by the root of the factor by which its variance exceeds the weakest one's.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import get_lapack_funcs

from lmbench.model.interfaces import Array
from lmbench.model.kernels import gram
from lmbench.model.network import Network

SAMPLE_ROWS = 240
WIDEST_DENSE = 128
# As shares of the mean eigenvalue. Data are often far worse conditioned than hidden layers.
DATA_FLOOR, HIDDEN_FLOOR = 0.1, 1.0
RANK = 24
MOST_TIMES_MEDIAN = 25  # of an example's squared length


class Factor(NamedTuple):
    """One layer's M, in the form that kernels/gram.py describes."""

    gain: float
    rank: int
    entries: Array


def cap_outlying_columns(inputs: Array) -> bool:
    """One wild example would set the gain for all the others. False if any has overflowed."""
    squares = np.einsum("ij,ij->j", inputs, inputs)
    most, largest = MOST_TIMES_MEDIAN * np.sort(squares)[len(squares) // 2], squares.max()
    if most < largest < 1e30:
        inputs *= np.sqrt(most / np.maximum(squares, most))
    return bool(largest < 1e30)


def _dense(inputs: Array, floor: float) -> Factor:
    size, moment = inputs.shape[1], inputs.T @ inputs
    moment *= size / moment.trace()
    moment.reshape(-1)[:: size + 1] += floor
    cholesky, invert = get_lapack_funcs(("potrf", "trtri"), dtype=moment.dtype)
    root = invert(cholesky(moment.T, overwrite_a=True)[0], overwrite_c=True)[0]
    inverse = root @ root.T
    factor = size / (size - floor * float(inverse.trace()))
    return Factor(factor / floor, 0, factor * inverse.ravel())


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


def _fit(inputs: Array, floor: float) -> Factor:
    return _dense(inputs, floor) if inputs.shape[1] <= WIDEST_DENSE else _low_rank(inputs)


class Whitening:
    def __init__(self, network: Network, inputs: list[Array], previous: "Whitening | None") -> None:
        self.network = network
        # The first layer's inputs are the data, which training doesn't change.
        kept = previous.factors[:1] if previous else []
        self.factors: list[Factor] = kept + [
            _fit(a, HIDDEN_FLOOR if index else DATA_FLOOR)
            for index, a in enumerate(inputs)
            if index >= len(kept)
        ]
        gains, ranks, entries = zip(*self.factors, strict=True)
        self.largest_eigenvalue = max(gains)
        self.packed = np.concatenate(entries), np.array(ranks)

    def multiply(self, vector: Array) -> None:
        gram.whiten(self.network.layout, *self.packed, vector)
