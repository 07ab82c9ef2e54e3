"""The curves as the page's script takes them."""

import math
from collections.abc import Iterable
from typing import Any

from lmbench.report.analysis.cells import Method
from lmbench.report.analysis.curves import Array, ladder_curve, learning_curve, profile_curves
from lmbench.report.analysis.ladders import Ladder, find_ladders
from lmbench.report.analysis.naming import budget_text
from lmbench.report.render.entries import gaps_text, kinds_text
from lmbench.report.render.styles import styles_of
from lmbench.report.render.table import join
from lmbench.report.report import Report


def chart_data(report: Report) -> dict[str, Any]:
    ladders = find_ladders(report.results.cells)
    styles = styles_of(ladder.method for ladder in ladders)
    index = {method: number for number, method in enumerate(styles)}
    climbing = {ladder.method for ladder in report.ladders}
    targets = {arrival.column: 100 * arrival.target.accuracy for arrival in report.arrivals}
    panels: dict[str, list[dict[str, Any]]] = {column: [] for column in report.results.columns}
    for ladder in ladders:
        series = _series(ladder, ladder.method in climbing)
        panels[ladder.column].append({"method": index[ladder.method], **series})
    return {
        "methods": [_method(method) | style._asdict() for method, style in styles.items()],
        "panels": [
            {"dataset": column, "target": targets.get(column), "series": series}
            for column, series in panels.items()
            if series
        ],
        "profiles": [
            {"method": index[method], "x": _short(factors), "y": [_short(shares)]}
            for method, (factors, shares) in profile_curves(report.arrivals).items()
        ],
    }


def _method(method: Method) -> dict[str, Any]:
    return {"name": method.name, "loss": method.loss, "optimizer": method.optimizer}


def _series(ladder: Ladder, climbing: bool) -> dict[str, Any]:
    """Of a ladder's learning curves only the largest budget's is kept, for the page's size."""
    top = ladder.rungs[-1]
    series: dict[str, Any] = {
        "about": join([budget_text(top), kinds_text(top.lm_kinds), gaps_text(top.gaps)])
    }
    if curve := learning_curve(top):
        series |= {"epochs": _short(curve.epochs), "seconds": _short(curve.seconds, 3)}
        series |= {"loss": _band(curve.loss, 3), "accuracy": _band(curve.accuracy, 4)}
    if climbing:
        seconds, band = ladder_curve(ladder)
        series |= {"budgets": _short(seconds), "final": _band(band, 4)}
    return series


def _band(band: Iterable[Array], digits: int) -> list[list[float | None]]:
    return [_short(values, digits) for values in band]


def _short(values: Array, digits: int = 4) -> list[float | None]:
    return [float(f"{v:.{digits}g}") if math.isfinite(v) else None for v in values.tolist()]
