"""The rows under an ARFF file's @data line: dense or sparse, each with an optional weight."""

import contextlib
import math
import re
from collections.abc import Iterable, Iterator

import numpy as np

from lmbench.data import limits
from lmbench.data.read.rows import Dialect, Grid, cut, has_open_quote, joined
from lmbench.errors import InputError

QUOTED = r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+\""""
_CELLS = rf"((?:[^'\"{{}}%]++|{QUOTED}|['\"])*+)"
_ROW = re.compile(rf"\s*(?:\{{{_CELLS}\}}|{_CELLS})[\s,]*(?:\{{([^{{}}]*)\}}[\s,]*)?(?:%.*)?")
# Weka parts values by commas and blanks alike. KEEL and others leave blanks in a value unquoted.
_BETWEEN_COMMAS = re.compile(rf"\s*({QUOTED}|[^,]*?)\s*,")
_BETWEEN_BLANKS = re.compile(rf"{QUOTED}|[^\s,]+")
_PAIR = re.compile(rf"[\s,]*(\d{{1,9}})\s+({QUOTED}|[^\s,]+)[\s,]*|(\S)")
_COMMAS, _PLAIN = Dialect(",", quote="'"), Dialect("\x1f", quote="")


def unquote(value: str) -> str:
    value = value.strip()
    if value[:1] not in "'\"" or not re.fullmatch(QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], value[1:-1])


def spellings(values: str) -> list[list[str]]:
    """A list of values as commas part it, and as Weka does."""
    parted = _BETWEEN_COMMAS.findall(values + ","), _BETWEEN_BLANKS.findall(values)
    return [[unquote(value) for value in found] for found in parted]


def data_rows(
    blocks: Iterable[bytes], omitted: list[str], line: int
) -> tuple[Grid, np.ndarray | None]:
    """The cells as text, and the weights if any differs from 1."""
    grids, weights, n_rows = [], [], 0
    for block in blocks:
        limits.check_cells(n_rows := n_rows + block.count(b"\n"), len(omitted))
        for grid, weight in _grids(block, omitted, line):
            grids.append(grid)
            weights.append(weight)
        line += block.count(b"\n")
    if not sum(map(len, weights)):
        raise InputError("There are no data rows.")
    weight = np.concatenate(weights)
    return joined(grids), None if np.all(weight == 1) else weight


def _grids(block: bytes, omitted: list[str], line: int) -> Iterator[tuple[Grid, np.ndarray]]:
    """Arrow cuts plain rows at once. Other rows are first rewritten, one by one."""
    if b"%" in block:
        block = re.sub(rb"\n[ \t]*%.*", b"\n", b"\n" + block)[1:]
    if not any(mark in block for mark in b'"{%\\\t') and not has_open_quote(block, "'"):
        with contextlib.suppress(InputError):
            grid = cut(_COMMAS.tidied(block), _COMMAS, len(omitted), line)
            yield grid, np.ones(len(grid.lines))
            return
    lines = block.decode().replace(_PLAIN.separator, " ").split("\n")
    size = limits.rows_at_once(len(lines), len(omitted))
    for top in range(0, len(lines), size):
        rows = {
            number: row
            for number, text in enumerate(lines[top : top + size], line + top)
            if (row := _plain_row(text, omitted, number))
        }
        if rows:
            plain = "".join(f"{cells}\n" for cells, _ in rows.values()).encode()
            grid = Grid(cut(plain, _PLAIN, len(omitted), 1).columns, np.array(list(rows)))
            yield grid, np.array([weight for _, weight in rows.values()])


def _plain_row(text: str, omitted: list[str], number: int) -> tuple[str, float] | None:
    if not text.strip(" \t\x1a"):
        return None
    row = _ROW.fullmatch(text)
    cells = row and (_dense(row[2], len(omitted)) if row[1] is None else _sparse(row[1], omitted))
    if not row or not cells:
        raise InputError(f"Row {number} doesn't fit the {len(omitted)} attributes: {text[:80]!r}.")
    try:
        weight = float(row[3] or 1)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise InputError(f"Row {number} has the weight {row[3][:20]!r}, not a number from 0 up.")
    return _PLAIN.separator.join(cells) or "?", weight


def _dense(text: str, width: int) -> list[str] | None:
    if "'" in text or '"' in text:
        cells = [unquote(value) for value in _BETWEEN_BLANKS.findall(text)]
    else:
        cells = text.replace(",", " ").split()
    return cells if len(cells) == width else _between_commas(text, width)


def _between_commas(text: str, width: int) -> list[str] | None:
    cells = spellings(text)[0]
    return cells[:width] if len(cells) >= width and not any(cells[width:]) else None


def _sparse(text: str, omitted: list[str]) -> list[str] | None:
    """Pairs of an index and a value, as in {1 2.5, 4 yes}."""
    cells = omitted.copy()
    for index, value, stray in _PAIR.findall(text):
        if stray or int(index) >= len(cells):
            return None
        cells[int(index)] = unquote(value)
    return cells
