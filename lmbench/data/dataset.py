"""A loaded data set: unscaled values that any split can be prepared from."""

import functools
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from lmbench.data.description import summary_lines
from lmbench.data.prepare.rows import distinct_rows
from lmbench.data.schema import Schema
from lmbench.data.values import Values
from lmbench.errors import unknown
from lmbench.metrics import TASKS

Scaling = Literal["standard", "pixels", "text"]
TRAIN_SHARE = 0.7


@dataclass(frozen=True)
class Reading:
    """What the user says about a table. A column is given by its name, or its number from 1."""

    target: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    encoding: str | None = None
    task: str | None = None
    group: str | None = None
    time: str | None = None
    test: str | None = None  # a file of test rows

    def __post_init__(self) -> None:
        if self.task not in (None, *TASKS):
            raise unknown("task", self.task, TASKS)
        for name in ("drop", "keep"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Values):
    """Holds everything itself, so that a worker on another machine needs no file."""

    name: str
    fingerprint: str
    hidden: tuple[int, ...]
    scaling: Scaling
    n_features: int  # network inputs, if every category is among the training rows
    n_text_inputs: int
    schema: Schema
    description: dict[str, Any]  # what was understood, as JSON
    y: np.ndarray  # an index into `classes` for each row, or else the number to regress on
    default_split: float | str = TRAIN_SHARE
    official_test: np.ndarray | None = None  # marks the official test rows
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None  # each row's subject, as a code from 0
    times: np.ndarray | None = None  # numbers that put the rows in order of time

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.summary[0]}>"

    @property
    def task(self) -> str:
        return "classify" if self.classes else "regress"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.schema.classes

    @property
    def summary(self) -> tuple[str, ...]:
        return summary_lines(self.description, most=10)

    @property
    def full_summary(self) -> tuple[str, ...]:
        return summary_lines(self.description, most=None)

    @property
    def nbytes(self) -> int:
        arrays = self.y.nbytes + self.numbers.nbytes + self.categories.nbytes
        return arrays + sum(map(len, self.texts))

    @functools.cached_property
    def input_codes(self) -> np.ndarray:
        """A code for each row, shared by the rows whose inputs are the same."""
        return distinct_rows(self)
