"""Weka's ARFF, dense and sparse. Arrow parses dense rows, so MNIST never becomes Python floats."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data import limits
from lmbench.data.read.delimited import parse_rows, to_utf8
from lmbench.data.read.layout import Layout, grid_table
from lmbench.data.read.spelling import MISSING, plain_numbers
from lmbench.data.read.table import Table, narrowed
from lmbench.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*({{[^\n]*|\w+)", re.I | re.M)
_VALUE = rf"({_QUOTED}|[^,{{}}]*)"


def read_arff(content: bytes) -> Table:
    text = to_utf8(content)
    marker = re.search(rb"(?im)^[ \t]*@data\b.*\n?", text)
    attributes = _ATTRIBUTE.findall(text[: marker.start()].decode()) if marker else []
    if not marker or not attributes:
        raise InputError("An ARFF file needs @attribute lines and a @data line.")
    limits.check_cells(text.count(b"\n", marker.end()), len(attributes))
    first_row = text.count(b"\n", 0, marker.end()) + 1
    if text.find(b"%", marker.end()) > 0:
        comment = f"({_QUOTED})|%.*".encode()
        body = memoryview(re.sub(comment, rb"\1", text[marker.end() :]))
    else:
        body = memoryview(text)[marker.end() :]
    names, types = [_unquote(name) for name, _ in attributes], [kind for _, kind in attributes]

    if re.match(rb"\s*\{", body):
        columns, rows = _sparse_rows(bytes(body).decode(), types, first_row)
    else:
        quote = re.search(rb"""['"]""", body)
        separator = "," if re.search(b",", body) else "\t" if re.search(b"\t", body) else " "
        mark = quote[0].decode() if quote else "'"
        columns, rows = parse_rows(body, separator, len(names), first_row, mark, escape="\\")
    table = grid_table(Layout(names, 0, ()), columns, rows, ".")
    del columns  # each column's text is freed as it is converted
    for name, kind in zip(table.columns, types, strict=True):
        table.columns[name] = _typed(table.columns[name], kind)
    return table


def _unquote(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value


def _typed(cells: pa.ChunkedArray, kind: str) -> pa.ChunkedArray:
    if kind.startswith("{"):
        cells = pc.utf8_trim(cells, " \t'\"")
        return pc.if_else(pc.equal(cells, "?"), None, cells).dictionary_encode()
    numbers = plain_numbers(cells, ".", MISSING) if len(cells) else None
    return cells if numbers is None else pa.chunked_array([narrowed(numbers)])


def _sparse_rows(
    body: str, types: list[str], first_row: int
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Rows such as {1 2.5, 4 yes}. What a row omits is 0, or an attribute's first category."""
    lines = {
        number: line for number, line in enumerate(body.split("\n"), first_row) if line.strip()
    }
    given: list[dict[int, str]] = [{} for _ in types]
    for row, (number, line) in enumerate(lines.items()):
        pairs = re.findall(rf"[{{,]\s*(\d+)\s+{_VALUE}", line)
        if "}" not in line or any(int(index) >= len(types) for index, _ in pairs):
            raise InputError(f"Row {number} doesn't fit the attributes: {line[:80]!r}.")
        for index, value in pairs:
            given[int(index)][row] = _unquote(value)
    columns = []
    for kind, cells in zip(types, given, strict=True):
        first_category = re.match(rf"{{\s*{_VALUE}", kind)
        omitted = _unquote(first_category[1]) if first_category else "0"
        picks = np.zeros(len(lines), np.int32)
        picks[list(cells)] = np.arange(1, len(cells) + 1)
        columns.append(pa.chunked_array([pa.array([omitted, *cells.values()]).take(picks)]))
    return columns, np.array(list(lines))
