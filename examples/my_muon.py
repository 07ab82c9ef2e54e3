"""Muon as a plug-in: a method that works on each layer's matrix. It matches `muon`."""

import numpy as np

from lmbench.plugin import AdamW, register_optimizer


def orthogonalised(matrix: np.ndarray) -> np.ndarray:
    x = matrix / max(np.linalg.norm(matrix), 1e-7)
    for _ in range(5):
        gram = x.T @ x
        x = 3.4445 * x + x @ (-4.7750 * gram + 2.0315 * gram @ gram)
    return x


@register_optimizer("my-muon")
class Muon(AdamW):
    summary = "orthogonalised momentum in hidden layers, and AdamW for the rest"
    default_rate = 0.02

    def start(self) -> None:
        super().start()
        self.velocity = self.new_state()

    def direction(self, gradient: np.ndarray) -> np.ndarray:
        self.velocity[:] = 0.95 * self.velocity + gradient
        ahead = self.objective.layers(gradient + 0.95 * self.velocity)
        direction = super().direction(gradient)
        for source, target in zip(ahead[:-1], self.objective.layers(direction), strict=False):
            matrix = source[:-1]  # the last row holds the biases
            target[:-1] = 0.2 * max(matrix.shape) ** 0.5 * orthogonalised(matrix)
        return direction
