"""JMJᵀ, and products with the whitening M. The arrays are those of `passes`.

`factors` holds each layer's M in turn, and `ranks` says in what form: 0 for the matrix itself, and
r for M = gain·(I − BBᵀ), as the gain and then B with r columns. No `ranks` means M = I.
"""

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.kernels import inner, kernel
from lmbench.model.kernels.passes import deltas_of, inputs_of, matrix_of
from lmbench.model.kernels.products import LANES, multiply, multiply_by_tiles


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
    whitened = np.empty_like(inputs) if len(ranks) else inputs
    for index in range(len(ranks)):
        layer = layout[index]
        factors = _whiten(
            factors, ranks[index], inputs_of(inputs, layer), inputs_of(whitened, layer)
        )
    result = np.empty((n_rows, n_rows), inputs.dtype)
    # A strip of columns at a time, down to the diagonal: it stays in the nearest cache.
    strips = np.empty((3, inputs.shape[1], LANES), inputs.dtype)
    total, of_inputs, of_deltas = strips[0].ravel(), strips[1].ravel(), strips[2].ravel()
    for start in range(0, n_rows, LANES):
        end = min(start + LANES, n_rows)
        for i in range(end * LANES):
            total[i] = 0
        for index in range(len(layout)):
            layer = layout[index]
            a, d = inputs_of(inputs, layer), deltas_of(deltas, layer)
            multiply_by_tiles(a.T, inputs_of(whitened, layer)[:, start:], strips[1, :end])
            multiply_by_tiles(d.T, d[:, start:], strips[2, :end])
            for i in range(end * LANES):
                total[i] += of_inputs[i] * of_deltas[i]
        for j in range(start, end):
            for i in range(j + 1):
                result[i, np.uintp(j)] = result[np.uintp(j), i] = strips[0, i, np.uintp(j - start)]
    return result
