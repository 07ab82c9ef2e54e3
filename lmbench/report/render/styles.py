"""Each method's colour and dashes, the same in the figures and on the page."""

from collections.abc import Iterable
from typing import NamedTuple

from lmbench.report.analysis.cells import Method

# Okabe and Ito's colours, which most colour-blind readers tell apart, and four of Paul Tol's.
COLOURS = (
    *("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#999933", "#882255", "#555555"),
)
DASHES = ((), (4, 2), (1, 1.5), (6, 1.5, 1, 1.5))
MARKERS = "osD^vP<>Xp"


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...]
    marker: str


def styles_of(methods: Iterable[Method]) -> dict[Method, Style]:
    """Colour for the optimizer and dashes for the rest if they suffice, else a colour each."""
    distinct = list(dict.fromkeys(methods))
    optimizers = list(dict.fromkeys(method.optimizer for method in distinct))
    rests = list(dict.fromkeys(method._replace(optimizer="") for method in distinct))
    if len(rests) <= len(DASHES) and 1 < len(optimizers) <= len(COLOURS):
        return {
            m: _style(optimizers.index(m.optimizer), rests.index(m._replace(optimizer="")))
            for m in distinct
        }
    return {m: _style(i % len(COLOURS), i // len(COLOURS)) for i, m in enumerate(distinct)}


def _style(hue: int, dashes: int) -> Style:
    return Style(COLOURS[hue], DASHES[dashes % len(DASHES)], MARKERS[hue])
