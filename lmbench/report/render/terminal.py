"""Tables in the terminal. Columns that don't fit its width go on in a table below."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from lmbench.report.render.formats import printable
from lmbench.report.render.table import Entry, Grid, Table

GUTTER = 2
SHORT = 17


def plain(text: str, style: str = "") -> Text:
    """Text that rich reads no markup in."""
    return Text(printable(text), style)


def print_table(table: Table, console: Console) -> None:
    console.print()
    console.print(plain(table.title, "bold"))
    for grid in table.grids:
        if grid.caption:
            console.print(plain(grid.caption, "italic"))
        _print_grid(grid, console)
    if table.footnotes:
        console.print(plain(" ".join(table.footnotes), "dim"))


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
        for entries in grid.lines_in(columns):
            shown.add_row(*map(_text, entries))
        console.print(shown)
        console.print()


def _width(grid: Grid, column: int, room: int) -> int:
    """Numbers keep to one line; long headings, remarks and names wrap."""
    entries = [line.entries[column] for line in grid.lines]
    asides = [grid.header[column], *(part for entry in entries for part in _remarks(entry))]
    parts = [part for text in asides for part in ([text] if len(text) <= SHORT else text.split())]
    widest = max(map(cell_len, [*parts, *(entry.marked for entry in entries)]))
    return min(widest, max(room * 2 // 5, 20))


def _remarks(entry: Entry) -> list[str]:
    return entry.remark.split(", ") if entry.remark else []


def _text(entry: Entry) -> Text:
    remarks = (plain(remark, "yellow") for remark in _remarks(entry))
    return Text("\n").join([plain(entry.marked), *remarks])
