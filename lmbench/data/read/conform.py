"""Reading a new table as its schema says. Nothing here depends on which rows come together."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data.read.cells import Cells, joined_texts, read_categories, read_column, typed_numbers
from lmbench.data.read.columns import listed
from lmbench.data.read.labels import one_hot_cells
from lmbench.data.read.matrix import as_table, numeric_matrix
from lmbench.data.read.spelling import MISSING, plain_spelling
from lmbench.data.read.table import Table
from lmbench.data.schema import Field, Schema
from lmbench.data.values import UNSEEN, Values, side_by_side
from lmbench.errors import InputError


def conform(schema: Schema, source: Any) -> Values:
    is_plain = all(field.kind == "numeric" and not field.offset for field in schema.fields)
    numbers = numeric_matrix(source) if is_plain else None
    if numbers is not None and numbers.shape[1] == len(schema.fields):
        return Values(numbers, side_by_side([], len(numbers)), ())
    table = matched(schema, as_table(source))
    if lacking := [name for name in schema.features if name not in table.columns]:
        raise InputError(
            f"The column{'s' * (len(lacking) > 1)} {listed(list(map(repr, lacking)))} of the "
            f"training data {'are' if len(lacking) > 1 else 'is'} missing. "
            f"The columns here are {listed(list(table.columns), 30)}."
        )
    numeric, nominal, texts = [], [], []
    for field in schema.fields:
        cells = cells_of(schema, table, field)
        if field.kind == "text":
            texts.append(cells)
        elif field.kind == "categorical":
            nominal.append(_codes(field, cells))
        else:
            numeric.append(_numbers(field, cells))
    n_rows = len(table.rows)
    return Values(side_by_side(numeric, n_rows), side_by_side(nominal, n_rows), joined_texts(texts))


def read_labels(schema: Schema, table: Table) -> tuple[np.ndarray, np.ndarray, Cells] | None:
    """The target of a matched table, which rows have none, and its cells."""
    if not (label := schema.label) or not set(schema.one_hot or [label.name]) <= {*table.columns}:
        return None
    cells = (
        one_hot_cells(table, schema.one_hot) if schema.one_hot else cells_of(schema, table, label)
    )
    if not schema.classes:
        y = _numbers(label, cells).astype(np.float64)
        return y, np.isnan(y), cells
    y = _codes(replace(label, levels=(*label.levels, None)), cells).astype(np.intp)
    missing = y == len(label.levels)
    return np.where(missing, UNSEEN, y), missing, cells


def matched(schema: Schema, table: Table) -> Table:
    """The table under the schema's names: by name in any letter case, or else by position."""
    if not schema.has_names and table.columns.keys().isdisjoint(schema.columns):
        table = replace(table, has_names=False)
    if table.sparse:
        return table.aligned(schema.columns, schema.target)
    if table.has_names:
        known = set(schema.columns)
        wanted = {name.casefold(): name for name in schema.columns if name not in table.columns}
        alike = {
            wanted[name.casefold()]: column
            for name, column in table.columns.items()
            if name.casefold() in wanted and name not in known
        }
        return replace(table, columns=table.columns | alike)
    unlabelled = [name for name in schema.columns if name not in (schema.target, *schema.one_hot)]
    features = list(filter(set(schema.features).__contains__, schema.columns))
    for names in (schema.columns, unlabelled, features):
        if len(names) == len(table.columns):
            return replace(table.aligned(names, schema.target), has_names=True)
    raise InputError(
        f"There are {len(table.columns):,} columns and no header, where the training data has "
        f"{len(schema.columns):,}, or {len(unlabelled):,} without its target."
    )


def cells_of(schema: Schema, table: Table, field: Field) -> Cells:
    values = table.columns[field.name]
    # A file that shows another decimal mark than the training file did is taken at its word.
    decimal = field.decimal if table.decimal in (None, schema.decimal) else table.decimal
    is_text = pa.types.is_string(values.type) or pa.types.is_large_string(values.type)
    # But a point is also what a reader says where it has seen no mark.
    if field.decimal == "," and is_text and pc.any(pc.match_substring(values, ",")).as_py():
        decimal = ","
    return Cells(
        field.name,
        values,
        table.rows,
        decimal or table.decimal,
        "numeric",
        words_are_gaps=field.words_are_gaps,
        day_first=field.day_first,
    )


def _numbers(field: Field, cells: Cells) -> np.ndarray:
    if cells.values.null_count == len(cells.rows):
        return np.full(len(cells.rows), np.nan)
    if pa.types.is_boolean(cells.values.type):
        cells = replace(cells, values=cells.values.cast(pa.uint8()))
    column = typed_numbers(cells, offset=0) if cells.are_numbers else read_column(cells)
    assert column is not None
    if column.field.kind != field.kind and not (missing := column.missing).all():
        kind = "date" if field.kind == "date" else "number"
        raise cells.error(missing.argmin(), f"is not a {kind}, as it is in the training data.")
    if column.field.tick != field.tick:
        ratio = Fraction(column.field.tick, field.tick)
        return column.values.astype(float) * ratio.numerator / ratio.denominator - field.offset
    if field.offset and cells.are_numbers:
        return typed_numbers(cells, field.offset).values
    return column.values - np.float64(field.offset) if field.offset else column.values


def _codes(field: Field, cells: Cells) -> np.ndarray:
    column = read_categories(cells, exact=True)
    return np.array(level_codes(field.levels, (*column.levels, None)), np.int32)[column.values]


def level_codes(levels: tuple[str | None, ...], labels: Iterable[str | None]) -> list[int]:
    """Each label's place among the levels: as it is written, as a gap, or by what it means."""
    place = {level: code for code, level in enumerate(levels)}
    by_meaning: dict[object, int] = {}
    for code, level in enumerate(levels):
        if level is not None:
            by_meaning[_meaning(level)] = UNSEEN if _meaning(level) in by_meaning else code

    def code_of(label: str | None) -> int:
        if label in place:
            return place[label]
        if label is None or label.lower() in MISSING:
            return place.get(None, UNSEEN)
        return by_meaning.get(_meaning(label), UNSEEN)

    return [code_of(label) for label in labels]


def _meaning(label: str) -> object:
    try:
        return float(label.replace(",", "."))
    except ValueError:
        return plain_spelling(label)
