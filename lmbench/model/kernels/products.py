"""Products of small matrices.

BLAS first copies its operands into a packed order, which on a layer of 50 units takes nearly as
long as the arithmetic. `tile` works on them where they lie, with its sums held in registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lmbench.model.interfaces import Array
from lmbench.model.kernels import inner

# Six rows of 64 bytes fill twelve of AVX2's sixteen registers.
TILE_ROWS, TILE_BYTES = 6, 64
# The columns of a tile in float32, and of two in float64.
LANES = 16
# A left factor with more entries no longer stays in the cache, and packing pays.
MOST_UNPACKED = 16_384


@intrinsic
def tile(_: Any, a: Any, b: Any, out: Any, first_row: Any, column: Any) -> Any:
    """Set the tile of out = a·b that starts at this row and column.

    The rows of b and out are contiguous. Rows past the end repeat the last one.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *arrays, first_row, column = arguments
        a, b, out = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arrays, strict=False)
        )
        dtype = signature.args[0].dtype
        number = context.get_value_type(dtype)
        vector = ir.VectorType(number, 8 * TILE_BYTES // dtype.bitwidth)
        first_lane = ir.VectorType(ir.IntType(32), vector.count)(None)
        index, fused = first_row.type, ["contract"]

        def address(array: Any, row: Any, place: Any, kind: Any) -> Any:
            down, across = cgutils.unpack_tuple(builder, array.strides)
            offset = builder.add(builder.mul(row, down), builder.mul(place, across))
            return cgutils.pointer_add(builder, array.data, offset, kind.as_pointer())

        n_rows = cgutils.unpack_tuple(builder, out.shape)[0]
        depth = cgutils.unpack_tuple(builder, a.shape)[1]
        last = builder.sub(n_rows, index(1))
        rows = [builder.add(first_row, index(step)) for step in range(TILE_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, depth) as loop:
            right = builder.load(address(b, loop.index, column, vector), align=1)
            for row, total in zip(rows, sums, strict=True):
                entry = builder.load(address(a, row, loop.index, number))
                left = builder.insert_element(vector(None), entry, index(0))
                term = builder.fmul(
                    builder.shuffle_vector(left, left, first_lane), right, flags=fused
                )
                builder.store(builder.fadd(builder.load(total), term, flags=fused), total)
        for row, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), address(out, row, column, vector), align=1)

    return types.void(a, b, out, types.intp, types.intp), generate


@inner
def padded(n_columns: int) -> int:
    return -(-n_columns // LANES) * LANES


@inner
def multiply_by_tiles(a: Array, b: Array, out: Array) -> None:
    """out ← a·b, for as many rows and columns as `out` has: LANES columns or more.

    A column's result is the same to the bit wherever it stands.
    """
    n_rows, n_columns = out.shape
    width = TILE_BYTES // out.itemsize
    for start in range(0, n_columns, width):
        column = min(start, n_columns - width)
        for row in range(0, n_rows, TILE_ROWS):
            tile(a, b, out, row, column)  # type: ignore[call-arg]


@inner
def multiply(a: Array, b: Array, out: Array) -> None:
    """out ← a·b, by whichever is quicker."""
    if a.size > MOST_UNPACKED or b.shape[1] < LANES:
        np.dot(a, b, out)
    else:
        multiply_by_tiles(a, b, out)


@inner
def multiply_rows(a: Array, b: Array, out: Array) -> None:
    """out ← a·bᵀ, as sums along the rows of both, nine at a time."""
    if out.size > MOST_UNPACKED:
        np.dot(a, b.T, out)
        return
    zero, last_a, last_b = out.dtype.type(0), len(a) - 1, len(b) - 1
    for i0 in range(0, len(a), 3):
        i1, i2 = min(i0 + 1, last_a), min(i0 + 2, last_a)
        for j0 in range(0, len(b), 3):
            j1, j2 = min(j0 + 1, last_b), min(j0 + 2, last_b)
            s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = zero
            for k in range(a.shape[1]):
                x, y, z = b[j0, k], b[j1, k], b[j2, k]
                s00, s01, s02 = s00 + a[i0, k] * x, s01 + a[i0, k] * y, s02 + a[i0, k] * z
                s10, s11, s12 = s10 + a[i1, k] * x, s11 + a[i1, k] * y, s12 + a[i1, k] * z
                s20, s21, s22 = s20 + a[i2, k] * x, s21 + a[i2, k] * y, s22 + a[i2, k] * z
            out[i0, j0], out[i0, j1], out[i0, j2] = s00, s01, s02
            out[i1, j0], out[i1, j1], out[i1, j2] = s10, s11, s12
            out[i2, j0], out[i2, j1], out[i2, j2] = s20, s21, s22
