"""How an entrant's score depends on a setting that a grid varies."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lmbench.report.analysis.grouping import Cell, Method, group_by, is_number
from lmbench.report.analysis.naming import is_space

# Budgets have ladders, and the others change what is measured.
_NOT_KNOBS = ("time_budget", "epochs", "trials", "split", "group", "metric", "threads")


class Sensitivity(NamedTuple):
    column: str
    method: Method  # without the setting
    setting: str
    cells: Sequence[Cell]  # which differ in that setting alone

    @property
    def values(self) -> list[Any]:
        return [cell.settings[self.setting] for cell in self.cells]

    @property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.values))


def find_sensitivities(cells: Sequence[Cell]) -> list[Sensitivity]:
    """`cells` are in the order of a table's rows, so each setting's values rise."""
    knobs = (
        (cell, name)
        for cell in cells
        for name, _ in cell.method.variant
        if cell.scores and name not in _NOT_KNOBS and not is_space(cell.settings[name])
    )
    groups = group_by(
        knobs, lambda one: (one[0].column, one[0].method.without(one[1]), one[1], one[0].budget)
    )
    return [
        Sensitivity(column, method, name, [cell for cell, _ in members])
        for (column, method, name, _), members in groups.items()
        if len(members) > 1
    ]
