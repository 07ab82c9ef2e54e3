"""How the damping follows the gain ratio: a step's decrease over the one that J predicted."""

import math
from dataclasses import dataclass

SMALLEST, LARGEST = 1e-20, 1e12
WANTED_RATIO = 0.55
MOST_STEPS_UNCHECKED = 16


@dataclass
class Damping:
    """Nielsen's rule, from Madsen, Nielsen and Tingleff's least-squares notes."""

    value: float
    growth: float = 2.0

    def accept(self, gain_ratio: float) -> None:
        """Down to a third if the model predicted the decrease well, up to double if it didn't."""
        factor = max(1 / 3, 1 - (2 * min(gain_ratio, 1.0) - 1) ** 3)
        self.value = max(SMALLEST, self.value * factor)
        self.growth = 2.0

    def reject(self) -> None:
        self.value *= self.growth
        self.growth *= 2

    @property
    def exhausted(self) -> bool:
        return self.value > LARGEST


@dataclass
class Caution:
    """A factor on a mini-batch's damping.

    It never falls below 1, since a step that serves its own batch may still be noise to the other
    rows. A ratio costs a forward pass, so it is taken ever more rarely while all is well.
    """

    value: float = 1.0
    gap: int = 1
    last_check: int = 0

    def is_due(self, step: int) -> bool:
        return step >= self.last_check + self.gap

    def note(self, step: int, gain_ratio: float) -> None:
        shortfall = WANTED_RATIO - gain_ratio
        self.value = min(
            LARGEST, max(1.0, self.value * math.exp(min(1.0, max(2 * shortfall, -0.5))))
        )
        self.gap = min(2 * self.gap, MOST_STEPS_UNCHECKED) if shortfall < 0.2 else 1
        self.last_check = step
