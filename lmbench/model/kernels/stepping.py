"""Mini-batch LM's step, in few calls: on a small network each costs as much as a layer does."""

from typing import Any

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.kernels import inner, kernel
from lmbench.model.kernels.gram import gram, whiten
from lmbench.model.kernels.passes import sum_outer_products


@inner
def conjugate_gradients(
    matrix: Any, shift: float, right_side: Array, most_steps: int, tolerance: float
) -> Array:
    """Towards (matrix + shift·I)⁻¹·right_side from zero, down to this relative residual.

    Python may call this too, with any object that has `@` for the matrix.
    """
    solution, remainder, direction = np.zeros_like(right_side), right_side.copy(), right_side.copy()
    size = remainder @ remainder
    small_enough = max(tolerance**2 * size, 1e-36)
    for _ in range(most_steps):
        if size <= small_enough:
            break
        product = matrix @ direction
        product += shift * direction
        length = size / (direction @ product)
        solution += length * direction
        remainder -= length * product
        size, previous_size = remainder @ remainder, size
        direction = remainder + size / previous_size * direction
    return solution


@kernel
def damped_step(
    layout: Array,
    factors: Array,
    ranks: Array,
    inputs: Array,
    deltas: Array,
    residuals: Array,
    shift: float,
    weights: Array,
    pull: float,
    most_steps: int,
    tolerance: float,
) -> tuple[float, Array]:
    """‖u‖² and M·(Jᵀu + pull·w), for u = (JMJᵀ + shift·I)⁻¹r."""
    matrix = gram(layout, factors, ranks, inputs, deltas, len(residuals))
    u = conjugate_gradients(matrix, shift, residuals, most_steps, tolerance)
    step, share = sum_outer_products(layout, inputs, deltas, u), weights.dtype.type(pull)
    for i in range(len(step)):
        step[i] += share * weights[i]
    if len(ranks):
        whiten(layout, factors, ranks, step)
    return u @ u, step


@kernel
def advance(weights: Array, velocity: Array, minus_p: Array, momentum: float, eta: float) -> None:
    """v ← momentum·(v + p), and then w ← w + η·(p + v)."""
    keep, length = weights.dtype.type(momentum), weights.dtype.type(eta)
    for i in range(len(weights)):
        velocity[i] = keep * (velocity[i] - minus_p[i])
        weights[i] += length * (velocity[i] - minus_p[i])
