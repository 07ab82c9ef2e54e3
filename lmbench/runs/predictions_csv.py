"""A model's predictions as CSV, written piece by piece."""

import csv
import io
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.model.interfaces import Array
from lmbench.runs.model import Model
from lmbench.terminal import spreadsheet_text


def write_predictions(model: Model, pieces: Iterable[tuple[Array, Array]], file: BinaryIO) -> int:
    """Numbers have the digits that give them back exactly. Returns the number of rows."""
    labels = pa.array(map(_cell, model.schema.classes), pa.string())
    header = ",".join(map(_cell, ["prediction", *model.output_names])) + "\n"
    n_rows = 0
    for index, (best, outputs) in enumerate(pieces):
        if not index:  # after the first piece, so that a wrong file prints its error alone
            file.write(header.encode())
        first = labels.take(best) if len(labels) else _as_text(best)
        # Arrow's own writer would put every label in quotes.
        lines = pc.binary_join_element_wise(first, *map(_as_text, outputs.T), ",").to_pylist()
        file.write("\n".join([*lines, ""]).encode())
        n_rows += len(best)
    return n_rows


def _as_text(numbers: Array) -> pa.Array:
    return pa.array(np.ascontiguousarray(numbers)).cast(pa.string())


def _cell(text: str) -> str:
    cell = io.StringIO()
    csv.writer(cell, lineterminator="").writerow([spreadsheet_text(text)])
    return cell.getvalue()
