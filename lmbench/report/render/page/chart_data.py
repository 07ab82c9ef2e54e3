"""The charts as the page's script takes them."""

from collections.abc import Iterator
from typing import Any

from lmbench.report.analysis.curves import Array, learning_curve, loss_field
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Method
from lmbench.report.render import charts
from lmbench.report.render.axes import Axis
from lmbench.report.render.charts import Chart, Curve
from lmbench.report.render.styles import styles_of
from lmbench.report.report import Report

Json = dict[str, Any]


def chart_data(report: Report) -> Json:
    """`charts` has a list for the overall view, and then one for each data set."""
    overall = [c for one in report.tasks for c in (charts.suite_chart(one), _profiles(one)) if c]
    own = {column: list(_charts_of(one, column)) for one in report.tasks for column in one.columns}
    views = [overall, *(own.get(column, []) for column in report.results.columns)]
    drawn = (curve.method for view in views for chart in view for curve in chart.curves)
    styles = styles_of(drawn, report.results.cells)
    index = {method: number for number, method in enumerate(styles)}
    return {
        "methods": [_method(method) | style._asdict() for method, style in styles.items()],
        "charts": [[_chart(chart, index) for chart in view if chart.curves] for view in views],
    }


def _profiles(findings: Findings) -> Chart | None:
    return charts.profile_chart(findings) if findings.paces else None


def _charts_of(findings: Findings, column: str) -> Iterator[Chart]:
    if findings.has_ladder(column):
        ladders = [ladder for ladder in findings.ladders if ladder.column == column]
        yield charts.budget_chart("Final score by budget", ladders, findings)
    for (own, setting), found in findings.largest_sensitivities.items():
        if own == column:
            yield charts.sensitivity_chart(f"Sensitivity to {setting}", found, findings.metric)
    # Of a ladder's learning curves only the largest budget's is kept, for the page's size.
    tops = {one.method: one.rungs[-1] for one in findings.every_ladder if one.column == column}
    loss, during = (
        loss_field(list(tops.values())),
        " at the largest budget" * findings.has_ladder(column),
    )
    curves = {
        method: curve for method, cell in tops.items() if (curve := learning_curve(cell, loss))
    }
    # A trainer that is scored only at its end has no curve.
    curves = {method: curve for method, curve in curves.items() if len(curve.epochs) > 1}
    yield charts.learning_chart(f"Learning by CPU time{during}", curves, findings.metric, True)
    yield charts.learning_chart(f"Learning by epoch{during}", curves, findings.metric, False)
    yield charts.loss_chart(f"Training loss{during}", curves, loss)


def _method(method: Method) -> Json:
    return {"name": method.name, **filter_keys(method)}


def filter_keys(method: Method) -> dict[str, str]:
    """What the page's filters go by."""
    return {"loss": method.loss or "none", "optimizer": method.optimizer or method.entrant}


def _chart(chart: Chart, index: dict[Method, int]) -> Json:
    return {
        "title": chart.title,
        "note": chart.note,
        "hasRange": chart.has_range,
        "x": _axis(chart.x),
        "y": _axis(chart.y),
        "reference": None if chart.reference is None else _short(chart.reference),
        "curves": [{"method": index[curve.method], **_curve(curve)} for curve in chart.curves],
    }


def _axis(axis: Axis) -> Json:
    ticks = [[_short(tick, 6), label] for tick, label in axis.ticks]
    return {
        **axis._asdict(),
        "low": _short(axis.low, 7),
        "high": _short(axis.high, 7),
        "ticks": ticks,
    }


def _curve(curve: Curve) -> Json:
    parts: list[Array] = list(curve.y) if (curve.y.low < curve.y.high).any() else [curve.y.middle]
    return {
        "x": [_short(value, 3) for value in curve.x.tolist()],
        "y": [list(map(_short, part.tolist())) for part in parts],
        "dots": curve.has_dots,
        "validation": curve.is_validation,
    }


def _short(value: float, digits: int = 4) -> float:
    rounded = float(f"{value:.{digits}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e9 else rounded
