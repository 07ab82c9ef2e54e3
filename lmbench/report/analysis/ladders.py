"""Time to a target accuracy: ladders of budgets, the targets, and performance profiles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from lmbench.data.prepare.splits import MAX_VALIDATION_ROWS, VALIDATION_SHARE
from lmbench.report.analysis.cells import Cell, Method, group_by, lm_kinds_of, numbers
from lmbench.report.analysis.results import Results
from lmbench.report.analysis.stats import wilson_lower_bound

# A mean of exact shares may fall a rounding error short of the target that it equals.
ROUNDING = 1e-12
# Validation rows come from the training part, and are often a little easier than test rows.
ODDS_MARGIN = 0.2


@dataclass(frozen=True)
class Ladder:
    """One method on one data set at rising budgets, each a run of its own."""

    column: str
    method: Method
    axis: str  # the setting that is the budget
    rungs: Sequence[Cell]

    @property
    def lm_kinds(self) -> frozenset[str]:
        return lm_kinds_of(self.rungs)

    @property
    def points(self) -> list[Cell]:
        """The rungs that have both an accuracy and a time."""
        return [rung for rung in self.rungs if rung.seconds is not None]

    def first_to(self, target: float) -> Cell | None:
        """The smallest budget whose final accuracy, averaged over seeds, meets the target."""
        return next((r for r in self.points if meets(r.accuracy or 0, target)), None)


def meets(accuracy: float, target: float) -> bool:
    return accuracy >= target - ROUNDING


def find_ladders(cells: Sequence[Cell]) -> list[Ladder]:
    """Every method's ladder on each data set; most sweeps have ladders of one rung."""
    ladders = []
    scored = (cell for cell in cells if not cell.is_problem)
    for (column, method, axis, _), rungs in group_by(scored, _ladder_of).items():
        rungs.sort(key=lambda rung: rung.settings[axis] if axis else 0)
        ladders.append(Ladder(column, method, axis, rungs))
    return ladders


def _ladder_of(cell: Cell) -> tuple[str, Method, str, str]:
    axes = [n for n in ("time_budget", "epochs") if isinstance(cell.settings.get(n), int | float)]
    axis = axes[0] if axes else ""
    rest = sorted(item for item in cell.settings.items() if item[0] != axis)
    return cell.column, cell.method.without(axis), axis, repr(rest)


class Target(NamedTuple):
    accuracy: float
    source: str


def find_targets(results: Results, given: float | None) -> dict[str, Target]:
    """Each data set's target: the user's, else the plan's, else one from validation rows."""
    targets = {}
    planned = results.planned_targets
    for column, cells in results.columns.items():
        if given is not None:
            targets[column] = Target(given, "--target-accuracy")
        elif cells[0].dataset in planned:
            targets[column] = Target(planned[cells[0].dataset], "plan")
        elif searched := [cell for cell in cells if cell.validation_accuracy is not None]:
            best = max(searched, key=lambda cell: cell.validation_accuracy or 0)
            n_train = fmean(numbers(best.trained, "n_train"))
            target = validation_target(best.validation_accuracy or 0, n_train)
            targets[column] = Target(target, "validation")
    return targets


def validation_target(best: float, n_train: float) -> float:
    """The best validation accuracy, less what luck and easier rows may have added to it.

    It is the best of many trials, so test rows would seldom confirm it as it stands.
    """
    n_validation = max(1, min(round(n_train * VALIDATION_SHARE), MAX_VALIDATION_ROWS))
    cautious = min(wilson_lower_bound(best, n_validation), best - ODDS_MARGIN * best * (1 - best))
    return max(0, math.floor(1000 * cautious)) / 1000


@dataclass(frozen=True)
class Arrival:
    """When a ladder reached its data set's target, if it did."""

    ladder: Ladder
    target: Target
    rung: Cell | None

    @property
    def column(self) -> str:
        return self.ladder.column

    @property
    def method(self) -> Method:
        return self.ladder.method

    @property
    def seconds(self) -> float:
        return math.inf if self.rung is None else self.rung.seconds or 0.0


def find_arrivals(ladders: Sequence[Ladder], targets: dict[str, Target]) -> list[Arrival]:
    return [
        Arrival(ladder, target, ladder.first_to(target.accuracy))
        for ladder in ladders
        if (target := targets.get(ladder.column))
    ]


def performance_ratios(arrivals: Sequence[Arrival]) -> dict[Method, list[float]]:
    """Dolan and Moré's ratios: a method's time over the best time, on each data set, sorted.

    A miss, or a data set that the method did not run on, is infinite.
    """
    columns = group_by(arrivals, lambda arrival: arrival.column)
    best = {column: min(a.seconds for a in group) for column, group in columns.items()}
    ratios = {}
    for method, own in group_by(arrivals, lambda arrival: arrival.method).items():
        seconds = {arrival.column: arrival.seconds for arrival in own}
        ratios[method] = sorted(_ratio(seconds.get(c, math.inf), best[c]) for c in columns)
    return ratios


def _ratio(seconds: float, best: float) -> float:
    if seconds == best < math.inf:
        return 1.0
    return seconds / best if 0 < best < math.inf else math.inf


def share_within(ratios: Sequence[float], factor: float) -> float:
    return sum(ratio <= factor and ratio < math.inf for ratio in ratios) / len(ratios)
