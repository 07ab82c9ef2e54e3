"""Schedule-free AdamW as a plug-in: it scores other weights than it trains.

It matches `schedule-free`.
"""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from lmbench.plugin import Decoupled, register_optimizer


@register_optimizer("my-schedule-free")
class ScheduleFree(Decoupled):
    summary = "AdamW with an average of the steps in place of a decay"
    default_rate = 0.02
    options: ClassVar = {
        **Decoupled.options,
        "decay": replace(Decoupled.options["decay"], default="none"),
    }

    def start(self) -> None:
        super().start()
        self.square = self.new_state(of_squares=True)
        self.x, self.z, self.total = self.weights.copy(), self.weights.copy(), 0.0

    def apply_gradient(self, gradient: np.ndarray, rate: float) -> None:
        self.blend(self.square, 0.999, gradient**2)
        root = np.sqrt(self.square / (1 - 0.999**self.steps)) + 1e-8
        self.z -= rate * (gradient / root + self.weight_decay * self.weights)
        self.total += rate**2
        self.blend(self.x, 1 - rate**2 / self.total, self.z)
        self.weights[:] = 0.9 * self.x + 0.1 * self.z

    def solution(self) -> np.ndarray:
        return self.x
