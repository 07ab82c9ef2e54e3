"""The columns that a split goes by: train or test, subjects, and times."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lmbench.data.read.cells import Cells, read_categories, read_column, read_texts
from lmbench.data.read.columns import Column
from lmbench.errors import InputError

_PERIOD = re.compile(r"\d{4}([-/ ]?[QWM]\d\d?|[-/]\d\d)")
_NAMED_MONTH = re.compile(r"[A-Za-z]{3,9}[- ]\d\d(\d\d)?")


def read_is_test(cells: Cells) -> np.ndarray:
    column = read_categories(cells)
    parts = np.array([*(level.lower() for level in column.levels), ""])
    if (wrong := ~np.isin(parts, ["train", "test"])[column.values]).any():
        raise cells.error(wrong.argmax(), "is neither train nor test.")
    return (parts == "test")[column.values]


def read_groups(cells: Cells) -> Column:
    return _without_gaps(read_categories(cells), cells, "subject")


def read_times(cells: Cells) -> Column:
    """Dates, numbers, or periods such as 2024-01 and 2024Q1, which sort as text if equally long."""
    first = read_texts(replace(cells, values=cells.values[:1]))[0].strip()
    if _NAMED_MONTH.fullmatch(first):  # its first day stands for it
        cells = replace(cells, values=pa.chunked_array([[f"1 {t}" for t in read_texts(cells)]]))
    elif _PERIOD.fullmatch(first):
        periods = read_categories(cells)
        if len({re.sub(r"\d", "0", level) for level in periods.levels}) == 1:
            return _without_gaps(periods, cells, "time")
    try:
        times = read_column(replace(cells, kind="numeric"))
    except InputError as error:
        raise InputError(f"{error} A split by time needs dates or numbers.") from None
    assert times is not None
    return _without_gaps(times, cells, "time")


def _without_gaps(column: Column, cells: Cells, what: str) -> Column:
    if (missing := column.missing).any():
        raise cells.error(missing.argmax(), f"is no {what}, which the split needs in every row.")
    return column
