"""The whitening's dense factors, from a sample of each layer's inputs in the form of `passes`."""

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.kernels import inner, kernel
from lmbench.model.kernels.products import multiply_rows

# The length of a vectorised loop's body. What is left over goes one number at a time.
UNROLLED = 32


@kernel
def cap_outlying_columns(inputs: Array, most_times_mean: float) -> bool:
    """Shorten each column whose squared length exceeds this multiple of the geometric mean.

    False if any has overflowed.
    """
    squares, logs = np.zeros(inputs.shape[1], inputs.dtype), 0.0
    for unit in range(len(inputs)):
        for example in range(len(squares)):
            squares[example] += inputs[unit, example] * inputs[unit, example]
    for square in squares:
        if not square < 1e30:
            return False
        logs += np.log(square)
    most = most_times_mean * np.exp(logs / len(squares))
    for example in range(len(squares)):
        if squares[example] > most:
            for unit in range(len(inputs)):
                inputs[unit, example] *= np.sqrt(most / squares[example])
    return True


@inner
def _invert(matrix: Array) -> None:
    """Gauss-Jordan in place, with no pivoting: the matrix is positive definite, beside zeros."""
    pivot_row = np.empty(matrix.shape[1], matrix.dtype)
    for k in range(len(matrix)):
        reciprocal = matrix.dtype.type(1) / matrix[k, k]
        matrix[k, k] = 1
        for j in range(len(pivot_row)):
            pivot_row[j] = matrix[k, j] * reciprocal
        for i in range(len(matrix)):
            entry = matrix[i, k]
            for j in range(len(pivot_row)):
                matrix[i, j] -= entry * pivot_row[j]
            matrix[i, k] = -entry * reciprocal
        for j in range(len(pivot_row)):
            matrix[k, j] = pivot_row[j]


@kernel
def dense_factor(block: Array, floor: float) -> tuple[float, Array]:
    """The gain and entries of M = gain·floor·(C + floor·I)⁻¹, where C's mean eigenvalue is 1."""
    size = len(block)
    entries = np.empty((size, size), block.dtype)
    multiply_rows(block, block, entries)
    trace = 0.0
    for i in range(size):
        trace += entries[i, i]
    shifted = np.zeros((size, -(-size // UNROLLED) * UNROLLED), block.dtype)
    scale = block.dtype.type(size / trace)
    for i in range(size):
        for j in range(size):
            shifted[i, j] = scale * entries[i, j]
        shifted[i, i] += floor
    _invert(shifted)
    kept = float(size)
    for i in range(size):
        kept -= floor * shifted[i, i]
    scale = block.dtype.type(size / kept / 2)
    for i in range(size):
        for j in range(size):
            entries[i, j] = scale * (shifted[i, j] + shifted[j, i])
    return size / kept / floor, entries.reshape(entries.size)
