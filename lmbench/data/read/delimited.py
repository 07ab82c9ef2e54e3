"""CSV and its relatives, as people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from lmbench.data import limits
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.grids import grid_table, grid_tables
from lmbench.data.read.layout import SAMPLE_ROWS, Layout, Row, find_layout
from lmbench.data.read.rows import Dialect, Grid, cut_blocks, joined
from lmbench.data.read.spelling import decimal_mark
from lmbench.data.read.table import Table
from lmbench.data.read.text import BLOCK, PIECE, Text
from lmbench.errors import InputError

TABS, BLANKS = Dialect("\t"), Dialect(" ", aligned=True)
# Each dialect scores the rows that it cuts to one width, times its weight here; the earlier wins
# a tie. Marks that also stand inside cells, as in 1,5;2,5 or in a phrase, must fit many more rows.
DIALECTS = {
    **dict.fromkeys([TABS, Dialect("\t", quote=""), Dialect(";"), Dialect("|")], 1.0),
    Dialect("\t", aligned=True): 0.9,
    Dialect(","): 0.8,
    BLANKS: 0.1,
}
DECIMAL_SAMPLE = 20_000  # cells; more would only slow a wide table down


def read_delimited(text: Text, entry: CatalogEntry, names: Sequence[str]) -> Table:
    layout, grids = _layout_and_rows(text, entry, names, block=BLOCK)
    parts, n_rows = [], 0
    for grid in grids:
        parts.append(grid)
        limits.check_cells(n_rows := n_rows + len(grid.lines), len(layout.names))
    if not n_rows:
        raise InputError("There are no data rows.")
    return grid_table(layout, joined(parts))


def stream_delimited(text: Text, entry: CatalogEntry, names: Sequence[str]) -> Iterator[Table]:
    return grid_tables(*_layout_and_rows(text, entry, names, block=PIECE))


def _layout_and_rows(
    text: Text, entry: CatalogEntry, names: Sequence[str], block: int
) -> tuple[Layout, Iterator[Grid]]:
    dialect = _find_dialect(text.top, names)
    rows, lines_read = _top_rows(text.top, dialect)
    width = _usual_width(rows)
    if width < (1 if names else 2):
        raise InputError(
            "Found one column. Separate features and target by commas, semicolons or tabs."
        )
    limits.check_cells(1, width)
    layout = find_layout(rows, width, entry.header, names)
    sample = islice(chain.from_iterable(rows[layout.start :]), DECIMAL_SAMPLE)
    layout.decimal = decimal_mark(sample, default="." if dialect.separator == "," else None)
    above = lines_read[layout.start]
    return layout, cut_blocks(text.blocks(block, above), dialect, width, line=above + 1)


def _find_dialect(top: str, names: Sequence[str]) -> Dialect:
    if top.partition("\n")[0].strip(' "') in names:  # a file of one column, to predict from
        return TABS
    fits = {d: _fitting_rows(top, d) if d.separator in top else 0 for d in DIALECTS}
    # Two rows can fit by chance, under a separator that stands only in a title.
    best = max(fits, key=lambda d: fits[d] * (DIALECTS[d] if fits[d] > 2 else 0.01))
    # Numbers lined up with blanks may have a tab among them.
    mixed = fits[BLANKS] >= fits[best] and re.search(r"\d  +[-+.]?\d", top)
    return BLANKS if best.separator == "\t" and (mixed or fits[BLANKS] > 2 * fits[best]) else best


def _fitting_rows(top: str, dialect: Dialect) -> int:
    rows = _top_rows(top, dialect)[0]
    width = _usual_width(rows)
    return sum(len(row) == width > 1 and any(row) for row in rows)


def _top_rows(top: str, dialect: Dialect) -> tuple[list[Row], list[int]]:
    """The first rows, and the number of lines before each: a quoted cell may span lines."""
    csv.field_size_limit(max(csv.field_size_limit(), len(top)))
    lines = (dialect.tidied(line.encode()).decode() for line in io.StringIO(top))
    reader = csv.reader(lines, delimiter=dialect.separator, quotechar=dialect.quote or None)
    rows, lines_read = [], [0]
    for row in islice(reader, SAMPLE_ROWS):
        rows.append([cell.strip() if dialect.quote else cell.strip(' "') for cell in row])
        lines_read.append(reader.line_num)
    return rows, lines_read


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row) for row in reversed(rows) if any(row))
    return max(widths, key=lambda width: (widths[width], width > 1), default=0)
