"""From unscaled values to network inputs, with everything fitted on the training rows."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike

from lmbench.data.dataset import Dataset
from lmbench.data.prepare.scaling import Scaler, blocks, fit_scaler
from lmbench.data.values import Values

if TYPE_CHECKING:
    from lmbench.data.prepare.text import TextProjection

PIXEL_RANGE = 255


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Gives the scaled numbers, an indicator for each category, then the inputs from text.

    Indicators are centred but not divided by their deviation, which would blow up rare categories.
    A row's inputs don't depend on the rows that are transformed with it.
    """

    numbers: Scaler | None = None
    pixel_centre: np.ndarray | None = None  # in place of `numbers`
    shares: tuple[np.ndarray, ...] = ()  # of each category in the training rows, by column
    text: "TextProjection | None" = None
    text_scaler: Scaler | None = None
    target_centre: float = 0.0
    target_spread: float = 1.0

    def transform(
        self, values: Values, dtype: DTypeLike, rows: np.ndarray | None = None
    ) -> np.ndarray:
        rows = np.arange(values.n_rows) if rows is None else rows
        topics = self.text.project([values.texts[row] for row in rows]) if self.text else None
        return self._inputs(values, rows, topics, dtype)

    def _inputs(
        self, values: Values, rows: np.ndarray, topics: np.ndarray | None, dtype: DTypeLike
    ) -> np.ndarray:
        start = values.numbers.shape[1]
        end = start + sum(map(np.count_nonzero, self.shares))
        out = np.empty((len(rows), end + (0 if topics is None else topics.shape[1])), dtype)
        if self.pixel_centre is not None:
            _write_pixels(values.numbers, rows, self.pixel_centre.astype(dtype), out[:, :start])
        elif self.numbers:
            self.numbers.write(values.numbers, rows, out[:, :start])
        if self.shares:
            _write_indicators(values.categories, rows, self.shares, out[:, start:end])
        if self.text_scaler and topics is not None:
            self.text_scaler.write(topics, np.arange(len(rows)), out[:, end:])
        return out

    def scale_target(self, y: np.ndarray) -> np.ndarray:
        return (y - self.target_centre) / self.target_spread

    def unscale_target(self, outputs: np.ndarray) -> np.ndarray:
        return np.asarray(outputs, np.float64) * self.target_spread + self.target_centre

    def to_saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """JSON and arrays of numbers, from which `from_saved` makes the same value."""
        arrays = {f"shares.{place}": share for place, share in enumerate(self.shares)}
        if self.pixel_centre is not None:
            arrays["pixel_centre"] = self.pixel_centre
        for name in ("numbers", "text", "text_scaler"):
            if part := getattr(self, name):
                arrays |= {f"{name}.{f.name}": getattr(part, f.name) for f in fields(part)}
        return {"target_centre": self.target_centre, "target_spread": self.target_spread}, arrays

    @classmethod
    def from_saved(cls, about: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        parts: dict[str, dict[str, np.ndarray]] = {}
        for key in arrays:
            name, _, attribute = key.partition(".")
            parts.setdefault(name, {})[attribute] = arrays[key]
        built: dict[str, Any] = {
            name: Scaler(**parts[name]) for name in ("numbers", "text_scaler") if name in parts
        }
        if "text" in parts:
            from lmbench.data.prepare.text import TextProjection

            built["text"] = TextProjection(**parts["text"])
        shares = tuple(arrays[f"shares.{place}"] for place in range(len(parts.get("shares", ()))))
        return cls(pixel_centre=arrays.get("pixel_centre"), shares=shares, **built, **about)


def fit_preprocessor(
    dataset: Dataset, rows: np.ndarray | None = None, weights: np.ndarray | None = None
) -> Preprocessor:
    """Fit on `rows`, or on all. A row whose weight is 2 counts as it would if it came twice."""
    rows = np.arange(dataset.n_rows) if rows is None else rows
    return _fit(dataset, rows, weights, rows[:0])[0]


def encode(
    dataset: Dataset, train: np.ndarray, test: np.ndarray, dtype: str
) -> tuple[Preprocessor, np.ndarray, np.ndarray]:
    """The preprocessor of the training rows, their inputs, and those of the test rows."""
    weights = None if dataset.weights is None else dataset.weights[train]
    fitted, train_topics, test_topics = _fit(dataset, train, weights, test)
    x_train = fitted._inputs(dataset, train, train_topics, dtype)
    return fitted, x_train, fitted._inputs(dataset, test, test_topics, dtype)


def _fit(
    dataset: Dataset, rows: np.ndarray, weights: np.ndarray | None, test: np.ndarray
) -> tuple[Preprocessor, np.ndarray | None, np.ndarray | None]:
    """Also gives the projected texts of `rows` and `test`, which are too slow to make twice."""
    mass = np.ones(len(rows)) if weights is None else weights
    total = mass.sum()
    codes = dataset.categories.take(rows, axis=0).T
    fitted = Preprocessor(shares=tuple(np.bincount(column, mass) / total for column in codes))
    if dataset.scaling == "pixels":
        sums = (mass[place] @ block for place, block in blocks(dataset.numbers, rows))
        fitted = replace(fitted, pixel_centre=sum(sums) / total)
    elif dataset.numbers.shape[1]:
        fitted = replace(fitted, numbers=fit_scaler(dataset.numbers, rows, weights))
    if dataset.task == "regress":
        centre, spread = _centre_and_spread(dataset.y[rows], mass)
        fitted = replace(fitted, target_centre=centre, target_spread=spread)
    if not dataset.texts:
        return fitted, None, None
    from lmbench.data.prepare.text import text_features

    text, topics, test_topics = text_features(dataset, rows, mass, test)
    scaler = fit_scaler(topics, None, weights)
    return replace(fitted, text=text, text_scaler=scaler), topics, test_topics


def _centre_and_spread(y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    y, weights = y[weights > 0], weights[weights > 0]
    if y.min() == y.max():
        return float(y[0]), 1.0
    unit = (y - y.min()) / np.ptp(y)  # squares of these neither overflow nor vanish
    mean = np.average(unit, weights=weights)
    deviation = np.sqrt(np.average((unit - mean) ** 2, weights=weights))
    return float(y.min() + np.ptp(y) * mean), float(np.ptp(y) * deviation)


def _write_pixels(
    pixels: np.ndarray, rows: np.ndarray, centre: np.ndarray, out: np.ndarray
) -> None:
    for place, block in blocks(pixels, rows):
        np.subtract(block, centre, out=out[place])
        out[place] /= PIXEL_RANGE
        if block.dtype.kind == "f":  # new rows may have gaps
            np.nan_to_num(out[place], copy=False)


def _write_indicators(
    categories: np.ndarray, rows: np.ndarray, shares: tuple[np.ndarray, ...], out: np.ndarray
) -> None:
    """A category that no training row has gets no input, and sets none."""
    column = np.concatenate([np.full(np.count_nonzero(s), j) for j, s in enumerate(shares)])
    level = np.concatenate([np.flatnonzero(share) for share in shares]).astype(np.int32)
    centre = np.concatenate([share[share > 0] for share in shares]).astype(out.dtype)
    step = max(16, (1 << 16) // len(level))
    for start in range(0, len(rows), step):
        codes = categories.take(rows[start : start + step], axis=0).take(column, axis=1)
        np.subtract(codes == level, centre, out=out[start : start + step])
