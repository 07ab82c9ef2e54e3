"""Each method's colour and dashes, the same in the figures and on the page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lmbench.report.analysis.grouping import Cell, Method, group_by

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


def styles_of(methods: Iterable[Method], cells: Sequence[Cell]) -> dict[Method, Style]:
    """Colour for the optimizer and dashes for the rest if they suffice, else a colour each.

    The folder's cells give the order, so that an optimizer has one colour in all its figures.
    """
    entrants = list(dict.fromkeys(cell.method.entrant for cell in cells))
    hues = list(dict.fromkeys(_family(cell.method) for cell in cells))
    distinct = sorted(dict.fromkeys(methods), key=lambda method: entrants.index(method.entrant))
    families = group_by(distinct, _family)
    if (
        len(families) < 2
        or len(hues) > len(COLOURS)
        or max(map(len, families.values())) > len(DASHES)
    ):
        return {method: nth_style(number) for number, method in enumerate(distinct)}
    return {m: _style(hues.index(_family(m)), families[_family(m)].index(m)) for m in distinct}


def _family(method: Method) -> str:
    return method.optimizer or method.entrant


def nth_style(number: int) -> Style:
    return _style(number % len(COLOURS), number // len(COLOURS))


def _style(hue: int, dashes: int) -> Style:
    return Style(COLOURS[hue], DASHES[dashes % len(DASHES)], MARKERS[hue])
