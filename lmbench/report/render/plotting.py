"""Draws charts with Matplotlib: their look, and a grid of panels with one legend."""

import io
import math
import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from lmbench.report.analysis.grouping import Method
from lmbench.report.render.charts import Chart
from lmbench.report.render.styles import Style
from lmbench.terminal import printable

LOOK = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.size": 8.5,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1,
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
HEADLINE: dict[str, Any] = {"x": 0.005, "ha": "left", "fontsize": 11, "fontweight": "bold"}
MOST_PANELS = 36
_NAME_WIDTH = 44
_LINE_INCHES, _CHARACTER_INCHES, _DIGIT_INCHES, _BELOW_PANEL = 0.175, 0.062, 0.075, 0.48

Styles = Mapping[Method, Style]


def _line_options(style: Style) -> dict[str, Any]:
    return {
        "color": style.colour,
        "linestyle": (0, style.dashes) if style.dashes else "-",
        "marker": style.marker,
        "markerfacecolor": "white" if style.dashes else style.colour,
        "markeredgewidth": 0.9,
    }


def draw(axes: Axes, chart: Chart, styles: Styles) -> None:
    """The first curve lies on top. The more bands there are, the paler each is."""
    for which, axis in (("x", chart.x), ("y", chart.y)):
        places = axis.places([tick for tick, _ in axis.ticks])
        getattr(axes, f"set_{which}ticks")(places, [printable(label) for _, label in axis.ticks])
        axes.set(**{f"{which}lim": (axis.low, axis.high), f"{which}label": printable(axis.title)})
    for curve in reversed(chart.curves):
        style, x = styles[curve.method], chart.x.places(curve.x)
        middle, low, high = map(chart.y.places, curve.y)
        if (low < high).any():
            alpha = min(0.14, 0.45 / len(chart.curves))
            axes.fill_between(x, low, high, color=style.colour, alpha=alpha, linewidth=0)
        options = {**_line_options(style), "alpha": 0.35 if curve.is_validation else None}
        axes.plot(x, middle, markevery=1 if curve.has_dots else len(x) // 5 + 1, **options)
    if chart.reference is not None:
        height = float(chart.y.places(chart.reference))
        axes.axhline(height, color=GREY, linewidth=0.7, linestyle=":", zorder=1)


def legend(holder: Axes | Figure, names: Mapping[str, Style], **options: Any) -> None:
    handles = [Line2D([], [], **_line_options(style)) for style in names.values()]
    holder.legend(
        handles, [textwrap.fill(printable(name), _NAME_WIDTH) for name in names], **options
    )


def sheet(headline: str, charts: Sequence[Chart], styles: Styles) -> Figure:
    """A panel for each chart and, below them, one legend and the charts' notes.

    It is laid out by hand, in inches: Matplotlib's own layout would take longer than the drawing.
    """
    if len(charts) > MOST_PANELS:
        headline = f"{headline} (the first {MOST_PANELS} of {len(charts)})"
        charts = charts[:MOST_PANELS]
    across = 3 if len(charts) in (5, 6, 9) else min(len(charts), 4)
    wide, high = {1: (6.4, 3.6), 2: (4.8, 3.6)}.get(len(charts), (3.2, 2.5))
    drawn = {curve.method for chart in charts for curve in chart.curves}
    names = {method.name: style for method, style in styles.items() if method in drawn}
    key, key_height = _key_layout(names, charts, wide * across)
    width, top = wide * across, 0.3 if headline else 0.05
    height = top + high * math.ceil(len(charts) / across) + key_height
    figure = Figure(figsize=(width, height))

    titles = [_title(chart.title, round(12 * (wide - 0.9))) for chart in charts]
    above = 0.12 + _LINE_INCHES * max(title.count("\n") + 1 for title in titles)
    labels = (label for chart in charts for _, label in chart.y.ticks)
    left = 0.36 + _DIGIT_INCHES * max(map(len, labels), default=0)
    for place, (chart, title) in enumerate(zip(charts, titles, strict=True)):
        row, column = divmod(place, across)
        x, y = column * wide + left, height - top - (row + 1) * high + _BELOW_PANEL
        size = (wide - left - 0.15) / width, (high - above - _BELOW_PANEL) / height
        axes = figure.add_axes((x / width, y / height, *size))
        axes.set_title(title)
        draw(axes, chart, styles)
    legend(figure, names, loc="upper left", bbox_to_anchor=(0, key_height / height), **key)
    figure.suptitle(printable(headline), y=1 - 0.06 / height, **HEADLINE)
    return figure


def _title(text: str, width: int) -> str:
    """A long path breaks after a slash, and keeps its end."""
    lines = textwrap.wrap(printable(text).replace("/", "/ "), width, break_on_hyphens=False)
    return "\n".join(lines[-3:]).replace("/ ", "/")


def _key_layout(
    names: Collection[str], charts: Sequence[Chart], width: float
) -> tuple[dict[str, Any], float]:
    """The options of a sheet's legend, and its height."""
    longest = min(max(map(len, names)), _NAME_WIDTH)
    columns = max(1, int(width / (0.75 + _CHARACTER_INCHES * longest)))
    notes = " ".join(dict.fromkeys(chart.note for chart in charts))
    note = textwrap.fill(notes, int(width / _CHARACTER_INCHES))
    name_lines = max(len(textwrap.wrap(name, _NAME_WIDTH)) for name in names)
    lines = math.ceil(len(names) / columns) * name_lines + note.count("\n") + 2
    look = {"fontsize": 8, "title_fontsize": 7.5, "alignment": "left", "columnspacing": 1.2}
    return {"title": note, "ncols": columns, **look}, _LINE_INCHES * lines


def footnote(figure: Figure, text: str) -> None:
    note = textwrap.fill(text, int(figure.get_figwidth() / _CHARACTER_INCHES))
    figure.supxlabel(note, x=0.005, ha="left", fontsize=7.5, color=GREY)


def to_files(figure: Figure) -> dict[str, bytes]:
    """As PNG for the screen and as PDF for print, with no date in either."""
    pixels, png, pdf = io.BytesIO(), io.BytesIO(), io.BytesIO()
    figure.savefig(pixels, format="tiff", dpi=150)
    # A palette makes the file a third of the size, which counts where reports are committed.
    Image.open(pixels).convert("RGB").quantize().save(png, "png")
    figure.set_layout_engine(None)  # any layout is done, and takes as long as the drawing
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}
