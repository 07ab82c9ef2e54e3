"""K-FAC (Martens and Grosse, 2015), with the norm constraint of Ba, Grosse and Martens (2017).

A layer's block of the Gauss-Newton matrix is taken as A ⊗ S. A is a moving average of aaᵀ for the
layer's inputs a, and S of ddᵀ for a sample d of the curvature by its outputs. For its gradient G:

    γ = √(damping + 2·l2)            π = √(mean eigenvalue of A / mean eigenvalue of S)
    Δ = (A + πγI)⁻¹·G·(S + (γ/π)I)⁻¹
    ν = min(1, √(trust / (lr²·Σ Δ·G))),  with the sum over all layers
    v ← momentum·v + ν·Δ             w ← w − lr·decay(t)·v

The factors are updated and inverted in each of the first few steps. After that they are updated
at every fifth step, and inverted once in `refresh` steps.
A factor longer than `widest` keeps its diagonal alone.
"""

from dataclasses import replace
from itertools import chain
from typing import ClassVar

import numpy as np
from scipy.linalg import get_lapack_funcs

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import Size, register_optimizer
from lmbench.optimizers.first_order import FirstOrder
from lmbench.options import BELOW_ONE, POSITIVE, Option, Settings, whole_number

DAMPING, TRUST = 0.01, 0.1
FIRST_STEPS = 3
STEPS_BETWEEN_SAMPLES = 5
MOST_KEPT = 0.9
# Rounding can make a factor's eigenvalues negative by about this many epsilons of its trace.
ROUNDING = 10


@register_optimizer("kfac")
class KFac(FirstOrder):
    summary = "K-FAC: natural gradients from Kronecker factors of each layer's curvature"
    default_rate = 1.0
    options: ClassVar = {
        **FirstOrder.options,
        "lr": replace(FirstOrder.options["lr"], search={"times_auto": [0.1, 3]}),
        "damping": Option(
            "auto", POSITIVE.or_words("auto"), "added to the curvature", {"times_auto": [0.1, 30]}
        ),
        "trust": Option(
            "auto",
            POSITIVE.or_words("auto"),
            "most squared length of a step, by the curvature",
            {"times_auto": [0.1, 10]},
        ),
        "momentum": Option(
            0.9, BELOW_ONE, "share of the velocity that is kept", {"choice": [0.5, 0.8, 0.9]}
        ),
        "refresh": Option(20, whole_number(1, 10**6), "steps between new inverses"),
        "widest": Option(512, whole_number(1, 10**6), "longest factor that is not diagonal"),
    }

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        squares = [n * n for shape in size.shapes for n in shape if n <= settings["widest"]]
        return super().floats_held(settings, size) + 2 * sum(squares) + 3 * max(squares, default=0)

    def start(self) -> None:
        super().start()
        scale = self.objective.scales.damping
        self.damping = self.choose("damping", DAMPING * scale)
        trust = self.choose("trust", TRUST * scale * (1 - self.settings["momentum"]) ** 2)
        self.limit = self.new_limit(trust**0.5 / self.rate)
        shapes = [layer.shape for layer in self.objective.layers(self.weights)]
        self.factors = [(self._new_factor(n), self._new_factor(m)) for n, m in shapes]
        self.inverses: list[tuple[Array, Array]] = []
        self.samples = 0
        self.velocity = self.new_state()
        # Its own stream, so that the rows come in the same order as for other optimizers.
        self.sampler = self.rng.spawn(1)[0]

    def automatic_rate(self) -> float:
        return self.default_rate * (1 - self.settings["momentum"])

    def automatic_clip(self) -> float:
        return 0  # `trust` limits the step

    def _new_factor(self, n: int) -> Array:
        shape = (n, n) if n <= self.settings["widest"] else (n,)
        return self.new_state(of_squares=True, shape=shape)

    def batch_gradient(self, rows: Array, progress: float) -> Array:
        inverting = self.steps <= FIRST_STEPS or self.steps % self.settings["refresh"] == 0
        if not inverting and self.steps % STEPS_BETWEEN_SAMPLES:
            return super().batch_gradient(rows, progress)
        batch = self.objective.batch(self.weights, rows)
        self.samples += 1
        # A short last batch counts for its size.
        share = max(1 / self.samples, 1 - MOST_KEPT) * len(rows) / self.batch_size
        samples = zip(batch.inputs, batch.curvature_deltas(self.sampler), strict=True)
        for factor, sample in zip(chain(*self.factors), chain(*samples), strict=True):
            if factor.ndim == 2:
                self.blend_products(factor, 1 - share, sample, 1 / len(sample))
            else:
                self.blend(factor, 1 - share, np.square(sample).mean(axis=0))
        if inverting:
            gamma = (self.damping + 2 * self.objective.l2) ** 0.5
            self.inverses = [_damped_inverses(a, s, gamma) for a, s in self.factors]
        return batch.gradient

    def apply_gradient(self, gradient: Array, rate: float) -> None:
        natural = np.empty_like(gradient)
        layers = self.objective.layers
        for g, out, (a, s) in zip(layers(gradient), layers(natural), self.inverses, strict=True):
            g = a.dot(g) if a.ndim == 2 else a[:, None] * g
            (np.dot if s.ndim == 2 else np.multiply)(g, s, out)
        shortening = self.limit.factor(float(natural.dot(gradient)))
        self.velocity *= self.settings["momentum"]
        self.add_multiple(natural, self.velocity, a=shortening)
        self.add_multiple(self.velocity, self.weights, a=-rate)


def _damped_inverses(a: Array, s: Array, gamma: float) -> tuple[Array, Array]:
    # S is zero where every margin is met.
    pi = (max(_mean_eigenvalue(a), 1e-20) / max(_mean_eigenvalue(s), 1e-20)) ** 0.5
    return _shifted_inverse(a, pi * gamma), _shifted_inverse(s, gamma / pi)


def _mean_eigenvalue(factor: Array) -> float:
    return float(factor.trace() if factor.ndim == 2 else factor.sum()) / len(factor)


def _shifted_inverse(factor: Array, shift: float) -> Array:
    if factor.ndim == 1:
        return 1 / (factor + shift)
    shifted = factor.copy()
    shifted.flat[:: len(factor) + 1] += max(
        shift, ROUNDING * np.finfo(factor.dtype).eps * factor.trace()
    )
    potrf, trtri = get_lapack_funcs(("potrf", "trtri"), dtype=factor.dtype)
    root, failed = potrf(shifted.T, overwrite_a=True)
    if failed:
        raise FloatingPointError("the curvature overflowed")
    root = trtri(root, overwrite_c=True)[0]
    return root @ root.T
