"""A table from one sheet of a workbook (xlsx or xls), through calamine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lmbench.data import limits
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.grids import grid_table
from lmbench.data.read.layout import SAMPLE_ROWS, find_layout
from lmbench.data.read.rows import Grid
from lmbench.data.read.spelling import decimal_mark
from lmbench.data.read.table import Table, from_objects, row_numbers
from lmbench.errors import InputError, unknown


def read_workbook(path: Path, entry: CatalogEntry, names: Sequence[str]) -> Table:
    try:
        cells, notes = _cells(path, entry.sheet)
    except CalamineError as error:
        raise InputError(f"Can't read it as a workbook: {error}") from error
    top = [[str(cell).strip().removesuffix(".0") for cell in row] for row in cells[:SAMPLE_ROWS]]
    if not any(map(any, top)):
        raise InputError(f"The sheet is empty in its first {SAMPLE_ROWS} rows.")
    layout = find_layout(top, len(top[0]), entry.header, names)
    body = cells[layout.start :]
    if not body:
        raise InputError("There are no data rows.")
    typed_as_text = (cell for row in body[:SAMPLE_ROWS] for cell in row if isinstance(cell, str))
    layout.decimal = entry.decimal or decimal_mark(typed_as_text, ".")
    layout.notes = (*notes, *layout.notes)
    columns = [
        from_objects([None if cell == "" else cell for cell in column], layout.decimal)
        for column in zip(*body, strict=True)
    ]
    lines = layout.start + row_numbers(len(body))
    return grid_table(layout, Grid([pa.chunked_array([column]) for column in columns], lines))


def _cells(path: Path, wanted: str | None) -> tuple[list[list[Any]], list[str]]:
    """The rows of the wanted or else the largest visible sheet, and a note of any choice."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    if wanted and wanted not in book.sheet_names:
        raise unknown("sheet", wanted, book.sheet_names)
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    if not (names := [wanted] if wanted else visible):
        raise InputError("No sheet is visible. Name one under `sheet` in datasets.yaml.")
    sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    limits.check_cells(sheet.height, sheet.width)
    cells = sheet.to_python(skip_empty_area=False)
    # A label merged down over several rows is stored in the first alone.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in cells[top + 1 : bottom + 1]:
            row[left : left + 1] = cells[top][left : left + 1]
    return cells, [f"Sheet {sheet.name!r}, the largest of {len(names)}"] if len(names) > 1 else []
