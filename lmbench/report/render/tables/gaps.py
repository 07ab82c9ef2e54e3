"""The table of the runs that gave no ordinary result."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lmbench.report.analysis.arrange import Results, method_of
from lmbench.report.analysis.grouping import Method, group_by
from lmbench.report.render import fields
from lmbench.report.render.exhibit import CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.wording import count, gaps_text
from lmbench.results.manifest import asked_run

_WHY_ABSENT = {
    "missing": "asked for, not run yet",
    "outdated": "run only with an earlier revision of the code",
    "on another machine": "a time budget buys other work there",
}
_NO_METHOD = Method("", None, None)


class Gap(NamedTuple):
    column: str
    method: Method
    traits: frozenset[str]
    state: str
    reason: str


def _gaps(results: Results) -> Iterator[tuple[Gap, int]]:
    for column, cells in results.columns.items():
        for cell in cells:
            where = (column, cell.method, cell.traits)
            for run in cell.runs:
                if run["status"] in cell.gaps:
                    yield Gap(*where, run["status"], run["reason"] or ""), run["seed"]
            for seed, flaw in cell.flaws.items():
                yield Gap(*where, "flawed", flaw), seed
            for seed, state in sorted(cell.absent.items()):
                yield Gap(*where, state, _WHY_ABSENT[state]), seed
    for run in results.tally.strays:
        where = (run["dataset"], method_of(asked_run(run)), frozenset())
        yield Gap(*where, "stray", "no sweep asked for it, so no table counts it"), run["seed"]


def gaps_exhibit(results: Results) -> Exhibit:
    lines, rows = [], []
    for gap, found in group_by(_gaps(results), lambda item: item[0]).items():
        seeds = " ".join(str(seed) for _, seed in found)
        story = f"{gap.state} (seed{'s' if len(found) > 1 else ''} {seeds}): {gap.reason}"
        name = Item(gap.method.name, marks=gap.traits, method=gap.method)
        lines.append(Line([Item(gap.column), name, Item(story)], gap.method))
        rows.append(_row(gap, [seed for _, seed in found]))
    for dataset, why in results.left_out.items():
        rows.append(_row(Gap(dataset, _NO_METHOD, frozenset(), *why), []))
    grids = [Grid(["data set", "entrant", "what happened"], lines, keys=2)] if lines else []
    notes = _left_out(results)
    if not rows:
        notes = ["None: every run that was asked for is here and ended normally."]
    header = list(_row(Gap("", _NO_METHOD, frozenset(), "", ""), []))
    return Exhibit("gaps", "Runs without an ordinary result", grids, rows, notes, header)


def _row(gap: Gap, seeds: list[int]) -> CsvRow:
    return {
        **fields.method_fields(gap.column, gap.method, gap.traits),
        "state": gap.state,
        "runs": len(seeds),
        "seeds": " ".join(map(str, seeds)),
        "reason": gap.reason,
    }


def gap_notices(results: Results) -> list[str]:
    states = Counter(sorted(gap.state for gap, _ in _gaps(results)))
    n_strays = states.pop("stray", 0)
    lines = [f"Runs without an ordinary result: {gaps_text(states)}."] if states else []
    if n_strays:
        lines.append(f"Not in these tables: {count(n_strays, 'run')} that no sweep asked for.")
    return lines + _left_out(results)


def _left_out(results: Results) -> list[str]:
    return [f"{name} was {state}: {why}" for name, (state, why) in results.left_out.items()]
