"""Match the data sets' budgets, and fill each stage so that it can be ranked."""

import math
from collections.abc import Iterator, Mapping, Sequence

from lmbench.report.analysis.contests import Contest
from lmbench.report.analysis.grouping import Cell, Method, group_by
from lmbench.report.analysis.ladders import cost_of
from lmbench.report.analysis.ranks import Ranking, Showing


def find_rankings(
    contests: Mapping[str, Sequence[Contest]], baseline: Method | None
) -> list[Ranking]:
    """By rising budget. `contests` are those of each data set of one task."""
    stages = list(_stages(contests))
    rankings = (_ranking(stages, rung, contests, baseline) for rung in range(1, len(stages) + 1))
    return list(filter(None, rankings))


def _stages(contests: Mapping[str, Sequence[Contest]]) -> Iterator[Sequence[Contest]]:
    """Ladders of one length go rung by rung, whatever their budgets. Others go by budget."""
    ladders = []
    for own in contests.values():
        by_split = group_by(own, lambda contest: contest.cells[0].split).values()
        ladders.append(max(by_split, key=lambda same: sum(len(one.cells) for one in same)))
    if len(set(map(len, ladders))) == 1:
        yield from zip(*ladders, strict=True)
    else:
        by_budget = group_by((one for own in ladders for one in own), lambda one: one.budget)
        yield from (by_budget[budget] for budget in sorted(by_budget))


def _showings(contest: Contest, ladder: Sequence[Contest]) -> dict[Method, Showing]:
    """One that failed or was skipped counts as the trivial guess."""
    trivial = next((cell.trivial for cell in contest.cells if cell.trivial is not None), None)
    if trivial is None:
        return {}
    budget, split = contest.budget.seconds, contest.cells[0].split
    lower = (c for one in ladder[: ladder.index(contest)] for c in one.cells if c.split == split)
    below = {c.method.unbudgeted: c for c in lower if c.scores and c.timed and cost_of(c) < budget}
    showings = {}
    for cell in contest.cells:
        method, is_outsider = cell.method.unbudgeted, contest.is_outsider(cell)
        if cell.score is not None and cell.overran:
            score = _within(budget, cell, below.get(method), trivial)
            showings[method] = Showing(cell, score, budget, is_outsider)
        elif cell.score is not None:
            seconds = cost_of(cell) if cell.timed else None
            showings[method] = Showing(cell, cell.score, seconds, is_outsider)
        elif cell.runs and not cell.unscored:
            showings[method] = Showing(cell, trivial, None, is_outsider)
    return showings


def _within(budget: float, late: Cell, below: Cell | None, trivial: float) -> float:
    """An overrun's score, taken back to the budget: towards the rung below, or else a guess."""
    if below:
        start, share = (
            below.score or 0,
            math.log(budget / cost_of(below), cost_of(late) / cost_of(below)),
        )
    else:
        start, share = trivial, budget / cost_of(late)
    return start + share * ((late.score or 0) - start)


def _ranking(
    stages: Sequence[Sequence[Contest]],
    rung: int,
    contests: Mapping[str, Sequence[Contest]],
    baseline: Method | None,
) -> Ranking | None:
    stage = stages[rung - 1]
    showings = {one.column: _showings(one, contests[one.column]) for one in stage}
    asked = list(dict.fromkeys(cell.method.unbudgeted for one in stage for cell in one.cells))
    ran = {m for own in showings.values() for m, one in own.items() if one.cell.scores}
    methods, columns = _largest_block({c: ran & own.keys() for c, own in showings.items()})
    if len(methods) < 2 or len(columns) < 2:
        return None
    budgets = {one.budget for one in stage if one.column in columns}
    return Ranking(
        metric=stage[0].metric,
        budget=budgets.pop() if len(budgets) == 1 else None,
        rung=rung,
        rungs=len(stages),
        columns=columns,
        showings={m: [showings[column][m] for column in columns] for m in asked if m in methods},
        left_out=[
            *sorted(method.name for method in asked if method not in methods),
            *(column for column in showings if column not in columns),
        ],
        baseline=baseline if baseline in methods else None,
    )


def _largest_block(entered: Mapping[str, set[Method]]) -> tuple[set[Method], list[str]]:
    """Ranks need every method on every data set. Of the plain ways to get that, keep the most."""
    fields = list(entered.values())
    blocks = [
        (methods, [column for column, own in entered.items() if methods <= own])
        for methods in [set.intersection(*fields), *fields]
    ]
    return max(blocks, key=lambda block: max(len(block[0]) - 1, 0) * (len(block[1]) - 1))
