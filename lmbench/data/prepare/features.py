"""Network inputs from a data set's columns, with everything fitted on the training rows."""

import numpy as np

from lmbench.data.dataset import Dataset
from lmbench.data.prepare.scaling import Scaler, blocks, fit_scaler


def encode(
    dataset: Dataset, train: np.ndarray, test: np.ndarray, dtype: str
) -> tuple[np.ndarray, np.ndarray]:
    """The inputs of the training rows and of the test rows."""
    if dataset.scaling == "text":
        from lmbench.data.prepare.text import text_features

        x_train, x_test = text_features(dataset, train, test)
        scaler = fit_scaler(x_train)
        return scaler.transform(x_train, dtype), scaler.transform(x_test, dtype)
    if dataset.scaling == "pixels":
        mean = sum(block.sum(axis=0, dtype=float) for _, block in blocks(dataset.numbers, train))
        centre = np.asarray(mean / len(train), dtype)
        return _pixels(dataset.numbers, train, centre), _pixels(dataset.numbers, test, centre)
    scaler = fit_scaler(dataset.numbers, train)
    shares = [
        np.bincount(c[train], minlength=c.max() + 1) / len(train) for c in dataset.categories.T
    ]
    return _table(dataset, train, scaler, shares, dtype), _table(
        dataset, test, scaler, shares, dtype
    )


def _pixels(pixels: np.ndarray, rows: np.ndarray, centre: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows), pixels.shape[1]), centre.dtype)
    for place, block in blocks(pixels, rows):
        np.subtract(block, centre, out=out[place])
        out[place] /= 255
    return out


def _table(
    dataset: Dataset, rows: np.ndarray, scaler: Scaler, shares: list[np.ndarray], dtype: str
) -> np.ndarray:
    """The scaled numbers, then a centred indicator for each category of the training rows.

    Indicators are not divided by their deviation, which would blow up rare categories.
    """
    start = dataset.numbers.shape[1]
    out = np.empty((len(rows), start + sum(map(np.count_nonzero, shares))), dtype)
    scaler.write(dataset.numbers, rows, out[:, :start])
    for codes, share in zip(dataset.categories.T, shares, strict=True):
        seen = np.flatnonzero(share)
        indicators = out[:, start : start + len(seen)]
        np.subtract(codes[rows, None] == seen, share[seen].astype(dtype), out=indicators)
        start += len(seen)
    return out
