"""Which column is the target, which are features, and which would spoil the benchmark."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data.entries import CatalogEntry
from lmbench.data.read.cells import Cells, Kind, read_column
from lmbench.data.read.columns import Column, Examples, find_column, listed
from lmbench.data.read.leaks import is_named_as_target, is_row_id, recodes_target
from lmbench.data.read.table import Table
from lmbench.errors import InputError


def interpret(table: Table, entry: CatalogEntry, target: str | None) -> Examples:
    if len(table.rows) < 2:
        raise InputError("There are no data rows, or only one.")
    names = table.columns.keys()
    split_column = entry.split_column and find_column(entry.split_column, names)
    dropped = [find_column(name, names) for name in entry.drop] + list(table.ignored)
    kinds: dict[str, Kind] = {find_column(name, names): "numeric" for name in entry.numeric}
    kinds |= {find_column(name, names): "categorical" for name in entry.categorical}
    candidates = [name for name in names if name not in dropped and name != split_column]
    if not candidates:
        raise InputError("There are no columns.")
    target = find_column(target or entry.target or table.target or candidates[-1], names)

    def cells(name: str) -> Cells:
        decimal = entry.decimal or table.decimal
        return Cells(
            name, table.columns[name], table.rows, decimal, kinds.get(name), name == target
        )

    labels, table = _labelled_rows(cells(target), table)
    examples = Examples(
        target=labels,
        features=[],
        n_columns=len(names - {target, split_column}),
        official_test=_is_test(cells(split_column)) if split_column else table.official_test,
        notes=table.notes,
    )
    others = [cells(name) for name in candidates if name != target]
    if entry.scaling == "text":
        note = f"Text: {listed([column.name for column in others])}"
        return replace(examples, texts=_texts(others), notes=(*table.notes, note))
    features, left_out = _features(others, labels)
    left_out["as asked"] = [name for name in dropped if name not in (target, *table.ignored)]
    left_out["as the source asks"] = [name for name in table.ignored if name != target]
    notes = [f"Left out {why}: {listed(which)}" for why, which in left_out.items() if which]
    if telling := [column.name for column in features if recodes_target(column, labels)]:
        notes.append(f"Kept, though it gives the class away: {listed(telling)}")
    return replace(examples, features=features, notes=(*table.notes, *notes))


def _features(columns: list[Cells], labels: Column) -> tuple[list[Column], dict[str, list[str]]]:
    """The columns to learn from, and the names of the others by reason."""
    features = []
    left_out: dict[str, list[str]] = {}
    for raw in columns:
        column = read_column(raw)
        if reason := _reason_to_leave_out(column, labels, trusted=raw.kind is not None):
            left_out.setdefault(reason, []).append(raw.name)
        elif column:
            features.append(column)
    return features, left_out


def _labelled_rows(cells: Cells, table: Table) -> tuple[Column, Table]:
    """The target and the table, without the rows that have no label."""
    target = read_column(cells)
    assert target is not None
    labelled = ~_is_missing(target)
    if labelled.all():
        return target, table
    if not labelled.any():
        raise InputError(f"The target {target.name!r} is empty. Name another with --target.")
    lacking = table.rows[~labelled]
    note = f"Left out for lack of a label: {len(lacking):,} of {len(labelled):,} rows"
    mask = pa.array(labelled)
    return replace(target, values=target.values[labelled]), replace(
        table,
        columns={name: column.filter(mask) for name, column in table.columns.items()},
        rows=table.rows[labelled],
        official_test=None if table.official_test is None else table.official_test[labelled],
        notes=(*table.notes, f"{note} ({listed([str(row) for row in lacking], 6)})"),
    )


def _is_missing(column: Column) -> np.ndarray:
    return np.isnan(column.values) if column.levels is None else column.values < 0


def _is_test(cells: Cells) -> np.ndarray:
    column = read_column(replace(cells, kind="categorical"))
    assert column is not None
    parts = np.array([*(level.lower() for level in column.levels or ()), ""])[column.values]
    if (wrong := ~np.isin(parts, ["train", "test"])).any():
        raise cells.error(wrong.argmax(), "is neither train nor test.")
    return parts == "test"


def _texts(columns: list[Cells]) -> tuple[str, ...]:
    if len(columns) != 1 or pa.types.is_nested(columns[0].values.type):
        found = listed([column.name for column in columns]) or "none"
        raise InputError(f"`scaling: text` needs one column of text beside the target: {found}.")
    return tuple(text or "" for text in pc.cast(columns[0].values, pa.large_string()).to_pylist())


def _reason_to_leave_out(column: Column | None, target: Column, trusted: bool) -> str | None:
    if column is None:
        return "as names or free text"
    missing = _is_missing(column)
    if missing.all():
        return "as empty"
    if trusted:
        return None
    if is_named_as_target(column.name, target.name) and recodes_target(column, target):
        return "as a copy of the target"
    if column.is_date or column.levels is not None:
        return None
    known = ~missing if missing.any() else slice(None)
    is_id = is_row_id(column.name, column.values[known], target.values[known])
    return "as row ids" if is_id else None
