"""Spreadsheets and Parquet know the types of their cells."""

from datetime import datetime, timedelta

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from lmbench.data.read.table import frame_table
from tests.data.tables import cells, read

TIMES = [datetime(2024, 1, 31) + timedelta(hours=9 * i) for i in range(10)]
SHEETS = {
    "lookup": [["code", "word", "more"], *([i, "w", i] for i in range(50))],
    "data": [["when", "kind"], *([time, "ab"[i % 2]] for i, time in enumerate(TIMES))],
}


def save_xlsx(name):
    book = openpyxl.Workbook()
    for title, rows in SHEETS.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book["lookup"].sheet_state = "hidden"
    book.save(name)


def save_xls(name):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for title, rows in SHEETS.items():
        sheet = book.add_sheet(title)
        sheet.visibility = int(title == "lookup")
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                sheet.write(i, j, cell, *[dated] * isinstance(cell, datetime))
    book.save(name)


@pytest.mark.parametrize(("save", "name"), [(save_xlsx, "t.xlsx"), (save_xls, "t.XLS")])
def test_times_that_start_at_midnight_on_the_visible_sheet(save, name):
    save(name)
    assert cells(read(name)) == {"when": TIMES, "kind": list("ab" * 5)}
    assert len(read(name, sheet="lookup").rows) == 50


@pytest.mark.parametrize("writer", ["pandas", "pandas' metadata alone", "arrow"])
def test_whole_numbers_saved_as_categories_stay_categories(writer):
    frame = pd.DataFrame({"zone": pd.Categorical([7, None, 3, 7]), "count": [7, 1, 3, 7]})
    table = pa.Table.from_pandas(frame)
    if writer == "pandas' metadata alone":
        table = table.set_column(0, "zone", table["zone"].cast(pa.int64()))
    pq.write_table(table.replace_schema_metadata() if writer == "arrow" else table, "t.parquet")
    columns = read("t.parquet").columns
    assert [pa.types.is_dictionary(column.type) for column in columns.values()] == [True, False]
    assert columns["zone"].to_pylist() == [7, None, 3, 7]


def test_intervals_and_periods_become_text():
    frame = pd.DataFrame({"band": pd.cut([1, 7, 99], [0, 5, 10])})
    table = frame_table(frame.assign(month=pd.PeriodIndex(["2024-01", None, "2024-02"], freq="M")))
    assert cells(table) == {
        "band": ["(0, 5]", "(5, 10]", None],
        "month": ["2024-01", None, "2024-02"],
    }
    assert pa.types.is_dictionary(table.columns["band"].type)
