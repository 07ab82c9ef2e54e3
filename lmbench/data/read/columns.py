"""Columns whose kind is settled, and how the user's names find them."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from lmbench.errors import InputError, unknown

NAMES_SHOWN = 30


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers with NaN for missing; or, with `levels`, indices into them with −1 for missing."""

    name: str
    values: np.ndarray
    levels: tuple[str, ...] | None = None
    is_date: bool = False


@dataclass(frozen=True, eq=False)
class Examples:
    """The labelled rows of a table."""

    target: Column
    features: list[Column]
    n_columns: int  # those beside the target and the split column, left out or not
    texts: tuple[str, ...] = ()
    official_test: np.ndarray | None = None
    notes: tuple[str, ...] = ()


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
    return Column(name, recode[codes], levels)


def _whole_numbers_first(label: str) -> tuple[float, str]:
    return float(label) if label.removeprefix("-").isdecimal() else np.inf, label


def as_categorical(column: Column) -> Column:
    if column.levels is not None:
        return column
    distinct, codes = np.unique(column.values, return_inverse=True)
    labels = [None if value != value else str(value).removesuffix(".0") for value in distinct]
    return categorical(column.name, codes, labels)


def find_column(wanted: str, names: Collection[str]) -> str:
    """The column that `wanted` names, in any letter case."""
    wanted = unicodedata.normalize("NFKC", wanted).strip()
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold() == wanted.casefold()]
    if len(alike) == 1:
        return alike[0]
    if len(names) > NAMES_SHOWN:
        raise InputError(f"Unknown column {wanted!r}. The columns are {listed(list(names))}.")
    raise unknown("column", wanted, names)


def listed(names: Sequence[str], most: int | None = 10) -> str:
    """A list short enough for one line, with its first and last names."""
    shown = names if not most or len(names) <= most else [*names[: most - 2], "...", names[-1]]
    return ", ".join(shown)
