"""How numbers and cells read in a table."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Protocol, TypeVar

from lmbench.report.analysis.cells import Cell, Machine, Method, group_by, numbers
from lmbench.report.analysis.stats import Estimate, spread
from lmbench.report.render.table import BLANK, Entry, Grid, Line, join

GAPS = ("diverged", "skipped", "failed", "missing", "outdated", "on another machine")
NO_INTERVAL = "one seed, no interval"
ACCURACY_NOTE = (
    "Test accuracy of the final weights in %, mean ± standard deviation over seeds. "
    "A diverged run counts at the majority rate."
)
TIME_NOTE = (
    "CPU seconds of the optimizer's work alone, mean ± standard deviation over seeds. "
    "Diverged runs and the cost of tuning are left out."
)


OVERRUN_NOTE = (
    "took: the runs overran their time budget by over 20% on average, because a step that has "
    "begun is finished. Such a cell can't win at that budget."
)


def overrun_note(cells: Iterable[Cell]) -> str:
    return OVERRUN_NOTE if any(cell.overran for cell in cells) else ""


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _decimals(value: float) -> int:
    """Enough for three significant digits."""
    return max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0


def significant(value: float) -> str:
    return f"{value:.{_decimals(value)}f}"


def plus_minus(values: Sequence[float], decimals: int | None = None) -> str:
    mean, deviation = fmean(values), spread(values)
    decimals = _decimals(mean) if decimals is None else decimals
    return f"{mean:.{decimals}f}" + ("" if deviation is None else f" ± {deviation:.{decimals}f}")


def points_interval(difference: Estimate) -> str:
    if difference.n < 2:
        return NO_INTERVAL
    return f"{100 * difference.low:+.2f} to {100 * difference.high:+.2f}"


def gaps_text(gaps: Mapping[str, int]) -> str:
    return join(f"{n} {cause}" for cause, n in gaps.items())


def accuracy_entry(cell: Cell) -> Entry:
    values = [100 * accuracy for accuracy in cell.accuracies.values()]
    overrun = f"took {significant(cell.seconds or 0)} s" if cell.overran else ""
    text = plus_minus(values, 2) if values else "–"
    return Entry(text, cell.accuracy, join([gaps_text(cell.gaps), overrun]), cell.lm_kinds)


def time_entry(cell: Cell, machine: Machine | None, unit: float = 1.0) -> Entry:
    values = [seconds / unit for seconds in numbers(cell.completed_on(machine), "cpu_seconds")]
    elsewhere = len(cell.completed) - len(values)
    remark = join([gaps_text(cell.gaps), f"{elsewhere} timed elsewhere" if elsewhere else ""])
    if not values:
        return Entry("–", None, remark)
    return Entry(plus_minus(values), fmean(values), remark, cell.lm_kinds)


def majority_entry(cells: Iterable[Cell]) -> Entry:
    """The mean rate; a range if the cells were tested on different splits."""
    by_split = group_by(cells, lambda cell: cell.settings.get("split")).values()
    by_seed = [
        {run["seed"]: run for cell in group for run in cell.trained}.values() for group in by_split
    ]
    rates = sorted(fmean(r) for runs in by_seed if (r := numbers(runs, "majority_accuracy")))
    if not rates:
        return Entry("–")
    return Entry(" to ".join(dict.fromkeys([percent(rates[0]), percent(rates[-1])])), rates[0])


def method_entry(method: Method, lm_kinds: frozenset[str] = frozenset()) -> Entry:
    return Entry(method.name, lm_kinds=lm_kinds)


def method_line(method: Method, entries: Sequence[Entry], dataset: str | None = None) -> Line:
    return Line(entries, dataset, method.loss, method.optimizer)


class Placed(Protocol):
    @property
    def column(self) -> str: ...
    @property
    def method(self) -> Method: ...


P = TypeVar("P", bound=Placed)


def method_grid(
    items: Sequence[P],
    columns: Iterable[str],
    entry: Callable[[P], Entry],
    top: tuple[str, Callable[[str], Entry]] | None = None,
    caption: str = "",
) -> Grid:
    """Methods down, data sets across; `top` names and fills a line of reference values."""
    present = {item.column for item in items}
    shown = [column for column in columns if column in present]
    lines = [Line([Entry(top[0]), *map(top[1], shown)])] if top and items else []
    for method, row in group_by(items, lambda item: item.method).items():
        entries = {item.column: entry(item) for item in row}
        cells = [entries.get(column, BLANK) for column in shown]
        lines.append(method_line(method, [method_entry(method), *cells]))
    return Grid(["pair", *shown], lines, caption, column_datasets=dict(enumerate(shown, 1)))


def method_fields(column: str, method: Method, lm_kinds: frozenset[str]) -> dict[str, object]:
    """The CSV columns that say what a row is about."""
    return {
        "dataset": column,
        "loss": method.loss,
        "optimizer": method.optimizer,
        "label": method.label,
        "variant": method.variant_text,
        "lm_kind": kinds_text(lm_kinds),
    }


def kinds_text(lm_kinds: frozenset[str]) -> str:
    return " and ".join(sorted(lm_kinds))


def cell_fields(cell: Cell) -> dict[str, object]:
    return method_fields(cell.column, cell.method, cell.lm_kinds)


def summary_fields(name: str, values: Sequence[float]) -> dict[str, object]:
    return {f"{name}_mean": fmean(values) if values else None, f"{name}_std": spread(values)}


def gap_fields(cell: Cell) -> dict[str, object]:
    return {cause.replace(" ", "_"): cell.gaps[cause] for cause in GAPS}


def accuracy_fields(cell: Cell) -> dict[str, object]:
    return {
        "seeds": len(cell.accuracies),
        **summary_fields("accuracy", list(cell.accuracies.values())),
        "majority_accuracy": cell.majority,
    }
