"""A report's table before it has a format: text for people, and rows of numbers for CSV."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lmbench.report.analysis.grouping import FULL_BATCH, MINI_BATCH, OLDER, Method

CsvRow = Mapping[str, object]

BEHIND = "behind"
# Each mark's sign and meaning.
MARKS = {
    BEHIND: ("†", "behind the leader by more than luck (p < 0.05 after Holm's correction)"),
    FULL_BATCH: ("F", "full-batch lm, whose epoch is one accepted step"),
    MINI_BATCH: ("M", "mini-batch lm, whose epoch is one pass over the training rows"),
    OLDER: ("V", "made with other versions of the code or libraries than the latest runs"),
}


class Item(NamedTuple):
    text: str
    number: float | None = None  # what the page sorts by
    remark: str = ""  # in small print, below or beside the text
    marks: frozenset[str] = frozenset()
    is_best: bool = False
    method: Method | None = None  # if the text is its name

    @property
    def signs(self) -> str:
        return " ".join(sign for mark, (sign, _) in MARKS.items() if mark in self.marks)

    @property
    def marked(self) -> str:
        return f"{self.text} {self.signs}" if self.marks else self.text


BLANK, NOTHING = Item(""), Item("–")


class Line(NamedTuple):
    items: Sequence[Item]
    method: Method | None = None  # what the page's filters go by
    is_pinned: bool = False  # reference values, which stay on top


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    lines: Sequence[Line]
    caption: str = ""
    dataset: str | None = None  # if all of it is about one
    keys: int = 1  # leading columns that name a line, and are repeated when it is split
    is_detail: bool = False  # left out of the terminal, and folded on the page

    @cached_property
    def numeric(self) -> list[bool]:
        columns = range(len(self.header))
        return [any(line.items[c].number is not None for line in self.lines) for c in columns]

    def split(self, room: int, width: Callable[[int], int]) -> list[list[int]]:
        """The columns in groups that each fit the room, given each column's width."""
        keys, widths = list(range(self.keys)), list(map(width, range(len(self.header))))
        groups = [keys.copy()]
        for column in range(self.keys, len(self.header)):
            if groups[-1] != keys and sum(widths[c] for c in [*groups[-1], column]) > room:
                groups.append(keys.copy())
            groups[-1].append(column)
        return groups

    def width(self, column: int, most: int) -> int:
        """In characters, with a gutter, where headings wrap and remarks are in smaller type."""
        items = [line.items[column] for line in self.lines]
        lengths = [min(len(self.header[column]), 16), *(len(item.marked) for item in items)]
        return min(max(lengths + [len(item.remark) * 5 // 6 for item in items]), most) + 2

    def lines_in(self, columns: Sequence[int]) -> list[list[Item]]:
        """The lines cut down to these columns, less those that are blank in them."""
        cut = ([line.items[column] for column in columns] for line in self.lines)
        return [items for items in cut if any(item.text for item in items[self.keys :])]


@dataclass(frozen=True)
class Exhibit:
    name: str  # of its files
    title: str
    grids: Sequence[Grid]
    csv_rows: Sequence[CsvRow]
    notes: Sequence[str] = ()
    csv_header: Sequence[str] = ("dataset",)  # for when there is no row to take it from
    commands: Sequence[str] = ()  # to be copied as they are

    @property
    def footnotes(self) -> list[str]:
        items = [item for grid in self.grids for line in grid.lines for item in line.items]
        used = frozenset().union(*(item.marks for item in items))
        legend = [f"{sign}: {meaning}." for mark, (sign, meaning) in MARKS.items() if mark in used]
        return list(filter(None, [*dict.fromkeys(self.notes), " ".join(legend)]))
