"""What one column holds: numbers, dates or categories."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data import limits
from lmbench.data.read import spelling
from lmbench.data.read.columns import Column, as_categorical, categorical
from lmbench.data.read.leaks import is_named_as_id
from lmbench.data.read.spelling import MISSING, MISSING_NUMBER
from lmbench.data.read.table import narrowed, to_numpy
from lmbench.data.schema import Field
from lmbench.errors import InputError

FEW_VALUES = 12  # 2, 3, 4, "5 or more" are categories, not numbers with a stray word
MIN_NAMES = 21  # with fewer different values, a short table can't show that they seldom repeat
EXACT_INTEGERS = 2**53  # in float64
LARGEST = np.float64(1e300)  # leaves room to add and subtract such numbers
_TICKS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_WORD_ADVICE = (
    "Correct it or leave the cell empty; or --drop the column, or list it under `numeric` or "
    "`categorical` in datasets.yaml."
)
_DECIMAL_ADVICE = "Save it without thousands separators, or set `decimal` in datasets.yaml."


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    values: pa.ChunkedArray
    rows: np.ndarray
    decimal: str | None
    kind: Literal["numeric", "categorical"] | None = None  # if that is known
    is_target: bool = False
    words_are_gaps: bool = False
    day_first: bool | None = None

    def error(self, position: int | np.integer, problem: str) -> InputError:
        value = str(self.values[int(position)].as_py() or "")[:60]
        return InputError(f"Column {self.name!r}, row {self.rows[position]}: {value!r} {problem}")

    def plain(self) -> pa.ChunkedArray:
        """The values, with a dictionary spelt out."""
        kind = self.values.type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
            raise InputError(f"Column {self.name!r} holds {kind}, not numbers or categories.")
        return self.values if kind == self.values.type else pc.cast(self.values, kind)

    @property
    def are_numbers(self) -> bool:
        """Whether the format holds them as numbers or dates, and not as text."""
        kind, types = self.values.type, pa.types
        kind = kind.value_type if types.is_dictionary(kind) else kind
        return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_temporal(kind))


def read_column(cells: Cells) -> Column | None:
    """The column's values, or None for names, ids and free text."""
    if cells.kind == "categorical" or (
        pa.types.is_dictionary(cells.values.type) and not cells.kind
    ):
        if cells.are_numbers:
            return read_categories(cells)
        codes, labels = _distinct(cells)
        return None if _are_names(cells, codes) else _categories(cells, codes, labels, exact=True)
    return typed_numbers(cells) if cells.are_numbers else _from_text(cells)


def read_categories(cells: Cells, exact: bool = False) -> Column:
    """Every value as a category, however many there are."""
    if cells.are_numbers:
        return as_categorical(typed_numbers(cells, offset=0))
    return _categories(cells, *_distinct(cells), exact, limited=False)


def read_texts(cells: Cells) -> list[str]:
    return [text or "" for text in _as_text(cells).to_pylist()]


def joined_texts(columns: list[Cells]) -> tuple[str, ...]:
    return tuple(map(" ".join, zip(*map(read_texts, columns), strict=True)))


def is_prose(cells: Cells) -> bool:
    """Whether the cells have two words or more on average, as no code or id has."""
    top = read_texts(replace(cells, values=cells.values[: spelling.SAMPLE_CELLS]))
    lengths = [len(text.split()) for text in top if text]
    return sum(lengths) >= 2 * len(lengths) > 0


def typed_numbers(cells: Cells, offset: int | None = None) -> Column:
    """Numbers or dates less `offset`, which is chosen here unless it is given."""
    values, field = cells.plain(), Field(cells.name, words_are_gaps=cells.words_are_gaps)
    if pa.types.is_temporal(kind := values.type):
        days = pa.types.is_date32(kind)
        tick = 86_400 * 10**9 if days else _TICKS[getattr(kind, "unit", "ms")]
        field = replace(field, kind="date", tick=tick)
        values = pc.cast(values, pa.int32() if kind.bit_width == 32 else pa.int64())
    is_long = pa.types.is_integer(values.type) and values.type.bit_width == 64
    if offset is None:  # float64 would round nanoseconds away
        low = (pc.min(values).as_py() or 0) if is_long and not cells.is_target else 0
        offset = low if low > EXACT_INTEGERS else 0
    if offset and is_long:  # it wraps round, so the difference of unsigned numbers is right too
        below = pc.subtract(values.cast(pa.int64(), safe=False), np.uint64(offset).view(np.int64))
        return Column(replace(field, offset=offset), _finite(cells, to_numpy(below)))
    numbers = _finite(cells, to_numpy(values))
    return Column(field, numbers - np.float64(offset) if offset else numbers)


def _finite(cells: Cells, numbers: np.ndarray) -> np.ndarray:
    numbers = narrowed(numbers)
    if numbers.dtype == np.uint8:
        return numbers
    if (too_large := np.abs(numbers) > LARGEST).any():
        raise cells.error(
            too_large.argmax(), "is infinite or too large. Correct it, or leave the cell empty."
        )
    return numbers if numbers.dtype == np.float32 else numbers.astype(np.float64, copy=False)


def _from_text(cells: Cells) -> Column | None:
    gaps = MISSING if cells.is_target and not cells.kind else MISSING_NUMBER
    field = Field(cells.name, decimal=cells.decimal, words_are_gaps=cells.words_are_gaps)
    values = cells.plain()
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        numbers = spelling.plain_numbers(values, cells.decimal, gaps)
        if numbers is not None:
            return Column(field, _finite(cells, numbers))

    codes, labels = _distinct(cells)
    lower = pc.utf8_lower(labels)
    is_gap = pc.is_in(lower, pa.array(gaps)).to_numpy(zero_copy_only=False)
    counts = np.bincount(codes + 1)[1:] * ~is_gap
    field, reading, rival = _best_readings(cells, field, lower.filter(~is_gap))
    parsed = np.full(len(labels) + 1, np.nan)  # the last stands for the code −1
    parsed[:-1][~is_gap] = reading
    is_word, is_date = np.isnan(parsed[:-1]) & ~is_gap, field.kind == "date"
    if cells.kind == "numeric" or _is_numeric(cells, parsed[:-1], is_word, counts):
        if is_word.any() and not cells.words_are_gaps:
            problem = f"is not a {'date' if is_date else 'number'}, unlike the rest. {_WORD_ADVICE}"
            if cells.kind:
                problem = f"is not a {'date like the others' if is_date else 'number'}."
            raise cells.error(np.argmax(codes == is_word.argmax()), problem)
        if (differs := (rival != reading) & ~np.isnan(reading)).any():
            advice = "Write dates as 2024-01-31." if is_date else _DECIMAL_ADVICE
            code = np.flatnonzero(~is_gap)[differs.argmax()]
            raise cells.error(np.argmax(codes == code), f"can be read in two ways. {advice}")
        return Column(field, _finite(cells, parsed[codes]))
    if _are_names(cells, codes[~np.append(is_gap, True)[codes]]):
        return None
    return _categories(cells, codes, labels, exact=False)


def _best_readings(
    cells: Cells, field: Field, texts: pa.Array
) -> tuple[Field, np.ndarray, np.ndarray]:
    """The way to read the most cells, its values, and those of a way that is just as good."""
    if dates := spelling.read_dates(texts):
        orders = [cells.day_first] if None not in (cells.day_first, *dates) else list(dates)
        nothing = np.full(len(texts), np.nan)
        ways = {replace(field, kind="date", day_first=o): dates.get(o, nothing) for o in orders}
    else:
        marks = ",." if cells.decimal == "," else ".,"
        ways = {replace(field, decimal=mark): spelling.read_numbers(texts, mark) for mark in marks}
    fewest = min(np.isnan(values).sum() for values in ways.values())
    best = [way for way, values in ways.items() if np.isnan(values).sum() == fewest]
    return best[0], ways[best[0]], ways[best[-1 if dates or cells.decimal is None else 0]]


def _is_numeric(cells: Cells, parsed: np.ndarray, is_word: np.ndarray, counts: np.ndarray) -> bool:
    """Whether any words in the column are strays among numbers, rather than its nature."""
    numbers = parsed[~np.isnan(parsed)]
    n_words = counts[is_word].sum()
    if not len(numbers) or not n_words:
        return len(numbers) > 0
    if is_named_as_id(cells.name):  # 207a among 206 and 208
        return False
    are_codes = len(numbers) <= FEW_VALUES or cells.is_target
    if are_codes and n_words > 1 and np.array_equal(numbers, numbers.round()):
        return False
    # Strays are few by kind (a quarter of the different numbers) or by rows (a tenth). Ticket and
    # part numbers, some with letters, are neither.
    return len(numbers) >= min(4 * is_word.sum(), 1 + n_words**2) or n_words < counts.sum() / 10


def _are_names(cells: Cells, codes: np.ndarray) -> bool:
    """Whether values come less than twice on average, so that most test rows would be new."""
    counts = np.bincount(codes[codes >= 0])
    n_distinct = np.count_nonzero(counts)
    seldom = n_distinct > counts.sum() / 2 and n_distinct >= MIN_NAMES
    return bool(seldom or n_distinct == len(cells.rows)) and not cells.is_target and not cells.kind


def _as_text(cells: Cells) -> pa.Array:
    try:
        return pc.cast(cells.plain(), pa.large_string()).combine_chunks()
    except pa.ArrowException as error:
        kind = cells.values.type
        raise InputError(f"Column {cells.name!r} holds {kind} that is not text.") from error


def _distinct(cells: Cells) -> tuple[np.ndarray, pa.Array]:
    """Codes (−1 for null), and the distinct cells as tidy text."""
    encoded = _as_text(cells).dictionary_encode()
    indices = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    labels = encoded.dictionary
    if not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
        labels = pa.array([unicodedata.normalize("NFKC", text) for text in labels.to_pylist()])
    labels = pc.replace_substring_regex(labels, r"[\s\x{feff}\x{200b}]+", " ")
    return np.from_dlpack(indices), pc.utf8_trim_whitespace(labels)


def _categories(
    cells: Cells, codes: np.ndarray, distinct: pa.Array, exact: bool, limited: bool = True
) -> Column:
    if limited and len(distinct) > limits.MAX_CATEGORIES:
        limit = limits.MAX_CLASSES if cells.is_target else limits.MAX_CATEGORIES
        what = "classes." if cells.is_target else "categories. Name it in --drop or --group."
        raise InputError(
            f"Column {cells.name!r} has {len(distinct):,} different values, past the limit of "
            f"{limit:,} {what}"
        )
    labels = distinct.to_pylist()
    gaps = {""} if exact else MISSING
    if all(re.fullmatch(r"[A-Z]{2}|\??", label) for label in labels) and len(labels) > 2:
        gaps = gaps - {"na"}  # beside EU and AS, NA is a place
    column = categorical(cells.name, codes, [None if t.lower() in gaps else t for t in labels])
    return column if exact else _one_spelling(cells, column)


def _one_spelling(cells: Cells, column: Column) -> Column:
    """Merge categories that are spelt nearly alike. Classes are never guessed."""
    counts = np.bincount(column.values + 1)[1:]
    usual: dict[str, str] = {}
    labels = list(column.levels)
    for code in np.argsort(-counts, kind="stable"):
        labels[code] = usual.setdefault(spelling.plain_spelling(labels[code]), labels[code])
        if cells.is_target and labels[code] != column.levels[code]:
            raise cells.error(
                np.argmax(column.values == code),
                f"is nearly the class {labels[code]!r}. Spell them alike or, if they are two "
                "classes, list the column under `categorical` in datasets.yaml.",
            )
    return categorical(cells.name, column.values, labels)
