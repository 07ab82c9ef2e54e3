"""Columns that give the label away without describing the example."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from lmbench.data.read.columns import Column

MIN_ROWS_TO_TELL_AN_ID = 10  # fewer measurements often differ or count up by chance
MIN_SUBJECTS = 10  # with fewer values, a column that fixes the class is just a good feature
# Ratings and grades stay within this many whole numbers; ages and counts seldom do.
MAX_PLAIN_CLASSES = 20
MIN_DISTINCT_IDS = 0.85  # some come twice, as when a patient returns
SAMPLE_ROWS = 2_000  # enough for the quick look at a column that may name subjects
_THING = (
    "row|case|record|sample|serial|instance|obs|observation|specimen|subject|patient|person"
    "|participant|individual|volunteer|speaker|writer|student|donor|animal|customer|user|account"
)
_ID_NAME = re.compile(
    rf"(?i:(.*[\W_])?id|id[\W_].*|(u|uu|gu)id|({_THING})[\W_]?(id|no|nr|num|number|#|index|idx)\.?)"
    r"|.*[a-z]I[dD]"
)
_MAYBE_ID_NAME = re.compile(
    rf"(.*[\W_])?(no|nr|num|#|code|key|ref)\.?|.*number|index|idx|level_0|{_THING}"
    r"|[a-z]{3,}(?<!pa)id",  # empid, but not acid or amountpaid
    re.I,
)
_NO_NAME = re.compile(r"0|(column|col|v|var)[ _]?1", re.I)
_TIME_NAME = re.compile(r"time|(^|[\W_])date|stamp|epoch|^(year|month|week|day|hour|t)s?$", re.I)
_LABEL_NAME = re.compile(r"label|class|target|^y$", re.I)


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name) or re.fullmatch(_THING, name, re.I))


def is_key(column: Column) -> bool:
    """Whether it says whose row it is. An `animal` or an `author` of a few values is a class."""
    if _ID_NAME.fullmatch(column.name):
        return True
    return is_named_as_id(column.name) and column.n_distinct >= MIN_SUBJECTS


def is_saved_index(name: str, read: Callable[[str], Column | None], has_names: bool) -> bool:
    """Whole numbers under the blank name that pandas and R give to their row numbers."""
    is_blank = (has_names and name == "column 1") or name.startswith("Unnamed: 0")
    if not is_blank or not (column := read(name)) or not column.is_whole:
        return False
    # Frames joined end to end repeat their numbers, but have more of them than a class has values.
    return column.n_distinct > min(len(column.values) / 2, MAX_PLAIN_CLASSES)


def is_row_id(column: Column) -> bool | None:
    """Whether the numbers only tell rows apart; None if the file doesn't settle it."""
    if not column.is_whole or not len(values := column.known):
        return False
    n_rows, low, high = len(values), float(values.min()), float(values.max())
    if 2 * (high - low + 1) <= n_rows:  # too narrow a range for most of them to differ
        return False
    if _ID_NAME.fullmatch(column.name):
        return 2 * column.n_distinct > n_rows
    if _is_time_stamp(column.name, low, high):
        return False
    is_hinted, is_unnamed = _MAYBE_ID_NAME.fullmatch(column.name), _NO_NAME.fullmatch(column.name)
    steps = np.diff(values.astype(np.float64))
    if n_rows < MIN_ROWS_TO_TELL_AN_ID:
        return bool((is_hinted or is_unnamed) and np.all(steps == 1))
    # Measurements that fill half of their range have ties, and are not evenly spaced.
    may_count = high - low < 2 * n_rows or np.ptp(steps) == 0
    if not (may_count or is_hinted or is_unnamed):
        return False
    distinct = column.n_distinct / n_rows
    if may_count and distinct == 1:
        return True if is_hinted or (is_unnamed and low in (0, 1)) else None
    # In a range of 2 to 10 times the rows, chance gives a measurement as few ties as ids have.
    ties_by_chance = distinct < 1 and not may_count and high - low < 10 * n_rows
    is_in_doubt = (is_hinted or is_unnamed) and distinct > MIN_DISTINCT_IDS and not ties_by_chance
    return None if is_in_doubt else False


def _is_time_stamp(name: str, low: float, high: float) -> bool:
    """Named as one, or within this century in seconds or their thousandths."""
    since_1970 = any(9e8 * unit < low and high < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    return since_1970 or bool(_TIME_NAME.search(name))


def is_subject(column: Column, target: Column, features: Sequence[Column] = ()) -> bool:
    """Whether the column has many repeated values, each of which comes with one label."""
    is_named = is_named_as_id(column.name)
    if not (column.is_categorical or (column.is_whole and (is_named or target.is_categorical))):
        return False
    if _changes_label_often(column.values[:SAMPLE_ROWS], target.values[:SAMPLE_ROWS]):
        return False
    known = np.flatnonzero(~column.missing & ~target.missing)
    values, labels = column.values[known], target.values[known]
    _, first, subject, sizes = np.unique(values, True, True, True)
    fewest = max(1 + len(target.levels), 0 if is_named else MIN_SUBJECTS)
    if not fewest <= len(first) <= len(values) / 2:
        return False
    # Of the rows that would differ from their subject's first by chance, a tenth may. Fewer than
    # ten such rows show nothing.
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    by_chance = (len(values) - len(first)) * (1 - shares @ shares)
    if by_chance < 10 * max(1, int(np.count_nonzero(labels != labels[first][subject]))):
        return False
    origin = known[first][subject]
    if len(features) > 1 and not any(
        _differs(other.values[known], other.values[origin]) for other in features
    ):
        return False  # the table repeats whole rows
    if column.is_categorical or is_named:
        return True
    # A measurement such as age may fix the class too, but in a few ranges (under two for
    # each class, with four values or more in each), and on scattered rows (each value in two runs).
    in_ranges = np.count_nonzero(np.diff(labels[first])) < min(2 * len(shares), len(first) / 4)
    is_scattered = np.count_nonzero(np.diff(values)) > 2 * len(first)
    return not (in_ranges and is_scattered and np.ptp(sizes) > 0)


def _changes_label_often(values: np.ndarray, labels: np.ndarray) -> bool:
    """The quick look, which is as far as nearly every column gets.

    Over ten repeats, and one in four, change the label: far more than `is_subject` allows.
    """
    order = values.argsort(kind="stable")
    values, labels = values[order], labels[order]
    repeats = (values[1:] == values[:-1]) & (values[1:] >= 0)
    changes = np.count_nonzero(repeats & (labels[1:] != labels[:-1]))
    return bool(changes > max(10, np.count_nonzero(repeats) / 4))


def _differs(a: np.ndarray, b: np.ndarray) -> bool:
    return not np.array_equal(a, b, equal_nan=True)


def counts_visits(column: Column, subject: Column) -> bool:
    """Whether the numbers never repeat within a subject, as a week or a trial number doesn't."""
    order = np.lexsort((column.values, subject.values))
    same = (np.diff(column.values[order]) == 0) & (np.diff(subject.values[order]) == 0)
    return column.is_whole and not same.any()


def recodes_target(column: Column, target: Column) -> bool:
    """Whether the column's values and the classes match one to one; or the amounts are equal."""
    if not target.is_categorical:
        return np.array_equal(column.values, target.values)
    spread = slice(None, None, max(1, len(target.values) // 16))
    for rows in (spread, slice(None)):  # nearly every column fails on a few rows
        values, labels = column.values[rows].tolist(), target.values[rows].tolist()
        if not len(set(values)) == len(set(labels)) == len(set(zip(values, labels, strict=True))):
            return False
    return True


def is_named_as_target(name: str, target: str) -> bool:
    """As species_id is beside species, or label beside anything. Two letters match by chance."""
    shorter, longer = sorted((name.lower(), target.lower()), key=len)
    return (len(shorter) > 2 and shorter in longer) or bool(_LABEL_NAME.search(name))


def flags(column: Column | None) -> np.ndarray | None:
    """Where a column of 0 and 1, or of false and true, is set; None for any other column."""
    if not column or not (column.is_categorical or column.values.dtype == np.uint8):
        return None
    if not column.is_categorical:
        return column.values == 1 if column.values.max() == 1 else None
    if len(column.levels) != 2 or sorted(map(flag_value, column.levels)) != [0, 1]:
        return None
    return column.values == (flag_value(column.levels[1]) == 1)


def flag_value(level: str) -> int:
    """1 for a set flag, 0 for one that is not, and −1 for any other word."""
    word = re.sub(r"^[+0](?=\d)|[.,]0+$", "", level.lower())
    return 1 if word in ("1", "true", "yes") else 0 if word in ("0", "false", "no") else -1


def are_one_hot(columns: Sequence[Column | None], complete: bool = True) -> bool:
    """Whether each row sets one of the columns; or, unless `complete`, at most one."""
    total: np.ndarray | int = 0
    for column in columns:
        if (is_set := flags(column)) is None or np.max(total := total + is_set) > 1:
            return False
    return not complete or bool(np.all(total))


def one_hot_labels(columns: list[Column], target: Column) -> list[str]:
    """Of `columns`, in the file's order, those that spell the target's label in ones and zeros."""
    if flags(target) is not None and (family := _one_hot_family(columns, target)):
        return [column.name for column in family if column is not target]
    marks, sizes = {}, np.bincount(target.values)
    for column in columns:
        if column is not target and (is_set := flags(column)) is not None:
            label = target.values[is_set.argmax()]
            if is_set.sum() == sizes[label] and np.all(target.values[is_set] == label):
                marks[column.name] = target.levels[label]
    if len(set(marks.values())) == len(sizes):
        return list(marks)
    return [name for name, label in marks.items() if is_named_as_target(name, target.name)
            or name.lower().endswith(f"_{label.lower()}")]  # fmt: skip


def _one_hot_family(columns: list[Column], target: Column) -> list[Column]:
    """The target's fellows by name, as get_dummies gives it, or else its neighbours."""
    if prefix := re.match(r".{4,}?[_=:.]", target.name):  # is_ and has_ begin unrelated flags
        family = [column for column in columns if column.name.startswith(prefix[0])]
        if len(family) > 1 and are_one_hot(family, complete=False):
            return family
    start = end = columns.index(target)
    while start > 0 and are_one_hot([columns[start - 1], target], complete=False):
        start -= 1
    for first in range(start, end + 1):
        total = np.zeros(len(target.values), np.uint8)
        for last in range(first, len(columns)):
            if (is_set := flags(columns[last])) is None or (total := total + is_set).max() > 1:
                break
            if last >= end and total.all():
                return columns[first : last + 1]
    return []
