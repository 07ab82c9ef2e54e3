"""nlls-gram with its matrix-free CG solver on the squared hinge. A whole step is compiled."""

from functools import partial
from time import process_time
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from nlls_gram import CG, IdentityPreconditioner, LevenbergMarquardt, LMState

from benchmarks.job import Job, Outcome, Settings, rate_factor
from benchmarks.trainers.own import initial_layers

jax.config.update("jax_cpu_enable_async_dispatch", False)

Layers = list[tuple[Array, Array]]


def _scores(layers: Layers, features: Any) -> Array:
    for weights, biases in layers[:-1]:
        features = jax.nn.relu(features @ weights + biases)
    return features @ layers[-1][0] + layers[-1][1]


def _shortfalls(layers: Layers, data: tuple[Array, ...]) -> Array:
    return jax.nn.relu(1 - data[1] * _scores(layers, data[0])).ravel()


def _with_penalty(layers: Layers, data: tuple[Array, ...]) -> Array:
    penalties = [data[2] * block.ravel() for block in jax.tree.leaves(layers)]
    return jnp.concatenate([_shortfalls(layers, data), *penalties])


def _update(residuals: Any, cg_steps: int, layers: Layers, damping: Array, data: Any) -> Any:
    # Geodesic acceleration doubles a step's cost, and a ReLU network gives it little to correct.
    solver = LevenbergMarquardt(
        residuals,
        linear_solver=CG(IdentityPreconditioner(), tol=0.01, maxiter=cg_steps),
        geodesic_acceleration=False,
    )
    layers, state, _ = solver.update(layers, LMState(damping), data)
    return layers, state.damping


_full_batch_step = jax.jit(partial(_update, _with_penalty), static_argnums=0)


@partial(jax.jit, static_argnums=0)
def _mini_batch_step(
    cg_steps: int, layers: Layers, damping: Array, data: Any, rows: Any, rate: float
) -> Layers:
    moved, _ = _update(_shortfalls, cg_steps, layers, damping, [part[rows] for part in data])
    return jax.tree.map(lambda old, new: old + rate * (new - old), layers, moved)


def _start(job: Job, settings: Settings) -> tuple[Layers, Array, tuple[Array, ...]]:
    arrays = initial_layers(job), jnp.float32(settings["damping"]), (job.rows.x_train, job.signs())
    return jax.block_until_ready(jax.device_put(arrays))


def _outcome(job: Job, layers: Layers, started: float, epochs: float) -> Outcome:
    jax.block_until_ready(layers)
    seconds = process_time() - started
    return Outcome(job.accuracy(jax.device_get(_scores(layers, job.rows.x_test))), seconds, epochs)


def train(job: Job, settings: Settings, epochs: float) -> Outcome:
    """On mini-batches, with fixed damping: a step nearly always helps its own batch."""
    layers, damping, data = _start(job, settings)
    step = partial(_mini_batch_step, settings["cg_steps"])
    warm_up = job.batches(settings["batch_size"], 0)[0]
    jax.block_until_ready(step(layers, damping, data, warm_up, 1.0))

    started = process_time()
    batches = job.batches(settings["batch_size"], epochs)
    for index, rows in enumerate(batches):
        rate = settings["lr"] * rate_factor(settings, index / len(batches))
        layers = step(layers, damping, data, rows, rate)
    return _outcome(job, layers, started, epochs)


def train_full_batch(job: Job, settings: Settings, epochs: float) -> Outcome:
    layers, damping, data = _start(job, settings)
    data = (*data, jnp.float32((len(data[0]) * settings["l2"]) ** 0.5))
    step = _full_batch_step.lower(settings["cg_steps"], layers, damping, data).compile()

    started = process_time()
    for _ in range(int(epochs)):
        layers, damping = step(layers, damping, data)
    return _outcome(job, layers, started, epochs)
