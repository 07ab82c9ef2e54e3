"""A table as a source gives it: named Arrow columns whose meaning is not settled yet."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa

from lmbench.data import limits

if TYPE_CHECKING:
    import pandas as pd

SPARSE_PREFIX = "feature "  # before the index that a sparse file gives a column


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, pa.ChunkedArray]  # a dictionary type marks a column declared categorical
    rows: np.ndarray  # each row's number in messages
    decimal: str | None = "."  # the decimal mark in text, or None if the file doesn't show it
    target: str | None = None  # the source's own choice
    ignored: tuple[str, ...] = ()  # columns that the source marks as no features
    official_test: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    weights: np.ndarray | None = None  # one for each row, finite and not negative
    declared: bool = False  # the source says what its columns are, so none is an id or a subject
    has_names: bool = True  # or else the columns are called by their positions
    sparse: bool = False  # a column that the file never mentions is all zeros

    def aligned(self, names: Sequence[str], target: str | None = None) -> "Table":
        """A test or prediction file under the `names` of all columns of the training file.

        Only what the file leaves unsaid is filled in. Columns may still be missing or surplus.
        """
        if self.sparse:
            zeros = pa.chunked_array([np.zeros(len(self.rows), np.uint8)])
            features = [name for name in names if name.startswith(SPARSE_PREFIX)]
            return replace(self, columns=dict.fromkeys(features, zeros) | self.columns)
        own, wanted = list(self.columns), list(names)
        if self.target or len(own) != len(wanted):  # the target is named, or else it is absent
            own = [name for name in own if name != self.target]
            wanted = [name for name in wanted if name != target]
        if self.has_names or len(own) != len(wanted):
            return self
        renamed = dict(zip(own, wanted, strict=True))
        columns = {renamed.get(old) or target or old: self.columns[old] for old in self.columns}
        return replace(self, columns=columns, target=self.target and target)

    def part(self, start: int, count: int) -> "Table":
        """`count` rows from `start` on."""
        span = slice(start, start + count)
        return replace(
            self,
            columns={name: column[span] for name, column in self.columns.items()},
            rows=self.rows[span],
            official_test=None if self.official_test is None else self.official_test[span],
            weights=None if self.weights is None else self.weights[span],
        )


def named(names: Iterable[object], columns: Iterable[Any]) -> dict[str, pa.ChunkedArray]:
    """Columns under tidy, distinct names. One without a name is called by its position."""
    result: dict[str, pa.ChunkedArray] = {}
    for position, (raw, column) in enumerate(zip(names, columns, strict=True), start=1):
        name = tidy_name(raw) or f"column {position}"
        while name in result:
            name += f" ({position})"
        result[name] = pa.chunked_array([column]) if isinstance(column, pa.Array) else column
    return result


def tidy_name(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).split())


def row_numbers(count: int) -> np.ndarray:
    return np.arange(1, count + 1)


def from_objects(values: "Sequence[object] | pd.Series", decimal: str | None = ".") -> pa.Array:
    """A column of Python values: typed if they are of one kind, else as text."""
    # A spreadsheet gives midnight as a bare date, and Arrow would cut the others down to match.
    if getattr(values, "dtype", "object") == "object" and {date, datetime} <= {*map(type, values)}:
        values = [datetime.combine(v, time()) if type(v) is date else v for v in values]
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([_as_text(value, decimal) for value in values], pa.string())
    is_category = pa.types.is_dictionary(array.type)
    if not isinstance(array.type.value_type if is_category else array.type, pa.ExtensionType):
        return array
    # pandas' intervals and periods
    series = cast("pd.Series", values).astype("category")
    texts = pa.array(series.cat.rename_categories(str), from_pandas=True)
    return texts if is_category else texts.dictionary_decode()


def _as_text(value: object, decimal: str | None) -> str | None:
    if isinstance(value, float):
        return str(value).removesuffix(".0").replace(".", decimal or ".")
    return None if value is None else str(value)


def frame_table(frame: "pd.DataFrame") -> Table:
    limits.check_cells(*frame.shape)
    columns = [from_objects(series) for _, series in frame.items()]
    return Table(named(frame.columns, columns), row_numbers(len(frame)))


def to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    """A numeric column, with NaN for null."""
    # Arrow's own conversion imports pandas, which takes longer than reading most files.
    if column.null_count:
        return column.to_numpy()
    return np.from_dlpack(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks())


def narrowed(numbers: np.ndarray) -> np.ndarray:
    """The numbers as bytes if they fit: a table of pixels then takes an eighth of the memory."""
    if numbers.dtype != np.uint8 and numbers.min() >= 0 and numbers.max() < 256:
        small = numbers.astype(np.uint8)
        if np.array_equal(small, numbers):
            return small
    return numbers
