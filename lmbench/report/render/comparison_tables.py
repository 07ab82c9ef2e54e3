"""The tables of a fair comparison: time to a target, equal budgets, profiles and differences."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lmbench.report.analysis.cells import Cell, Method, group_by, lm_kinds_of
from lmbench.report.analysis.contests import Contest, Duel
from lmbench.report.analysis.ladders import Arrival, performance_ratios, share_within
from lmbench.report.analysis.naming import setting_text
from lmbench.report.analysis.results import Results
from lmbench.report.render import entries
from lmbench.report.render.entries import method_entry, method_line, percent, significant
from lmbench.report.render.table import BLANK, CsvRow, Entry, Grid, Line, Table, join

PROFILE_FACTORS = (1, 1.2, 2, 4, 10, math.inf)
SOURCES = {
    "--target-accuracy": "The target was given with --target-accuracy.",
    "plan": "Targets from the plan: {}.",
    "validation": "Targets from the best validation accuracy, less a margin for luck: {}.",
}


def time_to_target_table(results: Results, arrivals: Sequence[Arrival]) -> Table:
    targets = {arrival.column: arrival.target for arrival in arrivals}
    top = ("target, %", lambda column: Entry(percent(targets[column].accuracy)))
    grid = entries.method_grid(arrivals, results.columns, _arrival_entry, top)
    majority = [entries.majority_entry(results.columns[column]) for column in grid.header[1:]]
    lines = [Line([Entry("majority rate, %"), *(Entry(m.text) for m in majority)]), *grid.lines]
    by_source = group_by(grid.header[1:], lambda column: targets[column].source)
    notes = [
        "CPU seconds of the smallest budget whose final test accuracy, averaged over seeds, meets "
        "the target. Each budget is a separate run. never: no budget met it.",
        *(SOURCES[source].format(join(columns)) for source, columns in by_source.items()),
    ]
    rows = [_arrival_row(arrival) for arrival in arrivals]
    title = "CPU time to the target accuracy"
    return Table("time-to-target", title, [replace(grid, lines=lines)], rows, notes)


def _gaps_up_to(arrival: Arrival) -> Counter[str]:
    """What is lacking on the rungs that decided it."""
    rungs = arrival.ladder.rungs
    decisive = rungs if arrival.rung is None else rungs[: rungs.index(arrival.rung) + 1]
    return sum((rung.gaps for rung in decisive), Counter())


def _arrival_entry(arrival: Arrival) -> Entry:
    gaps = entries.gaps_text(_gaps_up_to(arrival))
    if arrival.rung is not None:
        return Entry(significant(arrival.seconds), arrival.seconds, gaps, arrival.rung.lm_kinds)
    if not any(rung.trained for rung in arrival.ladder.rungs):
        return Entry("–", None, gaps)
    return Entry("never", math.inf, gaps, arrival.ladder.lm_kinds)


def _arrival_row(arrival: Arrival) -> CsvRow:
    ladder, rung = arrival.ladder, arrival.rung
    return {
        **entries.method_fields(ladder.column, ladder.method, (rung or ladder).lm_kinds),
        "target": arrival.target.accuracy,
        "target_source": arrival.target.source.lstrip("-"),
        "reached": rung is not None,
        "cpu_seconds": arrival.seconds,
        "budget_setting": ladder.axis,
        "budget": rung and rung.settings.get(ladder.axis),
        "accuracy_mean": rung and rung.accuracy,
        "majority_accuracy": (rung or ladder.rungs[-1]).majority,
        "runs_lacking": _gaps_up_to(arrival).total(),
    }


def profile_table(arrivals: Sequence[Arrival]) -> Table:
    own = group_by(arrivals, lambda arrival: arrival.method)
    lines, rows = [], []
    for method, ratios in performance_ratios(arrivals).items():
        kinds = lm_kinds_of(arrival.ladder for arrival in own[method])
        shares = {factor: share_within(ratios, factor) for factor in PROFILE_FACTORS}
        shown = [Entry(f"{100 * share:.0f}", share) for share in shares.values()]
        lines.append(method_line(method, [method_entry(method, kinds), *shown]))
        about = entries.method_fields("all", method, kinds)
        rows.append({**about, **{f"within_{factor:g}": share for factor, share in shares.items()}})
    header = ["pair", "fastest", *(f"within {f:g}×" for f in PROFILE_FACTORS[1:-1]), "at all"]
    n = len({arrival.column for arrival in arrivals})
    note = (
        f"Dolan and Moré's profile: on what % of the {entries.count(n, 'data set')} a pair met the "
        "target within this factor of the fastest pair's CPU time."
    )
    return Table(
        "performance-profiles", "Performance profiles", [Grid(header, lines)], rows, [note]
    )


def equal_budgets_table(results: Results) -> Table | None:
    budgeted = {
        column: timed
        for column, cells in results.columns.items()
        if (timed := [c for c in cells if c.time_budget is not None and not c.is_problem])
    }
    if not budgeted:
        return None
    rows = [
        {
            **entries.method_fields(column, _unbudgeted(cell), cell.lm_kinds),
            "time_budget": cell.time_budget,
            **entries.accuracy_fields(cell),
            "cpu_seconds_mean": cell.seconds,
            "overran": cell.overran,
            "runs_lacking": cell.gaps.total(),
        }
        for column, cells in budgeted.items()
        for cell in cells
    ]
    notes = [entries.ACCURACY_NOTE, entries.overrun_note(results.cells)]
    grids = [_budget_grid(column, cells) for column, cells in budgeted.items()]
    return Table("equal-budgets", "Accuracy at equal CPU budgets", grids, rows, notes)


def _unbudgeted(cell: Cell) -> Method:
    return cell.method.without("time_budget")


def _budget_grid(column: str, cells: Sequence[Cell]) -> Grid:
    budgets = sorted({cell.time_budget or 0 for cell in cells})
    lines = []
    for method, row in group_by(cells, _unbudgeted).items():
        shown = {cell.time_budget: entries.accuracy_entry(cell) for cell in row}
        across = [shown.get(budget, BLANK) for budget in budgets]
        lines.append(method_line(method, [method_entry(method), *across]))
    caption = f"{column}: majority rate {entries.majority_entry(cells).text}%"
    return Grid(["pair", *(f"{setting_text(b)} s" for b in budgets)], lines, caption, column)


def short_method(cell: Cell) -> Method:
    """Its name where the budget is stated already."""
    return cell.method.without("time_budget").without("epochs")


def differences_table(contests: Sequence[Contest]) -> Table | None:
    contested = [contest for contest in contests if contest.duels]
    if not contested:
        return None
    grids = [_contest_grid(contest) for contest in contested]
    rows = [_duel_row(contest, duel) for contest in contested for duel in contest.duels]
    official = join(dict.fromkeys(c.leader.column for c in contested if c.leader.official_split))
    notes = [
        "How many points of accuracy each pair is behind the leader, paired by seed. The 95% "
        "intervals have Nadeau and Bengio's correction for overlapping training sets, and each "
        "stands by itself. p is after Holm's correction; a lead is clear below 0.05.",
        official
        and f"The split of {official} is official and fixed: there the interval covers seeds "
        "alone, not the choice of test rows.",
    ]
    return Table("paired-differences", "Paired differences", grids, rows, notes)


def _contest_grid(contest: Contest) -> Grid:
    leader = contest.leader
    lines = [_contest_line(leader, [BLANK, BLANK, BLANK, Entry("leader")])]
    for duel in contest.duels:
        shown = [
            Entry(f"{100 * duel.lead.mean:z.2f}", duel.lead.mean),
            Entry(entries.points_interval(duel.lead), duel.lead.low),
            Entry(f"{duel.p_holm:.3f}" if duel.p_holm >= 0.001 else "<0.001", duel.p_holm),
            Entry("clearly behind" if duel.won else "not told apart"),
        ]
        lines.append(_contest_line(duel.rival, shown))
    majority = entries.majority_entry([leader]).text
    caption = f"{leader.column}, {contest.budget} (majority rate {majority}%): {contest.verdict}"
    header = ["pair", "accuracy", "behind by", "95% interval", "p", "result"]
    return Grid(header, lines, caption.replace(": wins", ": the leader wins"), leader.column)


def _contest_line(cell: Cell, rest: Sequence[Entry]) -> Line:
    method = short_method(cell)
    return method_line(method, [method_entry(method), entries.accuracy_entry(cell), *rest])


def _duel_row(contest: Contest, duel: Duel) -> CsvRow:
    leader, lead = contest.leader, duel.lead
    return {
        **entries.method_fields(leader.column, short_method(duel.rival), duel.rival.lm_kinds),
        "time_budget": leader.time_budget,
        "epochs": leader.settings.get("epochs"),
        "leader": short_method(leader).name,
        "leader_lm_kind": entries.kinds_text(leader.lm_kinds),
        "leader_wins": contest.winner is not None,
        "seeds": lead.n,
        "behind_by": lead.mean,
        "low": lead.low,
        "high": lead.high,
        "p": lead.p,
        "p_holm": duel.p_holm,
        "interval_covers": "seeds" if leader.official_split else "splits and seeds",
    }
