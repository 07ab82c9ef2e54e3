"""Who is the most accurate among the methods that had the same data, splits and budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lmbench.report.analysis.cells import Cell, group_by
from lmbench.report.analysis.naming import budget_text
from lmbench.report.analysis.results import Results
from lmbench.report.analysis.stats import ALPHA, Estimate, estimate, holm


def accuracy_difference(first: Cell, second: Cell) -> Estimate | None:
    """First minus second, paired by seed: a seed fixes the split and the initial weights."""
    seeds = sorted(first.accuracies.keys() & second.accuracies.keys())
    if not seeds:
        return None
    differences = [first.accuracies[seed] - second.accuracies[seed] for seed in seeds]
    return estimate(differences, first.overlap, first.accuracy_step)


class Duel(NamedTuple):
    rival: Cell
    lead: Estimate
    p_holm: float

    @property
    def won(self) -> bool:
        return self.lead.mean > 0 and self.p_holm < ALPHA


@dataclass(frozen=True)
class Contest:
    budget: str
    leader: Cell  # has the highest mean
    duels: Sequence[Duel]
    rivals: int  # with or without seeds in common with the leader
    overran: int  # left out, because they took more than the budget

    @property
    def winner(self) -> Cell | None:
        won = sum(duel.won for duel in self.duels)
        return self.leader if 0 < won == self.rivals else None

    @property
    def verdict(self) -> str:
        if not self.rivals:
            return "nothing to compare it with"
        if self.winner:
            return "wins: clearly ahead of every other"
        if all(duel.lead.n < 2 for duel in self.duels):
            return "no winner: a test needs two shared seeds"
        return f"no winner: clearly ahead of {sum(d.won for d in self.duels)} of {self.rivals}"


def find_contests(results: Results) -> list[Contest]:
    """By data set, and within one by rising budget."""
    contests = []
    for cells in results.columns.values():
        scored = sorted((cell for cell in cells if cell.accuracies), key=_budget_size)
        groups = group_by(scored, lambda cell: (budget_text(cell), cell.settings.get("split")))
        for (budget, _), group in groups.items():
            if entrants := [cell for cell in group if not cell.overran]:
                contests.append(_contest(budget, entrants, len(group) - len(entrants)))
    return contests


def _budget_size(cell: Cell) -> tuple[float, float]:
    epochs = cell.settings.get("epochs")
    return cell.time_budget or float("inf"), epochs if isinstance(epochs, int | float) else 0


def _contest(budget: str, entrants: Sequence[Cell], overran: int) -> Contest:
    leader, *rivals = sorted(entrants, key=lambda cell: -round(cell.accuracy or 0, 12))
    # Two groups of a plan may have asked for the very same runs.
    rivals = [rival for rival in rivals if rival.runs[0] is not leader.runs[0]]
    leads = [(rival, lead) for rival in rivals if (lead := accuracy_difference(leader, rival))]
    adjusted = holm([lead.p for _, lead in leads])
    duels = [Duel(rival, lead, p) for (rival, lead), p in zip(leads, adjusted, strict=True)]
    return Contest(budget, leader, duels, len(rivals), overran)
