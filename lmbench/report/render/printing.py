"""Tables in the terminal. Columns that don't fit its width go on in a table below."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from lmbench.report.render.exhibit import Exhibit, Grid, Item
from lmbench.terminal import printable

GUTTER = 2
SHORT = 17


def plain(text: str, style: str = "") -> Text:
    """Text that rich reads no markup in."""
    return Text(printable(text), style)


def print_exhibit(exhibit: Exhibit, console: Console) -> None:
    console.print()
    console.print(plain(exhibit.title, "bold"))
    for grid in (grid for grid in exhibit.grids if not grid.is_detail):
        if grid.caption:
            console.print(plain(grid.caption, "italic"))
        _print_grid(grid, console)
    if exhibit.footnotes:
        console.print(plain(" ".join(exhibit.footnotes), "dim"))


def _print_grid(grid: Grid, console: Console) -> None:
    widths = [_width(grid, column, console.width) for column in range(len(grid.header))]
    for columns in grid.split(console.width + GUTTER, lambda column: widths[column] + GUTTER):
        shown = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
        )
        for column in columns:
            shown.add_column(
                plain(grid.header[column]),
                justify="right" if grid.numeric[column] else "left",
                max_width=widths[column],
                overflow="fold",
            )
        for items in grid.lines_in(columns):
            shown.add_row(*map(_text, items))
        console.print(shown)
        console.print()


def _width(grid: Grid, column: int, room: int) -> int:
    """Numbers keep to one line; long headings, remarks and names wrap."""
    items = [line.items[column] for line in grid.lines]
    asides = [grid.header[column], *(part for item in items for part in _remarks(item))]
    parts = [part for text in asides for part in ([text] if len(text) <= SHORT else text.split())]
    widest = max(map(cell_len, [*parts, *(item.marked for item in items)]))
    return min(widest, max(room * 2 // 5, 20))


def _remarks(item: Item) -> list[str]:
    return item.remark.split(", ") if item.remark else []


def _text(item: Item) -> Text:
    remarks = (plain(remark, "yellow") for remark in _remarks(item))
    return Text("\n").join([plain(item.marked, "bold" * item.is_best), *remarks])
