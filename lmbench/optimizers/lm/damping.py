"""Nielsen's rule for the damping, from Madsen, Nielsen and Tingleff's least-squares notes."""

from dataclasses import dataclass

SMALLEST, LARGEST = 1e-12, 1e12


@dataclass
class Damping:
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
