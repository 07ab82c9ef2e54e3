"""The figures of a ladder of budgets, and the entry to all figures."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lmbench.report.analysis.cells import Method, group_by, lm_kinds_of
from lmbench.report.analysis.curves import ladder_curve, profile_curves
from lmbench.report.analysis.ladders import Arrival, Ladder
from lmbench.report.paper.figures import paper_figures
from lmbench.report.render import plotting
from lmbench.report.render.styles import COLOURS, Style, styles_of
from lmbench.report.report import Report

# With more curves than colours, each group of the plan gets a figure of its own.
MOST_CURVES = len(COLOURS)


def write_figures(report: Report, folder: Path) -> None:
    with matplotlib.style.context(["default", plotting.LOOK]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # in a user's name
        for name, figure in _figures(report):
            plotting.save(figure, folder / name)


def _figures(report: Report) -> Iterable[tuple[str, Figure]]:
    if report.study:
        yield from paper_figures(report.study)
    order = list(report.results.columns)
    ladders = [ladder for ladder in report.ladders if ladder.points]
    crowded = len({ladder.method for ladder in ladders}) > MOST_CURVES
    groups = group_by(ladders, lambda ladder: ladder.method.label if crowded else None)
    # The headline goes to the group that was tuned the most: its baselines are the strongest.
    ranked = sorted(groups.items(), key=lambda item: -_trials(item[1]))
    for number, (label, group) in enumerate(ranked, start=1):
        name = "accuracy-by-budget" + (f"-{number}" if number > 1 else "")
        yield name, _by_budget(group, report.arrivals, label, order)
    if report.arrivals and not report.study:
        yield "performance-profiles", _profiles(report.arrivals)


def _trials(ladders: Sequence[Ladder]) -> int:
    return max(ladder.rungs[0].settings.get("trials", 0) for ladder in ladders)


def _by_budget(
    ladders: Sequence[Ladder], arrivals: Sequence[Arrival], label: str | None, order: Sequence[str]
) -> Figure:
    styles = styles_of(ladder.method for ladder in ladders)
    names = {(m._replace(label=None) if label else m).name: style for m, style in styles.items()}
    columns = group_by(
        sorted(ladders, key=lambda one: order.index(one.column)), lambda one: one.column
    )
    targets = {arrival.column: arrival.target.accuracy for arrival in arrivals}
    note = (
        "Each point is a budget: mean ± standard deviation over seeds, on a logit scale. "
        "Dotted: the target. A diverged run counts at the majority rate."
    )
    figure, plots = plotting.panels(list(columns), names, note)
    for axes, (column, own) in zip(plots, columns.items(), strict=True):
        _budget_panel(axes, own, styles, targets.get(column))
    title = "Final test accuracy by CPU time"
    plotting.headline(figure, f"{title} ({label})" if label else title)
    return figure


def _budget_panel(
    axes: Axes, ladders: Sequence[Ladder], styles: dict[Method, Style], target: float | None
) -> None:
    curves = [(*ladder_curve(ladder), styles[ladder.method]) for ladder in ladders]
    plotting.draw(axes, curves)
    plotting.aside(axes, lm_kinds_of(ladders))
    means = np.concatenate([band.middle for _, band, _ in curves])
    # Slow starts may run off the bottom, but every curve's best point is in view.
    shown = [
        float(np.quantile(means, 0.15 if len(means) > 20 else 0)),
        *(band.middle.max() for _, band, _ in curves),
    ]
    if target is not None:
        shown.append(100 * target)
        plotting.reference_line(axes, 100 * target)
    plotting.logarithmic(axes, "x")
    plotting.accuracy_axis(axes, min(shown), max(shown))
    axes.set(xlabel="CPU seconds", ylabel="test accuracy, %")


def _profiles(arrivals: Sequence[Arrival]) -> Figure:
    curves = profile_curves(arrivals)
    styles = styles_of(curves)
    figure = Figure(figsize=(7.5, max(3.6, 0.19 * len(curves))), layout="constrained")
    axes = figure.add_subplot(title="Performance profiles", ylim=(-3, 103))
    for method, (factors, shares) in curves.items():
        axes.plot(factors, shares, **{**plotting.line_options(styles[method]), "markevery": 2})
    plotting.logarithmic(axes, "x")
    axes.set(xlabel="CPU time to the target, over the fastest pair's", ylabel="% of data sets")
    names = {method.name: style for method, style in styles.items()}
    plotting.legend(axes, names, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
    return figure
