"""Finding the header and the first data row among the top rows of a text file or a sheet."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data.spelling import is_missing
from lmbench.data.table import Table, named

SAMPLE_ROWS = 200
MAX_TOP_ROWS = 50
COLUMNS_JUDGED = 100  # at each end of a wide table
# Numbers, dates and amounts in any spelling.
_FIGURE = re.compile(r"[-+−($€£¥ ]*[.,]?\d[\d\s.,:/'’TZeE+−-]*[%)$€£¥ ]*|[-+]?inf(inity)?", re.I)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: Row  # one for each field of a data row; empty where the header has none
    start: int  # the index of the first data row
    notes: tuple[str, ...]


def find_layout(rows: list[Row], width: int, header: bool | None) -> Layout:
    """`rows` are the top rows, stripped, and data rows have `width` fields."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    judge = _Judge([rows[index] for index in filled if len(rows[index]) == width], width)
    best: int | None = None
    start = len(rows)
    for index in filled[:MAX_TOP_ROWS]:
        row = rows[index]
        spans_table = judge.spans_table(row)
        if best is None and header is not None and spans_table:
            best, start = (index, index + 1) if header else (None, index)
            break
        for_names, for_data = judge.votes(_fit(row, width))
        if best is not None and not judge.is_more_header(_fit(row, width)):
            start = index
            break
        if spans_table and for_names >= max(for_data, 1):
            if best is None or _distinct(row) > _distinct(rows[best]):
                best = index
        elif spans_table and best is None:
            start = index
            break
    if best is None and header is None:
        # Under no header, only a lone cell is a title: any other row is data with gaps.
        start = next((index for index in filled if _distinct(rows[index]) > 1), start)
        start = min(start, next((i for i in filled if judge.spans_table(rows[i])), start))

    notes = [] if best is not None else ["No header: the columns are named by position"]
    if skipped := [str(index + 1) for index in filled if index < start and index != best]:
        notes.append(f"Left out above the data: row{'s' * (len(skipped) > 1)} {', '.join(skipped)}")
    names = [""] * width if best is None else _fit(rows[best], width, judge.last_is_empty)
    return Layout(names, start, tuple(notes))


def _distinct(row: Row) -> int:
    return len(set(row) - {""})


def _fit(row: Row, width: int, pad_right: bool = True) -> Row:
    if len(row) == width - 1 and not pad_right:
        return ["", *row]  # R writes no name over its row names
    return (row + [""] * width)[:width]


class _Judge:
    """Compares a row with the rows below it."""

    def __init__(self, sample: list[Row], width: int) -> None:
        body = sample[min(len(sample) // 2, MAX_TOP_ROWS) :]
        self.width = width
        self.judged = [j for j in range(width) if min(j, width - 1 - j) < COLUMNS_JUDGED]
        self.used = sum(any(row[j] for row in body) for j in range(width))
        self.last_is_empty = not any(row[-1] for row in body)
        # A header that comes again, as in files joined end to end, is not a recurring value.
        distinct_rows = {tuple(row) for row in sample}
        self.counts = {j: Counter(row[j] for row in distinct_rows) for j in self.judged}
        self.numeric, self.repeating = set(), set()
        for j in self.judged:
            cells = [row[j] for row in body if not is_missing(row[j])]
            if 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) > len(cells):
                self.numeric.add(j)
            elif len(set(cells)) < len(cells):
                self.repeating.add(j)

    def spans_table(self, row: Row) -> bool:
        """False for a title, or a line of export details."""
        n_filled = sum(map(bool, row))
        return abs(len(row) - self.width) <= 1 and (
            n_filled >= self.used or n_filled > max(2, self.used / 2) or self._lacks_first(row)
        )

    def _lacks_first(self, row: Row) -> bool:
        return self.used > 2 and len(row) == self.used and not row[0] and all(row[1:])

    def votes(self, row: Row) -> tuple[int, int]:
        """How many cells look like names, and how many like data."""
        for_names, figures, recurring = 0, [], 0
        for j in self.judged:
            if is_missing(row[j]):
                continue
            if j in self.numeric and _FIGURE.fullmatch(row[j]):
                figures.append(row[j])
            elif self.counts[j][row[j]] > 1:
                recurring += 1
            else:
                for_names += j in self.numeric or j in self.repeating
        is_new = any(self.counts[j][row[j]] <= 1 for j in self.judged)
        if is_new and not recurring and _are_numbered_names(figures, beside_a_name=for_names > 0):
            return for_names + len(figures), 0
        return for_names, len(figures) + recurring

    def is_more_header(self, row: Row) -> bool:
        """True for units, or for names under group names: words where numbers belong."""
        words = sum(not (is_missing(row[j]) or _FIGURE.fullmatch(row[j])) for j in self.numeric)
        return self.votes(row)[1] == 0 and words > 0 and (words > 1 or not all(row))


def _are_numbered_names(figures: list[str], beside_a_name: bool) -> bool:
    """0, 1, 2 as pandas names columns; or years or wavelengths beside a name."""
    if not all(re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", figure) for figure in figures):
        return False
    values = [float(figure.replace(",", ".")) for figure in figures]
    steps = [b - a for a, b in pairwise(values)]
    if not beside_a_name:
        return len(values) > 2 and figures[0] == "0" and steps.count(1) >= min(len(steps), 99)
    evenly = len(set(steps)) == 1 and (steps[0] == 1 or (steps[0] > 0 and len(steps) > 1))
    return evenly or (len(steps) > 4 and (min(steps) > 0 or max(steps) < 0))


def grid_table(
    layout: Layout, columns: list[pa.ChunkedArray], rows: np.ndarray, decimal: str | None
) -> Table:
    """The table under a header, without empty rows, repeated headers and empty margins."""
    kept = ~(_rows_equal_to([""] * len(columns), columns) | _rows_equal_to(layout.names, columns))
    if not kept.all():
        mask = pa.array(kept)
        columns, rows = [column.filter(mask) for column in columns], rows[kept]
    used = [
        (name, column)
        for name, column in zip(layout.names, columns, strict=True)
        if name or not (_holds(column[:1], "").all() and _holds(column, "").all())
    ]
    table = named([name for name, _ in used], [column for _, column in used])
    return Table(table, rows, decimal, notes=layout.notes)


def _rows_equal_to(row: Row, columns: list[pa.ChunkedArray]) -> np.ndarray:
    equal = np.ones(len(columns[0]), bool)
    for cell, column in zip(row, columns, strict=True):
        equal &= _holds(column, cell)
        if not equal.any():
            break
    return equal


def _holds(column: pa.ChunkedArray, cell: str) -> np.ndarray:
    text = pc.utf8_trim_whitespace(pc.cast(column, pa.string()))
    return pc.equal(text.fill_null(""), cell).to_numpy()
