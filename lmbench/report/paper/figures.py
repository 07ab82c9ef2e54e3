"""The paper's Figures 1 to 7, and accuracy by epoch and by CPU time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lmbench.report.analysis.cells import Method, lm_kinds_of
from lmbench.report.analysis.curves import Array, Band, Learning, learning_curve
from lmbench.report.paper.study import HINGE_ROLES, LOSS_ROLES, TUNED_SGD, Role, Study, Subject
from lmbench.report.render import plotting
from lmbench.report.render.entries import gaps_text, kinds_text
from lmbench.report.render.styles import styles_of
from lmbench.report.render.table import join

ROLES = (*reversed(HINGE_ROLES), *LOSS_ROLES, TUNED_SGD)
_BY_ORDER = styles_of(Method(role.pair, "", role.label) for role in ROLES).values()
STYLES = dict(zip(ROLES, _BY_ORDER, strict=True))
_BELOW: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (-0.05, -0.2)}
Curves = Mapping[Role, Learning]


def paper_figures(study: Study) -> Iterable[tuple[str, Figure]]:
    drawn = [(subject, curves) for subject in study.datasets if (curves := _curves(subject))]
    for subject, curves in drawn:
        if number := subject.published.figure:
            # Only the paper's data sets have a number, so the name is never a user's.
            yield f"figure-{number}-{subject.cells[0].dataset}", _losses(subject, curves)
    if drawn:
        yield "accuracy-by-epoch", _accuracies(drawn, by_time=False)
        yield "accuracy-by-cpu-time", _accuracies(drawn, by_time=True)


def _curves(subject: Subject) -> Curves:
    cells = {role: subject.cell(role) for role in ROLES}
    return {role: curve for role, cell in cells.items() if cell and (curve := learning_curve(cell))}


def _losses(subject: Subject, curves: Curves) -> Figure:
    figure = Figure(figsize=(7.2, 3.7), layout="constrained")
    title = f"Figure {subject.published.figure}: {subject.published.title}"
    plotting.headline(figure, title)
    note = "Median and range over seeds. Each loss includes its own L2 term."
    figure.text(0.995, 0.98, note, ha="right", va="top", **plotting.ASIDE)
    halves = (("Cross-entropy and squared losses", LOSS_ROLES), ("Hinge loss", HINGE_ROLES))
    for axes, (heading, roles) in zip(figure.subplots(1, 2), halves, strict=True):
        axes.set_title(heading, fontsize=9, fontweight="normal")
        _loss_panel(axes, {role: curves[role] for role in roles if role in curves})
        names = {_label(subject, role): STYLES[role] for role in roles if subject.cell(role)}
        plotting.legend(axes, names, ncols=2, fontsize=7, columnspacing=0.8, **_BELOW)
    return figure


def _label(subject: Subject, role: Role) -> str:
    cell = subject.cell(role)
    details = join([kinds_text(cell.lm_kinds), gaps_text(cell.gaps)]) if cell else ""
    return f"{role.title} ({details})" if details else role.title


def _loss_panel(axes: Axes, curves: Curves) -> None:
    axes.set(xlabel="epoch", ylabel="training loss")
    if not curves:
        return
    # A loss of exactly zero has no place on a logarithmic axis.
    lines = [
        (curve.epochs, Band(*np.maximum(curve.loss, 1e-12)), STYLES[role])
        for role, curve in curves.items()
    ]
    plotting.draw(axes, lines, markevery=10)
    plotting.logarithmic(axes, "y")


def _accuracies(drawn: Sequence[tuple[Subject, Curves]], by_time: bool) -> Figure:
    names = {role.title: STYLES[role] for role in ROLES if any(role in c for _, c in drawn)}
    note = "Mean ± standard deviation over seeds, on a logit scale. Dotted: the majority rate."
    figure, plots = plotting.panels([subject.published.title for subject, _ in drawn], names, note)
    for axes, (subject, curves) in zip(plots, drawn, strict=True):
        lines = [(*_accuracy_line(curve, by_time), STYLES[role]) for role, curve in curves.items()]
        plotting.draw(axes, lines, markevery=10)
        if by_time:
            plotting.logarithmic(axes, "x")
        _finish_accuracy_panel(axes, subject, curves)
        axes.set(xlabel="CPU seconds" if by_time else "epoch", ylabel="test accuracy, %")
    return figure


def _accuracy_line(curve: Learning, by_time: bool) -> tuple[Array, Band]:
    if not by_time:
        return curve.epochs, curve.accuracy
    # Epoch 0 is at no time at all, which a logarithmic axis can't show.
    return curve.seconds[1:], Band(*(values[1:] for values in curve.accuracy))


def _finish_accuracy_panel(axes: Axes, subject: Subject, curves: Curves) -> None:
    cells = [cell for role in curves if (cell := subject.cell(role))]
    majority = 100 * (cells[0].majority or 0)
    plotting.reference_line(axes, majority)
    lowest = min(majority, *(curve.accuracy.middle[-1] for curve in curves.values()))
    highest = max(majority, *(curve.accuracy.middle.max() for curve in curves.values()))
    plotting.accuracy_axis(axes, lowest, highest)
    plotting.aside(axes, lm_kinds_of(cells))
