"""Charts before they are drawn, by Matplotlib or by the page's script."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lmbench.metrics import Metric
from lmbench.options import value_text
from lmbench.report.analysis.curves import (
    Array,
    Band,
    Learning,
    history_metric,
    profile_curves,
    score_band,
)
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Method
from lmbench.report.analysis.ladders import Ladder
from lmbench.report.analysis.ranks import shortfalls
from lmbench.report.analysis.scoring import is_relative
from lmbench.report.analysis.sensitivity import Sensitivity
from lmbench.report.render import wording
from lmbench.report.render.axes import LINEAR, LOG, LOGIT, Axis, fitted_axis, named_axis

SPREAD = "mean ± standard deviation over seeds"
LOSS_TITLES = {"data_loss": "training loss, without L2", "train_loss": "training loss, with L2"}


class Curve(NamedTuple):
    method: Method
    x: Array
    y: Band
    has_dots: bool = False  # each point is a measurement of its own
    is_validation: bool = False


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    curves: Sequence[Curve]
    note: str = ""
    reference: float | None = None  # the height of a dotted line
    has_range: bool = False  # its bands are ranges, not standard deviations


def _bare(values: Iterable[float | None]) -> Band:
    return Band(*[np.array(list(values), float)] * 3)


def _drawable(curves: Iterable[Curve], x_scale: str) -> list[Curve]:
    kept = []
    for curve in curves:
        fits = np.isfinite([curve.x, *curve.y]).all(axis=0) & ((curve.x > 0) | (x_scale != LOG))
        if fits.any():
            kept.append(curve._replace(x=curve.x[fits], y=Band(*(part[fits] for part in curve.y))))
    return kept


def _x_axis(title: str, scale: str, curves: Sequence[Curve]) -> Axis:
    return fitted_axis(title, scale, (end for c in curves for end in (c.x.min(), c.x.max())))


def _heights_in_view(curves: Sequence[Curve], sign: int, crop: bool) -> list[float]:
    """Slow starts may be cropped, but not a curve's best and last points, or the leader's band."""
    if not curves:
        return []
    middle, low, high = sign * np.hstack([curve.y for curve in curves])
    worst = np.quantile(middle, 0.15 if crop and len(middle) > 20 else 0)
    own = (h for c in curves for h in ((sign * c.y.middle).max(), sign * c.y.middle[-1]))
    best = middle.argmax()
    return [sign * float(height) for height in (worst, low[best], high[best], *own)]


def score_chart(
    title: str,
    metric: Metric,
    x: tuple[str, str],
    curves: Iterable[Curve],
    note: str,
    reference: float | None = None,
    crop: bool = True,
) -> Chart:
    """`x` is that axis' title and scale. The curves and the reference hold plain scores."""
    unit = wording.unit(metric)
    shown = [
        curve._replace(y=Band(*(unit * part for part in curve.y)))
        for curve in _drawable(curves, x[1])
    ]
    reference = reference and unit * reference
    heights = _heights_in_view(shown, 1 if metric.higher_is_better else -1, crop)
    scale = LOGIT if metric.is_share else LOG if is_relative(metric) else LINEAR
    heights += [] if reference is None else [reference]
    y_axis = fitted_axis(f"test {wording.heading(metric)}", scale, heights)
    return Chart(title, _x_axis(*x, shown), y_axis, shown, note, reference)


def budget_chart(title: str, ladders: Sequence[Ladder], findings: Findings) -> Chart:
    curves = []
    for ladder in ladders:
        rungs = [rung for rung in ladder.points if not rung.is_below_tick]
        seconds = np.array([rung.seconds for rung in rungs], float)
        curves.append(Curve(ladder.method, seconds, score_band(rungs), has_dots=True))
    target = findings.targets.get(ladders[0].column)
    note = f"Each point is a budget: {SPREAD}." + " Dotted: the target." * bool(target)
    x = ("CPU seconds", LOG)
    return score_chart(title, findings.metric, x, curves, note, target.score if target else None)


def learning_chart(
    title: str, curves: Mapping[Method, Learning], metric: Metric, by_time: bool
) -> Chart:
    lines = (
        Curve(m, one.seconds if by_time else one.epochs, one.score) for m, one in curves.items()
    )
    x = ("CPU seconds", LOG) if by_time else ("epoch", LINEAR)
    note = f"{wording.capital(SPREAD)}." + ("" if by_time else " Equal epochs are not equal work.")
    return score_chart(title, history_metric(metric), x, lines, note)


def loss_chart(title: str, curves: Mapping[Method, Learning], field: str) -> Chart:
    # A loss of exactly zero has no place on a logarithmic axis.
    lines = (Curve(m, one.epochs, Band(*np.maximum(one.loss, 1e-12))) for m, one in curves.items())
    shown = _drawable(lines, LINEAR)
    heights = (end for curve in shown for end in (curve.y.middle.min(), curve.y.middle.max()))
    note = "Median and range over the seeds that did not diverge."
    if field == "train_loss":
        note += " Records of format 1 include each run's own L2 term: compare shapes, not heights."
    y_axis = fitted_axis(LOSS_TITLES[field], LOG, heights)
    return Chart(title, _x_axis("epoch", LINEAR, shown), y_axis, shown, note, has_range=True)


def sensitivity_chart(title: str, found: Sequence[Sensitivity], metric: Metric) -> Chart:
    """`found` are about one setting on one data set."""
    is_numeric = all(one.is_numeric for one in found)
    values = [value for one in found for value in one.values]
    names = list(dict.fromkeys(map(value_text, values)))
    curves = []
    for one in found:
        places = one.values if is_numeric else [names.index(value_text(v)) for v in one.values]
        test = Curve(one.method.unbudgeted, np.array(places, float), score_band(one.cells), True)
        validation = _bare(cell.validation_score for cell in one.cells)
        curves += [test, test._replace(y=validation, is_validation=True)]
    scale = LOG if is_numeric and 0 < 10 * min(values) <= max(values) else LINEAR
    chart = score_chart(
        title, metric, (found[0].setting, scale), curves, f"{wording.capital(SPREAD)}.", crop=False
    )
    if any(curve.is_validation for curve in chart.curves):
        chart = chart._replace(note=f"{chart.note} Faint: on validation rows.")
    return chart if is_numeric else chart._replace(x=named_axis(found[0].setting, names))


def suite_chart(findings: Findings) -> Chart | None:
    """Score against CPU time, over all data sets."""
    if not (ranking := findings.ranking):
        return None
    metric, curves = findings.metric, []
    unit = 100 if is_relative(metric) else wording.unit(metric)
    for method, points in shortfalls(findings.rankings).items():
        seconds, gaps = np.array(points).T
        curves.append(Curve(method, seconds, _bare(unit * gaps), has_dots=True))
    if not curves:
        return None
    title = f"{wording.capital(metric.title)} by CPU time on {len(ranking.columns)} data sets"
    measure = "%" if is_relative(metric) else "points" if metric.is_share else metric.title
    note = (
        "Lower is better. Each point is a budget: the geometric mean of its CPU times, and its "
        "mean gap to each data set's best score at any budget."
    )
    heights = _heights_in_view(curves, -1, crop=True)
    scale = LOG if 0 < max(heights) < 50 * min(heights) else LINEAR
    y_axis = fitted_axis(f"gap to the best score, {measure}", scale, heights)
    return Chart(title, _x_axis("CPU seconds", LOG, curves), y_axis, curves, note)


def profile_chart(findings: Findings) -> Chart | None:
    profiles = profile_curves(findings.arrivals).items()
    curves = [Curve(method, factors, _bare(shares)) for method, (factors, shares) in profiles]
    x_axis = _x_axis("CPU time to the target, over the fastest entrant's", LOG, curves)
    note = "Higher is better. An entrant that misses a target never gets that data set's step."
    title = f"Performance profiles, by {findings.metric.title}"
    y_axis = fitted_axis("% of data sets", LINEAR, [0, 100])
    return Chart(title, x_axis, y_axis, curves, note) if curves else None
