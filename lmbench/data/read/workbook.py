"""A table from one sheet of an xlsx workbook."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from lmbench.data import limits
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.layout import SAMPLE_ROWS, find_layout, grid_table
from lmbench.data.read.spelling import decimal_mark
from lmbench.data.read.table import Table, from_objects, row_numbers
from lmbench.errors import InputError, unknown


def read_workbook(path: Path, entry: CatalogEntry) -> Table:
    try:
        grid, notes = _cells(path, entry.sheet)
    except CalamineError as error:
        raise InputError(f"Can't read {path.name} as a workbook: {error}") from error
    top = [[str(cell).strip().removesuffix(".0") for cell in row] for row in grid[:SAMPLE_ROWS]]
    if not any(map(any, top)):
        raise InputError(f"The sheet is empty in its first {SAMPLE_ROWS} rows.")
    layout = find_layout(top, len(top[0]), entry.header)
    body = grid[layout.start :]
    if not body:
        raise InputError("There are no data rows.")
    typed_as_text = (cell for row in body[:SAMPLE_ROWS] for cell in row if isinstance(cell, str))
    decimal = entry.decimal or decimal_mark(typed_as_text, ".")
    columns = [
        pa.chunked_array([from_objects([None if cell == "" else cell for cell in column], decimal)])
        for column in zip(*body, strict=True)
    ]
    table = grid_table(layout, columns, layout.start + row_numbers(len(body)), decimal)
    return replace(table, notes=(*notes, *table.notes))


def _cells(path: Path, wanted: str | None) -> tuple[list[list[Any]], list[str]]:
    """The rows of the wanted or else the largest sheet, and a note if there was a choice."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    if wanted and wanted not in book.sheet_names:
        raise unknown("sheet", wanted, book.sheet_names)
    names = [wanted] if wanted else book.sheet_names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    limits.check_cells(sheet.height, sheet.width)
    grid = sheet.to_python(skip_empty_area=False)
    # A label merged down over several rows is stored in the first alone.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid, [f"Sheet {sheet.name!r}, the largest of {len(names)}"] if len(names) > 1 else []
