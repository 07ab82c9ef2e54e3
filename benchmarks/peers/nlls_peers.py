"""nlls-gram's LM with its matrix-free CG solver, on the squared hinge or the squared error."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax_loop import (
    CompiledLoop,
    Data,
    Form,
    JaxPeer,
    Layers,
    Method,
    Values,
    jit,
    residuals_of,
    scores_of,
)
from nlls_gram import CG, IdentityPreconditioner, LevenbergMarquardt, LMState
from peer import MINI_BATCH_LM, batch_option, damping_option

from lmbench.plugin import NON_NEGATIVE, Budget, Option, register_trainer, whole_number

LIBRARIES = ("jax", "jaxlib", "nlls-gram")


def _cg_option(default: int, choices: list[int]) -> Option:
    return Option(default, whole_number(1, 1000), "most CG steps in a solve", {"choice": choices})


def _misfits(form: Form, layers: Layers, data: Data) -> Array:
    return residuals_of(scores_of(layers, data.x, form), data, form).ravel()


def _update(
    residuals: Callable[[Layers, Data], Array],
    form: Form,
    layers: Layers,
    damping: Array,
    data: Data,
) -> tuple[Layers, Array]:
    # Geodesic acceleration doubles a step's cost, and a ReLU network gives it little to correct.
    solver = LevenbergMarquardt(
        residuals,
        linear_solver=CG(IdentityPreconditioner(), tol=0.01, maxiter=form.cg_steps),
        geodesic_acceleration=False,
    )
    layers, state, _ = solver.update(layers, LMState(damping), data)
    return layers, state.damping


@register_trainer("nlls-gram")
class MiniBatch(CompiledLoop):
    summary = "nlls-gram's LM on mini-batches with a fixed damping, inside jax.jit"
    libraries = LIBRARIES
    options: ClassVar = MINI_BATCH_LM | {
        "damping": damping_option(6),
        "batch_size": batch_option(128, [128, 256]),
        "cg_steps": _cg_option(3, [2, 3]),
    }

    def values(self) -> dict[str, float]:
        return {name: self.settings[name] for name in ("lr", "damping")}

    @classmethod
    def method(cls, layers: Layers, values: Values, form: Form) -> Method:
        def step(layers: Layers, batch: Data, rate: Array) -> Layers:
            # A step nearly always helps its own batch, so the package's damping would only fall.
            moved, _ = _update(partial(_misfits, form), form, layers, values["damping"], batch)
            return jax.tree.map(lambda old, new: old + rate * (new - old), layers, moved)

        return Method(layers, step, lambda layers: layers)


@partial(jit, static_argnums=0)
def _full_step(form: Form, layers: Layers, damping: Array, data: Data, root_l2: Array) -> Any:
    def with_penalty(layers: Layers, data: Data) -> Array:
        penalties = [root_l2 * block.ravel() for block in jax.tree.leaves(layers)]
        return jnp.concatenate([_misfits(form, layers, data), *penalties])

    return _update(with_penalty, form, layers, damping, data)


@register_trainer("nlls-gram-full")
class FullBatch(JaxPeer):
    summary = "nlls-gram's LM on all rows with its own damping rule; an epoch is one step"
    libraries = LIBRARIES
    partial_epochs = False
    options: ClassVar = {
        "damping": damping_option(100),
        "cg_steps": _cg_option(8, [8, 13]),
        "penalty": Option(
            "auto", NON_NEGATIVE.or_words("auto"), "L2 weight", {"times_auto": [0.03, 3]}
        ),
    }

    def warm_up(self, budget: Budget) -> None:
        super().warm_up(budget)
        l2 = self.choose("penalty", self.automatic_l2())
        data = Data(self.rows.x, self.targets(), self.row_weights())
        self._fixed = jax.device_put((data, np.float32((len(data.x) * l2) ** 0.5)))
        self._damping = jax.device_put(np.float32(self.settings["damping"]))
        self._step()

    def _step(self) -> tuple[Layers, Array]:
        moved = _full_step(self.form, self.trained, self._damping, *self._fixed)
        return jax.block_until_ready(moved)

    def train(self, budget: Budget) -> None:
        while budget.begin_step(self.epochs) is not None:
            self.trained, self._damping = self._step()
            self.epochs += 1
