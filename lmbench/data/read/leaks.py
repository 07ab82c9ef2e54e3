"""Columns that give the label away without describing the example."""

import re

import numpy as np

from lmbench.data.read.columns import Column

MIN_ROWS_TO_TELL_AN_ID = 10
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|idx|index)|id[\W_].*|(row|case|record|sample|serial)?[\W_]?"
    r"(no|nr|num|number|#)\.?|row|rowid|unnamed: \d+)|.*[a-z]I[dD]"
)
_TIME_NAME = re.compile(r"time|(^|[\W_])date|stamp|epoch", re.I)
_LABEL_NAME = re.compile(r"label|class|target|^y$", re.I)


def is_row_id(name: str, values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the numbers only count rows. In a file sorted by class they give the label away."""
    low, high = float(values.min()), float(values.max())
    if 2 * (high - low + 1) <= len(values) or np.any(values[:100] % 1) or np.any(values % 1):
        return False
    if _ID_NAME.fullmatch(name):
        return 2 * len(np.unique(values)) > len(values)
    if _is_time_stamp(name, low, high):
        return False
    steps = np.diff(values.astype(np.float64))
    if len(values) < MIN_ROWS_TO_TELL_AN_ID:
        return name == "column 1" and bool(np.all(steps == 1))
    if np.all(steps > 0) or np.all(steps < 0):
        runs = 1 + np.count_nonzero(labels[1:] != labels[:-1])
        if runs <= 2 * len(np.unique(labels)):
            return True
    # Shuffled, or saved as an index with gaps.
    counts_rows = high - low + 1 < (10 if name == "column 1" else 1.01) * len(values)
    return counts_rows and len(np.unique(values)) == len(values)


def _is_time_stamp(name: str, low: float, high: float) -> bool:
    """Named as one, or within this century in seconds or their thousandths."""
    since_1970 = any(9e8 * unit < low and high < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    return since_1970 or bool(_TIME_NAME.search(name))


def recodes_target(column: Column, target: Column) -> bool:
    """Whether the column's values and the classes match one to one."""
    spread = slice(None, None, max(1, len(target.values) // 50))
    for rows in (spread, slice(None)):  # nearly every column fails on a few rows
        values, labels = column.values[rows].tolist(), target.values[rows].tolist()
        if not len(set(values)) == len(set(labels)) == len(set(zip(values, labels, strict=True))):
            return False
    return True


def is_named_as_target(name: str, target: str) -> bool:
    """As species_id is beside species, or label beside anything."""
    shorter, longer = sorted((name.lower(), target.lower()), key=len)
    return (len(shorter) > 2 and shorter in longer) or bool(_LABEL_NAME.search(name))
