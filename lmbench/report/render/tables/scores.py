"""Tables of scores: on each data set, at equal budgets, and over a grid of one setting."""

from collections.abc import Mapping, Sequence

from lmbench.metrics import CLASSIFY, DEFAULT_METRIC, METRICS, Metric
from lmbench.options import value_text
from lmbench.report.analysis.contests import Contest
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Cell, group_by, is_number
from lmbench.report.analysis.sensitivity import Sensitivity
from lmbench.report.render import fields, items, wording
from lmbench.report.render.exhibit import BLANK, NOTHING, CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.fields import cell_fields, score_fields
from lmbench.report.render.items import method_line, score_item


def shown_metrics(chosen: Metric) -> list[Metric]:
    """Accuracy always has its table, and so do all the metrics of regression."""
    always = [DEFAULT_METRIC[CLASSIFY]] if chosen.task == CLASSIFY else METRICS
    others = (METRICS[name] for name in always if name != chosen.name)
    return [chosen, *(metric for metric in others if metric.task == chosen.task)]


def _contest_of(findings: Findings) -> dict[Cell, Contest]:
    """A trainer that stands beside several budgets is judged at the largest."""
    return {cell: one for own in findings.contests.values() for one in own for cell in one.cells}


def score_exhibit(findings: Findings, metric: Metric) -> Exhibit:
    cells, contests = findings.results.scored_by(metric), _contest_of(findings)
    columns = {name: [cell.under(metric) for cell in own] for name, own in findings.columns.items()}
    grid = items.method_grid(
        cells,
        columns,
        lambda cell: score_item(cell, contests.get(cell)),
        {"trivial guess": lambda column: items.trivial_item(columns[column])},
    )
    rows = [_score_row(cell) for own in columns.values() for cell in own]
    notes = [*items.score_notes(cells), items.seeds_note(cells)]
    return Exhibit(metric.name, wording.capital(metric.title), [grid], rows, notes)


def _score_row(cell: Cell) -> CsvRow:
    row = {**cell_fields(cell), **score_fields(cell), **fields.gap_fields(cell)}
    return {**row, "overran": cell.overran, **fields.setting_fields(cell, row)}


def no_accuracy_exhibit() -> Exhibit:
    return Exhibit("accuracy", "Accuracy", [], [], ["No run here is a classification."])


def equal_budgets_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    rows: list[CsvRow] = []
    grids, notes = [], []
    for findings in tasks:
        contests = _contest_of(findings)
        for column, cells in findings.columns.items():
            if timed := [cell for cell in cells if cell.time_budget]:
                beside = [cell for cell in cells if cell.method.trainer and not cell.time_budget]
                grids.append(_budget_grid(column, findings.metric, timed, beside, contests))
                rows += map(_budget_row, timed)
                notes += items.score_notes(timed)
    return (
        Exhibit("equal-budgets", "Scores at equal CPU budgets", grids, rows, notes)
        if rows
        else None
    )


def _budget_row(cell: Cell) -> CsvRow:
    return {
        **fields.method_fields(cell.column, cell.method.without("time_budget"), cell.traits),
        "time_budget": cell.time_budget,
        **score_fields(cell),
        "cpu_seconds_mean": None if cell.is_below_tick else cell.seconds,
        "overran": cell.overran,
        "runs_lacking": cell.gaps.total() - len(cell.flaws),
        "flawed": len(cell.flaws),
    }


def _budget_grid(
    column: str,
    metric: Metric,
    timed: Sequence[Cell],
    beside: Sequence[Cell],
    contests: Mapping[Cell, Contest],
) -> Grid:
    cells = [*timed, *beside]
    budgets = sorted({cell.budget.seconds for cell in cells})
    lines = []
    for method, row in group_by(cells, lambda cell: cell.method.without("time_budget")).items():
        shown = {cell.budget.seconds: score_item(cell, contests[cell]) for cell in row}
        lines.append(method_line(method, (shown.get(budget, BLANK) for budget in budgets)))
    header = [f"{value_text(budget)} s" for budget in budgets]
    header[-1] = "no budget" if beside else header[-1]
    caption = f"{column}: {metric.title} ({items.trivial_words(cells)})"
    return Grid(["entrant", *header], lines, caption, column)


def sensitivity_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    found = [(findings.metric, one) for findings in tasks for one in findings.sensitivities]
    if not found:
        return None
    rows = [
        {
            **fields.method_fields(one.column, one.method, cell.traits),
            "setting": one.setting,
            "value": value if is_number(value) else value_text(value),
            **score_fields(cell),
            **fields.gap_fields(cell),
        }
        for _, one in found
        for cell, value in zip(one.cells, one.values, strict=True)
    ]
    notes = [note for _, one in found for note in items.score_notes(one.cells)]
    notes.append("Choose a value by its validation score: the best test score flatters itself.")
    if any(cell.validation_score is None for _, one in found for cell in one.cells):
        notes.append("A run has a validation score if it has --trials 1 or more, by this metric.")
    grids = [_sensitivity_grid(metric, one) for metric, one in found]
    return Exhibit("sensitivity", "Sensitivity to settings", grids, rows, notes)


def validation_item(metric: Metric, cell: Cell) -> Item:
    score = cell.validation_score
    return NOTHING if score is None else Item(wording.score_text(metric, score), score)


def _sensitivity_grid(metric: Metric, one: Sensitivity) -> Grid:
    lines = [
        Line(
            [
                Item(value_text(value), value if one.is_numeric else None),
                *(score_item(cell), validation_item(metric, cell), items.bare_time_item(cell)),
            ],
            one.method,
        )
        for cell, value in zip(one.cells, one.values, strict=True)
    ]
    header = [one.setting, f"test {wording.heading(metric)}", "validation", "CPU seconds"]
    caption = f"{one.column}: {one.method.name} ({items.trivial_words(one.cells)})"
    return Grid(header, lines, caption, one.column)


def all_metrics_exhibit(contests: Sequence[Contest]) -> Exhibit:
    """For the page: each data set's entrants side by side, by every metric that they have."""
    grids = []
    for contest in contests:
        views = {m: [cell.under(m) for cell in contest.cells] for m in METRICS.values()}
        views = {
            m: own for m, own in views.items() if m == contest.metric or any(c.scores for c in own)
        }
        lines = [items.pinned("trivial guess", [*map(items.trivial_item, views.values()), BLANK])]
        for cell in contest.cells:
            scores = [_among_metrics(cell.under(metric), contest) for metric in views]
            lines.append(method_line(cell.method.unbudgeted, [*scores, items.bare_time_item(cell)]))
        header = ["entrant", *map(wording.heading, views), "CPU seconds"]
        grids.append(
            Grid(header, lines, f"After {wording.budget_text(contest.budget)}", contest.column)
        )
    note = "Test scores of the final model, mean ± standard deviation over seeds."
    return Exhibit("scores", "Scores", grids, [], [note])


def _among_metrics(cell: Cell, contest: Contest) -> Item:
    item = score_item(cell, contest)
    return item if cell.metric == contest.metric else Item(item.text, item.number)
