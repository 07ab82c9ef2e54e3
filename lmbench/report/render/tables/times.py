"""Tables of CPU time: for a run, for its tuning, and for a solve of a test problem."""

from collections.abc import Sequence

from lmbench.report.analysis.arrange import Results
from lmbench.report.analysis.grouping import Cell, Machine, machine_of, mean_of, numbers
from lmbench.report.render import fields, items
from lmbench.report.render.exhibit import NOTHING, CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.fields import cell_fields, time_fields
from lmbench.report.render.items import method_grid
from lmbench.report.render.wording import count, join


def time_exhibit(results: Results) -> Exhibit:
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
    return Exhibit("time", "CPU time", grids, rows, [items.TIME_NOTE])


def _time_grid(results: Results, cells: list[Cell], machine: Machine | None) -> Grid:
    caption = f"On {items.machine_name(machine)}" if machine else ""
    return method_grid(
        cells, results.columns, lambda cell: items.time_item(cell, machine), caption=caption
    )


def _time_row(cell: Cell, machine: Machine | None) -> CsvRow:
    runs = cell.completed_on(machine)
    row = {
        **cell_fields(cell),
        "seeds": len(runs),
        **time_fields("cpu_seconds", numbers(runs, "cpu_seconds"), cell.tick),
        "epochs_mean": mean_of(runs, "epochs"),
        **fields.gap_fields(cell),
        "cpu": machine and machine.cpu,
        "blas": machine and machine.blas,
    }
    return {**row, **fields.setting_fields(cell, row)}


def tuning_exhibit(results: Results) -> Exhibit | None:
    cells = [cell for cell in results.cells if cell.searches]
    if not cells:
        return None
    rows = [
        {
            **cell_fields(cell),
            "trials": mean_of(cell.searches, "trials"),
            "shared_by_seeds": bool(cell.settings.get("search_once")),
            **time_fields("search_seconds", numbers(cell.searches, "cpu_seconds"), cell.tick),
            "validation_accuracy_mean": mean_of(cell.searches, "validation_accuracy"),
            "search_metric": cell.searches[0]["metric"],
            "validation_score_mean": mean_of(cell.searches, "validation_score"),
        }
        for cell in cells
    ]
    note = (
        "CPU seconds of one search on validation rows, mean ± standard deviation over seeds. "
        "No other table includes this cost."
    )
    grid = method_grid(cells, results.columns, _tuning_item)
    return Exhibit("tuning-cost", "Cost of tuning", [grid], rows, [note])


def _tuning_item(cell: Cell) -> Item:
    shared = "shared" if cell.settings.get("search_once") else ""
    remark = join([count(cell.searches[0]["trials"], "trial"), shared])
    item = items.seconds_item(numbers(cell.searches, "cpu_seconds"), cell.tick)
    return item._replace(remark=remark, marks=cell.traits)


def problems_exhibit(cells: Sequence[Cell]) -> Exhibit | None:
    lines, rows = [], []
    for cell in cells:
        iterations, cost = mean_of(cell.completed, "epochs"), mean_of(cell.completed, "train_loss")
        ends = join(sorted({run["status"] for run in cell.runs}))
        shown = [
            Item(cell.column),
            Item(cell.method.name, marks=cell.traits, method=cell.method),
            NOTHING if iterations is None else Item(f"{iterations:g}", iterations),
            NOTHING if cost is None else Item(f"{cost:.6g}", cost),
            items.time_item(cell, cell.machine, items.MICROSECOND)._replace(marks=frozenset()),
            Item(ends),
        ]
        lines.append(Line(shown, cell.method))
        times = time_fields("cpu_seconds", numbers(cell.timed, "cpu_seconds"), cell.tick)
        outcome = {"iterations": iterations, "final_cost": cost, **times, "status": ends}
        rows.append({**cell_fields(cell), **outcome})
    header = ["problem", "optimizer", "iterations", "final cost", "CPU µs", "ended"]
    note = "CPU time is for one solve, mean ± standard deviation over repeated timings."
    grids = [Grid(header, lines, keys=2)]
    return Exhibit("test-problems", "Test problems", grids, rows, [note]) if rows else None
