"""Who scores best on one data set, among the entrants that had the same splits and budget."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from lmbench.metrics import Metric
from lmbench.report.analysis.grouping import Allowance, Cell, Method, group_by, numbers
from lmbench.report.analysis.scoring import independent_rows, is_bounded
from lmbench.report.analysis.stats import ALPHA, Estimate, Sampling, estimate, holm


def sampling_of(cell: Cell) -> Sampling:
    """For the mean of one cell's scores."""
    tested, trained = (numbers(cell.trained, size) for size in ("n_test", "n_train"))
    overlap = 0.0 if cell.has_fixed_split else sum(tested) / sum(trained)
    return Sampling(
        overlap, None, 1 / max(tested) if cell.metric and is_bounded(cell.metric) else 0
    )


def lead_of(first: Cell, second: Cell) -> Estimate | None:
    """How far the first is ahead, paired by seed: a seed fixes the split and initial weights."""
    leads = _leads(first, second)
    if not (leads and first.metric):
        return None
    capped = _capped(leads, first, second)
    seeds, sampling = [seed for seed in leads if seed not in capped], sampling_of(first)
    variances = [_row_variance(cell, first.metric, seeds, sampling) for cell in (first, second)]
    if variances[0] is not None and variances[1] is not None:
        # The two seldom find opposite rows hard, so their variances at most add up.
        sampling = sampling._replace(row_variance=variances[0] + variances[1])
    return estimate(list((leads | capped).values()), sampling)


def _leads(first: Cell, second: Cell) -> dict[int, float]:
    metric, others = first.metric, second.scores
    shared = ((seed, score) for seed, score in first.scores.items() if seed in others)
    return {seed: metric.gain(score, others[seed]) for seed, score in shared} if metric else {}


def _capped(leads: dict[int, float], first: Cell, second: Cell) -> dict[int, float]:
    """A few broken runs widen a gap, but its spread even more, and would hide it.

    So where the one that trails broke, the gap counts as no wider than on its worst sound seed.
    """
    side, trailing = (1, second) if sum(leads.values()) > 0 else (-1, first)
    sound = [side * lead for seed, lead in leads.items() if seed not in trailing.broken_seeds]
    if len(sound) <= max(1, len(leads) / 2):
        return {}
    return {seed: side * max(sound) for seed, lead in leads.items() if side * lead > max(sound)}


def _row_variance(
    cell: Cell, metric: Metric, seeds: Sequence[int], sampling: Sampling
) -> float | None:
    """At most how much its mean score would vary over other samples of the data set's size."""
    counts = [n for run in cell.completed if (n := independent_rows(metric, run))]
    if not counts:
        return None
    # Over many random splits, the training rows are tested too.
    n = fmean(counts) * (1 + 1 / sampling.overlap if sampling.overlap else 1)
    share = (n * fmean(cell.scores[seed] for seed in seeds) + 1) / (n + 2)  # 100% is not certain
    return share * (1 - share) / n


class Duel(NamedTuple):
    rival: Cell
    lead: Estimate  # over the rival
    p_holm: float
    capped: int  # seeds on which the one that trails broke
    seeds_needed: int | None  # to decide an undecided one, if any number would

    @property
    def is_clear(self) -> bool:
        return self.p_holm < ALPHA

    @property
    def won(self) -> bool:
        return self.is_clear and self.lead.mean > 0


@dataclass(frozen=True, eq=False)
class Contest:
    column: str
    metric: Metric
    budget: Allowance
    cells: Sequence[Cell]  # all that were asked for, the best first

    @cached_property
    def field(self) -> list[Cell]:
        """Those that have a score, and did not overrun the budget."""
        return [cell for cell in self.cells if cell.scores and cell not in self.late]

    @cached_property
    def late(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.overran]

    def is_outsider(self, cell: Cell) -> bool:
        """A trainer without a time budget stands beside those that had one."""
        return cell.budget.seconds != self.budget.seconds

    @cached_property
    def candidates(self) -> list[Cell]:
        """Those that may lead: they had the budget, and have no diverged or flawed run."""
        return [cell for cell in self.field if not (cell.broken_seeds or self.is_outsider(cell))]

    @property
    def leader(self) -> Cell | None:
        return next(iter(self.candidates), None)

    def rivals_of(self, cell: Cell) -> list[Cell]:
        # Two groups of a plan may have asked for the very same runs.
        return [other for other in self.field if other.runs[0] is not cell.runs[0]]

    def duels_of(self, cell: Cell) -> list[Duel]:
        """One family of tests: the cell against each rival with which it shares a seed."""
        leads = [(other, lead) for other in self.rivals_of(cell) if (lead := lead_of(cell, other))]
        adjusted = holm([lead.p for _, lead in leads])
        undecided = sum(p >= ALPHA for p in adjusted)
        return [
            Duel(
                rival,
                lead,
                p,
                len(_capped(_leads(cell, rival), cell, rival)),
                lead.seeds_to_settle(ALPHA / undecided) if p >= ALPHA else None,
            )
            for (rival, lead), p in zip(leads, adjusted, strict=True)
        ]

    @cached_property
    def duels(self) -> list[Duel]:
        return self.duels_of(self.leader) if self.leader else []

    @property
    def has_winner(self) -> bool:
        rivals = self.rivals_of(self.leader) if self.leader else []
        insiders = {rival for rival in rivals if not self.is_outsider(rival)}
        return bool(insiders) and insiders <= {duel.rival for duel in self.duels if duel.won}

    def cell_of(self, method: Method | None) -> Cell | None:
        return next((cell for cell in self.field if cell.method.unbudgeted == method), None)


def find_contests(cells: Sequence[Cell]) -> list[Contest]:
    """Those of one data set, by rising budget."""
    contests = [
        Contest(alike[0].column, metric, budget, sorted(entered, key=lambda cell: -cell.merit))
        for alike in group_by(cells, lambda cell: cell.split).values()
        if (metric := alike[0].metric)
        for budget, entered in _by_budget(alike)
    ]
    return sorted(contests, key=lambda contest: contest.budget)


def _by_budget(cells: Sequence[Cell]) -> Iterator[tuple[Allowance, list[Cell]]]:
    """A whole trainer's epochs are its own affair, unless a grid varies them."""
    epochs = group_by({(c.method.unbudgeted, c.budget.epochs) for c in cells}, lambda one: one[0])
    guests = [c for c in cells if c.method.trainer and len(epochs[c.method.unbudgeted]) == 1]
    fields = group_by((cell for cell in cells if cell not in guests), lambda cell: cell.budget)
    for guest in sorted(guests, key=lambda cell: cell.budget.seconds):
        seconds = guest.budget.seconds
        hosts = [budget for budget in fields if budget.seconds == seconds]
        hosts = hosts or (list(fields) if seconds == math.inf else [])
        for budget in hosts or [Allowance(seconds, math.inf)]:
            fields.setdefault(budget, []).append(guest)
    yield from fields.items()


def main_contest(contests: Sequence[Contest]) -> Contest:
    """The one with the most entrants and, of equal ones, the largest budget."""
    return max(reversed(contests), key=lambda one: sum(bool(cell.scores) for cell in one.cells))
