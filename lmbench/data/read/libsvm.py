"""LIBSVM and SVMlight files, through scikit-learn: a label, then index:value pairs."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from lmbench.data import limits
from lmbench.data.read.table import SPARSE_PREFIX, Table, named, narrowed, row_numbers
from lmbench.data.read.text import BLOCK, PIECE, Text
from lmbench.errors import InputError

_ROW = re.compile(r"\s*([-+.\w]+|\d+(,\d+)+)(\s+(qid|\d+):[-+.\w]+)+\s*")


def is_libsvm(top: str) -> bool:
    """Whether most of the first lines are such rows. A bare label is a row of zeros."""
    lines = (line.partition("#")[0] for line in io.StringIO(top))
    rows = list(islice((line for line in lines if len(line.split(None, 1)) > 1), 20))
    return 2 * sum(bool(_ROW.fullmatch(row)) for row in rows) > len(rows)


def read_libsvm(text: Text) -> Table:
    return _table(*_parse(b"".join(text.blocks(BLOCK))), first_row=1)


def stream_libsvm(text: Text, rows: int) -> Iterator[Table]:
    done = 0
    for block in text.blocks(PIECE):
        features, labels, queries = _parse(block)
        size = limits.rows_at_once(rows, features.shape[1])
        for top in range(0, len(labels), size):
            part = slice(top, top + size)
            yield _table(features[part], labels[part], queries[part], first_row=done + top + 1)
        done += len(labels)


def _parse(content: bytes) -> tuple[Any, np.ndarray, np.ndarray]:
    from sklearn.datasets import load_svmlight_file

    try:
        # Indices stay as the file has them, so that a training and a test file line up.
        return load_svmlight_file(io.BytesIO(content), zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            "A LIBSVM row needs one number as its label, then index:value pairs with rising "
            f"indices ({error})."
        ) from error


def _table(features: Any, labels: np.ndarray, queries: np.ndarray, first_row: int) -> Table:
    first = 0 if np.any(features.indices == 0) else 1
    limits.check_cells(len(labels), features.shape[1] - first)
    columns = {"label": labels} | ({"qid": queries} if len(queries) == len(labels) else {})
    by_column = features.tocsc()
    for index in range(first, features.shape[1]):
        given = slice(*by_column.indptr[index : index + 2])
        values = narrowed(np.append(by_column.data[given], 0))[:-1]
        column = columns[f"{SPARSE_PREFIX}{index}"] = np.zeros(len(labels), values.dtype)
        column[by_column.indices[given]] = values
    return Table(
        named(columns, map(pa.array, columns.values())),
        row_numbers(len(labels)) + first_row - 1,
        target="label",
        ignored=("qid",) if "qid" in columns else (),
        declared=True,
        sparse=True,
    )
