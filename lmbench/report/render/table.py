"""A table before it has a format: lines of text for people, and rows of numbers for CSV."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

CsvRow = Mapping[str, object]

LM_MARKS = {"full-batch": "F", "mini-batch": "M"}
LM_NOTE = (
    "F: full-batch lm, whose epoch is one accepted step. "
    "M: mini-batch lm, whose epoch is one pass over the training rows."
)


class Entry(NamedTuple):
    text: str
    number: float | None = None  # what the page sorts by
    remark: str = ""  # in small print, below or beside the text
    lm_kinds: frozenset[str] = frozenset()

    @property
    def marked(self) -> str:
        marks = "/".join(sorted(LM_MARKS[kind] for kind in self.lm_kinds))
        return f"{self.text} {marks}".rstrip()


BLANK = Entry("")


class Line(NamedTuple):
    """One line of a table. The page's filters go by its data set, loss and optimizer."""

    entries: Sequence[Entry]
    dataset: str | None = None
    loss: str | None = None
    optimizer: str | None = None


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    lines: Sequence[Line]
    caption: str = ""
    dataset: str | None = None  # if all of it is about one
    keys: int = 1  # leading columns that name a line, and are repeated when it is split
    column_datasets: Mapping[int, str] = field(default_factory=dict)  # columns about one data set

    @cached_property
    def numeric(self) -> list[bool]:
        columns = range(len(self.header))
        return [any(line.entries[c].number is not None for line in self.lines) for c in columns]

    def split(self, room: int, width: Callable[[int], int]) -> list[list[int]]:
        """The columns in groups that each fit the room, given each column's width."""
        keys = list(range(self.keys))
        groups = [keys.copy()]
        for column in range(self.keys, len(self.header)):
            if groups[-1] != keys and sum(map(width, [*groups[-1], column])) > room:
                groups.append(keys.copy())
            groups[-1].append(column)
        return groups

    def lines_in(self, columns: Sequence[int]) -> list[list[Entry]]:
        """The lines cut down to these columns, less those that are blank in them."""
        cut = ([line.entries[column] for column in columns] for line in self.lines)
        return [entries for entries in cut if any(e.text for e in entries[self.keys :])]


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    grids: Sequence[Grid]
    csv_rows: Sequence[CsvRow]
    notes: Sequence[str] = ()
    csv_header: Sequence[str] = ("dataset",)  # for when there is no row to take it from

    @property
    def footnotes(self) -> list[str]:
        entries = (entry for grid in self.grids for line in grid.lines for entry in line.entries)
        legend = [LM_NOTE] if any(entry.lm_kinds for entry in entries) else []
        return [*filter(None, self.notes), *legend]


def join(parts: Iterable[str]) -> str:
    return ", ".join(filter(None, parts))
