"""The unscaled features of some rows."""

from dataclasses import dataclass

import numpy as np

UNSEEN = -1  # the code of a category that the schema doesn't have


@dataclass(frozen=True, eq=False)
class Values:
    numbers: np.ndarray  # rows × numeric columns; NaN is missing
    categories: np.ndarray  # rows × categorical columns, as indices into their levels or UNSEEN
    texts: tuple[str, ...]  # one a row, or empty

    @property
    def n_rows(self) -> int:
        return len(self.numbers)


def side_by_side(columns: list[np.ndarray], n_rows: int) -> np.ndarray:
    """A row-major table in the narrowest type that holds every column."""
    dtype = np.result_type(np.uint8, *{column.dtype for column in columns})
    table = np.empty((n_rows, len(columns)), dtype)
    # Transposing in tiles stays in the CPU's cache.
    for left in range(0, len(columns), 64):
        strip = columns[left : left + 64]
        for top in range(0, n_rows, 4000):
            tile = np.array([column[top : top + 4000] for column in strip])
            table[top : top + 4000, left : left + 64] = tile.T
    return table
