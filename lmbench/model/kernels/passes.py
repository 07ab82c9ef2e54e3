"""Passes through a network.

Kernels keep a row for each unit and a column for each example, padded to whole tiles, so that
narrow layers waste nothing. `inputs` stacks every layer's Aᵀ and ends in the scores. `deltas`
stacks every layer's Dᵀ, and its padding is zero. `layout` has a row for each layer; see `Network`.
"""

import numpy as np

from lmbench.model.activations import ACTIVATIONS
from lmbench.model.interfaces import Array
from lmbench.model.kernels import inner, kernel
from lmbench.model.kernels.products import (
    LANES,
    multiply,
    multiply_by_tiles,
    multiply_rows,
    padded,
)

RELU = ACTIVATIONS.index("relu")


@inner
def matrix_of(vector: Array, layer: Array) -> Array:
    return vector[layer[2] : layer[2] + layer[0] * layer[1]].reshape(layer[0], layer[1])


@inner
def inputs_of(inputs: Array, layer: Array) -> Array:
    return inputs[layer[3] : layer[3] + layer[0]]


@inner
def outputs_of(inputs: Array, layer: Array) -> Array:
    return inputs[layer[3] + layer[0] : layer[3] + layer[0] + layer[1]]


@inner
def deltas_of(deltas: Array, layer: Array) -> Array:
    return deltas[layer[4] : layer[4] + layer[1]]


@inner
def _tanh(x: float) -> float:
    """The C library's takes one number at a time. This is Lambert's continued fraction for
    tanh(x/32), doubled five times; it vectorises, and is right to rounding."""
    x = (-20.0 if x < -20 else 20.0 if x > 20 else x) / 32
    s = x * x
    p = x * (1 + s * (2 / 15 + s * (2 / 585 + s * (4 / 225_225))))
    q = 1 + s * (7 / 15 + s * (1 / 39 + s * (2 / 6435 + s * (1 / 2_027_025))))
    for _ in range(5):
        p, q = 2 * p * q, p * p + q * q
    return p / q


@inner
def _activate(activation: int, sums: Array) -> None:
    flat, zero = sums.reshape(sums.size), sums.dtype.type(0)
    if activation == RELU:
        for i in range(len(flat)):
            # A product, since a branch becomes a masked store, which is slow on AMD.
            flat[i] *= flat[i] > zero
    else:
        for i in range(len(flat)):
            flat[i] = _tanh(flat[i])


@inner
def _times_slope(activation: int, outputs: Array, changes: Array) -> None:
    y, flat = outputs.reshape(outputs.size), changes.reshape(changes.size)
    zero, one = y.dtype.type(0), y.dtype.type(1)
    if activation == RELU:
        for i in range(len(flat)):
            flat[i] *= y[i] > zero
    else:
        for i in range(len(flat)):
            flat[i] *= one - y[i] * y[i]


@inner
def _by_example(block: Array, n_examples: int) -> Array:
    turned = np.empty((n_examples, len(block)), block.dtype)
    for unit in range(len(block)):
        for example in range(n_examples):
            turned[example, unit] = block[unit, example]
    return turned


@inner
def _gather(features: Array, rows: Array, inputs: Array) -> None:
    """A tile's columns at a time, so that each line of the cache is written once."""
    places = np.empty(LANES, np.uintp)
    for start in range(0, len(rows), LANES):
        for lane in range(LANES):
            places[lane] = rows[min(start + lane, len(rows) - 1)]
        for unit in range(features.shape[1]):
            for lane in range(LANES):
                inputs[unit, np.uintp(start + lane)] = features[places[lane], unit]


@kernel
def forward(
    layout: Array, activation: int, weights: Array, features: Array, rows: Array, exact: bool
) -> tuple[Array, Array]:
    """`inputs`, and the scores with a row for each of `rows`.

    If `exact`, a row's scores don't depend on the other rows, even in their last bit.
    """
    last, width = layout[-1], padded(len(rows))
    inputs = np.empty((last[3] + last[0] + last[1], width), weights.dtype)
    _gather(features, rows, inputs)
    for index in range(len(layout)):
        layer = layout[index]
        a, outputs = inputs_of(inputs, layer), outputs_of(inputs, layer)
        for example in range(width):
            a[len(a) - 1, example] = 1
        if exact:
            multiply_by_tiles(matrix_of(weights, layer).T, a, outputs)
        else:
            multiply(matrix_of(weights, layer).T, a, outputs)
        if index < len(layout) - 1:
            _activate(activation, outputs)
    return inputs, _by_example(outputs_of(inputs, last), len(rows))


@kernel
def select(inputs: Array, examples: Array) -> Array:
    """The columns of these examples."""
    chosen = np.empty((len(inputs), padded(len(examples))), inputs.dtype)
    for unit in range(len(inputs)):
        source, target = inputs[unit], chosen[unit]
        for place in range(len(examples)):
            target[place] = source[np.uintp(examples[place])]
        for place in range(len(examples), len(target)):
            target[np.uintp(place)] = 0
    return chosen


@kernel
def backward(
    layout: Array, activation: int, weights: Array, inputs: Array, by_scores: Array
) -> Array:
    """`deltas`, from the derivatives by the scores, which have a row for each example."""
    last = layout[-1]
    deltas = np.empty((last[4] + last[1], inputs.shape[1]), weights.dtype)
    top = deltas_of(deltas, last)
    for unit in range(len(top)):
        for example in range(top.shape[1]):
            top[unit, example] = by_scores[example, unit] if example < len(by_scores) else 0
    for index in range(len(layout) - 1, 0, -1):
        layer, below = layout[index], layout[index - 1]
        without_biases = matrix_of(weights, layer)[:-1]
        multiply(without_biases, deltas_of(deltas, layer), deltas_of(deltas, below))
        _times_slope(activation, outputs_of(inputs, below), deltas_of(deltas, below))
    return deltas


@kernel
def root_rows(
    layout: Array,
    activation: int,
    weights: Array,
    inputs: Array,
    losses: Array,
    derivatives: Array,
    examples: Array,
) -> tuple[Array, Array, Array, Array]:
    """Those of the examples that have a loss, with their `inputs`, `deltas` and √loss."""
    kept, roots = np.empty_like(examples), np.empty(len(examples), weights.dtype)
    slopes, count = np.empty((len(examples), derivatives.shape[1]), weights.dtype), 0
    for example in examples:
        if not losses[example] <= 0:  # NaN must show, and rounding may give a little below 0
            kept[count], roots[count] = example, np.sqrt(losses[example])
            for output in range(slopes.shape[1]):
                slopes[count, output] = derivatives[example, output] * (0.5 / roots[count])
            count += 1
    if count < len(losses):
        inputs = select(inputs, kept[:count])
    deltas = backward(layout, activation, weights, inputs, slopes[:count])
    return kept[:count], inputs, deltas, roots[:count]


@kernel
def sum_outer_products(layout: Array, inputs: Array, deltas: Array, factors: Array) -> Array:
    """Aᵀ(factors ∘ D) of every layer, as a flat vector. No `factors` means ones."""
    if len(factors):
        scaled = np.zeros_like(deltas)
        for unit in range(len(deltas)):
            for example in range(len(factors)):
                scaled[unit, example] = deltas[unit, example] * factors[example]
        deltas = scaled
    last = layout[-1]
    total = np.empty(last[2] + last[0] * last[1], inputs.dtype)
    for index in range(len(layout)):
        layer = layout[index]
        multiply_rows(inputs_of(inputs, layer), deltas_of(deltas, layer), matrix_of(total, layer))
    return total


@kernel
def tangent(
    layout: Array, activation: int, weights: Array, inputs: Array, move: Array, n_examples: int
) -> Array:
    """The derivative of the scores along a move of the weights, with a row for each example."""
    change = inputs[:0]
    for index in range(len(layout)):
        layer = layout[index]
        direct = np.empty((layer[1], inputs.shape[1]), weights.dtype)
        multiply(matrix_of(move, layer).T, inputs_of(inputs, layer), direct)
        if index:
            _times_slope(activation, outputs_of(inputs, layout[index - 1]), change)
            passed_on = np.empty_like(direct)
            multiply(matrix_of(weights, layer)[:-1].T, change, passed_on)
            for unit in range(len(direct)):
                for example in range(direct.shape[1]):
                    direct[unit, example] += passed_on[unit, example]
        change = direct
    return _by_example(change, n_examples)
