"""A metric that partly whitens each layer's inputs.

A few directions of a layer's input hold most of its variance, and so most of the curvature: they
limit the step for all the others. With C the second moment of the inputs, a layer's step is
multiplied on the left by

    M = gain · floor·(C + floor·I)⁻¹

where the floor is C's mean eigenvalue, and the gain keeps the mean of aᵀMa at that of
aᵀa, so that step sizes keep their meaning. In a wide layer only the strongest directions are
shrunk, each by the root of the factor by which its variance exceeds the weakest one's.
"""

from typing import Protocol

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array
from lmbench.model.network import Network

SAMPLE_ROWS = 512
WIDEST_DENSE = 64
RANK = 24


class Factor(Protocol):
    """One layer's M."""

    gain: float

    def multiply(self, block: Array) -> None:
        """block ← M·block."""

    def row_products(self, inputs: Array) -> Array:
        """AMAᵀ."""


class DenseFactor:
    def __init__(self, inputs: Array) -> None:
        moment = inputs.T @ inputs
        total = moment.trace()
        floor = total / len(moment)
        shrink = floor * np.linalg.inv(moment + floor * np.eye(len(moment), dtype=moment.dtype))
        self.gain = float(total / np.vdot(shrink, moment))
        self.matrix = self.gain * shrink

    def multiply(self, block: Array) -> None:
        block[...] = self.matrix @ block

    def row_products(self, inputs: Array) -> Array:
        return inputs @ (self.matrix @ inputs.T)


class LowRankFactor:
    """M = gain·(I − BBᵀ), from one round of subspace iteration that starts at sample rows."""

    def __init__(self, inputs: Array) -> None:
        basis = np.linalg.qr(inputs.T @ (inputs @ inputs[:RANK].T))[0]
        projected = inputs @ basis
        variances, axes = np.linalg.eigh(projected.T @ projected / len(inputs))
        total = np.vdot(inputs, inputs) / len(inputs)
        floor = max(variances[0], total / inputs.shape[1])
        cut = 1 - np.sqrt(floor / np.maximum(variances, floor))
        self.gain = float(total / (total - variances @ cut))
        self.basis = basis @ (axes * np.sqrt(cut))

    def multiply(self, block: Array) -> None:
        # In place and in one pass; BLAS takes the transposes without a copy.
        gemm = get_blas_funcs("gemm", dtype=block.dtype)
        parts = self.basis.T @ block
        gemm(-self.gain, parts.T, self.basis.T, beta=self.gain, c=block.T, overwrite_c=True)

    def row_products(self, inputs: Array) -> Array:
        projected = inputs @ self.basis
        products = inputs @ inputs.T
        products -= projected @ projected.T.copy()
        products *= self.gain
        return products


class Whitening:
    def __init__(self, network: Network, inputs: list[Array], previous: "Whitening | None") -> None:
        self.network = network
        # The first layer's inputs are the data, which training doesn't change.
        kept = previous.factors[:1] if previous else []
        self.factors: list[Factor] = kept + [_fit(a) for a in inputs[len(kept) :]]
        self.largest_eigenvalue = max(factor.gain for factor in self.factors)

    def multiply(self, vector: Array) -> None:
        for factor, block in zip(self.factors, self.network.layers(vector), strict=True):
            factor.multiply(block)


def _fit(inputs: Array) -> Factor:
    return DenseFactor(inputs) if inputs.shape[1] <= WIDEST_DENSE else LowRankFactor(inputs)
