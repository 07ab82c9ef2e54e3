"""The target's cells: one column or several in one-hot form, and the rows that have no label."""

import os
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lmbench.data.read.cells import Cells, read_categories, read_column
from lmbench.data.read.columns import Column, listed
from lmbench.data.read.leaks import flag_value
from lmbench.data.read.table import Table
from lmbench.data.read.target import settle_task
from lmbench.data.schema import LabelType
from lmbench.errors import InputError


def read_target(cells: Cells, task: str | None) -> tuple[Column, LabelType, np.ndarray]:
    """The labels, what their cells were, and which rows have one."""
    raw = read_column(
        replace(cells, kind="numeric" if task == "regress" else cells.kind, is_target=True)
    )
    assert raw is not None
    if not (labelled := ~raw.missing).any():
        raise InputError(f"The target {raw.name!r} is empty. Name another with --target.")
    target = settle_task(replace(raw, values=raw.known), task)
    if cells.are_numbers or not target.is_categorical:
        return target, "number", labelled
    if not raw.is_categorical:
        return _as_written(target, cells, labelled), "number", labelled
    is_boolean = {level.lower() for level in target.levels} == {"false", "true"}
    is_declared = pa.types.is_dictionary(cells.values.type)
    return target, "boolean" if is_boolean and not is_declared else "text", labelled


def _as_written(target: Column, cells: Cells, labelled: np.ndarray) -> Column:
    """Numeric classes get back their zeros and plus signs, so that predictions show them."""
    rows = np.flatnonzero(labelled)[np.unique(target.values, return_index=True)[1]]
    written = [str(cells.values[int(row)]).strip() for row in rows]
    all_decimal = all(re.fullmatch(r"-?\d+\.\d+", text) for text in written)
    levels = [
        text
        if (all_decimal and float(text) == float(plain)) or re.fullmatch(r"[+0]\d+", text)
        else plain
        for text, plain in zip(written, target.levels, strict=True)
    ]
    return replace(target, field=replace(target.field, levels=tuple(levels)))


def one_hot_cells(table: Table, names: tuple[str, ...]) -> Cells:
    """One column of classes, named by what the one-hot columns' names don't share."""
    marks = []
    for name in names:
        cells = Cells(name, table.columns[name], table.rows, table.decimal)
        column = read_categories(cells)
        marks.append(np.array([*map(flag_value, column.levels), -1], np.int8)[column.values])
        if (wrong := marks[-1] < 0).any():
            raise cells.error(wrong.argmax(), "is neither 0 nor 1, as a one-hot target must be.")
    if (wrong := np.sum(marks, axis=0) != 1).any():
        raise InputError(
            f"Row {table.rows[wrong.argmax()]} doesn't set exactly one of {listed(names)}, as a "
            "one-hot target must."
        )
    prefix = re.sub(r"[^\W_]*$", "", os.path.commonprefix(list(names)))  # noqa: RUF071 (no paths)
    prefix = "" if prefix in (*names, "column ") else prefix
    labels = pa.array([name.removeprefix(prefix) for name in names])
    values = pa.chunked_array([labels.take(np.argmax(marks, axis=0))])
    name = re.sub(r"[\W_]+$", "", prefix) or ",".join(names)
    return Cells(name, values, table.rows, ".", "categorical")


def labelled_rows(table: Table, labelled: np.ndarray) -> Table:
    lacking = table.rows[~labelled]
    note = f"Left out for lack of a label: {len(lacking):,} of {len(labelled):,} rows"
    mask = pa.array(labelled)
    return replace(
        table,
        columns={name: column.filter(mask) for name, column in table.columns.items()},
        rows=table.rows[labelled],
        official_test=None if table.official_test is None else table.official_test[labelled],
        weights=None if table.weights is None else table.weights[labelled],
        notes=(*table.notes, f"{note} ({listed([str(row) for row in lacking], 6)})"),
    )
