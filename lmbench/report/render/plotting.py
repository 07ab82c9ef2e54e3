"""What the figures share: their look, their axes and a grid of panels with one legend."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from PIL import Image

from lmbench.report.analysis.curves import Array, Band
from lmbench.report.render.formats import printable
from lmbench.report.render.styles import COLOURS, Style

LOOK = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.size": 8.5,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 3.2,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.6,
    "pdf.fonttype": 42,
}
GREY = "#555555"
ASIDE: dict[str, Any] = {"color": GREY, "fontsize": 8, "fontweight": "normal"}
_PANEL_INCHES = (3.0, 2.55)
_NEVER_100 = 99.95


def line_options(style: Style) -> dict[str, Any]:
    return {
        "color": style.colour,
        "linestyle": (0, style.dashes) if style.dashes else "-",
        "marker": style.marker,
        "markerfacecolor": "white" if style.dashes else style.colour,
        "markeredgewidth": 0.9,
    }


def draw(axes: Axes, curves: Sequence[tuple[Array, Band, Style]], markevery: int = 1) -> None:
    """The first curve lies on top. The more bands there are, the paler each is."""
    for x, band, style in reversed(curves):
        alpha = min(0.14, 0.45 / len(curves))
        axes.fill_between(x, band.low, band.high, color=style.colour, alpha=alpha, linewidth=0)
        axes.plot(x, band.middle, markevery=markevery, **line_options(style))


def reference_line(axes: Axes, height: float) -> None:
    axes.axhline(height, color=GREY, linewidth=0.7, linestyle=":", zorder=1)


def aside(axes: Axes, lm_kinds: frozenset[str]) -> None:
    kinds = "both kinds of" if len(lm_kinds) > 1 else "".join(lm_kinds)
    axes.set_title(kinds and f"{kinds} lm", loc="right", **ASIDE)


def legend(
    holder: Axes | Figure, styles: Mapping[str, Style], note: str = "", **options: Any
) -> None:
    handles = [Line2D([], [], **line_options(style)) for style in styles.values()]
    labels = [textwrap.fill(printable(name), 44) for name in styles]
    title = textwrap.fill(note, 44 * options.get("ncols", 1)) or None
    holder.legend(handles, labels, title=title, alignment="left", title_fontsize=7.5, **options)


def panels(
    titles: Sequence[str], styles: Mapping[str, Style], note: str
) -> tuple[Figure, list[Axes]]:
    """A panel for each title, and the legend in the place of one more or, if it is long, below."""
    below = len(styles) > len(COLOURS)
    places = len(titles) + (not below)
    across = min(places, 4) if places not in (5, 6, 9) else 3
    down = math.ceil(places / across)
    wide = max(across, 2)
    extra = 0.8 + 0.17 * len(styles) / wide if below else 0.3
    size = (_PANEL_INCHES[0] * wide, _PANEL_INCHES[1] * down + extra)
    figure = Figure(figsize=size, layout="constrained")
    plots = [figure.add_subplot(down, across, place + 1) for place in range(places)]
    if below:
        legend(figure, styles, note, loc="outside lower left", fontsize=8, ncols=wide)
    else:
        key = plots.pop()
        key.set_axis_off()
        legend(key, styles, note, loc="center left", fontsize=8, labelspacing=0.35, borderaxespad=0)
    for axes, title in zip(plots, titles, strict=True):
        axes.set_title(textwrap.fill(printable(title), 20))
    return figure, plots


def headline(figure: Figure, text: str) -> None:
    figure.suptitle(printable(text), x=0.005, ha="left", fontsize=11, fontweight="bold")


def logarithmic(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    steps = (1,) if high > 100 * low else (1, 3) if high > 12 * low else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=steps, numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def _logit(accuracy: Array) -> Array:
    clipped = np.clip(accuracy, 100 - _NEVER_100, _NEVER_100)
    return np.log(clipped / (100 - clipped))


def _percent(logit: Array) -> Array:
    return 50 * (1 + np.tanh(logit / 2))


def accuracy_axis(axes: Axes, lowest: float, highest: float) -> None:
    """A logit scale, on which 97% and 98% are as far apart as 50% and 60%."""
    low, high = _logit(np.array([lowest, highest]))
    margin = max(0.08 * (high - low), 0.05)
    axes.set_yscale("function", functions=(_logit, _percent))
    places = np.linspace(low, high, 5) if high - low > 0.01 else np.array([low])
    slack = max((high - low) / 12, 0.01)
    axes.set_yticks(sorted({_round_near(place, slack) for place in places}))
    axes.set_ylim(*_percent(np.array([low - margin, high + margin])))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def _round_near(place: float, slack: float) -> float:
    """The roundest percentage that lies within the slack of a place on the logit scale."""
    exact = _percent(np.array(place))
    options = (np.round(exact / step) * step for step in (10, 5, 1, 0.5, 0.1))
    near = (value for value in options if abs(_logit(value) - place) <= slack)
    return float(next(near, np.round(exact, 2)))


def save(figure: Figure, path: Path) -> None:
    """As PNG for the screen and as PDF for print, with no date in either."""
    path.parent.mkdir(exist_ok=True)
    pixels = io.BytesIO()
    figure.savefig(pixels, format="tiff", dpi=150)
    # A palette makes the file a third of the size, which counts where reports are committed.
    Image.open(pixels).convert("RGB").quantize().save(f"{path}.png")
    figure.set_layout_engine("none")  # the layout is done, and takes as long as the drawing
    figure.savefig(f"{path}.pdf", metadata={"CreationDate": None})
