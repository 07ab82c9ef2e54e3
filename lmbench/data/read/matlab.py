"""MATLAB's .mat files up to version 7, through SciPy."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from scipy.io.matlab import MatlabOpaque, MatReadError

from lmbench.data import limits
from lmbench.data.read.arrays import arrays_table
from lmbench.data.read.table import Table
from lmbench.errors import InputError


def read_mat(path: Path) -> Table:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for _, shape, _ in _shapes(file):  # before anything is unpacked
                limits.check_cells(math.prod(shape), 1)
            variables = scipy.io.loadmat(file)
    except InputError:
        raise
    except NotImplementedError as error:
        raise InputError("This is MATLAB's format 7.3. Save it with `save -v7`.") from error
    except (MatReadError, ValueError, TypeError, IndexError) as error:
        raise InputError(f"Can't read it as a MATLAB file: {error}") from error
    named = {name: value for name, value in variables.items() if not name.startswith("__")}
    return arrays_table(_examples_as_rows(dict(_arrays(named))))


def _shapes(file: Any) -> list[tuple[str, tuple[int, ...], str]]:
    try:
        return scipy.io.whosmat(file)
    except TypeError as error:  # MATLAB's objects have no shape
        raise _objects_error() from error


def _objects_error() -> InputError:
    return InputError(
        "It holds a MATLAB table, string or categorical array, which only MATLAB can read. "
        "Save plain matrices, or use `writetable`."
    )


def _arrays(variables: dict[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    """Plain arrays. A struct gives its fields, and a cell array its numbers or strings."""
    for name, value in variables.items():
        if isinstance(value, MatlabOpaque):
            raise _objects_error()
        if scipy.sparse.issparse(value):
            limits.check_cells(math.prod(value.shape), 1)
            yield name, value.toarray()
        elif value.dtype.names and value.size == 1:
            yield from _arrays({field: value[field].item() for field in value.dtype.names})
        elif value.dtype == object:
            if not all(map(_is_one_value, value.flat)):
                raise InputError(f"The cell array {name!r} needs one number or string a cell.")
            cells = [cell.item() if cell.size else "" for cell in value.flat]
            yield name, np.reshape(cells, value.shape)
        else:
            yield name, value


def _is_one_value(cell: object) -> bool:
    return isinstance(cell, np.ndarray) and cell.size < 2 and not cell.dtype.hasobject


def _examples_as_rows(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """MATLAB has no vectors, only matrices, and its toolboxes often keep an example a column."""
    shapes = [array.shape for array in arrays.values() if array.size > 1]
    if len(shapes) == 1 and shapes[0][0] == 1:  # a single example
        return arrays
    vectors = {name: a.ravel() for name, a in arrays.items() if a.size == max(a.shape, default=1)}
    matrices = {name: array for name, array in arrays.items() if name not in vectors}
    lengths = {len(vector) for vector in vectors.values()}
    rows = {len(matrix) for matrix in matrices.values()}
    rows_fit = len(rows) < 2 and max(lengths, default=0) <= max(rows, default=0)
    if len({shape[-1] for shape in shapes}) == 1 and not rows_fit:
        matrices = {name: np.moveaxis(matrix, -1, 0) for name, matrix in matrices.items()}
    return arrays | vectors | matrices
