"""Mean ranks as dots, with a bar across each group of entrants that can't be told apart."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lmbench.report.analysis.ranks import Ranking
from lmbench.report.render import plotting
from lmbench.report.render.axes import LINEAR, fitted_axis
from lmbench.report.render.tables.ranks import GROUPS_NOTE, caption_of
from lmbench.terminal import printable

_WIDTH, _ROW_INCHES = 6.8, 0.21


def rank_diagram(rankings: Sequence[Ranking], styles: plotting.Styles) -> Figure:
    heights = [1.0 + _ROW_INCHES * len(ranking.showings) for ranking in rankings]
    figure = Figure(figsize=(_WIDTH, sum(heights) + 0.3), layout="constrained")
    parts = figure.subfigures(len(rankings), squeeze=False, height_ratios=heights)[:, 0]
    for part, ranking in zip(parts, rankings, strict=True):
        part.suptitle(printable(caption_of(ranking)), **plotting.HEADLINE)
        bars = 0.025 * max(len(ranking.groups), 1)
        dots, groups = part.subplots(1, 2, sharey=True, width_ratios=[1, bars])
        _dots(dots, ranking, styles)
        groups.set_axis_off()
        groups.set_xlim(-0.5, max(len(ranking.groups), 1) - 0.5)
        for place, group in enumerate(ranking.groups):
            groups.plot(
                [place] * 2, [group[0] - 0.2, group[-1] + 0.2], color="#222222", linewidth=2.5
            )
    plotting.footnote(figure, GROUPS_NOTE)
    return figure


def _dots(axes: Axes, ranking: Ranking, styles: plotting.Styles) -> None:
    for row, (method, rank) in enumerate(ranking.mean_ranks.items()):
        axes.plot(rank, row, "o", color=styles[method].colour, markersize=6)
        axes.annotate(f"{rank:.2f}", (rank, row), (6, 0), textcoords="offset points", va="center")
    names = [textwrap.shorten(printable(method.name), 60) for method in ranking.mean_ranks]
    axes.set_yticks(range(len(names)), names)
    for label, method in zip(axes.get_yticklabels(), ranking.mean_ranks, strict=True):
        label.set_fontweight("bold" if method == ranking.leader else "normal")
    axis = fitted_axis("mean rank (1 is best)", LINEAR, [1, len(names)])
    axes.set_xticks(sorted({max(tick, 1) for tick, _ in axis.ticks}))
    axes.tick_params(axis="y", length=0)
    end = axis.high + 0.04 * (axis.high - axis.low)  # room for the last number
    axes.set(xlim=(axis.low, end), ylim=(len(names) - 0.4, -0.6), xlabel=axis.title)
