"""Names for rows and columns: as short as they can be while they still tell cells apart."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from lmbench.options import value_text
from lmbench.report.analysis.grouping import Cell, group_by, is_number

# Every pair has these, with the same default. Where two pairs differ in one, their names say so.
CONDITIONS = (
    *("epochs", "time_budget", "hidden", "activation", "multiclass", "class_weight"),
    *("split", "trials", "threads"),
)
# They are part of mini-batch LM. Any other optimizer is another method with them.
AIDS = ("whiten", "skip")


def is_space(value: object) -> bool:
    return value == "search" or isinstance(value, dict)


def named(cells: Sequence[Cell]) -> list[Cell]:
    """The cells with their columns' and rows' names, in the order of a table's rows."""
    cells = _with_columns(cells)
    conditions = {
        kind: _varying(group, CONDITIONS) for kind, group in group_by(cells, _compared_with).items()
    }
    result = []
    for method, group in group_by(cells, lambda cell: cell.method).items():
        names = _telling(group, conditions[_compared_with(group[0])])
        for cell in sorted(group, key=lambda cell: _order(cell, names)):
            variant = tuple(sorted((dict(_variant(cell, names)) | _aids(cell, names)).items()))
            result.append(replace(cell, method=method._replace(variant=variant)))
    return result


def _compared_with(cell: Cell) -> tuple[str | None, bool, str | None]:
    return cell.method.label, cell.is_problem, cell.method.trainer


def _with_columns(cells: Sequence[Cell]) -> list[Cell]:
    versions = {(cell.dataset, cell.data_fingerprint) for cell in cells}
    by_name = group_by(versions, lambda version: version[0])
    return [
        replace(cell, column=f"{cell.dataset} (data {cell.data_fingerprint!s:.8})")
        if len(by_name[cell.dataset]) > 1
        else cell
        for cell in cells
    ]


def _varying(cells: Sequence[Cell], names: Iterable[str]) -> set[str]:
    """The settings that take two values on one data set."""
    columns = group_by(cells, lambda cell: cell.column).values()
    return {
        name
        for name in names
        if any(len({repr(cell.settings.get(name)) for cell in column}) > 1 for column in columns)
    }


def _telling(cells: Sequence[Cell], conditions: set[str]) -> list[str]:
    """The settings that name the rows of one pair and label."""
    own = _varying(cells, {name for cell in cells for name in cell.settings})
    names = sorted(own)
    for name in sorted(own, key=lambda name: (name in CONDITIONS, name)):
        rest = [other for other in names if other != name]
        if len({(cell.column, _variant(cell, rest)) for cell in cells}) < len(cells):
            continue
        is_tunings = name == "metric" or any(is_space(cell.settings.get(name)) for cell in cells)
        splits_rows = _count_rows(cells, rest) < _count_rows(cells, names)
        if splits_rows or (is_tunings and "trials" in rest):
            names = rest
    for name in sorted(conditions - own):
        if _count_rows(cells, [*names, name]) == _count_rows(cells, names):
            names.append(name)
    return sorted(names)


def _count_rows(cells: Sequence[Cell], names: Sequence[str]) -> int:
    return len({_variant(cell, names) for cell in cells})


def _variant(cell: Cell, names: Sequence[str]) -> tuple[tuple[str, str], ...]:
    return tuple((name, value_text(cell.settings[name])) for name in names if name in cell.settings)


def _aids(cell: Cell, shown: Sequence[str]) -> dict[str, str]:
    aids = () if cell.method.optimizer == "lm" else AIDS
    used = {name: cell.settings[name] for name in aids if cell.settings.get(name)}
    return {
        name: "tuned" if is_space(value) else value_text(value)
        for name, value in used.items()
        if name not in shown
    }


def _order(cell: Cell, names: Sequence[str]) -> list[tuple[list[float], str]]:
    values = (cell.settings.get(name) for name in names)
    return [_place(value) for value in values]


def _place(value: Any) -> tuple[list[float], str]:
    """Numbers, multiples and layer sizes rise, and words come before them."""
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?(e[-+]\d+)?x", value):
        return [math.inf, float(value[:-1])], ""
    parts = value if isinstance(value, list) else [value]
    return (parts, "") if all(map(is_number, parts)) else ([], value_text(value))
