"""The answer for one data set, in plain words: who leads, by how much, at what cost, how surely."""

import math
from collections.abc import Iterable, Iterator, Sequence

from lmbench.report.analysis.contests import Contest, Duel, main_contest
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Cell
from lmbench.report.analysis.ladders import Arrival, cost_of
from lmbench.report.render import items, wording
from lmbench.report.render.tables.duels import covers_seeds_alone
from lmbench.report.render.wording import listed
from lmbench.terminal import cpu_time

# In one sentence. The tables name them all.
_MOST_NAMES = 8


def dataset_answer(findings: Findings, column: str) -> list[str]:
    contest = main_contest(findings.contests[column])
    if contest.leader:
        sentences = [*_lead(contest, contest.leader), *_certainty(contest, contest.leader)]
        sentences += _passed_over(contest, contest.leader)
    else:
        sentences = [_no_leader(contest)]
    if contest.late:
        sentences.append(f"Left out for overrunning the budget: {_names(contest.late)}.")
    if contest in findings.baseline_duels:
        baseline, duels = findings.baseline_duels[contest]
        sentences += [] if _have_one_seed(duels) else [_against_baseline(baseline, duels)]
    if column in findings.targets and findings.has_ladder(column):
        sentences.append(_first_to_target([a for a in findings.arrivals if a.column == column]))
    return sentences


def _name(cell: Cell) -> str:
    return cell.method.unbudgeted.name


def _names(cells: Iterable[Cell]) -> str:
    return listed(map(_name, cells), _MOST_NAMES)


def _score(contest: Contest, cell: Cell) -> str:
    score = wording.score_words(contest.metric, cell.score or 0)
    return f"{contest.metric.title} {score} ({items.trivial_words([cell])})"


def _no_leader(contest: Contest) -> str:
    if not contest.field:
        return f"No run has a score in {contest.metric.title} within its budget."
    best = contest.field[0]
    if not best.broken_seeds:
        return f"Only {_name(best)}, without a time budget, has a score: {_score(contest, best)}."
    return (
        f"After {wording.budget_text(contest.budget)}, nobody leads: every entrant has a run that "
        f"diverged or is flawed. The best mean is that of {_name(best)} "
        f"({wording.gaps_text(best.gaps)}), with {_score(contest, best)}."
    )


def _lead(contest: Contest, leader: Cell) -> Iterator[str]:
    rivals = [cell for cell in contest.rivals_of(leader) if not contest.is_outsider(cell)]
    equals = [cell for cell in rivals if cell.merit == leader.merit and not cell.broken_seeds]
    verb = f"shares the lead with {_names(equals)}, at" if equals else "leads with"
    time = f", in {cpu_time(_shown_seconds(leader), leader.tick)}" if leader.timed else ""
    # A whole trainer runs for epochs of its own.
    is_guest = contest.budget.seconds == math.inf and leader.budget != contest.budget
    opening = "With the pairs at" if is_guest and contest.budget.epochs < math.inf else "After"
    yield (
        f"{opening} {wording.budget_text(contest.budget)}, {_name(leader)} "
        f"{verb if rivals else 'ends with'} {_score(contest, leader)}{time}."
    )
    second = next((cell for cell in rivals if cell.merit < leader.merit), None)
    if second and not equals:
        gap, cost = _gap(contest, leader, second), _cost(leader, second)
        yield f"It is {gap} ahead of the next, {_name(second)}{cost}."


def _shown_seconds(cell: Cell) -> float:
    return 0 if cell.is_below_tick else cell.seconds or 0


def _gap(contest: Contest, first: Cell, second: Cell) -> str:
    return wording.gap_words(contest.metric, first.merit - second.merit, first.score or 0)


def _cost(cell: Cell, other: Cell) -> str:
    if not (cell.timed and other.timed) or cell.is_below_tick or other.is_below_tick:
        return ""
    return wording.cost_words(cost_of(cell) / cost_of(other))


def _certainty(contest: Contest, leader: Cell) -> Iterator[str]:
    duels = [duel for duel in contest.duels if not contest.is_outsider(duel.rival)]
    level = [duel for duel in duels if not duel.is_clear]
    won = sum(duel.won for duel in duels)
    if not duels:
        return
    if _have_one_seed(duels):
        yield "One seed can't tell a lead from luck."
        return
    if level or contest.has_winner:
        yield wording.luck_words([_name(duel.rival) for duel in level], won, _MOST_NAMES)
    if gaps := [duel for duel in level if duel.lead.n > 1 and duel.rival.merit != leader.merit]:
        yield _what_settles(gaps[0])
    if covers_seeds_alone(leader, duels):
        yield "All seeds share the test rows, so this holds for those rows alone."


def _have_one_seed(duels: Sequence[Duel]) -> bool:
    return all(duel.lead.n < 2 for duel in duels)


def _what_settles(duel: Duel) -> str:
    needed = f"About {duel.seeds_needed}" if duel.seeds_needed else "No number of"
    sampling = duel.lead.sampling
    lacks_rows = not duel.seeds_needed and (sampling.overlap or sampling.row_variance)
    why = ": it is too small for this many rows" if lacks_rows else ""
    return f"{needed} seeds would settle the gap to {_name(duel.rival)}{why}."


def _passed_over(contest: Contest, leader: Cell) -> Iterator[str]:
    """Those that score higher but can't lead, and those that stand beside the contest."""
    for duel in contest.duels:
        if contest.is_outsider(rival := duel.rival):
            side = "ahead" if rival.merit > leader.merit else "behind"
            luck = "more than luck" if duel.is_clear else "which could be luck"
            gap, cost = _gap(contest, rival, leader), _cost(rival, leader)
            yield f"Without a time budget, {_name(rival)} is {gap} {side} ({luck}){cost}."
    higher = [cell for cell in contest.field if cell.merit > leader.merit]
    if broken := [cell for cell in higher if not contest.is_outsider(cell)]:
        yield f"Passed over for diverged or flawed runs, despite a better mean: {_names(broken)}."


def _against_baseline(baseline: Cell, duels: Sequence[Duel]) -> str:
    return wording.standing_words(
        f"The baseline {_name(baseline)}",
        ahead_of=[_name(duel.rival) for duel in duels if duel.won],
        level_with=[_name(duel.rival) for duel in duels if not duel.is_clear],
        behind=[_name(duel.rival) for duel in duels if duel.is_clear and not duel.won],
    )


def _first_to_target(arrivals: Sequence[Arrival]) -> str:
    target = wording.score_words(arrivals[0].ladder.metric, arrivals[0].target.score)
    reached = [a for a in arrivals if a.rung and not a.rung.broken_seeds]
    if not reached:
        return f"No entrant reached the target of {target} with all its runs sound."
    reached.sort(key=lambda arrival: arrival.seconds)
    first, soonest = reached[0], reached[0].rung_seconds
    # Those that arrive on one rung differ only by the noise in their scores.
    level = [arrival.method.name for arrival in reached if arrival.rung_seconds == soonest]
    if len(level) > 1:
        who = f"{listed(level, _MOST_NAMES)}, each within {cpu_time(soonest)}"
    else:
        who = ", then ".join(map(_arrival_words, [first, *reached[1:2]]))
    missed = sum(arrival.seconds == math.inf for arrival in arrivals)
    return f"First to {target}: {who}" + (f"; {missed} never got there." if missed else ".")


def _arrival_words(arrival: Arrival) -> str:
    how = "within" if arrival.is_bound else "in"
    return f"{arrival.method.name} {how} {cpu_time(arrival.seconds)}"


def problem_answer(cells: Sequence[Cell]) -> list[str]:
    solvers = [c for c in cells if c.timed and all(r["status"] == "converged" for r in c.runs)]
    if not solvers:
        return ["No optimizer converged."]
    best = min(solvers, key=lambda cell: cell.seconds or 0)
    names = listed(cell.method.name for cell in solvers if cell.seconds == best.seconds)
    time = cpu_time(_shown_seconds(best), best.tick)
    return [f"{len(solvers)} of {len(cells)} converged. Lowest mean time: {names}, {time}."]
