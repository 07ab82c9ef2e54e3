"""Named arrays as one table: NumPy's npz, and the rules that MATLAB's files share with it."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from lmbench.data import limits
from lmbench.data.read.columns import listed
from lmbench.data.read.table import Table, named, row_numbers
from lmbench.errors import InputError

LABELS = ("y", "target", "label", "labels")
SPLIT = ("x_train", "y_train", "x_test", "y_test")


def read_npz(path: Path) -> Table:
    try:
        with np.load(path) as file:
            arrays = {name: np.asarray(array) for name, array in file.items()}
    except ValueError as error:
        raise InputError(f"Save arrays of numbers or strings, not of objects ({error})") from error
    return arrays_table(arrays)


def arrays_table(arrays: dict[str, np.ndarray]) -> Table:
    """Arrays side by side; or, named as x_train and x_test are, the two parts of a split."""
    arrays, official_test = _with_parts_joined(arrays)
    labels = [name for name in arrays if name.lower() in LABELS]
    n_rows = max((len(array) for array in arrays.values() if array.ndim), default=0)
    others = [name for name, array in arrays.items() if array.shape[:1] != (n_rows,)]
    if not n_rows or set(labels) & set(others) or any(arrays[name].ndim > 1 for name in others):
        raise _unequal_rows(arrays)
    blocks = {name: a.reshape(n_rows, -1) for name, a in arrays.items() if name not in others}
    limits.check_cells(n_rows, sum(block.shape[1] for block in blocks.values()))
    for name, block in blocks.items():
        if block.dtype.kind in "cV":
            raise InputError(f"The array {name!r} holds {block.dtype}, not real numbers or text.")
    for name in labels:
        blocks[name] = _one_label_a_row(name, blocks[name])
    names = [
        name if block.shape[1] == 1 else f"{name}{position}"
        for name, block in blocks.items()
        for position in range(block.shape[1])
    ]
    native = [block.T.astype(block.dtype.newbyteorder("="), order="C") for block in blocks.values()]
    return Table(
        named(names, [pa.array(column) for block in native for column in block]),
        row_numbers(n_rows),
        target=labels[-1] if labels else None,
        official_test=official_test,
        notes=(f"Left out for their length: {listed(others)}",) if others else (),
        has_names=len(blocks) - len(labels) > 1,
    )


def _with_parts_joined(
    arrays: dict[str, np.ndarray],
) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
    parts = {name.lower(): array for name, array in arrays.items() if name.lower() in SPLIT}
    if len(parts) < len(SPLIT):
        return arrays, None
    x_train, y_train, x_test, y_test = (np.atleast_1d(parts[name]) for name in SPLIT)
    if (len(x_train), len(x_test)) != (len(y_train), len(y_test)):
        raise _unequal_rows(parts)
    if x_train.shape[1:] != x_test.shape[1:] or y_train.shape[1:] != y_test.shape[1:]:
        raise InputError("The training and test arrays differ in their columns.")
    rest = {name: array for name, array in arrays.items() if name.lower() not in SPLIT}
    whole = {"x": np.concatenate([x_train, x_test]), "y": np.concatenate([y_train, y_test])}
    return rest | whole, np.arange(len(whole["y"])) >= len(y_train)


def _unequal_rows(arrays: dict[str, np.ndarray]) -> InputError:
    shapes = listed([f"{name} {array.shape}" for name, array in arrays.items()]) or "none"
    return InputError(f"The arrays need the same number of rows: {shapes}.")


def _one_label_a_row(name: str, block: np.ndarray) -> np.ndarray:
    if block.shape[1] == 1:
        return block
    if not (np.isin(block, (0, 1)).all() and np.all(block.sum(axis=1) == 1)):
        raise InputError(f"The array {name!r} needs one label a row, or one-hot rows.")
    return block.argmax(axis=1)[:, None]
