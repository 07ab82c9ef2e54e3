"""Mini-batch first-order methods: w ← w − lr·decay(t)·direction(g)."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import register_optimizer
from lmbench.optimizers.batches import BATCH_SIZE, MiniBatchOptimizer, flush_below
from lmbench.options import BELOW_ONE, POSITIVE, SWITCH, Option

_SHARED = MiniBatchOptimizer.options
EPSILON = 1e-8


class FirstOrder(MiniBatchOptimizer):
    """Subclass this and write `direction`."""

    default_rate: ClassVar[float] = 0.01
    options: ClassVar = {
        **_SHARED,
        "whiten": replace(_SHARED["whiten"], search={"choice": [False, True]}),
        "skip": replace(_SHARED["skip"], search={"choice": [0, 0.15]}),
        "lr": Option("auto", POSITIVE.or_words("auto"), "learning rate", {"times_auto": [0.25, 8]}),
        "batch_size": Option(
            "auto",
            BATCH_SIZE,
            "examples in a step; auto is 32 below 1,000 rows and 128 above",
            {"choice": [32, 64, 128, 256]},
        ),
    }

    def start(self) -> None:
        super().start()
        n_rows = self.objective.n_rows
        size = self.choose("batch_size", 32 if n_rows < 1000 else 128)
        self.batch_size = n_rows if size == "full" else min(size, n_rows)
        self.rate = self.choose("lr", self.automatic_rate())
        self._states: list[tuple[Array, float]] = []

    def automatic_rate(self) -> float:
        return self.default_rate

    def new_state(self, of_squares: bool = False) -> Array:
        """Zeros, one for each weight, that are kept clear of denormal numbers."""
        state = np.zeros_like(self.weights)
        self._states.append((state, 1e-32 if of_squares else 1e-16))
        return state

    def direction(self, gradient: Array) -> Array:
        """What to subtract at a rate of 1. It may overwrite and return `gradient`."""
        raise NotImplementedError

    def step(self, progress: float) -> None:
        rows = self.next_batch(self.batch_size)
        if len(rows) == self.objective.n_rows:
            gradient = self.objective.value_and_gradient(self.weights)[1]
        else:
            gradient = self.objective.gradient(self.weights, rows, self.skip(progress))
        self.note_gradient(gradient, len(rows))
        if metric := self.metric():
            metric.multiply(gradient)
        # An epoch's last batch may be a single noisy row: it counts for its size.
        rate = self.rate * self.decay(progress) * len(rows) / self.batch_size
        self.add_multiple(self.direction(gradient), self.weights, a=-rate)

    def flush(self) -> None:
        super().flush()
        for state, threshold in self._states:
            flush_below(state, threshold)

    def blend(self, average: Array, keep: float, latest: Array) -> None:
        """average ← keep·average + (1 − keep)·latest."""
        average *= keep
        self.add_multiple(latest, average, a=1 - keep)


def _over_root(numerator: Array, squares: Array, epsilon: float, out: Array) -> Array:
    """numerator / (√squares + epsilon)."""
    np.sqrt(squares, out=out)
    out += epsilon
    return np.divide(numerator, out, out=out)


@register_optimizer("sgd")
class Sgd(FirstOrder):
    """v ← momentum·v + g; the direction is v, or g + momentum·v with Nesterov."""

    summary = "stochastic gradient descent, with Nesterov momentum"
    default_rate = 0.03
    options: ClassVar = {
        **FirstOrder.options,
        "momentum": Option(0.9, BELOW_ONE, "share of the velocity that is kept"),
        "nesterov": Option(True, SWITCH, "use Nesterov's form of momentum"),
    }

    def start(self) -> None:
        super().start()
        self.momentum = self.settings["momentum"]
        self.velocity = self.new_state()

    def automatic_rate(self) -> float:
        return self.default_rate * self.objective.scales.rate

    def direction(self, gradient: Array) -> Array:
        if not self.momentum:
            return gradient
        self.velocity *= self.momentum
        self.velocity += gradient
        if self.settings["nesterov"]:
            return self.add_multiple(self.velocity, gradient, a=self.momentum)
        return self.velocity


@register_optimizer("adam")
class Adam(FirstOrder):
    """m̂ / (√v̂ + ε), for bias-corrected averages of g and g² (Kingma and Ba, 2015)."""

    summary = "Adam"
    options: ClassVar = {
        **FirstOrder.options,
        "beta1": Option(0.9, BELOW_ONE, "share of the gradient's average that is kept"),
        "beta2": Option(0.999, BELOW_ONE, "share of its square's average that is kept"),
    }

    def start(self) -> None:
        super().start()
        self.mean = self.new_state()
        self.square = self.new_state(of_squares=True)

    def direction(self, gradient: Array) -> Array:
        beta1, beta2 = self.settings["beta1"], self.settings["beta2"]
        self.blend(self.mean, beta1, gradient)
        self.blend(self.square, beta2, np.square(gradient, out=gradient))
        root_bias = (1 - beta2**self.steps) ** 0.5
        direction = _over_root(self.mean, self.square, EPSILON * root_bias, out=gradient)
        direction *= root_bias / (1 - beta1**self.steps)
        return direction


class ScaledBySquares(FirstOrder):
    def start(self) -> None:
        super().start()
        self.square = self.new_state(of_squares=True)


_RHO = Option(0.9, BELOW_ONE, "share of the squares' averages that is kept")


@register_optimizer("rmsprop")
class RmsProp(ScaledBySquares):
    """g / (√v + ε), for an average v of g²."""

    summary = "RMSprop"
    options: ClassVar = {**FirstOrder.options, "rho": _RHO}

    def direction(self, gradient: Array) -> Array:
        scratch = np.square(gradient)
        self.blend(self.square, self.settings["rho"], scratch)
        return _over_root(gradient, self.square, EPSILON, out=scratch)


@register_optimizer("adagrad")
class Adagrad(ScaledBySquares):
    """g / (√v + ε), for the sum v of all past g²."""

    summary = "Adagrad"
    default_rate = 0.1

    def direction(self, gradient: Array) -> Array:
        scratch = np.square(gradient)
        self.square += scratch
        return _over_root(gradient, self.square, EPSILON, out=scratch)


@register_optimizer("adadelta")
class Adadelta(ScaledBySquares):
    """d = g·√((u + ε) / (v + ε)), for averages u of d² and v of g² (Zeiler, 2012)."""

    summary = "Adadelta"
    default_rate = 3.0
    options: ClassVar = {**FirstOrder.options, "rho": _RHO}

    def start(self) -> None:
        super().start()
        self.step_square = self.new_state(of_squares=True)

    def direction(self, gradient: Array) -> Array:
        rho, epsilon = self.settings["rho"], 1e-6
        scratch = np.square(gradient)
        self.blend(self.square, rho, scratch)
        np.divide(self.step_square + epsilon, self.square + epsilon, out=scratch)
        gradient *= np.sqrt(scratch, out=scratch)
        self.blend(self.step_square, rho, np.square(gradient, out=scratch))
        return gradient
