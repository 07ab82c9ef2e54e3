"""Columns whose kind is settled, and how the user's names find them."""

import functools
import re
import shlex
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from lmbench.data.schema import Field
from lmbench.errors import InputError, unknown

NAMES_SHOWN = 30


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers with NaN for missing; or, with levels, indices into them with −1 for missing."""

    field: Field
    values: np.ndarray

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def levels(self) -> tuple[str, ...]:
        return cast(tuple[str, ...], self.field.levels)

    @property
    def is_categorical(self) -> bool:
        return self.field.kind == "categorical"

    @property
    def missing(self) -> np.ndarray:
        return self.values < 0 if self.is_categorical else np.isnan(self.values)

    @property
    def known(self) -> np.ndarray:
        return self.values[~self.missing] if self.n_missing else self.values

    @functools.cached_property
    def n_missing(self) -> int:
        return 0 if self.values.dtype == np.uint8 else int(np.count_nonzero(self.missing))

    @property
    def is_empty(self) -> bool:
        return self.n_missing == len(self.values)

    @functools.cached_property
    def n_distinct(self) -> int:
        return len(np.unique(self.known))

    @functools.cached_property
    def is_whole(self) -> bool:
        """Whether it holds numbers, and none has a fraction."""
        # Fractions nearly always show at the top, which spares a pass over the rest.
        parts = () if self.values.dtype == np.uint8 else (self.values[:100], self.values)
        return self.field.kind == "numeric" and not any((x > np.floor(x)).any() for x in parts)


def categorical(name: str, codes: np.ndarray, labels: Sequence[str | None]) -> Column:
    """The column of labels[codes], where None and the code −1 are missing.

    Equal labels merge, unused ones go and the rest are sorted, so that the result doesn't depend
    on the format that the values came in.
    """
    present = np.flatnonzero(np.bincount(codes + 1)[1:]).tolist()
    used = {label for code in present if (label := labels[code]) is not None}
    levels = tuple(sorted(used, key=_whole_numbers_first))
    place: dict[str | None, int] = {level: index for index, level in enumerate(levels)}
    recode = np.array([*(place.get(label, -1) for label in labels), -1], np.int32)
    return Column(Field(name, "categorical", levels), recode[codes])


def _whole_numbers_first(label: str) -> tuple[float, str]:
    return float(label) if label.removeprefix("-").isdecimal() else np.inf, label


def as_categorical(column: Column) -> Column:
    if column.is_categorical:
        return column
    distinct, codes = np.unique(column.values, return_inverse=True)
    labels = [None if value != value else str(value).removesuffix(".0") for value in distinct]
    return categorical(column.name, codes, labels)


def find_column(wanted: str, names: Collection[str]) -> str:
    """The column that `wanted` names, in any letter case, or else numbers from 1."""
    wanted = unicodedata.normalize("NFKC", wanted).strip()
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold() == wanted.casefold()]
    if len(alike) == 1:
        return alike[0]
    if re.fullmatch("[0-9]{1,9}", wanted):
        if not 1 <= int(wanted) <= len(names):
            raise InputError(f"There is no column {wanted}: they count from 1 to {len(names):,}.")
        return list(names)[int(wanted) - 1]
    if len(names) > NAMES_SHOWN:
        raise InputError(f"Unknown column {wanted!r}. The columns are {listed(list(names))}.")
    raise unknown("column", wanted, names)


def typed(name: str, names: Sequence[str]) -> str:
    """The column as it can be given to an option in a shell."""
    number = str(names.index(name) + 1)
    by_number = (name == f"column {number}" or "," in name) and number not in names
    return number if by_number else shlex.quote(name)


def listed(names: Sequence[str], most: int | None = 10) -> str:
    """A list short enough for one line, with its first and last names."""
    shown = names if not most or len(names) <= most else [*names[: most - 2], "...", names[-1]]
    return ", ".join(shown)
