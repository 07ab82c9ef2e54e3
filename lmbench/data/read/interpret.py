"""From a table to its labelled rows: the target, the features, and what the split goes by."""

import contextlib
import re
from dataclasses import replace

import pyarrow as pa

from lmbench.data.dataset import Reading
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.assemble import Examples
from lmbench.data.read.cells import Cells, joined_texts, read_column
from lmbench.data.read.columns import Column, find_column, listed, typed
from lmbench.data.read.features import Choice, ask_about_leaks, choose_features
from lmbench.data.read.labels import labelled_rows, one_hot_cells, read_target
from lmbench.data.read.leaks import is_saved_index
from lmbench.data.read.roles import Roles, settle_roles
from lmbench.data.read.split_columns import read_groups, read_is_test, read_times
from lmbench.data.read.table import Table
from lmbench.data.read.target import guess_target
from lmbench.data.schema import Field, Schema
from lmbench.errors import InputError


class _Reader:
    """Reads each column of a table once, whether to find the target or as a feature."""

    def __init__(self, table: Table, entry: CatalogEntry, roles: Roles) -> None:
        self.table, self.entry, self.roles = table, entry, roles
        self._read: dict[str, Column | None] = {}

    def cells(self, name: str) -> Cells:
        table, kind = self.table, self.roles.kinds.get(name)
        decimal, lenient = self.entry.decimal or table.decimal, kind == "numeric"
        if not kind and table.declared and pa.types.is_dictionary(table.columns[name].type):
            kind = "categorical"
        return Cells(name, table.columns[name], table.rows, decimal, kind, words_are_gaps=lenient)

    def read(self, cells: Cells) -> Column | None:
        if cells.name not in self._read:
            self._read[cells.name] = read_column(cells)
        return self._read[cells.name]

    def peek(self, name: str) -> Column | None:
        """A fault may lie in a row with no label, such as a row of totals, and can wait."""
        with contextlib.suppress(InputError):
            return self.read(self.cells(name))
        if name in (*self.roles.drop, *self.table.ignored, self.roles.group):
            return None
        column = read_column(replace(self.cells(name), kind="numeric", words_are_gaps=True))
        return None if column is None or column.is_empty else column


def interpret(table: Table, entry: CatalogEntry, reading: Reading) -> Examples:
    if len(table.rows) < 2:
        raise InputError("There are no data rows, or only one.")
    names = list(table.columns)
    reader = _Reader(table, entry, roles := settle_roles(names, entry, reading))
    left_out = {name: "as the source asks" for name in table.ignored if name not in roles.keep}
    left_out |= dict.fromkeys(roles.drop, "as asked")
    left_out |= {roles.group: "as the group column"} if roles.group else {}
    free = [name for name in names if name not in left_out and name != roles.split]
    chosen, is_guess = _target_names(reader, names, free)
    one_hot = chosen if len(chosen) > 1 else ()
    label_cells = one_hot_cells(table, one_hot) if one_hot else reader.cells(chosen[0])

    target, label_type, labelled = read_target(label_cells, roles.task)
    if label_type == "number" and target.is_categorical and not label_cells.are_numbers:
        # In a format that has a type for numbers, a label such as "007" is text by choice.
        label_type = "text" if any(reader.cells(name).are_numbers for name in free) else "number"
    if not labelled.all():
        reader = _Reader(table := labelled_rows(table, labelled), entry, roles)
    columns = [reader.cells(name) for name in free if name not in chosen]
    if entry.scaling == "text":
        choice = _one_text(columns)
    else:
        choice = choose_features(
            columns, target, names, roles.keep, table.declared, table.has_names, reader.read
        )
    if is_guess and choice.one_hot and len(target.levels) == 2:
        family = [name for name in names if name in (*choice.one_hot, target.name)]
        raise InputError(
            f"The columns {listed(family, None)} look like one label in one-hot form. If they are "
            f"the target, add --target {','.join(typed(name, names) for name in family)}; if not, "
            "name the column that is."
        )
    ask_about_leaks(choice, target, names, roles.group, roles.time)
    is_test = read_is_test(reader.cells(roles.split)) if roles.split else table.official_test
    return Examples(
        target=target,
        features=choice.features,
        texts=joined_texts(choice.texts),
        schema=Schema(
            tuple(Field(cells.name, "text") for cells in choice.texts),
            tuple(names),
            label_type=label_type,
            one_hot=one_hot,
            has_names=table.has_names,
            decimal=table.decimal,
        ),
        n_columns=len({*names} - {*chosen, roles.split}),
        n_classes=roles.n_classes,
        left_out={n: why for n, why in (left_out | choice.left_out).items() if n not in chosen},
        notes=(*table.notes, *choice.notes),
        official_test=is_test,
        weights=table.weights,
        groups=read_groups(reader.cells(roles.group)) if roles.group else None,
        times=read_times(reader.cells(roles.time)) if roles.time else None,
    )


def interpret_features(table: Table, target: Column) -> Examples:
    """A table whose target is given apart from it."""
    names = tuple(table.columns)
    columns = [Cells(name, table.columns[name], table.rows, table.decimal) for name in names]
    choice = choose_features(columns, target, names, has_names=table.has_names)
    texts = tuple(Field(cells.name, "text") for cells in choice.texts)
    return Examples(
        target=target,
        features=choice.features,
        texts=joined_texts(choice.texts),
        schema=Schema(texts, names, has_names=table.has_names, decimal=table.decimal),
        n_columns=len(names),
        left_out=choice.left_out,
        notes=tuple(choice.notes),
    )


def _target_names(
    reader: _Reader, names: list[str], free: list[str]
) -> tuple[tuple[str, ...], bool]:
    """The target's columns, and whether only its place speaks for it."""
    if reader.roles.target or reader.table.target:
        return reader.roles.target or (find_column(str(reader.table.target), names),), False
    has_names = reader.table.has_names
    free = [name for name in free if not is_saved_index(name, reader.peek, has_names)]
    while free and re.fullmatch(r"(column|Unnamed:) \d+", free[-1]):  # after a trailing separator
        if not (last := reader.peek(free[-1])) or not last.is_empty:
            break
        free.pop()
    if not free:
        raise InputError("There are no columns.")
    if reader.table.declared:
        return (free[-1],), False
    named = guess_target(names, free, reader.peek, reader.roles)
    return named or (free[-1],), not named


def _one_text(columns: list[Cells]) -> Choice:
    if len(columns) != 1:
        found = listed([column.name for column in columns]) or "none"
        raise InputError(f"`scaling: text` needs one column of text beside the target: {found}.")
    return Choice(texts=columns)
