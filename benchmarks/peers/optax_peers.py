"""Optax's SGD, AdamW and Muon, with the whole loop compiled."""

from collections.abc import Callable
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import optax
from jax import Array
from jax.flatten_util import ravel_pytree
from jax_loop import CompiledLoop, Data, Form, Layers, Method, Values, residuals_of, scores_of
from peer import FIRST_ORDER, MOMENTUM, AdamW, Sgd

from lmbench.plugin import register_trainer


def _slopes(scores: Array, batch: Data, is_ce: Array, form: Form) -> Array:
    """The mean loss's derivatives by the scores. Only the chosen loss is computed."""

    def squares(scores: Array) -> Array:
        return jnp.square(residuals_of(scores, batch, form)).sum() / form.batch_size

    def cross_entropy() -> Array:
        slopes = (jax.nn.softmax(scores, axis=0) - (batch.targets.T > 0)) / form.batch_size
        return slopes if batch.weights is None else slopes * batch.weights

    if not form.has_classes:
        return jax.grad(squares)(scores)
    return jax.lax.cond(is_ce, cross_entropy, lambda: jax.grad(squares)(scores))


class Optax(CompiledLoop):
    libraries = ("jax", "jaxlib", "optax")

    @staticmethod
    def optimizer(rate: Array, weight_decay: Array) -> optax.GradientTransformation:
        raise NotImplementedError

    @staticmethod
    def pack(layers: Layers) -> tuple[Any, Callable[[Any], Layers]]:
        """One flat vector takes fewer kernels to update than a tree does."""
        return ravel_pytree(layers)

    def values(self) -> dict[str, float]:
        values = self.first_order_values()
        return {**values, "clip": values["clip"] or float("inf"), "is_ce": self.loss == "ce"}

    @classmethod
    def method(cls, layers: Layers, values: Values, form: Form) -> Method:
        first, unpack = cls.pack(layers)

        def optimizer(rate: Array) -> optax.GradientTransformation:
            clip = optax.clip_by_global_norm(values["clip"])
            return optax.chain(clip, cls.optimizer(rate, values["weight_decay"]))

        def step(state: Any, batch: Data, rate: Array) -> Any:
            weights, moments = state
            scores, pull = jax.vjp(lambda own: scores_of(unpack(own), batch.x, form), weights)
            [gradient] = pull(_slopes(scores, batch, values["is_ce"] > 0, form))
            updates, moments = optimizer(rate).update(gradient, moments, weights)
            return optax.apply_updates(weights, updates), moments

        start = first, optimizer(values["lr"]).init(first)
        return Method(start, step, lambda state: unpack(state[0]))


@register_trainer("optax-sgd")
class OptaxSgd(Optax, Sgd):
    summary = "Optax's SGD with Nesterov momentum, inside jax.jit"

    @staticmethod
    def optimizer(rate: Array, weight_decay: Array) -> optax.GradientTransformation:
        penalty = optax.add_decayed_weights(weight_decay)
        return optax.chain(penalty, optax.sgd(rate, MOMENTUM, nesterov=True))


@register_trainer("optax-adamw")
class OptaxAdamW(Optax, AdamW):
    summary = "Optax's AdamW, inside jax.jit"

    @staticmethod
    def optimizer(rate: Array, weight_decay: Array) -> optax.GradientTransformation:
        return optax.adamw(rate, weight_decay=weight_decay)


@register_trainer("optax-muon")
class OptaxMuon(Optax):
    summary = "Optax's Muon, with AdamW for the biases and the output layer, inside jax.jit"
    options: ClassVar = FIRST_ORDER
    rate = 0.06

    @staticmethod
    def optimizer(rate: Array, weight_decay: Array) -> optax.GradientTransformation:
        return optax.contrib.muon(
            rate,
            beta=MOMENTUM,
            weight_decay=weight_decay,
            adam_weight_decay=weight_decay,
            consistent_rms=0.2,
        )

    @staticmethod
    def pack(layers: Layers) -> tuple[Any, Callable[[Any], Layers]]:
        """Optax gives Muon's step to matrices, so everything else becomes one vector."""
        *hidden, output = layers
        rest, unravel = ravel_pytree(([biases for _, biases in hidden], output))

        def unpack(packed: Any) -> Layers:
            biases, output = unravel(packed[1])
            return [*zip(packed[0], biases, strict=True), output]

        return ([matrix for matrix, _ in hidden], rest), unpack
