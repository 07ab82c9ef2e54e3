"""Scaling of numeric columns, fitted on the training rows.

An ordinary column is standardised. A wild value neither squeezes the rest of its column, since the
moments are taken between fences, nor swamps its row, since far values grow like a logarithm.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

# Work goes block by block, so that no float64 copy of a large table is ever made.
BLOCK_CELLS = 1 << 16
# The fences lie one width beyond these quantiles: at 4.9 deviations of a normal column.
MIDDLE = (0.05, 0.95)
QUANTILE_ROWS = 4096
# A scaled value is kept up to this size, and grows by the logarithm of what lies beyond.
KNEE = 5.0


@dataclass(frozen=True, eq=False)
class Scaler:
    """(x − centre) · factor by column, bent at the knee. A missing value becomes 0, the centre."""

    centre: np.ndarray
    factor: np.ndarray
    knee: np.ndarray

    def transform(self, x: np.ndarray, dtype: DTypeLike = "float64") -> np.ndarray:
        out = np.empty(x.shape, dtype)
        self.write(x, np.arange(len(x)), out)
        return out

    @np.errstate(over="ignore", invalid="ignore")
    def write(self, x: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
        """Scale x[rows] into `out`."""
        for place, block in blocks(x, rows):
            # Centred in float64: time stamps would lose their spread in float32.
            scaled = np.subtract(block, self.centre, dtype=np.float64, order="C")
            scaled *= self.factor
            unusual = np.flatnonzero(~(np.abs(scaled) <= self.knee))
            far, knee = np.nan_to_num(scaled.flat[unusual]), self.knee[unusual % x.shape[1]]
            scaled.flat[unusual] = np.sign(far) * (knee + np.log1p((abs(far) - knee).clip(0, 1e6)))
            out[place] = scaled


def fit_scaler(
    x: np.ndarray, rows: np.ndarray | None = None, weights: np.ndarray | None = None
) -> Scaler:
    """Standardise the columns of x[rows], passing over NaN. A constant column becomes 0.

    `weights` has one entry for each of `rows`.
    """
    rows = np.arange(len(x)) if rows is None else rows
    weights = np.ones(len(rows)) if weights is None else weights
    rows, weights = rows[weights > 0], weights[weights > 0]
    low, high = _fences(x, rows, weights)
    varies = high > low
    low, width = np.nan_to_num(low), np.where(varies, high - low, 1)

    # Moments of the columns mapped to [0, 1], where squares neither overflow nor cancel.
    count, total, squares = np.zeros((3, x.shape[1]))
    for place, block in blocks(x, rows):
        unit = (block.clip(low, low + width) - low) / width
        missing = np.isnan(unit)
        unit[missing] = 0
        count += weights[place] @ ~missing
        total += weights[place] @ unit
        squares += weights[place] @ np.square(unit, out=unit)
    count = np.where(count > 0, count, 1)
    mean = total / count
    deviation = width * np.sqrt(squares / count - mean**2)
    factor = np.divide(1, deviation, out=np.zeros_like(deviation), where=varies)
    return Scaler(centre=low + width * mean, factor=factor, knee=np.full(x.shape[1], KNEE))


def _fences(x: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's range, less what lies far from its middle. NaN for an empty column."""
    least, most = np.full((2, x.shape[1]), np.nan)
    for _, block in blocks(x, rows):
        least = np.fmin(least, np.fmin.reduce(block))
        most = np.fmax(most, np.fmax.reduce(block))

    step = -(-len(rows) // QUANTILE_ROWS)
    low, high = _quantiles(x[rows[::step]].T, weights[::step])
    # A column that is mostly one value has no middle to judge the others by.
    width = np.where(high > low, high - low, np.nan)
    return np.fmax(least, low - width), np.fmin(most, high + width)


def _quantiles(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    # NumPy's nanquantile can't take weights along an axis.
    found = np.empty((len(MIDDLE), len(columns)))
    for place, block in blocks(columns, np.arange(len(columns))):
        order = block.argsort()
        ordered = np.take_along_axis(block, order, axis=1)
        reached = np.cumsum(weights[order] * ~np.isnan(ordered), axis=1)
        for quantile, share in zip(found, MIDDLE, strict=True):
            first = (reached >= share * reached[:, -1:]).argmax(axis=1)
            quantile[place] = ordered[np.arange(len(block)), first]
    return found


def blocks(x: np.ndarray, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    step = max(16, BLOCK_CELLS // max(1, x.shape[1]))
    for start in range(0, len(rows), step):
        place = slice(start, start + step)
        # `take` is several times quicker, but would first copy a transposed array whole.
        yield place, x.take(rows[place], axis=0) if x.flags.c_contiguous else x[rows[place]]
