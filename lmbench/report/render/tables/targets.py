"""Tables of time to a target: on each data set, as profiles, and as a mean over data sets."""

import math
from collections import Counter
from collections.abc import Sequence

from lmbench.metrics import METRICS
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Method, group_by, traits_of
from lmbench.report.analysis.ladders import (
    MISS,
    Arrival,
    Pace,
    performance_ratios,
    share_within,
)
from lmbench.report.render import fields, items, wording
from lmbench.report.render.exhibit import NOTHING, CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.items import method_line
from lmbench.report.render.wording import count, join, significant

PROFILE_FACTORS = (1, 1.2, 2, 4, 10, math.inf)
FASTEST_OTHER = "fastest other on each data set"
_SOURCES = {
    "--target-accuracy": "The target was given with --target-accuracy.",
    "plan": "Targets from the plan: {}.",
    "rivals": "A target that was not given lies just short of the best mean score at any budget.",
}
_TIME_NOTE = (
    "CPU seconds until the final test score, averaged over seeds, meets the target. Each budget is "
    "a separate run, and the time is interpolated between two of them. <=: the smallest budget met "
    "it already. never: no budget met it."
)
_NO_LADDER_NOTE = (
    "Without a ladder of budgets, these are the times of whole runs. They don't show which "
    "entrant gets there first."
)


def arrivals_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    tasks = [findings for findings in tasks if findings.arrivals]
    notes = [_TIME_NOTE, *(_NO_LADDER_NOTE for findings in tasks if not findings.ladders)]
    for findings in tasks:
        by_source = group_by(findings.targets.items(), lambda item: item[1].source)
        notes += [_SOURCES[source].format(join(dict(own))) for source, own in by_source.items()]
    rows = [_arrival_row(arrival) for findings in tasks for arrival in findings.arrivals]
    grids = list(map(_arrivals_grid, tasks))
    return Exhibit("time-to-target", "CPU time to the target", grids, rows, notes) if rows else None


def _arrivals_grid(findings: Findings) -> Grid:
    metric, targets = findings.metric, findings.targets
    top = {
        "trivial guess": lambda column: Item(items.trivial_item(findings.columns[column]).text),
        f"target {wording.heading(metric)}": lambda column: Item(
            wording.score_text(metric, targets[column].score)
        ),
    }
    return items.method_grid(findings.arrivals, findings.columns, arrival_item, top)


def _gaps_up_to(arrival: Arrival) -> Counter[str]:
    """What is lacking on the rungs that decided it. A short run's flaw is only a slow start."""
    rungs = arrival.ladder.rungs
    decisive = rungs if arrival.rung is None else rungs[: rungs.index(arrival.rung) + 1]
    gaps = sum((rung.gaps for rung in decisive), Counter())
    gaps["flawed"] = len(decisive[-1].flaws)
    return +gaps


def arrival_item(arrival: Arrival) -> Item:
    gaps, rung = wording.gaps_text(_gaps_up_to(arrival)), arrival.rung
    if rung is not None:
        bound = "<= " if arrival.is_bound else ""
        return Item(bound + significant(arrival.seconds), arrival.seconds, gaps, rung.traits)
    if not any(rung.trained for rung in arrival.ladder.rungs):
        return Item("–", None, gaps)
    return Item("never", math.inf, gaps, traits_of(arrival.ladder.rungs))


def _arrival_row(arrival: Arrival) -> CsvRow:
    ladder, rung = arrival.ladder, arrival.rung
    last, gaps = rung or ladder.rungs[-1], _gaps_up_to(arrival)
    accuracy = last.under(METRICS["accuracy"])
    return {
        **fields.method_fields(
            ladder.column, ladder.method, traits_of([rung] if rung else ladder.rungs)
        ),
        "target": arrival.target.score,
        "target_source": arrival.target.source.lstrip("-"),
        "reached": rung is not None,
        "cpu_seconds": math.inf if rung is None else None if rung.is_below_tick else rung.seconds,
        "budget_setting": ladder.axis,
        "budget": rung and rung.settings.get(ladder.axis),
        "accuracy_mean": rung and accuracy.score,
        "majority_accuracy": accuracy.trivial,
        "runs_lacking": gaps.total() - gaps["flawed"],
        "flawed": gaps["flawed"],
        "metric": ladder.metric.name,
        "score_mean": rung and rung.score,
        "trivial_score": last.trivial,
        "seconds_to_target": arrival.seconds,
        "is_upper_bound": arrival.is_bound,
    }


def profiles_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    header = ["entrant", "fastest", *(f"within {f:g}×" for f in PROFILE_FACTORS[1:-1]), "at all"]
    grids, rows = [], []
    notes = [
        "Dolan and Moré's profile: on what % of the data sets an entrant met the target within "
        "this factor of the fastest one's CPU time. Those that meet it on one time budget are "
        "level."
    ]
    for findings in (one for one in tasks if one.arrivals):
        own, lines = group_by(findings.arrivals, lambda arrival: arrival.method), []
        for method, ratios in performance_ratios(findings.arrivals).items():
            traits = traits_of(rung for arrival in own[method] for rung in arrival.ladder.rungs)
            shares = {factor: share_within(ratios, factor) for factor in PROFILE_FACTORS}
            lines.append(method_line(method, (Item(f"{100 * s:.0f}", s) for s in shares.values())))
            within = {f"within_{factor:g}": share for factor, share in shares.items()}
            about = fields.method_fields("all", method, traits)
            rows.append({**about, **within, "metric": findings.metric.name})
        caption = f"Target {findings.metric.title} on {count(len(findings.targets), 'data set')}"
        grids.append(Grid(header, lines, caption))
        notes.append("" if findings.ladders else _NO_LADDER_NOTE)
    return (
        Exhibit("performance-profiles", "Performance profiles", grids, rows, notes)
        if rows
        else None
    )


def speed_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    grids, rows = [], []
    for findings in tasks:
        if reference := findings.pacesetter:
            paces = [*findings.paces.items(), (None, findings.fastest_other)]
            own = [_speed_row(findings, reference, method, pace) for method, pace in paces if pace]
            header = ["entrant", "targets met", "CPU seconds", "speed"]
            caption = f"Target {findings.metric.title}; speed is against {reference.name}"
            grids.append(Grid(header, [line for line, _ in own], caption))
            rows += [row for _, row in own]
    note = (
        "CPU seconds: the geometric mean over the data sets on which it met the target. Speed: the "
        "geometric mean, over all data sets, of how many times as fast it is. Against an entrant "
        f"that met the target, a miss counts as {MISS}×. A time that is only an upper bound "
        "counts as that bound."
    )
    return Exhibit("speed", "Speed to the targets", grids, rows, [note]) if rows else None


def _speed_row(
    findings: Findings, reference: Method, method: Method | None, pace: Pace
) -> tuple[Line, CsvRow]:
    speed, met = pace.speed_against(findings.paces[reference]), len(pace.reached)
    shown = [
        Item(f"{met} of {len(pace.times)}", met),
        Item(significant(pace.seconds), pace.seconds) if pace.seconds else NOTHING,
        Item(wording.times_text(speed), speed) if speed else NOTHING,
    ]
    row = {
        "entrant": method.name if method else FASTEST_OTHER,
        "metric": findings.metric.name,
        "datasets": len(pace.times),
        "reached": met,
        "seconds_geometric_mean": pace.seconds,
        "against": reference.name,
        "speed": speed,
    }
    return method_line(method, shown) if method else Line([Item(FASTEST_OTHER), *shown]), row
