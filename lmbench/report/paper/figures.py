"""The paper's Figures 1 to 7, and accuracy by epoch and by CPU time."""

from collections.abc import Iterator, Mapping
from typing import Any

from matplotlib.figure import Figure

from lmbench.metrics import METRICS
from lmbench.report.analysis.curves import Learning, learning_curve, loss_field
from lmbench.report.analysis.grouping import Method
from lmbench.report.paper.study import HINGE_ROLES, LOSS_ROLES, TUNED_SGD, Role, Study, Subject
from lmbench.report.render import charts, plotting
from lmbench.report.render.fields import lm_kind
from lmbench.report.render.styles import nth_style
from lmbench.report.render.wording import gaps_text, join

ROLES = (*reversed(HINGE_ROLES), *LOSS_ROLES, TUNED_SGD)
METHODS = {role: Method(role.title, None, None) for role in ROLES}
STYLES = {method: nth_style(number) for number, method in enumerate(METHODS.values())}
_BELOW: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (-0.05, -0.2)}
Curves = Mapping[Method, Learning]


def paper_figures(study: Study) -> Iterator[tuple[str, Figure]]:
    drawn = [(subject, curves) for subject in study.datasets if (curves := _curves(subject))]
    for subject, curves in drawn:
        if number := subject.published.figure:
            # Only the paper's data sets have a number, so the name is never a user's.
            yield f"figure-{number}-{subject.cells[0].dataset}", _losses(subject, curves)
    for name, by_time in (("accuracy-by-epoch", False), ("accuracy-by-cpu-time", True)):
        panels = [
            charts.learning_chart(_title(subject), curves, METRICS["accuracy"], by_time)
            for subject, curves in drawn
        ]
        if any(panel.curves for panel in panels):
            yield name, plotting.sheet("", panels, STYLES)


def _curves(subject: Subject) -> Curves:
    cells, loss = {METHODS[role]: subject.cell(role) for role in ROLES}, loss_field(subject.cells)
    return {m: curve for m, cell in cells.items() if cell and (curve := learning_curve(cell, loss))}


def _losses(subject: Subject, curves: Curves) -> Figure:
    figure = Figure(figsize=(7.2, 3.9), layout="constrained")
    figure.suptitle(f"Figure {subject.published.figure}: {subject.column}", **plotting.HEADLINE)
    halves = (("Cross-entropy and squared losses", LOSS_ROLES), ("Hinge loss", HINGE_ROLES))
    for axes, (heading, roles) in zip(figure.subplots(1, 2), halves, strict=True):
        own = {METHODS[role]: curves[METHODS[role]] for role in roles if METHODS[role] in curves}
        chart = charts.loss_chart(heading, own, loss_field(subject.cells))
        axes.set_title(heading, fontsize=9, fontweight="normal")
        plotting.draw(axes, chart, STYLES)
        names = {_label(subject, r): STYLES[METHODS[r]] for r in roles if subject.cell(r)}
        plotting.legend(axes, names, ncols=2, fontsize=7, columnspacing=0.8, **_BELOW)
    plotting.footnote(figure, chart.note)
    return figure


def _label(subject: Subject, role: Role) -> str:
    cell = subject.cell(role)
    details = join([lm_kind(cell.traits), gaps_text(cell.gaps)]) if cell else ""
    return f"{role.title} ({details})" if details else role.title


def _title(subject: Subject) -> str:
    kind = lm_kind(cell.traits) if (cell := subject.cell(Role("hinge/lm"))) else ""
    return f"{subject.column} ({kind} lm)" if kind else subject.column
