"""CSV and its relatives, as people save them."""

import csv
import io
import math
import re
from collections import Counter
from itertools import chain, islice

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from lmbench.data import limits
from lmbench.data.read.layout import SAMPLE_ROWS, Row, find_layout, grid_table
from lmbench.data.read.spelling import decimal_mark
from lmbench.data.read.table import Table
from lmbench.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # by preference
# Where two fit alike, the earlier wins: in 1,5;2,5 the commas are decimal.
SEPARATORS = "\t;|, "
SAMPLE_BYTES = 2_000_000


def to_utf8(content: bytes) -> bytes:
    """Text in any of ENCODINGS as UTF-8, with plain line ends and no padding NULs."""
    if not content.isascii():
        matches = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)
        if not matches:
            raise InputError("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        content = min(matches, key=lambda match: ENCODINGS.index(match.encoding)).output()
    return content.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def read_delimited(content: bytes, header: bool | None) -> Table:
    text = to_utf8(content)
    if not text or text.isspace():
        raise InputError("The file is empty.")
    top = text[: text.find(b"\n", SAMPLE_BYTES) + 1 or None].decode()
    separator = max(SEPARATORS, key=lambda candidate: _consistency(top, candidate))
    if separator == " ":  # columns lined up with blanks
        text = re.sub(rb"(?m)^ +| +$| +(?= )", b"", text.replace(b"\t", b" "))
        top = text[: text.find(b"\n", SAMPLE_BYTES) + 1 or None].decode()
    rows, lines_read = _top_rows(top, separator)
    width = _usual_width(rows)
    if width < 2:
        raise InputError(
            "Found one column. Separate features and target by commas, semicolons or tabs."
        )
    limits.check_cells(text.count(b"\n"), width)
    layout = find_layout(rows, width, header)
    above = top.split("\n", lines_read[layout.start])[: lines_read[layout.start]]
    body = memoryview(text)[sum(len(line.encode()) + 1 for line in above) :]
    columns, numbers = parse_rows(body, separator, width, first_row=layout.start + 1)
    sample = islice(chain.from_iterable(rows[layout.start :]), 20_000)
    decimal = decimal_mark(sample, default="." if separator == "," else None)
    return grid_table(layout, columns, numbers, decimal)


def _top_rows(top: str, separator: str) -> tuple[list[Row], list[int]]:
    """The first rows, and the number of lines before each: a quoted cell may span lines."""
    csv.field_size_limit(max(csv.field_size_limit(), len(top)))
    reader = csv.reader(io.StringIO(top), delimiter=separator, skipinitialspace=True)
    rows, lines_read = [], [0]
    for row in islice(reader, SAMPLE_ROWS):
        rows.append([cell.strip() for cell in row])
        lines_read.append(reader.line_num)
    return rows, lines_read


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row) for row in reversed(rows) if any(row))
    return max(widths, key=lambda width: (widths[width], width > 1), default=0)


def _consistency(top: str, separator: str) -> float:
    """How many rows `separator` cuts into the usual number of fields."""
    if separator not in top:
        return 0
    rows = [row for row in _top_rows(top, separator)[0] if any(row)]
    width = _usual_width(rows)
    fitting = sum(len(row) == width for row in rows) * (width > 1)
    # A ragged row or a short header must not hand the file to a likelier-looking separator.
    return fitting * {" ": 0.1, ",": 0.8}.get(separator, 1) if fitting > 2 else fitting / 100


def parse_rows(
    body: bytes | memoryview,
    separator: str,
    width: int,
    first_row: int,
    quote: str = '"',
    escape: str | bool = False,
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Columns of text, and each row's number in the file."""
    if not len(body):
        raise InputError("There are no data rows.")
    spaced = f"{re.escape(separator)} +{quote}".encode()
    if re.search(quote.encode(), body):  # Arrow sees a quote only at the very start of a field
        body = re.sub(spaced, f"{separator}{quote}".encode(), body)
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_other_width(row: pyarrow.csv.InvalidRow) -> str:
        if re.fullmatch(r'[\s,;|"\x1a]*|```|#[^,;\t]*', row.text):
            skipped.append(row.number - 1)
            return "skip"
        ragged.append(row)
        return "error"

    names = [str(position) for position in range(width)]
    # A last row of its own shows whether a quote left open has swallowed the rest of the file.
    end_mark = f"\n{separator.join(['.'] * width)}\n".encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(b"".join([body, end_mark])),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 25),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quote,
                escape_char=escape,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"Can't read the rows. Is a quote left open? ({error})") from error
        row = ragged[0]
        raise InputError(
            f"Row {first_row + row.number - 1} has {row.actual_columns} fields where the others "
            f"have {width}: {row.text[:80]!r}. Is a separator or a quote missing or astray?"
        ) from error
    numbers = np.delete(first_row + np.arange(len(table) + len(skipped)), skipped)
    if table.columns[-1][-1].as_py() != ".":
        raise InputError(f"Row {numbers[-1]} opens a quote that is never closed.")
    kept = len(table) - 1 - (body[-1:] == b"\n")  # the end mark, and the empty line before it
    return table.slice(0, kept).columns, numbers[:kept]
