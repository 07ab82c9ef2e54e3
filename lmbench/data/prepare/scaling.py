"""Scaling of numeric columns, fitted on the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

# Work goes block by block, so that no float64 copy of a large table is ever made.
BLOCK_CELLS = 1 << 16
# A training row lies within √rows deviations of the mean. A test row may lie anywhere, and must
# not overflow float32 inside the network.
MAX_DEVIATIONS = 1e6


@dataclass(frozen=True, eq=False)
class Scaler:
    """(x − centre) · factor by column. A missing value becomes 0, the training mean."""

    centre: np.ndarray
    factor: np.ndarray

    def transform(self, x: np.ndarray, dtype: DTypeLike = "float64") -> np.ndarray:
        out = np.empty(x.shape, dtype)
        self.write(x, np.arange(len(x)), out)
        return out

    def write(self, x: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
        """Scale x[rows] into `out`."""
        for place, block in blocks(x, rows):
            # Centred in float64: time stamps would lose their spread in float32.
            scaled = np.subtract(block, self.centre, dtype=np.float64)
            scaled *= self.factor
            scaled[np.isnan(scaled)] = 0
            out[place] = scaled.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS, out=scaled)


def fit_scaler(
    x: np.ndarray, rows: np.ndarray | None = None, weights: np.ndarray | None = None
) -> Scaler:
    """Standardise the columns of x[rows], passing over NaN. A constant column becomes 0.

    `weights` has one entry for each of `rows`.
    """
    rows = np.arange(len(x)) if rows is None else rows
    weights = np.ones(len(rows)) if weights is None else weights / weights.mean()
    rows, weights = rows[weights > 0], weights[weights > 0]
    low, high = np.full((2, x.shape[1]), np.nan)
    for _, block in blocks(x, rows):
        low = np.fmin(low, np.fmin.reduce(block))
        high = np.fmax(high, np.fmax.reduce(block))
    varies = high > low
    low, width = np.nan_to_num(low), np.where(varies, high - low, 1)

    # Moments of the columns mapped to [0, 1], where squares neither overflow nor cancel.
    count, total, squares = np.zeros((3, x.shape[1]))
    for place, block in blocks(x, rows):
        unit = (block - low) / width
        missing = np.isnan(unit)
        unit[missing] = 0
        count += weights[place] @ ~missing
        total += weights[place] @ unit
        squares += weights[place] @ np.square(unit, out=unit)
    count = np.where(count > 0, count, 1)
    mean = total / count
    deviation = width * np.sqrt(squares / count - mean**2)
    factor = np.divide(1, deviation, out=np.zeros_like(deviation), where=varies)
    return Scaler(centre=low + width * mean, factor=factor)


def blocks(x: np.ndarray, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    step = max(16, BLOCK_CELLS // max(1, x.shape[1]))
    for start in range(0, len(rows), step):
        place = slice(start, start + step)
        yield place, x[rows[place]]
