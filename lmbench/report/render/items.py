"""How cells read in a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Protocol, TypeVar

from lmbench.report.analysis.contests import Contest
from lmbench.report.analysis.grouping import (
    OVERRUN,
    Cell,
    Machine,
    Method,
    group_by,
    numbers,
)
from lmbench.report.analysis.stats import spread
from lmbench.report.render import wording
from lmbench.report.render.exhibit import BEHIND, BLANK, NOTHING, Grid, Item, Line
from lmbench.report.render.wording import gaps_text, join, plus_minus, significant

MICROSECOND = 1e-6
TIME_NOTE = (
    "CPU seconds of the training alone, mean ± standard deviation over seeds. "
    "Diverged runs and the cost of tuning are left out."
)
_OVERRUN_NOTE = (
    f"took: the runs overran their time budget by over {OVERRUN - 1:.0%} on average, because a "
    "step that has begun is finished. They can't lead at that budget."
)
_FLAW_NOTE = (
    "flawed: a run predicts one class, or doesn't beat the trivial guess. An entrant with a flawed "
    "or diverged run can't lead."
)


def score_notes(cells: Sequence[Cell]) -> list[str]:
    metric = cells[0].metric
    assert metric
    return [
        f"Test {metric.title} of the final model{' in %' * metric.is_share}, mean ± standard "
        f"deviation over seeds{'' if metric.higher_is_better else '; lower is better'}. "
        "A diverged run counts as the trivial guess.",
        _FLAW_NOTE * any(cell.flaws for cell in cells),
        _OVERRUN_NOTE * any(cell.overran for cell in cells),
    ]


def seeds_note(cells: Sequence[Cell]) -> str:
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


def score_item(cell: Cell, contest: Contest | None = None) -> Item:
    """With a contest, the leader stands out, and those clearly behind it are marked."""
    metric, unscored = cell.metric, len(cell.unscored)
    overrun = f"took {significant(cell.seconds or 0)} s" if cell.overran else ""
    lacking = f"{unscored} not scored" if unscored else ""
    remark = join([gaps_text(cell.gaps), lacking, overrun])
    if not metric or cell.score is None:
        return Item("–", None, remark)
    factor, deviation = wording.unit(metric), spread(list(cell.scores.values()))
    pattern = wording.score_pattern(metric, cell.score)
    text = plus_minus(factor * cell.score, deviation and factor * deviation, pattern)
    duels = contest.duels if contest else []
    behind = {BEHIND for duel in duels if duel.rival is cell and duel.won}
    is_best = bool(contest and duels and contest.leader is cell)
    return Item(text, cell.score, remark, cell.traits | behind, is_best)


def seconds_item(values: Sequence[float], tick: float, unit: float = 1.0) -> Item:
    """A time that the clock can't resolve is shown only as being below its tick."""
    if not values:
        return NOTHING
    if (mean := fmean(values)) < tick:
        return Item(f"< {significant(tick / unit)}", tick / unit)
    deviation = spread(values)
    text = plus_minus(mean / unit, deviation and deviation / unit, wording.pattern_for(mean / unit))
    return Item(text, mean / unit)


def time_item(cell: Cell, machine: Machine | None, unit: float = 1.0) -> Item:
    values = numbers(cell.completed_on(machine), "cpu_seconds")
    elsewhere = len(cell.completed) - len(values)
    remarks = [gaps_text(cell.gaps), f"{elsewhere} timed elsewhere" if elsewhere else ""]
    item = seconds_item(values, cell.tick, unit)
    return item._replace(
        remark=join([*remarks, "over budget" * cell.overran]),
        marks=cell.traits if values else frozenset(),
    )


def bare_time_item(cell: Cell) -> Item:
    """For a line whose score has the remarks already."""
    return seconds_item(numbers(cell.timed, "cpu_seconds"), cell.tick)


def trivial_item(cells: Sequence[Cell]) -> Item:
    """The trivial guess's mean score; a range if the cells were tested on different splits."""
    by_seed = (
        {seed: score for cell in group for seed, score in cell.trivial_scores.items()}
        for group in group_by(cells, lambda cell: cell.split).values()
    )
    means = sorted(fmean(scores.values()) for scores in by_seed if scores)
    if not (means and (metric := cells[0].metric)):
        return NOTHING
    ends = dict.fromkeys(wording.score_text(metric, mean) for mean in (means[0], means[-1]))
    return Item(" to ".join(ends), means[0])


def trivial_words(cells: Sequence[Cell]) -> str:
    metric = cells[0].metric
    return f"trivial guess {trivial_item(cells).text}" + "%" * bool(metric and metric.is_share)


def method_line(method: Method, items: Iterable[Item]) -> Line:
    return Line([Item(method.name, method=method), *items], method)


def pinned(title: str, items: Iterable[Item]) -> Line:
    return Line([Item(title), *items], is_pinned=True)


class Placed(Protocol):
    @property
    def column(self) -> str: ...
    @property
    def method(self) -> Method: ...


P = TypeVar("P", bound=Placed)


def method_grid(
    placed: Sequence[P],
    columns: Iterable[str],
    item: Callable[[P], Item],
    top: Mapping[str, Callable[[str], Item]] | None = None,
    caption: str = "",
) -> Grid:
    """Methods down, data sets across; `top` names and fills the lines of reference values."""
    present = {one.column for one in placed}
    shown = [column for column in columns if column in present]
    lines = [pinned(title, map(fill, shown)) for title, fill in (top or {}).items()]
    for method, row in group_by(placed, _row_namer(placed)).items():
        items = {one.column: item(one) for one in row}
        lines.append(method_line(method, (items.get(column, BLANK) for column in shown)))
    return Grid(["entrant", *shown], lines, caption)


def _row_namer(placed: Sequence[Placed]) -> Callable[[Placed], Method]:
    """Where the data sets have ladders of their own, a row is a rung, whatever its seconds."""
    budgets = {
        column: sorted({float(b) for one in own if (b := _time_budget(one.method))})
        for column, own in group_by(placed, lambda one: one.column).items()
    }
    differ = len({tuple(ladder) for ladder in budgets.values() if ladder}) > 1

    def row_of(one: Placed) -> Method:
        if not (differ and (budget := _time_budget(one.method))):
            return one.method
        rest, ladder = one.method.without("time_budget"), budgets[one.column]
        rung = f"{ladder.index(float(budget)) + 1}/{len(ladder)}"
        return rest._replace(variant=(*rest.variant, ("budget", rung)))

    return row_of


def _time_budget(method: Method) -> str | None:
    budget = dict(method.variant).get("time_budget")
    return None if budget == "none" else budget
