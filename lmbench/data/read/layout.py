"""Finding the header and the first data row among the top rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise

from lmbench.data.read.spelling import is_missing
from lmbench.data.read.table import tidy_name
from lmbench.errors import InputError

SAMPLE_ROWS = 200  # enough to see what each column holds, and quick even for a wide table
MAX_TOP_ROWS = 50  # of titles and export details; the rows below them are taken to be data
COLUMNS_JUDGED = 100  # at each end of a wide table, where its ids and labels stand
# Numbers, dates and amounts in any spelling.
_FIGURE = re.compile(r"[-+−($€£¥ ]*[.,]?\d[\d\s.,:/'’TZeE+−-]*[%)$€£¥ ]*|[-+]?inf(inity)?", re.I)

Row = list[str]


@dataclass
class Layout:
    names: Row  # one for each field of a data row; empty where the header has none
    start: int  # the index of the first data row
    notes: tuple[str, ...]
    decimal: str | None = "."


def find_layout(
    rows: list[Row], width: int, has_header: bool | None, known: Sequence[str] = ()
) -> Layout:
    """`rows` are the top rows, stripped, and data rows have `width` fields.

    A row that is mostly `known` names, those of a training file, is the header.
    """
    filled = [index for index, row in enumerate(rows) if any(row)]
    judge = _Judge([rows[index] for index in filled if len(rows[index]) == width], width)
    rest = list(dropwhile(lambda index: _is_comment(rows[index], width), filled))
    spanning = [index for index in rest[:MAX_TOP_ROWS] if judge.spans_table(rows[index])]
    header = _find_header(rows, spanning, judge) if has_header is None else None
    if has_header and spanning:
        header = spanning[0]
    if header is None and has_header is None and rest and len(rows[rest[0]]) == width - 1 == 2:
        header = rest[0]  # R's header over two columns is too short to tell from a title
    if known and has_header is None:
        words = {name.casefold() for name in known if not _FIGURE.fullmatch(name)}
        hits = {i: len(words & {tidy_name(c).casefold() for c in rows[i]}) for i in spanning}
        header = next((i for i in spanning if 2 * hits[i] > min(len(known), width)), header)

    if header is None:
        # Under no header, only a lone cell is a title: any other row is data with gaps.
        start = min([i for i in rest if _distinct(rows[i]) > 1] + spanning[:1], default=len(rows))
        names, notes = [""] * width, ["No header: the columns are named by position"]
    else:
        below = [index for index in filled if index > header]
        first = next((i for i in below if not judge.is_more_header(rows[i])), len(rows))
        # Of a row of group names, the names and a row of units, the names differ the most.
        top = [header, *(index for index in below if index < first)]
        header, start = max(top, key=lambda index: _distinct(rows[index])), top[-1] + 1
        names, notes = judge.names(rows[header], header + 1), []
    if skipped := [str(index + 1) for index in filled if index < start and index != header]:
        notes.append(f"Left out above the data: row{'s' * (len(skipped) > 1)} {', '.join(skipped)}")
    return Layout(names, start, tuple(notes))


def _find_header(rows: list[Row], spanning: list[int], judge: "_Judge") -> int | None:
    if not spanning:
        return None
    # A title may have as many commas as the table has: an empty row sets it apart.
    for above, index in pairwise(spanning[:2]):
        for_names, for_data = judge.votes(rows[index])
        if index > above + 1 and for_names > for_data:
            return index
    for_names, for_data = judge.votes(rows[spanning[0]])
    return spanning[0] if for_names >= max(for_data, 1) else None


def _is_comment(row: Row, width: int) -> bool:
    """Unless it has a name for each column, as the header from numpy.savetxt has."""
    return row[0].startswith(("#", "%")) and len(row) not in (width, width + (row[0] == "#"))


def _distinct(row: Row) -> int:
    return len(set(row) - {""})


class _Judge:
    """Compares a row with the rows below it."""

    def __init__(self, sample: list[Row], width: int) -> None:
        body = sample[min(len(sample) // 2, MAX_TOP_ROWS) :]
        self.width = width
        self.judged = [j for j in range(width) if min(j, width - 1 - j) < COLUMNS_JUDGED]
        self.used = sum(any(row[j] for row in body) for j in range(width))
        self.last_is_empty = not any(row[-1] for row in body)
        self.first_is_distinct = len({row[0] for row in body}) == len(body)
        # A header that comes again, as in files joined end to end, is not a recurring value.
        distinct_rows = {tuple(row) for row in sample}
        self.counts = {j: Counter(row[j] for row in distinct_rows) for j in self.judged}
        self.numeric, self.repeating = set(), set()  # by what most of a column's cells do
        for j in self.judged:
            cells = [row[j] for row in body if not is_missing(row[j])]
            if 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) > len(cells):
                self.numeric.add(j)
            elif 2 * list(Counter(cells).values()).count(1) <= len(cells) > 0:
                self.repeating.add(j)

    def spans_table(self, row: Row) -> bool:
        """False for a title, or a "key, value" line: these fill two cells, or half a row."""
        n_filled = sum(map(bool, row))
        return abs(len(row) - self.width) <= 1 and (
            n_filled >= self.used or n_filled > max(2, self.used / 2) or self._lacks_first(row)
        )

    def _lacks_first(self, row: Row) -> bool:
        return self.used > 2 and len(row) == self.used and not row[0] and all(row[1:])

    def _padded(self, row: Row) -> Row:
        return (row + [""] * self.width)[: self.width]

    def names(self, row: Row, number: int) -> Row:
        """A header's cells, lined up with the fields of the data rows."""
        if row[0] == "#" and len(row) > self.width:  # numpy.savetxt comments its header out
            row = row[1:]
        row = [row[0].removeprefix("# "), *row[1:]]
        missing = self.width - len(row)
        row_names = self.first_is_distinct or 0 not in self.numeric
        if missing == 1 and row_names and not self.last_is_empty:
            return ["", *row]  # as R writes them, and some sets their class
        if any(row[self.width :]) or (missing > 0 and not self.last_is_empty):
            raise InputError(
                f"The header in row {number} has {len(row)} names, but the data rows have "
                f"{self.width} fields. Is a separator or a quote missing or astray?"
            )
        return self._padded(row)

    def votes(self, row: Row) -> tuple[int, int]:
        """How many cells look like names, and how many like data."""
        row = self._padded(row)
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
        row = self._padded(row)
        words = sum(not (is_missing(row[j]) or _FIGURE.fullmatch(row[j])) for j in self.numeric)
        return self.votes(row)[1] == 0 and words > 0 and (words > 1 or not all(row))


def _are_numbered_names(figures: list[str], beside_a_name: bool) -> bool:
    """0, 1, 2 as pandas names columns; or years or wavelengths beside a name.

    Six random values are in order once in 360 rows; fewer must also be evenly spaced.
    """
    if not all(re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", figure) for figure in figures):
        return False
    values = [float(figure.replace(",", ".")) for figure in figures]
    steps = [b - a for a, b in pairwise(values)]
    if not beside_a_name:
        counting = steps.count(1) >= min(len(steps), COLUMNS_JUDGED - 1)
        return len(values) > 2 and figures[0] == "0" and counting
    evenly = len(set(steps)) == 1 and (steps[0] == 1 or (steps[0] > 0 and len(steps) > 1))
    return evenly or (len(steps) > 4 and (min(steps) > 0 or max(steps) < 0))
