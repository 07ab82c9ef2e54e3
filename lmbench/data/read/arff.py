"""Weka's ARFF, and KEEL's dialect of it: the header, and the types that it declares.

Neither SciPy's reader nor liac-arff takes all of sparse rows, weights, dates and strings.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data import limits
from lmbench.data.read.arff_rows import QUOTED, data_rows, spellings, unquote
from lmbench.data.read.spelling import MISSING, plain_numbers
from lmbench.data.read.table import Table, named, narrowed
from lmbench.data.read.text import BLOCK, Text
from lmbench.errors import InputError

_NAME = rf"{QUOTED}|[^\s{{]+"
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_NAME})\s*(?:\{{((?:{QUOTED}|[^}}])*+)\}}|([a-z]+)[ \t]*({_NAME})?)", re.I
)
_TYPES = ("numeric", "real", "integer", "string", "date")
_GAPS = ["?", "", "<null>"]  # the last is KEEL's
# Java's SimpleDateFormat as strptime's directives, longest first.
_DATE_FIELDS = {
    **{"yyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d"},
    **{"D": "%j", "EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S"},
    **{"S": "%f", "a": "%p", "z": "%z", "Z": "%z", "X": "%z"},
}


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str  # one of _TYPES, or "nominal"
    detail: str  # the list of nominal values, or a date's format

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving it out."""
        if self.type == "nominal":
            return next(iter(spellings(self.detail)[0]), "?")
        return "?" if self.type in ("string", "date") else "0"


def is_arff(top: str) -> bool:
    return bool(re.match(r"(?:\s|%.*)*+@(relation|attribute)\b", top, re.I))


def read_arff(text: Text) -> Table:
    header = _header(text)
    attributes = [_attribute(line) for line in re.findall(r"(?ms)^@attribute.*?(?=^@)", header)]
    if not attributes:
        raise InputError("An ARFF file needs @attribute lines and a @data line.")
    limits.check_cells(1, len(attributes))
    n_lines = header.count("\n")
    blocks = text.blocks(BLOCK, n_lines)
    grid, weights = data_rows(blocks, [a.omitted for a in attributes], n_lines + 1)
    for position, attribute in enumerate(attributes):  # frees each column's text in turn
        grid.columns[position] = _typed(grid.columns[position], attribute, grid.lines)
    table = Table(named([a.name for a in attributes], grid.columns), grid.lines, weights=weights)
    return _with_keel_roles(table, header)


def _header(text: Text) -> str:
    """The lines up to @data, with keywords in lower case and comments blanked."""
    blocks = []
    for block in text.blocks(1_000_000):
        marker = re.search(rb"(?im)^[ \t]*@data\b.*\n", block)
        blocks.append(block[: marker.end()] if marker else block)
        if marker:
            header = re.sub(r"(?m)^[ \t]*%.*", "", b"".join(blocks).decode())
            return re.sub(r"(?m)^[ \t]*(@[a-zA-Z]+)", lambda word: word[1].lower(), header)
    return ""


def _attribute(line: str) -> Attribute:
    found = _ATTRIBUTE.match(line)
    if not found:
        raise InputError(f"Can't read the declaration {line.strip()[:80]!r}.")
    name, kind = unquote(found[1]), (found[3] or "nominal").lower()
    if kind == "relational":
        raise InputError(
            f"The attribute {name!r} is relational: it holds a table in each row. "
            "lmbench needs one value a cell."
        )
    if found[3] and kind not in _TYPES:
        raise InputError(f"The attribute {name!r} has the unknown type {found[3]!r}.")
    detail = "" if (found[4] or "").startswith("%") else unquote(found[4] or "")
    return Attribute(name, kind, found[2] or detail)


def _typed(cells: pa.ChunkedArray, attribute: Attribute, lines: np.ndarray) -> pa.ChunkedArray:
    if attribute.type in ("numeric", "real", "integer"):
        numbers = plain_numbers(cells, ".", MISSING | frozenset(_GAPS))
        return cells if numbers is None else pa.chunked_array([narrowed(numbers)])
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(_GAPS)), None, cells)
    if attribute.type == "string":
        return cells
    if attribute.type == "date":
        values = _dates(cells, attribute)
        wrong, problem = pc.is_null(values), f"a date as {attribute.detail or 'yyyy-MM-dd'}"
    else:
        declared = [value.strip() for values in spellings(attribute.detail) for value in values]
        values = cells.dictionary_encode()
        wrong = pc.invert(pc.is_in(cells, pa.array(declared, pa.string())))
        problem = "among the values that the header declares"
    if (row := pc.index(pc.and_(wrong, pc.is_valid(cells)), True).as_py()) >= 0:
        cell = cells[row].as_py()[:60]
        raise InputError(f"Column {attribute.name!r}, row {lines[row]}: {cell!r} is not {problem}.")
    return values


def _dates(cells: pa.ChunkedArray, attribute: Attribute) -> pa.ChunkedArray:
    import pandas as pd

    def directive(part: re.Match[str]) -> str:
        if not part[1]:
            return (part[0].strip("'") or "'").replace("%", "%%")
        for start, known in _DATE_FIELDS.items():
            if part[0].startswith(start):
                return known
        raise InputError(f"Can't read {part[0]!r} in the date format of {attribute.name!r}.")

    pattern = re.sub(r"([a-zA-Z])\1*|'[^']*'|%", directive, attribute.detail) or "ISO8601"
    if "%p" not in pattern:  # hh is often written for HH
        pattern = pattern.replace("%I", "%H")
    if "%z" in pattern:
        cells = pc.replace_substring_regex(cells, "(UTC|GMT)$", "+0000")
    try:
        dates = pd.to_datetime(cells.to_pandas(), format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"Can't use the date format of {attribute.name!r}: {error}") from error
    return pa.chunked_array([pa.array(dates.dt.tz_localize(None))])


def _with_keel_roles(table: Table, header: str) -> Table:
    """KEEL lists the features under @inputs, and the target under @outputs."""
    inputs, outputs = (
        [unquote(name) for names in re.findall(line, header) for name in names.split(",")]
        for line in (r"(?m)^@inputs?\s(.*)", r"(?m)^@outputs?\s(.*)")
    )
    if unknown := [name for name in (*inputs, *outputs) if name and name not in table.columns]:
        raise InputError(f"@inputs or @outputs names {unknown[0]!r}, which is no attribute.")
    if not inputs and not outputs:
        return table
    inputs = inputs or [name for name in table.columns if name not in outputs]
    target = next(iter(outputs or (name for name in table.columns if name not in inputs)), None)
    ignored = tuple(name for name in table.columns if name not in (*inputs, target))
    return replace(table, target=target, ignored=ignored, declared=target is not None)
