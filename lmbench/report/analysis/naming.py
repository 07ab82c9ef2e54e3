"""Names for rows and columns: as short as they can be while they still tell cells apart."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lmbench.report.analysis.cells import Cell, group_by

# Every pair has these, with the same default. Where two pairs differ in one, their names say so.
CONDITIONS = ("epochs", "time_budget", "hidden", "multiclass", "split", "trials", "threads")


def setting_text(value: object) -> str:
    """A setting as one would type it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list | tuple):
        return ",".join(map(setting_text, value)) or "none"
    return "none" if value is None else json.dumps(value, sort_keys=True)


def is_searched(value: object) -> bool:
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
            result.append(replace(cell, method=method._replace(variant=_variant(cell, names))))
    return result


def _compared_with(cell: Cell) -> tuple[str | None, bool]:
    return cell.method.label, cell.is_problem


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
        follows_tuning = "trials" in rest and any(is_searched(c.settings.get(name)) for c in cells)
        if follows_tuning or _count_rows(cells, rest) < _count_rows(cells, names):
            names = rest
    for name in sorted(conditions - own):
        if _count_rows(cells, [*names, name]) == _count_rows(cells, names):
            names.append(name)
    return sorted(names)


def _count_rows(cells: Sequence[Cell], names: Sequence[str]) -> int:
    return len({_variant(cell, names) for cell in cells})


def _variant(cell: Cell, names: Sequence[str]) -> tuple[tuple[str, str], ...]:
    return tuple((name, setting_text(cell.settings.get(name))) for name in names)


def _order(cell: Cell, names: Sequence[str]) -> list[tuple[float, str]]:
    values = (cell.settings.get(name) for name in names)
    return [(v, "") if isinstance(v, int | float) else (-1, setting_text(v)) for v in values]


def budget_text(cell: Cell) -> str:
    epochs = cell.settings.get("epochs")
    limits = [] if cell.time_budget is None else [f"{setting_text(cell.time_budget)} s"]
    if isinstance(epochs, int | float):
        limits.append(f"{setting_text(epochs)} epoch{'' if epochs == 1 else 's'}")
    return " or ".join(limits) or f"{epochs} epochs"
