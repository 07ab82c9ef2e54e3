"""Every comparison that a folder's runs allow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lmbench.metrics import Metric
from lmbench.report.analysis.arrange import Results, last_sweep
from lmbench.report.analysis.contests import Contest, Duel, find_contests
from lmbench.report.analysis.grouping import Cell, Method, group_by
from lmbench.report.analysis.ladders import (
    YARDSTICKS,
    Arrival,
    Ladder,
    Pace,
    Target,
    best_of,
    find_ladders,
    find_paces,
    rivals_target,
)
from lmbench.report.analysis.ranks import Ranking, main_ranking
from lmbench.report.analysis.scoring import is_bounded
from lmbench.report.analysis.sensitivity import Sensitivity, find_sensitivities
from lmbench.report.analysis.stages import find_rankings


@dataclass(frozen=True, eq=False)
class Findings:
    """On the data sets of one task: classification and regression are never compared."""

    results: Results
    metric: Metric
    given_target: float | None
    given_baseline: str | None

    @cached_property
    def cells(self) -> list[Cell]:
        return self.results.scored_by(self.metric)

    @cached_property
    def columns(self) -> dict[str, list[Cell]]:
        own = group_by(self.cells, lambda cell: cell.column)
        return {column: own[column] for column in self.results.columns if column in own}

    @cached_property
    def asked_baseline(self) -> str | None:
        sweep = last_sweep(self.results.tally, self.metric.task)
        return self.given_baseline or (sweep.baseline if sweep else None)

    @cached_property
    def baseline(self) -> Method | None:
        """By its whole name or, failing that, the first with that label or entrant."""
        methods = [cell.method.unbudgeted for cell in self.cells]
        names = (
            *((method.name, method) for method in methods),
            *((method._replace(variant=()).name, method) for method in methods),
            *((method.entrant, method) for method in methods),
        )
        return next((method for name, method in names if name == self.asked_baseline), None)

    @cached_property
    def contests(self) -> dict[str, list[Contest]]:
        return {column: find_contests(cells) for column, cells in self.columns.items()}

    @cached_property
    def baseline_duels(self) -> dict[Contest, tuple[Cell, list[Duel]]]:
        contests = (contest for own in self.contests.values() for contest in own)
        return {
            contest: (cell, duels)
            for contest in contests
            if (cell := contest.cell_of(self.baseline)) and (duels := contest.duels_of(cell))
        }

    @cached_property
    def rankings(self) -> list[Ranking]:
        return find_rankings(self.contests, self.baseline)

    @property
    def ranking(self) -> Ranking | None:
        return main_ranking(self.rankings) if self.rankings else None

    @cached_property
    def every_ladder(self) -> list[Ladder]:
        return find_ladders(self.cells)

    @cached_property
    def ladders(self) -> list[Ladder]:
        """Those of the methods that ran at several budgets, and whole trainers beside them."""
        climbers = {ladder.method for ladder in self.every_ladder if len(ladder.rungs) > 1}
        every = self.every_ladder if climbers else []
        return [one for one in every if one.method in climbers or one.method.trainer]

    @cached_property
    def targets(self) -> dict[str, Target]:
        """The user's, else the plan's, else one that the rivals on a ladder set."""
        planned = self.results.planned_targets(self.metric)
        ladders = group_by(self.ladders, lambda ladder: ladder.column)
        targets: dict[str, Target | None] = {}
        for column, cells in self.columns.items():
            if self.given_target is not None and is_bounded(self.metric):
                targets[column] = Target(self.given_target, "--target-accuracy")
            elif cells[0].dataset in planned:
                targets[column] = Target(planned[cells[0].dataset], "plan")
            elif self.has_ladder(column):
                targets[column] = rivals_target(ladders[column], self.baseline)
        return {column: target for column, target in targets.items() if target}

    def has_ladder(self, column: str) -> bool:
        return any(one.column == column and len(one.rungs) > 1 for one in self.ladders)

    @cached_property
    def arrivals(self) -> list[Arrival]:
        ladders: Sequence[Ladder] = self.ladders or self.every_ladder
        # One that lacks the metric has not missed the target.
        able = (one for one in ladders if one.points or not any(r.unscored for r in one.rungs))
        return [
            Arrival(one, self.targets[one.column]) for one in able if one.column in self.targets
        ]

    @cached_property
    def paces(self) -> dict[Method, Pace]:
        """Only ladders give times that are worth a ratio, and only several data sets a mean."""
        columns = set(filter(self.has_ladder, self.targets))
        return find_paces([a for a in self.arrivals if a.column in columns and len(columns) > 1])

    @cached_property
    def pacesetter(self) -> Method | None:
        """The one that speeds are stated against: the baseline, or else the leader."""
        candidates = (self.baseline, self.ranking and self.ranking.leader, *self.paces)
        return next((method for method in candidates if method in self.paces), None)

    @cached_property
    def fastest_other(self) -> Pace | None:
        """On each data set, the best time of the baseline's rivals."""
        rivals = (m for m in self.paces if m != self.baseline and m.trainer not in YARDSTICKS)
        paces = [self.paces[method] for method in rivals]
        return best_of(paces) if self.baseline in self.paces and len(paces) > 1 else None

    @cached_property
    def sensitivities(self) -> list[Sensitivity]:
        return [one for cells in self.columns.values() for one in find_sensitivities(cells)]

    @cached_property
    def largest_sensitivities(self) -> dict[tuple[str, str], list[Sensitivity]]:
        """By data set and setting, each method's at its largest budget."""
        alike = group_by(self.sensitivities, lambda s: (s.column, s.setting, s.method.unbudgeted))
        largest = (max(own, key=lambda one: one.cells[0].budget) for own in alike.values())
        return group_by(largest, lambda one: (one.column, one.setting))
