"""Full-batch methods that pick a direction d and search along it.

g is the gradient, s the last step and y the change in g over it. The formulas are those of
Nocedal and Wright, Numerical Optimization, chapters 5 to 7.
"""

from collections import deque
from importlib import import_module
from typing import ClassVar

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import TOLERANCE, Optimizer, Size, Stop, register_optimizer
from lmbench.optimizers.wolfe import Point, point_at, search_line
from lmbench.options import POSITIVE, Option, Settings, number, whole_number

# A step that meets Wolfe's conditions raises the slope by far more than this share.
LEAST_RISE = 1e-6


def _flatness(default: float, search: list[float]) -> Option:
    kind = number("a number between 0.0001 and 1", lambda x: 1e-4 < x < 1)
    return Option(default, kind, "Wolfe's c₂: lower is a more exact line search", {"log": search})


class LineSearch(Optimizer):
    # SciPy's CG has this c₂; Fletcher-Reeves needs one below 1/2.
    options: ClassVar = {"tolerance": TOLERANCE, "flatness": _flatness(0.4, [0.05, 0.9])}

    @classmethod
    def load(cls) -> None:
        import_module("scipy.optimize")

    def start(self) -> None:
        self.point = point_at(self.objective, self.weights)
        self.forget()

    def forget(self) -> None:
        """Start again from steepest descent."""
        self.previous: Point | None = None

    def propose(self, previous: Point) -> Array:
        """The step to try first, at any point but the first."""
        raise NotImplementedError

    def step(self, progress: float) -> None:
        self.stop_if_flat(self.point.gradient)
        found = self._search(self.propose(self.previous)) if self.previous else None
        if found is None:
            self.forget()
            # A step of length 1 at the start; near a minimum, the gradient's own length.
            norm = float(np.linalg.norm(self.point.gradient))
            found = self._search(self.point.gradient / -(max(1.0, norm) if self.epochs else norm))
        if found is None:
            raise Stop("stalled")
        self.move_to(found)

    def move_to(self, point: Point) -> None:
        self.previous, self.point, self.weights = self.point, point, point.weights
        self.epochs += 1

    def with_guessed_length(self, direction: Array, previous: Point) -> Array:
        """Assume a parabola that falls as far as the last step did (their Eq. 3.60)."""
        slope = self.point.gradient @ direction
        return direction * float(2 * (previous.value - self.point.value) / abs(slope))

    def _search(self, step: Array) -> Point | None:
        return search_line(self.objective, self.point, step, self.settings["flatness"])


@register_optimizer("gd")
class GradientDescent(LineSearch):
    summary = "gradient descent, with a line search or, given --lr, a fixed rate"
    options: ClassVar = {
        **LineSearch.options,
        "lr": Option(
            "auto", POSITIVE.or_words("auto"), "a fixed rate; auto is a line search", scalable=False
        ),
    }

    def start(self) -> None:
        super().start()
        self.rate = self.choose("lr", "line search")

    def propose(self, previous: Point) -> Array:
        return self.with_guessed_length(-self.point.gradient, previous)

    def step(self, progress: float) -> None:
        if isinstance(self.rate, str):
            super().step(progress)
        else:
            self.stop_if_flat(self.point.gradient)
            self.move_to(point_at(self.objective, self.weights - self.rate * self.point.gradient))


class ConjugateGradient(LineSearch):
    """d ← −g + β·d."""

    def forget(self) -> None:
        super().forget()
        self.direction = -self.point.gradient

    def beta(self, g: Array, old_g: Array, d: Array) -> float:
        raise NotImplementedError

    def propose(self, previous: Point) -> Array:
        g = self.point.gradient
        self.direction = float(self.beta(g, previous.gradient, self.direction)) * self.direction - g
        if not g @ self.direction < 0:
            self.direction = -g
        return self.with_guessed_length(self.direction, previous)


@register_optimizer("cg")
class PolakRibiere(ConjugateGradient):
    summary = "conjugate gradients, Polak-Ribière+"

    def beta(self, g: Array, old_g: Array, d: Array) -> float:
        return max(0.0, g @ (g - old_g) / (old_g @ old_g))


@register_optimizer("cg-fr")
class FletcherReeves(ConjugateGradient):
    summary = "conjugate gradients, Fletcher-Reeves"

    def beta(self, g: Array, old_g: Array, d: Array) -> float:
        return g @ g / (old_g @ old_g)


@register_optimizer("cg-hs")
class HestenesStiefel(ConjugateGradient):
    summary = "conjugate gradients, Hestenes-Stiefel"

    def beta(self, g: Array, old_g: Array, d: Array) -> float:
        y = g - old_g
        return g @ y / (d @ y)


@register_optimizer("cg-dy")
class DaiYuan(ConjugateGradient):
    summary = "conjugate gradients, Dai-Yuan"

    def beta(self, g: Array, old_g: Array, d: Array) -> float:
        return g @ g / (d @ (g - old_g))


@register_optimizer("bfgs")
class Bfgs(LineSearch):
    """d = −Hg. The two-loop recursion over all pairs (s, y), from a fixed H₀, is exactly BFGS."""

    summary = "BFGS, with no P × P matrix"
    options: ClassVar = {**LineSearch.options, "flatness": _flatness(0.9, [0.2, 0.99])}
    scaling_pair = 0  # H₀ = (sᵀy / yᵀy)·I for this pair

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        steps = 100 if settings["epochs"] == "unlimited" else settings["epochs"]
        pairs = min(steps, settings.get("memory", steps))
        return super().floats_held(settings, size) + 2 * pairs * size.n_parameters

    def forget(self) -> None:
        super().forget()
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=self.settings.get("memory"))

    def propose(self, previous: Point) -> Array:
        s = self.point.weights - previous.weights
        y = self.point.gradient - previous.gradient
        # The slope along s must have risen, or H would be indefinite. No scaling changes this test.
        if (sy := float(s @ y)) > LEAST_RISE * -float(s @ previous.gradient) and y @ y > 0:
            self.pairs.append((s, y, sy))
        d = -self.point.gradient
        if not self.pairs:
            return self.with_guessed_length(d, previous)
        alphas = []
        for s, y, sy in reversed(self.pairs):
            alphas.append(float(s.dot(d)) / sy)
            self.add_multiple(y, d, a=-alphas[-1])
        _, y, sy = self.pairs[self.scaling_pair]
        d *= sy / float(y @ y)
        for s, y, sy in self.pairs:
            self.add_multiple(s, d, a=alphas.pop() - float(y.dot(d)) / sy)
        return d


@register_optimizer("lbfgs")
class LimitedBfgs(Bfgs):
    summary = "limited-memory BFGS"
    options: ClassVar = {
        **Bfgs.options,
        "memory": Option(10, whole_number(1, 1000), "pairs kept", {"choice": [5, 10, 20, 40]}),
    }
    scaling_pair = -1
