"""What one column holds: numbers, dates or categories."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data import limits
from lmbench.data.read.columns import Column, as_categorical, categorical
from lmbench.data.read.spelling import (
    MISSING,
    MISSING_NUMBER,
    plain_numbers,
    read_dates,
    read_numbers,
)
from lmbench.data.read.table import narrowed, to_numpy
from lmbench.errors import InputError

Kind = Literal["numeric", "categorical"]
FEW_VALUES = 12  # 2, 3, 4, "5 or more" are categories, not numbers with a stray word
EXACT_INTEGERS = 2**53
_WORD_ADVICE = (
    "Correct it or leave the cell empty; or list the column under `numeric`, `categorical` or "
    "`drop` in datasets.yaml."
)
_DECIMAL_ADVICE = "Save it without thousands separators, or set `decimal` in datasets.yaml."


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    values: pa.ChunkedArray
    rows: np.ndarray
    decimal: str | None
    kind: Kind | None = None  # what the user says it is
    is_target: bool = False

    def error(self, position: int | np.integer, problem: str) -> InputError:
        value = str(self.values[int(position)].as_py())[:60]
        return InputError(f"Column {self.name!r}, row {self.rows[position]}: {value!r} {problem}")


def read_column(cells: Cells) -> Column | None:
    """The column's values, or None for names, ids and free text."""
    values, types = cells.values, pa.types
    declared = types.is_dictionary(values.type) and cells.kind != "numeric"
    if types.is_dictionary(values.type):
        values = pc.cast(values, values.type.value_type)
    if types.is_nested(values.type) or isinstance(values.type, pa.BaseExtensionType):
        raise InputError(f"Column {cells.name!r} holds {values.type}, not numbers or categories.")
    if types.is_temporal(values.type):
        ticks = pc.cast(values, pa.int32() if values.type.bit_width == 32 else pa.int64())
        column = Column(cells.name, _numbers(cells, ticks), is_date=True)
    elif types.is_integer(values.type) or types.is_floating(values.type):
        column = Column(cells.name, _numbers(cells, values))
    elif declared or cells.kind == "categorical":
        codes, labels = _distinct(cells, values)
        return None if _are_names(cells, codes) else _categories(cells, codes, labels, exact=True)
    elif (from_text := _from_text(cells, values)) is None:
        return None
    else:
        column = from_text
    return as_categorical(column) if declared or cells.kind == "categorical" else column


def _numbers(cells: Cells, values: pa.ChunkedArray) -> np.ndarray:
    if pa.types.is_integer(values.type) and values.type.bit_width == 64 and not cells.is_target:
        low = pc.min(values)
        if (low.as_py() or 0) > EXACT_INTEGERS:  # float64 would round nanoseconds away
            values = pc.subtract(values, low)
    return _finite(cells, to_numpy(values))


def _finite(cells: Cells, numbers: np.ndarray) -> np.ndarray:
    numbers = narrowed(numbers)
    if numbers.dtype == np.uint8:
        return numbers
    if (too_large := np.abs(numbers) > np.float64(1e300)).any():
        raise cells.error(
            too_large.argmax(), "is infinite or too large. Correct it, or leave the cell empty."
        )
    return numbers if numbers.dtype == np.float32 else numbers.astype(np.float64, copy=False)


def _from_text(cells: Cells, values: pa.ChunkedArray) -> Column | None:
    gaps = MISSING if cells.is_target else MISSING_NUMBER
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        numbers = plain_numbers(values, cells.decimal, gaps)
        if numbers is not None:
            return Column(cells.name, _finite(cells, numbers))

    codes, labels = _distinct(cells, values)
    lower = pc.utf8_lower(labels)
    is_gap = pc.is_in(lower, pa.array(gaps)).to_numpy(zero_copy_only=False)
    counts = np.bincount(codes + 1)[1:] * ~is_gap
    readings, is_date = _readings(cells, lower.filter(~is_gap))
    parsed = np.full(len(labels) + 1, np.nan)  # the last stands for the code −1
    parsed[:-1][~is_gap] = readings[0]
    is_word = np.isnan(parsed[:-1]) & ~is_gap
    if cells.kind == "numeric" or _is_numeric(cells, parsed[:-1], is_word, counts):
        if is_word.any() and cells.kind != "numeric":
            problem = f"is not a {'date' if is_date else 'number'}, unlike the rest. {_WORD_ADVICE}"
            raise cells.error(np.argmax(codes == is_word.argmax()), problem)
        if (differs := (readings[-1] != readings[0]) & ~np.isnan(readings[0])).any():
            advice = "Write dates as 2024-01-31." if is_date else _DECIMAL_ADVICE
            code = np.flatnonzero(~is_gap)[differs.argmax()]
            raise cells.error(np.argmax(codes == code), f"can be read in two ways. {advice}")
        return Column(cells.name, _finite(cells, parsed[codes]), is_date=is_date)
    if _are_names(cells, codes[~np.append(is_gap, True)[codes]]):
        return None
    return _categories(cells, codes, labels, exact=False)


def _are_names(cells: Cells, codes: np.ndarray) -> bool:
    """Whether values repeat too seldom to be categories."""
    counts = np.bincount(codes[codes >= 0])
    n_distinct = np.count_nonzero(counts)
    seldom = n_distinct > max(counts.sum() / 2, 20) or n_distinct == len(cells.rows)
    return bool(seldom) and not cells.is_target and cells.kind is None


def _distinct(cells: Cells, values: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Codes (−1 for null), and the distinct cells as tidy text."""
    try:
        encoded = pc.cast(values, pa.large_string()).combine_chunks().dictionary_encode()
    except pa.ArrowException as error:
        raise InputError(f"Column {cells.name!r} holds {values.type} that is not text.") from error
    indices = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    labels = encoded.dictionary
    if not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
        labels = pa.array([unicodedata.normalize("NFKC", text) for text in labels.to_pylist()])
    labels = pc.replace_substring_regex(labels, r"[\s\x{feff}\x{200b}]+", " ")
    return np.from_dlpack(indices), pc.utf8_trim_whitespace(labels)


def _readings(cells: Cells, texts: pa.Array) -> tuple[list[np.ndarray], bool]:
    """The ways to read the most cells as numbers or dates, and whether they are dates."""
    dates = read_dates(texts)
    marks = {".": ".,", ",": ",.", None: ".,"}[cells.decimal]
    readings = dates or [read_numbers(texts, mark) for mark in marks]
    fewest = min(np.isnan(reading).sum() for reading in readings)
    best = [reading for reading in readings if np.isnan(reading).sum() == fewest]
    return best if dates or cells.decimal is None else best[:1], bool(dates)


def _is_numeric(cells: Cells, parsed: np.ndarray, is_word: np.ndarray, counts: np.ndarray) -> bool:
    """Whether any words in the column are strays among numbers, rather than its nature."""
    numbers = parsed[~np.isnan(parsed)]
    n_words = counts[is_word].sum()
    if not len(numbers) or not n_words:
        return len(numbers) > 0
    are_codes = len(numbers) <= FEW_VALUES or cells.is_target
    if are_codes and n_words > 1 and np.array_equal(numbers, numbers.round()):
        return False
    return len(numbers) >= min(4 * is_word.sum(), 1 + n_words**2) or n_words < counts.sum() / 10


def _categories(cells: Cells, codes: np.ndarray, distinct: pa.Array, exact: bool) -> Column:
    if len(distinct) > limits.MAX_CATEGORIES:
        limit = limits.MAX_CLASSES if cells.is_target else limits.MAX_CATEGORIES
        raise InputError(
            f"Column {cells.name!r} has {len(distinct):,} different values, past the limit of "
            f"{limit:,} {'classes' if cells.is_target else 'categories'}."
        )
    labels = distinct.to_pylist()
    gaps = {""} if exact else MISSING
    if all(re.fullmatch(r"[A-Z]{2}|\??", label) for label in labels) and len(labels) > 2:
        gaps = gaps - {"na"}  # beside EU and AS, NA is a place
    column = categorical(cells.name, codes, [None if t.lower() in gaps else t for t in labels])
    return column if exact else _one_spelling(cells, column)


def _one_spelling(cells: Cells, column: Column) -> Column:
    """Merge categories that differ by letter case or a full stop. Classes are never guessed."""
    levels = column.levels or ()
    counts = np.bincount(column.values + 1)[1:]
    usual: dict[str, str] = {}
    labels = list(levels)
    for code in np.argsort(-counts, kind="stable"):
        key = levels[code].rstrip(".")
        # In short codes, such as the genotypes Aa and AA, case has a meaning.
        key = key.casefold() if len(key) > 2 or key.casefold() == "no" else key
        labels[code] = usual.setdefault(key, levels[code])
        if cells.is_target and labels[code] != levels[code]:
            raise cells.error(
                np.argmax(column.values == code),
                f"is nearly the class {labels[code]!r}. Spell them alike or, if they are two "
                "classes, list the column under `categorical` in datasets.yaml.",
            )
    return categorical(cells.name, column.values, labels)
