"""The report's answer: a few sentences for each data set."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lmbench.report.analysis.cells import Cell, Method, group_by
from lmbench.report.analysis.contests import Contest
from lmbench.report.analysis.ladders import ROUNDING, Arrival
from lmbench.report.analysis.results import Results
from lmbench.report.render.comparison_tables import short_method
from lmbench.report.render.entries import count, kinds_text, percent, significant
from lmbench.report.render.table import join


class Answer(NamedTuple):
    dataset: str
    has_winner: bool
    sentences: list[str]


def find_answers(
    results: Results, contests: Sequence[Contest], arrivals: Sequence[Arrival]
) -> list[Answer]:
    contests_of = group_by(contests, lambda contest: contest.leader.column)
    arrivals_of = group_by(arrivals, lambda arrival: arrival.column)
    answers = []
    for column, cells in results.columns.items():
        if cells[0].is_problem:
            answers.append(Answer(column, False, [_solved(cells)]))
        elif column not in contests_of:
            answers.append(Answer(column, False, ["No run gave an accuracy within its budget."]))
        else:
            # The largest field, and of equal ones that with the largest budget.
            main = max(reversed(contests_of[column]), key=lambda c: c.rivals + c.overran)
            speed = [_fastest(arrivals_of[column])] if column in arrivals_of else []
            answers.append(Answer(column, main.winner is not None, [*_leader(main), *speed]))
    return answers


def _name(method: Method, cell: Cell | None) -> str:
    return f"{method.name} [{kinds_text(cell.lm_kinds)}]" if cell and cell.lm_kinds else method.name


def _leader(contest: Contest) -> list[str]:
    leader = contest.leader
    level = sum(abs(duel.lead.mean) < ROUNDING for duel in contest.duels)
    verb = "leads" if contest.rivals else "ends"
    verb = f"shares the lead with {count(level, 'other')}," if level else verb
    scores = f"{percent(leader.accuracy or 0)}% (majority rate {percent(leader.majority or 0)}%)"
    if diverged := len(leader.trained) - len(leader.completed):
        scores += f", with {count(diverged, 'diverged run')} counted at that rate"
    caveats = [
        "; on this official split the test covers seeds alone"
        if leader.official_split and contest.duels
        else "",
        f"; {count(contest.overran, 'pair')} overran the budget" if contest.overran else "",
    ]
    return [
        f"After {contest.budget}, {_name(short_method(leader), leader)} {verb} at {scores}.",
        f"{contest.verdict.capitalize()}{''.join(caveats)}.",
    ]


def _fastest(arrivals: Sequence[Arrival]) -> str:
    target = f"{percent(arrivals[0].target.accuracy)}%"
    reached = sorted((a for a in arrivals if a.seconds < math.inf), key=lambda a: a.seconds)
    if not reached:
        return f"No pair reached {target}."
    first = reached[0]
    # Runs with one time budget differ in time only by where their last step ended.
    level = [a for a in reached if _time_budget(a) and _time_budget(a) == _time_budget(first)]
    if len(level) > 1:
        names = join(_name(a.method, a.rung) for a in level)
        who = names if len(level) <= 3 else count(len(level), "pair")
        soonest = f"{who}, level at a budget of {_time_budget(first):g} s"
    else:
        soonest = ", then ".join(
            f"{_name(a.method, a.rung)} in {significant(a.seconds)} s" for a in reached[:2]
        )
    missed = len(arrivals) - len(reached)
    return f"First to {target}: {soonest}" + (f"; {missed} never got there." if missed else ".")


def _time_budget(arrival: Arrival) -> float:
    return (arrival.rung and arrival.rung.time_budget) or 0.0


def _solved(cells: Sequence[Cell]) -> str:
    solvers = [
        cell for cell in cells if cell.timed and all(r["status"] == "converged" for r in cell.runs)
    ]
    if not solvers:
        return "No optimizer converged."
    best = min(solvers, key=lambda cell: cell.seconds or 0)
    time = f"{significant(1e6 * (best.seconds or 0))} µs"
    return (
        f"{len(solvers)} of {len(cells)} converged. Lowest mean time: {best.method.name}, {time}."
    )
