"""Time to a target score: ladders of budgets, the targets, and ratios of times over data sets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lmbench.metrics import Metric
from lmbench.report.analysis.grouping import Cell, Method, group_by, is_number
from lmbench.report.analysis.scoring import target_near
from lmbench.report.analysis.stats import DIGITS, geometric_mean

# They are there to show whether a network is worth it, and may be out of every network's reach.
YARDSTICKS = ("linear", "boosting")
# The speed of an entrant that misses a target, against one that meets it.
MISS = 0.25


@dataclass(frozen=True, eq=False)
class Ladder:
    """One method on one data set at rising budgets, each a run of its own."""

    column: str
    metric: Metric
    method: Method
    axis: str  # the setting that is the budget
    rungs: Sequence[Cell]

    @cached_property
    def points(self) -> list[Cell]:
        """The rungs that have both a score and a time."""
        return [rung for rung in self.rungs if rung.scores and rung.seconds is not None]

    def meets(self, score: float, target: float) -> bool:
        return round(self.metric.gain(score, target), DIGITS) >= 0

    def first_to(self, target: float) -> Cell | None:
        """The smallest budget whose final score, averaged over seeds, meets the target."""
        return next((rung for rung in self.points if self.meets(rung.score or 0, target)), None)


def cost_of(rung: Cell) -> float:
    """Its time. Runs that use up one time budget differ only by where their last step ended."""
    used_up = all(run["status"] == "out_of_time" for run in rung.timed)
    seconds = rung.seconds or rung.tick
    if rung.overran or not (used_up or seconds > rung.budget.seconds):
        return seconds
    return max(rung.time_budget or seconds, rung.tick)


def find_ladders(cells: Sequence[Cell]) -> list[Ladder]:
    """Every method's ladder on each data set; most sweeps have ladders of one rung."""
    return [
        Ladder(column, metric, method, axis, sorted(rungs, key=lambda rung: rung.budget))
        for (column, method, axis, _), rungs in group_by(cells, _ladder_of).items()
        if (metric := rungs[0].metric)
    ]


def _ladder_of(cell: Cell) -> tuple[str, Method, str, str]:
    axis = next((n for n in ("time_budget", "epochs") if is_number(cell.settings.get(n))), "")
    rest = sorted(item for item in cell.settings.items() if item[0] != axis)
    return cell.column, cell.method.without(axis), axis, repr(rest)


class Target(NamedTuple):
    score: float
    source: str


def rivals_target(ladders: Sequence[Ladder], baseline: Method | None) -> Target | None:
    """On one data set: nearly the best mean test score of the baseline's rivals, at any budget."""
    rivals = [ladder for ladder in ladders if ladder.method.unbudgeted != baseline]
    networks = [ladder for ladder in rivals if ladder.method.trainer not in YARDSTICKS]
    rungs = [rung for ladder in networks or rivals or ladders for rung in ladder.points]
    best = max(rungs, key=lambda rung: rung.merit, default=None)
    if not best or best.score is None:
        return None
    metric = ladders[0].metric
    if best.trivial is not None and round(metric.gain(best.score, best.trivial), DIGITS) <= 0:
        return None
    return Target(target_near(metric, best.score, best.trivial), "rivals")


@dataclass(frozen=True, eq=False)
class Arrival:
    """When a ladder reached its data set's target, if it did."""

    ladder: Ladder
    target: Target

    @property
    def column(self) -> str:
        return self.ladder.column

    @property
    def method(self) -> Method:
        return self.ladder.method

    @cached_property
    def rung(self) -> Cell | None:
        return self.ladder.first_to(self.target.score)

    @property
    def is_bound(self) -> bool:
        """Whether its time is only an upper bound: nothing shorter was run, or could be timed."""
        rung = self.rung
        return rung is not None and (rung is self.ladder.points[0] or rung.is_below_tick)

    @property
    def rung_seconds(self) -> float:
        return cost_of(self.rung) if self.rung else math.inf

    @cached_property
    def seconds(self) -> float:
        """Interpolated, on a log scale, between the rung that met the target and the one below."""
        if self.rung is None or self.is_bound:
            return self.rung_seconds
        below = self.ladder.points[self.ladder.points.index(self.rung) - 1]
        short, reached = below.score or 0, self.rung.score or 0
        share = min(1, (self.target.score - short) / (reached - short))
        start = min(cost_of(below), self.rung_seconds)
        return start * (self.rung_seconds / start) ** share


def performance_ratios(arrivals: Sequence[Arrival]) -> dict[Method, list[float]]:
    """Dolan and Moré's ratios: a method's rung over the soonest rung, on each data set, sorted.

    A miss, or a data set that the method did not run on, is infinite.
    """
    columns = group_by(arrivals, lambda arrival: arrival.column)
    best = {column: min(a.rung_seconds for a in group) for column, group in columns.items()}
    ratios = {}
    for method, own in group_by(arrivals, lambda arrival: arrival.method).items():
        reached = {a.column: a.rung_seconds / best[a.column] for a in own if a.rung}
        ratios[method] = sorted(round(reached.get(c, math.inf), DIGITS) for c in columns)
    return ratios


def share_within(ratios: Sequence[float], factor: float) -> float:
    return sum(ratio <= factor and ratio < math.inf for ratio in ratios) / len(ratios)


Times = Mapping[str, float]  # to the target, by data set


class Pace(NamedTuple):
    """One method's times to the targets of several data sets."""

    times: Times

    @property
    def reached(self) -> list[float]:
        return [seconds for seconds in self.times.values() if seconds < math.inf]

    @property
    def seconds(self) -> float | None:
        return geometric_mean(self.reached)

    def speed_against(self, other: "Pace") -> float | None:
        """The geometric mean of how many times as fast it is, on the data sets that both ran."""
        shared = [column for column in self.times if column in other.times]
        return geometric_mean([_speed(self.times[c], other.times[c]) for c in shared])


def _speed(seconds: float, other: float) -> float:
    if seconds == other:
        return 1.0
    return MISS if seconds == math.inf else 1 / MISS if other == math.inf else other / seconds


def find_paces(arrivals: Sequence[Arrival]) -> dict[Method, Pace]:
    ran = (arrival for arrival in arrivals if any(rung.runs for rung in arrival.ladder.rungs))
    own = group_by(ran, lambda arrival: arrival.method.unbudgeted)
    return {method: Pace({a.column: a.seconds for a in group}) for method, group in own.items()}


def best_of(paces: Sequence[Pace]) -> Pace:
    """The shortest time on each data set."""
    times = group_by((item for pace in paces for item in pace.times.items()), lambda item: item[0])
    return Pace({column: min(seconds for _, seconds in own) for column, own in times.items()})


class Race(NamedTuple):
    """On one data set: the baseline, and the first to arrive of one group of its rivals."""

    baseline: Arrival
    rival: Arrival


def find_races(arrivals: Sequence[Arrival], baseline: Method) -> dict[str | None, list[Race]]:
    """By the label of the rivals' group."""
    ran = [one for one in arrivals if any(rung.trained for rung in one.ladder.rungs)]
    own = {one.column: one for one in ran if one.method.unbudgeted == baseline}
    rivals = (
        one
        for one in ran
        if one.column in own
        and one.method.unbudgeted != baseline
        and one.method.trainer not in YARDSTICKS
    )
    return {
        label: [
            Race(own[column], min(entrants, key=lambda one: one.seconds))
            for column, entrants in group_by(group, lambda one: one.column).items()
        ]
        for label, group in group_by(rivals, lambda one: one.method.label).items()
    }


def baseline_speed(races: Sequence[Race]) -> float:
    return geometric_mean([_speed(r.baseline.seconds, r.rival.seconds) for r in races]) or math.nan
