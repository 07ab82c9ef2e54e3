"""A loaded data set: unscaled values that any split can be prepared from."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Scaling = Literal["standard", "pixels", "text"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Holds everything itself, so that a worker on another machine needs no file."""

    name: str
    fingerprint: str
    classes: tuple[str, ...]
    hidden: tuple[int, ...]
    scaling: Scaling
    n_features: int  # network inputs, if every category is among the training rows
    summary: tuple[str, ...] = field(repr=False)
    y: np.ndarray = field(repr=False)  # an index into `classes` for each row
    numbers: np.ndarray = field(repr=False)  # rows × numeric columns; NaN is missing
    categories: np.ndarray = field(repr=False)  # rows × categorical columns, as codes from 0
    texts: tuple[str, ...] = field(repr=False)  # one a row if `scaling` is text, else empty
    official_test: np.ndarray | None = field(repr=False)  # marks the official test rows

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def has_official_split(self) -> bool:
        return self.official_test is not None

    @property
    def nbytes(self) -> int:
        arrays = self.y.nbytes + self.numbers.nbytes + self.categories.nbytes
        return arrays + sum(map(len, self.texts))
