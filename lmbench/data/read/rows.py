"""Cuts lines of text into columns of cells, with Arrow. Every cell stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lmbench.errors import InputError

# Lines that are no rows: blanks and stray separators, DOS's end mark, a code fence, a comment.
_NO_ROW = re.compile(r'[\s,;|"\x1a]*|```|#[^,;\t]*')


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[pa.ChunkedArray]
    lines: np.ndarray  # each row's number in the file

    def part(self, rows: slice) -> "Grid":
        return Grid([column[rows] for column in self.columns], self.lines[rows])


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'  # empty if quotes are ordinary characters
    aligned: bool = False  # a run of separators counts as one

    def tidied(self, text: bytes) -> bytes:
        """The lines without the padding that lines up their columns."""
        one, quote = self.separator.encode(), self.quote.encode()
        if self.aligned:
            text = text.replace(b"\t", one)
            while one * 2 in text:
                text = text.replace(one * 2, one)
            text = text.replace(b"\n" + one, b"\n").replace(one + b"\n", b"\n").removeprefix(one)
        # Arrow sees a quote only at the very start of a field.
        if quote and quote in text and re.search(re.escape(one) + b" +" + quote, text):
            cell = b'(?<![^%s\\n]) *+("(?:[^"]++|"")*+"?)'.replace(b'"', quote) % re.escape(one)
            text = re.sub(cell, rb"\1", text)
        return text


def joined(grids: Sequence[Grid]) -> Grid:
    parts = zip(*(grid.columns for grid in grids), strict=True)
    columns = [pa.chunked_array([c for p in part for c in p.chunks], pa.string()) for part in parts]
    return Grid(columns, np.concatenate([grid.lines for grid in grids]))


def cut_blocks(blocks: Iterable[bytes], dialect: Dialect, width: int, line: int) -> Iterator[Grid]:
    """The rows of each block, from `line` on. A quoted cell may run on into the next block."""
    rest = b""
    for block in blocks:
        text = dialect.tidied(rest + block)
        if dialect.separator == "\t" and b'"' in text and _each_line_is_a_row(text, width):
            # Many programs write tabs and never quote, so a quote may be part of the text.
            end, grid = len(text), cut(text, Dialect("\t", quote=""), width, line)
            yield Grid([_unquoted(column) for column in grid.columns], grid.lines)
        elif end := _end_of_whole_rows(text, dialect.separator):
            yield cut(text[:end], Dialect(dialect.separator), width, line)
        rest, was_open, line = text[end:], bool(rest), line + text.count(b"\n", 0, end)
        if was_open and not end:
            break
    if rest:
        raise InputError(f"Row {line} opens a quote that is never closed.")


def cut(text: bytes, dialect: Dialect, width: int, line: int) -> Grid:
    """Whole rows of `width` fields, the first of them on `line`."""
    lines = line + np.flatnonzero(np.diff(_positions(text, "\n"), prepend=-1) > 1)
    skipped: list[int] = []
    mended: dict[bytes, bytes] = {}
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_other_width(row: pyarrow.csv.InvalidRow) -> str:
        if _NO_ROW.fullmatch(row.text):
            skipped.append(row.number - 1)
        elif better := _mended(row, dialect.separator):
            mended[row.text.encode()] = better.encode()
        else:
            ragged.append(row)
        return "error" if ragged else "skip"

    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text)),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote or False,
                newlines_in_values=bool(dialect.quote),
                invalid_row_handler=on_other_width,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"Can't read the rows. Is a quote left open? ({error})") from error
        row = ragged[0]
        number = line + (b"\n" + text).split(b"\n" + row.text.encode() + b"\n")[0].count(b"\n")
        raise InputError(
            f"Row {number} has {row.actual_columns} fields where the others have {width}: "
            f"{row.text[:80]!r}. Is a separator or a quote missing or astray?"
        ) from error
    if mended:
        text = b"\n".join(mended.get(row, row) for row in text.split(b"\n"))
        return cut(text, dialect, width, line)
    if len(lines) != len(table) + len(skipped):  # a cell of several lines counts as one
        lines = line + np.arange(len(table) + len(skipped))
    return Grid(table.columns, np.delete(lines, skipped))


def has_open_quote(text: bytes, quote: str) -> bool:
    """Whether any line has an odd number of quotes."""
    return quote.encode() in text and bool(np.any(_count_on_each_line(text, quote) % 2))


def _mended(row: pyarrow.csv.InvalidRow, separator: str) -> str | None:
    """The row without a slip in its separators, if that gives it the right width."""
    if "\n" in row.text:
        return None
    only_numbers = re.fullmatch(r"[-+.\deE\s]+", row.text)  # where a blank can stand for a tab
    filled = [cell for cell in row.text.split(None if only_numbers else "\t") if cell.strip()]
    if separator == "\t" and len(filled) == row.expected_columns:
        cells = separator.join(filled)
        return None if cells == row.text else cells
    surplus = row.actual_columns - row.expected_columns
    return row.text[:-surplus] if surplus > 0 and row.text.endswith(separator * surplus) else None


def _positions(text: bytes, mark: str) -> np.ndarray:
    return np.flatnonzero(np.frombuffer(text, np.uint8) == ord(mark))


def _count_on_each_line(text: bytes, mark: str) -> np.ndarray:
    ends = _positions(text, "\n")
    counts = np.diff(np.searchsorted(_positions(text, mark), ends), prepend=0)
    return counts[np.diff(ends, prepend=-1) > 1]


def _each_line_is_a_row(text: bytes, width: int) -> bool:
    return width > 1 and bool(np.all(_count_on_each_line(text, "\t") == width - 1))


def _unquoted(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, '^"([^"]|"")*"$'), inner, cells)


def _end_of_whole_rows(text: bytes, separator: str) -> int:
    """Where the first row with an open quote starts. Arrow would let it swallow other rows."""
    if not has_open_quote(text, '"'):
        return len(text)
    mark = re.escape(separator)
    cell = rf'"(?:[^"]++|"")*+" *+(?=[{mark}\n])|(?:"(?:[^"\n]++|"")*+"|(?!"))[^{mark}\n]*+'
    rows = re.match(rf'(?:[^"\n]*+\n|(?>{cell})(?:{mark}(?>{cell}))*+\n)*+'.encode(), text)
    return rows.end() if rows else 0
