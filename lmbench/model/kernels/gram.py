"""JMJᵀ, and products with the whitening M. The arrays are those of `passes`.

`factors` holds each layer's M in turn, and `ranks` says in what form: 0 for the matrix itself, and
r for M = gain·(I − BBᵀ), as the gain and then B with r columns. No `ranks` means M = I.
"""

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.kernels import inner, kernel
from lmbench.model.kernels.passes import deltas_of, inputs_of, matrix_of
from lmbench.model.kernels.products import multiply, multiply_by_tiles


@inner
def _whiten(factors: Array, rank: int, block: Array, out: Array) -> Array:
    """out ← M·block, for the first of the factors. Gives the others."""
    size = len(block)
    if not rank:
        multiply(factors[: size * size].reshape(size, size), block, out)
        return factors[size * size :]
    gain, basis = factors[0], factors[1 : 1 + size * rank].reshape(size, rank)
    parts = np.empty((rank, block.shape[1]), block.dtype)
    multiply(basis.T, block, parts)
    multiply(basis, parts, out)
    source, target = block.reshape(block.size), out.reshape(out.size)
    for i in range(len(target)):
        target[i] = gain * (source[i] - target[i])
    return factors[1 + size * rank :]


@kernel
def whiten(layout: Array, factors: Array, ranks: Array, vector: Array) -> None:
    """vector ← M·vector."""
    before = vector.copy()
    for index in range(len(layout)):
        layer = layout[index]
        factors = _whiten(factors, ranks[index], matrix_of(before, layer), matrix_of(vector, layer))


@kernel
def gram(
    layout: Array, factors: Array, ranks: Array, inputs: Array, deltas: Array, n_rows: int
) -> Array:
    """Σ (AMAᵀ) ∘ (DDᵀ) over the layers."""
    width, upper = inputs.shape[1], np.bool_(True)
    squares = np.zeros((3, width, width), inputs.dtype)
    flat = squares.reshape(3, width * width)
    for index in range(len(layout)):
        a, d = inputs_of(inputs, layout[index]), deltas_of(deltas, layout[index])
        whitened = a
        if len(ranks):
            whitened = np.empty_like(a)
            factors = _whiten(factors, ranks[index], a, whitened)
        multiply_by_tiles(a.T, whitened, squares[1], upper)
        multiply_by_tiles(d.T, d, squares[2], upper)
        total, of_inputs, of_deltas = flat[0], flat[1], flat[2]
        for i in range(len(total)):
            total[i] += of_inputs[i] * of_deltas[i]
    result = np.empty((n_rows, n_rows), inputs.dtype)
    for i in range(n_rows):
        for j in range(i + 1):
            result[i, j] = result[j, i] = squares[0, j, i]
    return result
