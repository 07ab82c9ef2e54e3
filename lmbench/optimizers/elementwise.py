"""Mini-batch methods that treat each weight by itself. g is the batch's gradient."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import register_optimizer
from lmbench.optimizers.first_order import Decoupled, FirstOrder
from lmbench.options import BELOW_ONE, SWITCH, Option

EPSILON = 1e-8

_RHO = Option(
    0.9, BELOW_ONE, "share of the squares' averages that is kept", {"choice": [0.9, 0.95, 0.99]}
)


def _over_root(numerator: Array, squares: Array, epsilon: float, out: Array) -> Array:
    """numerator / (√squares + epsilon)."""
    np.sqrt(squares, out=out)
    out += epsilon
    return np.divide(numerator, out, out=out)


@register_optimizer("sgd")
class Sgd(FirstOrder):
    """v ← momentum·v + g; the direction is v, or g + momentum·v with Nesterov."""

    summary = "stochastic gradient descent, with Nesterov momentum"
    default_rate = 0.1
    options: ClassVar = {
        **FirstOrder.options,
        "momentum": Option(
            0.9, BELOW_ONE, "share of the velocity that is kept", {"choice": [0.8, 0.9, 0.95, 0.98]}
        ),
        "nesterov": Option(True, SWITCH, "use Nesterov's form of momentum"),
    }

    def start(self) -> None:
        super().start()
        self.velocity = self.new_state()

    def automatic_rate(self) -> float:
        # A steady gradient moves the weights by lr / (1 − momentum) a step.
        return min(self.default_rate, 1 - self.settings["momentum"]) * self.objective.scales.rate

    def direction(self, gradient: Array) -> Array:
        momentum = self.settings["momentum"]
        if not momentum:
            return gradient
        self.velocity *= momentum
        self.velocity += gradient
        if self.settings["nesterov"]:
            return self.add_multiple(self.velocity, gradient, a=momentum)
        return self.velocity


@register_optimizer("adam")
class Adam(FirstOrder):
    """m̂ / (√v̂ + ε), for bias-corrected averages of g and g² (Kingma and Ba, 2015)."""

    summary = "Adam"
    default_rate = 0.015
    slower_when_wide = True
    options: ClassVar = {
        **FirstOrder.options,
        "beta1": Option(
            0.9,
            BELOW_ONE,
            "share of the gradient's average that is kept",
            {"choice": [0.8, 0.9, 0.95]},
        ),
        "beta2": Option(
            0.999,
            BELOW_ONE,
            "share of its square's average that is kept",
            {"choice": [0.95, 0.99, 0.999]},
        ),
    }

    def start(self) -> None:
        super().start()
        self.mean = self.new_state()
        self.square = self.new_state(of_squares=True)
        self.updates = 0

    def direction(self, gradient: Array) -> Array:
        beta1, beta2 = self.settings["beta1"], self.settings["beta2"]
        self.updates += 1
        self.blend(self.mean, beta1, gradient)
        self.blend(self.square, beta2, np.square(gradient, out=gradient))
        root_bias = (1 - beta2**self.updates) ** 0.5
        direction = _over_root(self.mean, self.square, EPSILON * root_bias, out=gradient)
        direction *= root_bias / (1 - beta1**self.updates)
        return direction


@register_optimizer("adamw")
class AdamW(Adam, Decoupled):
    """Adam's direction, with decoupled weight decay (Loshchilov and Hutter, 2019)."""

    summary = "Adam with decoupled weight decay"
    options: ClassVar = {**Decoupled.options, **Adam.options}


@register_optimizer("schedule-free")
class ScheduleFree(Decoupled):
    """Schedule-free AdamW (Defazio and others, 2024). γ is the step's rate, and v averages g².

        z ← z − γ·(g / (√v̂ + ε) + weight_decay·y)
        x ← (1 − c)·x + c·z,  with c = γ² / Σγ² over the steps so far
        y ← β₁·x + (1 − β₁)·z

    Gradients are taken at y, which is `self.weights`, and x is scored.
    """

    summary = "schedule-free AdamW: an average of the steps takes the place of a decay"
    default_rate = 0.02
    options: ClassVar = {
        **Decoupled.options,
        "decay": replace(Decoupled.options["decay"], default="none"),
        "beta1": Option(
            0.9,
            BELOW_ONE,
            "share of the average in the point where gradients are taken",
            {"choice": [0.9, 0.95, 0.98]},
        ),
        "beta2": Adam.options["beta2"],
    }

    def start(self) -> None:
        super().start()
        self.square = self.new_state(of_squares=True)
        self.x, self.z = self.new_state(), self.new_state()
        self.x[:] = self.z[:] = self.weights
        self.squared_rates = 0.0

    def apply_gradient(self, gradient: Array, rate: float) -> None:
        beta1, beta2 = self.settings["beta1"], self.settings["beta2"]
        scratch = np.square(gradient)
        self.blend(self.square, beta2, scratch)
        root_bias = (1 - beta2**self.steps) ** 0.5
        scaled = _over_root(gradient, self.square, EPSILON * root_bias, out=scratch)
        self.add_multiple(scaled, self.z, a=-rate * root_bias)
        self.add_multiple(self.weights, self.z, a=-min(1.0, rate * self.weight_decay))
        self.squared_rates += rate * rate
        if self.squared_rates:
            self.blend(self.x, 1 - rate * rate / self.squared_rates, self.z)
        np.multiply(self.x, beta1, out=self.weights)
        self.add_multiple(self.z, self.weights, a=1 - beta1)

    def solution(self) -> Array:
        return self.x


@register_optimizer("rmsprop")
class RmsProp(FirstOrder):
    """g / (√v + ε), for an average v of g²."""

    summary = "RMSprop"
    slower_when_wide = True
    options: ClassVar = {**FirstOrder.options, "rho": _RHO}

    def start(self) -> None:
        super().start()
        self.square = self.new_state(of_squares=True)

    def direction(self, gradient: Array) -> Array:
        scratch = np.square(gradient)
        self.blend(self.square, self.settings["rho"], scratch)
        return _over_root(gradient, self.square, EPSILON, out=scratch)


@register_optimizer("adagrad")
class Adagrad(FirstOrder):
    """g / (√v + ε), for the sum v of all past g²."""

    summary = "Adagrad"
    default_rate = 0.1

    def start(self) -> None:
        super().start()
        self.square = self.new_state(of_squares=True)

    def automatic_rate(self) -> float:
        # Its steps shrink fast, and a flatter loss asks for larger scores.
        return self.default_rate * self.objective.scales.rate**0.5

    def direction(self, gradient: Array) -> Array:
        scratch = np.square(gradient)
        self.square += scratch
        return _over_root(gradient, self.square, EPSILON, out=scratch)


@register_optimizer("adadelta")
class Adadelta(FirstOrder):
    """d = g·√((u + ε) / (v + ε)), for averages u of d² and v of g² (Zeiler, 2012)."""

    summary = "Adadelta"
    default_rate = 3.0
    options: ClassVar = {**FirstOrder.options, "rho": _RHO}

    def start(self) -> None:
        super().start()
        self.square = self.new_state(of_squares=True)
        self.step_square = self.new_state(of_squares=True)

    def automatic_rate(self) -> float:
        # Gradients below √ε are followed as in SGD, and larger ones whatever their scale.
        return self.default_rate * self.objective.scales.rate**0.5

    def direction(self, gradient: Array) -> Array:
        rho, epsilon = self.settings["rho"], 1e-6
        scratch = np.square(gradient)
        self.blend(self.square, rho, scratch)
        np.divide(self.step_square + epsilon, self.square + epsilon, out=scratch)
        gradient *= np.sqrt(scratch, out=scratch)
        self.blend(self.step_square, rho, np.square(gradient, out=scratch))
        return gradient
