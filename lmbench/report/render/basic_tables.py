"""The tables of every report: accuracy, time, and the runs that gave no ordinary result."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from lmbench.report.analysis.cells import (
    Cell,
    Machine,
    Method,
    group_by,
    machine_of,
    mean_of,
    numbers,
)
from lmbench.report.analysis.results import Results
from lmbench.report.render import entries
from lmbench.report.render.entries import cell_fields, count, method_entry, method_grid, method_line
from lmbench.report.render.table import CsvRow, Entry, Grid, Table, join

MICROSECOND = 1e-6
WHY_ABSENT = {
    "missing": "asked for, not run yet",
    "outdated": "run only with other data or code",
    "on another machine": "a time budget buys other work there",
}


def accuracy_table(results: Results) -> Table:
    cells = [cell for cell in results.cells if not cell.is_problem]
    rows = [
        {**cell_fields(cell), **entries.accuracy_fields(cell), **entries.gap_fields(cell)}
        for column in results.columns.values()
        for cell in column
    ]
    if not cells:
        return Table("accuracy", "Accuracy", [], rows, ["Problems have no accuracy."])
    majority = ("majority rate", lambda column: entries.majority_entry(results.columns[column]))
    grid = method_grid(cells, results.columns, entries.accuracy_entry, majority)
    notes = [entries.ACCURACY_NOTE, seeds_note(cells), entries.overrun_note(cells)]
    return Table("accuracy", "Accuracy", [grid], rows, notes)


def seeds_note(cells: list[Cell]) -> str:
    asked = {
        column: sorted({len(cell.runs) + len(cell.absent) for cell in group})
        for column, group in group_by(cells, lambda cell: cell.column).items()
    }
    by_count = group_by(sorted(asked), lambda column: " or ".join(map(str, asked[column])))
    if len(by_count) == 1:
        return f"Seeds: {next(iter(by_count))}."
    return f"Seeds: {'; '.join(f'{n} on {join(names)}' for n, names in by_count.items())}."


def machine_name(machine: Machine) -> str:
    return f"{machine.cpu}; {machine.blas}"


def time_table(results: Results) -> Table:
    """One grid for each machine."""
    grids: list[Grid] = []
    rows: list[CsvRow] = []
    machines: list[Machine | None] = [*results.machines] or [None]
    for machine in machines:
        cells = [
            cell
            for cell in results.cells
            if any(machine_of(run) == machine for run in cell.trained)
            or (not cell.trained and machine == machines[0])
        ]
        grids.append(_time_grid(results, cells, machine))
        rows += [_time_row(cell, machine) for cell in cells]
    return Table("time", "CPU time", grids, rows, [entries.TIME_NOTE])


def _time_grid(results: Results, cells: list[Cell], machine: Machine | None) -> Grid:
    caption = f"On {machine_name(machine)}" if machine else ""
    return method_grid(
        cells, results.columns, lambda cell: entries.time_entry(cell, machine), caption=caption
    )


def _time_row(cell: Cell, machine: Machine | None) -> CsvRow:
    runs = cell.completed_on(machine)
    return {
        **cell_fields(cell),
        "seeds": len(runs),
        **entries.summary_fields("cpu_seconds", numbers(runs, "cpu_seconds")),
        "epochs_mean": mean_of(runs, "epochs"),
        **entries.gap_fields(cell),
        "cpu": machine and machine.cpu,
        "blas": machine and machine.blas,
    }


def problems_table(cells: list[Cell]) -> Table:
    lines, rows = [], []
    for cell in cells:
        iterations, cost = mean_of(cell.completed, "epochs"), mean_of(cell.completed, "train_loss")
        ends = join(sorted({run["status"] for run in cell.runs}))
        shown = [
            Entry(cell.column),
            method_entry(cell.method, cell.lm_kinds),
            Entry("–" if iterations is None else f"{iterations:g}", iterations),
            Entry("–" if cost is None else f"{cost:.6g}", cost),
            entries.time_entry(cell, cell.machine, MICROSECOND)._replace(lm_kinds=frozenset()),
            Entry(ends),
        ]
        lines.append(method_line(cell.method, shown, cell.column))
        times = entries.summary_fields("cpu_seconds", numbers(cell.timed, "cpu_seconds"))
        outcome = {"iterations": iterations, "final_cost": cost, **times, "status": ends}
        rows.append({**cell_fields(cell), **outcome})
    header = ["problem", "optimizer", "iterations", "final cost", "CPU µs", "ended"]
    note = "CPU time is for one solve, mean ± standard deviation over repeated timings."
    return Table("test-problems", "Test problems", [Grid(header, lines, keys=2)], rows, [note])


def tuning_table(results: Results) -> Table | None:
    cells = [cell for cell in results.cells if cell.searches]
    if not cells:
        return None
    rows = [
        {
            **cell_fields(cell),
            "trials": mean_of(cell.searches, "trials"),
            "shared_by_seeds": bool(cell.settings.get("search_once")),
            **entries.summary_fields("search_seconds", numbers(cell.searches, "cpu_seconds")),
            "validation_accuracy_mean": cell.validation_accuracy,
        }
        for cell in cells
    ]
    note = (
        "CPU seconds of one search on validation rows, mean ± standard deviation over seeds. "
        "No other table includes this cost."
    )
    grid = method_grid(cells, results.columns, _tuning_entry)
    return Table("tuning-cost", "Cost of tuning", [grid], rows, [note])


def _tuning_entry(cell: Cell) -> Entry:
    seconds = numbers(cell.searches, "cpu_seconds")
    shared = "shared" if cell.settings.get("search_once") else ""
    remark = join([count(cell.searches[0]["trials"], "trial"), shared])
    return Entry(entries.plus_minus(seconds), fmean(seconds), remark, cell.lm_kinds)


class Gap(NamedTuple):
    column: str
    method: Method
    lm_kinds: frozenset[str]
    state: str
    reason: str


def _gaps(results: Results) -> Iterator[tuple[Gap, int]]:
    for column, cells in results.columns.items():
        for cell in cells:
            where = (column, cell.method, cell.lm_kinds)
            for run in cell.runs:
                if run["status"] in cell.gaps:
                    yield Gap(*where, run["status"], run["reason"] or ""), run["seed"]
            for seed, state in sorted(cell.absent.items()):
                yield Gap(*where, state, WHY_ABSENT[state]), seed
    for run in results.strays:
        where = (run["dataset"], Method(run["loss"], run["optimizer"], None), frozenset())
        yield Gap(*where, "stray", "no sweep asked for it, so no table counts it"), run["seed"]


def gaps_table(results: Results) -> Table:
    lines, rows = [], []
    for gap, found in group_by(_gaps(results), lambda item: item[0]).items():
        seeds = " ".join(str(seed) for _, seed in found)
        story = f"{gap.state} (seed{'s' if len(found) > 1 else ''} {seeds}): {gap.reason}"
        shown = [Entry(gap.column), method_entry(gap.method, gap.lm_kinds), Entry(story)]
        lines.append(method_line(gap.method, shown, gap.column))
        rows.append(_gap_row(gap, [seed for _, seed in found]))
    grids = [Grid(["data set", "pair", "what happened"], lines, keys=2)] if lines else []
    notes = _unavailable(results)
    if not (lines or notes):
        notes = ["None: every run that was asked for is here and ended normally."]
    header = list(_gap_row(Gap("", Method(None, "", None), frozenset(), "", ""), []))
    return Table("gaps", "Runs without an ordinary result", grids, rows, notes, header)


def _gap_row(gap: Gap, seeds: list[int]) -> CsvRow:
    return {
        **entries.method_fields(gap.column, gap.method, gap.lm_kinds),
        "state": gap.state,
        "runs": len(seeds),
        "seeds": " ".join(map(str, seeds)),
        "reason": gap.reason,
    }


def notices(results: Results) -> list[str]:
    states = entries.gaps_text(Counter(sorted(gap.state for gap, _ in _gaps(results))))
    lines = [f"Runs without an ordinary result: {states}."] if states else []
    return lines + _unavailable(results)


def _unavailable(results: Results) -> list[str]:
    return [f"{name} was unavailable: {why}" for name, why in results.unavailable.items()]
