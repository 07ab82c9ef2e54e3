"""Muon (Jordan and others, 2024), with the step length of Liu and others (2025).

For the gradient G of a hidden layer's n × m weights:

    M ← momentum·M + G
    direction = 0.2·√max(n, m)·orthogonalised(G + momentum·M)

The factor gives the step about the size of AdamW's, so that one rate and one weight decay serve
both. Biases and the output layer take AdamW's direction.
"""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import register_optimizer
from lmbench.optimizers.elementwise import AdamW
from lmbench.options import BELOW_ONE, Option

# Each round takes a singular value s to a·s + b·s³ + c·s⁵.
A, B, C = 3.4445, -4.7750, 2.0315
ROUNDS = 5
LEAST_NORM = 1e-7
SHORTEST_LONG_SIDE = 100  # below it, the number of calls counts for more than their arithmetic


@register_optimizer("muon")
class Muon(AdamW):
    summary = "Muon: orthogonalised momentum in hidden layers, and AdamW for the rest"
    default_rate = 0.02
    options: ClassVar = {
        **AdamW.options,
        # They act on few of the weights, so a search's trials are better spent elsewhere.
        "beta1": replace(AdamW.options["beta1"], search=None),
        "beta2": replace(AdamW.options["beta2"], search=None),
        "momentum": Option(
            0.95, BELOW_ONE, "share of the velocity that is kept", {"choice": [0.8, 0.9, 0.95]}
        ),
    }

    def start(self) -> None:
        super().start()
        self.velocity = self.new_state()

    def direction(self, gradient: Array) -> Array:
        momentum = self.settings["momentum"]
        self.velocity *= momentum
        self.velocity += gradient
        ahead = self.add_multiple(self.velocity, gradient.copy(), a=momentum)
        direction = super().direction(gradient)
        layers = self.objective.layers
        for source, target in zip(layers(ahead)[:-1], layers(direction), strict=False):
            matrix = source[:-1]
            np.multiply(orthogonalised(matrix), 0.2 * max(matrix.shape) ** 0.5, out=target[:-1])
        return direction


def orthogonalised(matrix: Array) -> Array:
    """Newton-Schulz rounds, which take all but the tiniest singular values near 1."""
    # BLAS reads the transpose without a copy.
    wide = len(matrix) < matrix.shape[1]
    x = np.asfortranarray(matrix if wide else matrix.T)
    x = x / max(float(np.vdot(matrix, matrix)) ** 0.5, LEAST_NORM)
    gemm = get_blas_funcs("gemm", dtype=x.dtype)
    if x.shape[1] < max(2 * len(x), SHORTEST_LONG_SIDE):
        for _ in range(ROUNDS):
            gram = gemm(1, x, x, trans_b=True)
            x = gemm(1, gemm(C, gram, gram, B, gram), x, A, x)
    else:
        # Each round multiplies X by a polynomial in XXᵀ, so the rounds can stay on the short side.
        gram = gemm(1, x, x, trans_b=True)
        diagonal = A * np.eye(len(x), dtype=x.dtype, order="F")
        product = factor = gemm(C, gram, gram, B, gram) + diagonal
        for _ in range(ROUNDS - 1):
            gram = gemm(1, gemm(1, factor, gram), factor)
            factor = gemm(C, gram, gram, B, gram) + diagonal
            product = gemm(1, factor, product)
        x = gemm(1, product, x)
    return x if wide else x.T
