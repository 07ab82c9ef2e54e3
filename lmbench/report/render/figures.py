"""The report's figures, as the bytes of their files."""

import warnings
from collections.abc import Iterable, Iterator, Sequence

import matplotlib.style
from matplotlib.figure import Figure

from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Cell, Method, group_by
from lmbench.report.analysis.ladders import Ladder
from lmbench.report.names import MOST_BUDGET_FIGURES, budget_figure
from lmbench.report.render import charts, plotting
from lmbench.report.render.charts import Chart
from lmbench.report.render.rank_diagram import rank_diagram
from lmbench.report.render.styles import COLOURS, styles_of

Figures = Iterator[tuple[str, Figure]]
Sheets = Iterator[tuple[str, str, list[Chart]]]  # a file's name, a headline and the panels

# With more curves than colours, each group of the plan gets a figure or a panel of its own.
MOST_CURVES = len(COLOURS)


def figure_files(figures: Iterable[tuple[str, Figure]]) -> dict[str, bytes]:
    """The figures are drawn as they are taken, and so in this look."""
    with matplotlib.style.context(["default", plotting.LOOK]), warnings.catch_warnings():
        # Both come of a user's name: its letters, or its length.
        warnings.filterwarnings("ignore", "Glyph .* missing from|constrained_layout not applied")
        return {
            f"figures/{name}.{suffix}": content
            for name, figure in figures
            for suffix, content in plotting.to_files(figure).items()
        }


def comparison_figures(tasks: Sequence[Findings], cells: Sequence[Cell]) -> Figures:
    if rankings := [findings.ranking for findings in tasks if findings.ranking]:
        methods = (method for ranking in rankings for method in ranking.showings)
        yield "ranks", rank_diagram(rankings, styles_of(methods, cells))
    for name, headline, panels in _sheets(tasks):
        if panels := [panel for panel in panels if panel.curves]:
            styles = styles_of((curve.method for one in panels for curve in one.curves), cells)
            yield name, plotting.sheet(headline, panels, styles)


def _sheets(tasks: Sequence[Findings]) -> Sheets:
    suites = filter(None, map(charts.suite_chart, tasks))
    yield "score-by-time", "", [panel for chart in suites for panel in _by_label(chart)]
    profiles = filter(None, (charts.profile_chart(one) for one in tasks if one.ladders))
    yield "performance-profiles", "", [panel for chart in profiles for panel in _by_label(chart)]
    sensitivities = [
        charts.sensitivity_chart(column, found, findings.metric)
        for findings in tasks
        for (column, _), found in findings.largest_sensitivities.items()
    ]
    yield "sensitivity", "Sensitivity to settings", sensitivities
    for findings in tasks:
        yield from _by_budget(findings)


def _labels(methods: Iterable[Method]) -> list[str | None]:
    """The groups to draw apart. Whole trainers in a group of their own stand beside each."""
    distinct = list(dict.fromkeys(methods))
    labels = list(dict.fromkeys(method.label for method in distinct if not method.trainer))
    return labels if len(distinct) > MOST_CURVES and len(labels) > 1 else []


def _of_label(chart: Chart, label: str | None, labels: Sequence[str | None]) -> Chart:
    """The title has the label, so the curves go without it."""
    curves = [
        curve._replace(method=curve.method._replace(label=None))
        for curve in chart.curves
        if curve.method.label == label
    ]
    return chart._replace(
        curves=[*curves, *(c for c in chart.curves if c.method.label not in labels)]
    )


def _by_label(chart: Chart) -> list[Chart]:
    labels = _labels(curve.method for curve in chart.curves)
    panels = (_of_label(chart, label, labels) for label in labels)
    titles = (f"{chart.title} ({label})" if label else chart.title for label in labels)
    return [p._replace(title=title) for p, title in zip(panels, titles, strict=True)] or [chart]


def _by_budget(findings: Findings) -> Sheets:
    metric, ladders = findings.metric, [ladder for ladder in findings.ladders if ladder.points]
    own = group_by(ladders, lambda ladder: ladder.column)
    panels = [charts.budget_chart(c, own[c], findings) for c in findings.columns if c in own]
    headline = f"Final test {metric.title} by CPU time"
    labels = _labels(ladder.method for ladder in ladders)
    # The first figure goes to the group that was tuned the most: its baselines are the strongest.
    labels.sort(key=lambda label: -_trials([one for one in ladders if one.method.label == label]))
    if not 0 < len(labels) <= MOST_BUDGET_FIGURES:
        yield budget_figure(metric.name, 1), headline, panels
        return
    for number, label in enumerate(labels, start=1):
        group = [_of_label(panel, label, labels) for panel in panels]
        title = f"{headline} ({label})" if label else headline
        yield budget_figure(metric.name, number), title, group


def _trials(ladders: Sequence[Ladder]) -> int:
    return max(ladder.rungs[0].settings.get("trials", 0) for ladder in ladders)
