"""From the cells under a header to a Table, without empty margins and repeated headers."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data.read.layout import Layout, Row
from lmbench.data.read.rows import Grid, joined
from lmbench.data.read.table import Table, named


def grid_table(layout: Layout, grid: Grid) -> Table:
    """The whole table. A row of empty cells is no example."""
    grid = _without(grid, _rows_equal_to([""] * len(layout.names), grid))
    grid = _without_headers(layout, grid)
    return _table(layout, grid, _used_columns(layout, grid))


def grid_tables(layout: Layout, grids: Iterable[Grid]) -> Iterator[Table]:
    """The table in pieces, to predict from. Rows of empty cells count, except at the end."""
    held = Grid([pa.chunked_array([], pa.string())] * len(layout.names), np.zeros(0, int))
    used = None
    for grid in grids:
        grid = joined([held, _without_headers(layout, grid)])
        filled = np.flatnonzero(~_rows_equal_to([""] * len(layout.names), grid))
        end = filled[-1] + 1 if len(filled) else 0
        grid, held = grid.part(slice(end)), grid.part(slice(end, None))
        if end:
            used = used or _used_columns(layout, grid)
            yield _table(layout, grid, used)
    if used is None:
        yield _table(layout, held.part(slice(0)), _used_columns(layout, held))


def _table(layout: Layout, grid: Grid, used: list[int]) -> Table:
    columns = named([layout.names[j] for j in used], [grid.columns[j] for j in used])
    has_names = any(layout.names)
    return Table(columns, grid.lines, layout.decimal, notes=layout.notes, has_names=has_names)


def _used_columns(layout: Layout, grid: Grid) -> list[int]:
    """Those with a name or a value. Under no header, positions count, so only margins go."""
    used = [
        j
        for j, column in enumerate(grid.columns)
        if layout.names[j] or not (_holds(column[:1], "").all() and _holds(column, "").all())
    ]
    return used if any(layout.names) or not used else list(range(used[0], used[-1] + 1))


def _without_headers(layout: Layout, grid: Grid) -> Grid:
    return _without(grid, _rows_equal_to(layout.names, grid)) if any(layout.names) else grid


def _without(grid: Grid, unwanted: np.ndarray) -> Grid:
    if not unwanted.any():
        return grid
    kept = pa.array(~unwanted)
    return Grid([column.filter(kept) for column in grid.columns], grid.lines[~unwanted])


def _rows_equal_to(row: Row, grid: Grid) -> np.ndarray:
    equal = np.ones(len(grid.lines), bool)
    for cell, column in zip(row, grid.columns, strict=True):
        equal &= _holds(column, cell)
        if not equal.any():
            break
    return equal


def _holds(column: pa.ChunkedArray, cell: str) -> np.ndarray:
    text = pc.utf8_trim_whitespace(pc.cast(column, pa.string()))
    return pc.equal(text.fill_null(""), cell).to_numpy()
