"""A trained network, with all that it needs to score new rows."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import softmax

from lmbench.data import CatalogEntry, Preprocessor, Schema, Values, limits
from lmbench.data.entries import existing_file
from lmbench.data.read.columns import listed
from lmbench.data.read.matrix import as_table
from lmbench.errors import InputError
from lmbench.model.interfaces import Array
from lmbench.trainers.multiclass import Predictor
from lmbench.trainers.threads import limit_threads

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS_AT_ONCE = 65_536


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `lmbench.load_model` returns, and what an estimator holds once it is fitted."""

    schema: Schema
    preprocessor: Preprocessor
    predictor: Predictor
    has_probabilities: bool  # whether the softmax of the scores gives them
    record: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Model of {self.schema.target!r} from {listed(self.features)}>"

    @property
    def features(self) -> list[str]:
        return list(self.schema.features)

    @property
    def classes(self) -> list[Any]:
        """Of the type that the target had, so that they compare equal with its values."""
        names = self.schema.classes
        if self.schema.label_type == "boolean":
            return [name.lower() == "true" for name in names]
        return list(map(_number, names) if self.schema.label_type == "number" else names)

    @property
    def output_names(self) -> list[str]:
        """Of the columns that follow `prediction`."""
        kind = "probability" if self.has_probabilities else "score"
        return [f"{kind}_{name}" for name in self.schema.classes]

    @property
    def layers(self) -> list[Array]:
        """For each layer, networks × (inputs and then the bias) × units."""
        network, members = self.predictor.network, self.predictor.members
        by_member = [network.layers(weights) for _, weights in members]
        return [np.stack(matrices) for matrices in zip(*by_member, strict=True)]

    def predict(self, data: Any) -> "DataFrame":
        """`prediction` and each class's score or probability, for a DataFrame, array or file."""
        from pandas import DataFrame, Index

        is_file = isinstance(data, str | os.PathLike)
        unseen: Counter[str] = Counter()
        pieces = self.read_file(Path(data)) if is_file else self.read(data)
        best, outputs = zip(*self.predictions(pieces, unseen), strict=True)
        if unseen:
            warnings.warn(unseen_note(unseen), stacklevel=2)
        index = data.index if isinstance(data, DataFrame) else None
        frame = DataFrame(np.concatenate(outputs), index, self.output_names, copy=False)
        found = np.concatenate(best)
        frame.insert(0, "prediction", Index(self.classes)[found] if self.classes else found)
        return frame

    def predictions(
        self, pieces: Iterator[Values], unseen: Counter[str]
    ) -> Iterator[tuple[Array, Array]]:
        """For each piece, the classes' numbers or the amounts, and the `output_names` columns.

        `unseen` counts, by column, the cells whose category no training row had.
        """
        nominal = [field.name for field in self.schema.fields if field.kind == "categorical"]
        for values in pieces:
            for name, codes, shares in zip(
                nominal, values.categories.T, self.preprocessor.shares, strict=True
            ):
                is_new = ~np.isin(codes, np.flatnonzero(shares))
                unseen += {name: int(is_new.sum())}
            scores = self.scores(values)
            if not self.predictor.n_classes:
                yield scores[:, 0], scores[:, :0]
            else:
                outputs = softmax(scores, axis=1) if self.has_probabilities else scores
                yield scores.argmax(axis=1), outputs

    def scores(self, values: Values) -> Array:
        """A column for each class, or one column in the target's own units."""
        with limit_threads(1):
            scores = self.predictor.scores(self.inputs(values))
        return scores if self.predictor.n_classes else self.preprocessor.unscale_target(scores)

    def inputs(self, values: Values) -> Array:
        return self.preprocessor.transform(values, self.predictor.members[0][1].dtype)

    def read(self, data: Any) -> Iterator[Values]:
        """A DataFrame or a matrix, in pieces of bounded size."""
        if len(getattr(data, "shape", ())) != 2:
            raise InputError(
                f"Give a DataFrame, a two-dimensional array or a file, not this "
                f"{type(data).__name__}. For one row of a DataFrame, write frame.iloc[[0]]."
            )
        data = data.tocsr() if hasattr(data, "tocsr") else data
        size = self._rows_at_once(data.shape[1])
        for start in range(0, data.shape[0] or 1, size):
            if hasattr(data, "iloc"):
                yield self._read_frame(data.iloc[start : start + size], start)
            else:
                yield self.schema.read(data[start : start + size])

    def _read_frame(self, frame: "DataFrame", rows_before: int) -> Values:
        # 0, 1, 2 are what pandas calls columns that have no names.
        is_unnamed = list(frame) == list(range(frame.shape[1])) and "0" not in self.schema.columns
        table = as_table(frame)
        rows = table.rows + rows_before
        return self.schema.read(replace(table, rows=rows, has_names=not is_unnamed))

    def read_file(self, path: Path, encoding: str | None = None) -> Iterator[Values]:
        from lmbench.data.read.files import read_chunks

        path = existing_file(str(path))
        entry = CatalogEntry(str(path), encoding=encoding)
        try:
            for table in read_chunks(path, entry, self._rows_at_once(0), self.schema.columns):
                yield self.schema.read(table)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def _rows_at_once(self, n_columns: int) -> int:
        widest = max(n_columns, self.predictor.network.n_inputs, 4 * self.predictor.n_classes)
        return limits.rows_at_once(MOST_ROWS_AT_ONCE, widest)


def unseen_note(unseen: Mapping[str, int]) -> str:
    columns = [f"{name} ({count:,} row{'s' * (count > 1)})" for name, count in unseen.items()]
    return (
        f"Categories or gaps that no training row had: {listed(columns)}. "
        "Those rows are predicted from their other columns."
    )


def _number(label: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(label.replace(",", "."))
        except ValueError:
            continue
    return label
