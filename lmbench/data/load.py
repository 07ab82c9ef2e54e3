"""From what the user gave to a Dataset. Each source imports its libraries only when used."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lmbench.data.dataset import Dataset, Reading
from lmbench.data.entries import CatalogEntry, find_entry
from lmbench.data.read.assemble import Examples, assemble, fingerprinted
from lmbench.data.read.columns import Column, categorical
from lmbench.data.read.matrix import as_table, numeric_matrix
from lmbench.data.read.roles import settle_roles
from lmbench.data.read.target import settle_task
from lmbench.data.schema import Field, Schema
from lmbench.errors import DataUnavailable, InputError

if TYPE_CHECKING:
    import pandas as pd

    from lmbench.data.read.table import Table

_UNTOLD = Reading()


def load_dataset(name: str, reading: Reading = _UNTOLD) -> Dataset:
    """Load a name in the catalog, a file or openml:ID."""
    entry = _as_told(find_entry(name), reading)
    if entry.bundled and not (reading.group or reading.time or entry.group or entry.categorical):
        with _errors_about(entry.name):
            examples = _bundled_examples(entry, reading)
        return _dataset(examples, entry)
    import pyarrow as pa

    from lmbench.data.read.interpret import interpret

    with _errors_about(entry.name):
        examples = interpret(_table(entry), entry, reading)
    dataset = _dataset(examples, entry)
    del examples
    pa.default_memory_pool().release_unused()  # 100 MB after MNIST, which training needs
    return dataset


def dataset_from_frame(frame: "pd.DataFrame", name: str, reading: Reading = _UNTOLD) -> Dataset:
    """A DataFrame, read by the same rules as a file. Its index is not a feature."""
    from lmbench.data.read.interpret import interpret

    entry = _as_told(CatalogEntry(name), reading)
    with _errors_about(name):
        examples = interpret(as_table(frame), entry, reading)
    return _dataset(examples, entry)


def dataset_from_features(
    features: Any, y: np.ndarray, task: str, weights: np.ndarray | None = None
) -> Dataset:
    """An estimator's rows, with class codes from 0 or amounts in `y`. Asks no question.

    A DataFrame's columns are read as a file's are, and one that would raise a question is kept.
    Every column of a matrix of numbers is a feature.
    """
    labels = tuple(map(str, range(int(y.max()) + 1))) if task == "classify" else ()
    target = Column(Field("y", "categorical" if labels else "numeric", labels), y)
    if (numbers := numeric_matrix(features)) is None:
        from lmbench.data.read.interpret import interpret_features

        examples = interpret_features(as_table(features), target)
        return fingerprinted(assemble(replace(examples, weights=weights), CatalogEntry("X")))
    # Taking a matrix apart by columns would copy it twice, so one row stands in for it.
    names = tuple(f"column {number + 1}" for number in range(numbers.shape[1]))
    columns = [Column(Field(name), numbers[:1, place]) for place, name in enumerate(names)]
    schema = Schema((), names, has_names=False)
    top = Examples(replace(target, values=y[:1]), columns, schema, len(names), weights=weights)
    dataset = assemble(top, CatalogEntry("X"))
    dataset.description["rows"] = len(y)
    codes, y = np.empty((len(y), 0), np.uint8), y.astype(dataset.y.dtype)
    return fingerprinted(replace(dataset, numbers=numbers, categories=codes, y=y))


def _as_told(entry: CatalogEntry, reading: Reading) -> CatalogEntry:
    encoding, test = reading.encoding or entry.encoding, reading.test or entry.test
    return replace(entry, encoding=encoding, test=test and str(test))


def _dataset(examples: Examples, entry: CatalogEntry) -> Dataset:
    with _errors_about(entry.name):
        entry.check_shape(
            rows=len(examples.target.values),
            features=None if entry.scaling == "text" else examples.n_columns,
            classes=examples.n_classes and len(examples.target.levels),
        )
        dataset = assemble(examples, entry)
    if entry.test:
        from lmbench.data.read.held_out import with_test_file

        with _errors_about(entry.test):
            dataset = with_test_file(dataset, examples.groups, entry)
    return fingerprinted(dataset)


@contextlib.contextmanager
def _errors_about(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, DataUnavailable) as error:
        raise type(error)(f"{name}: {error}") from error.__cause__


def _bundled_arrays(entry: CatalogEntry) -> dict[str, np.ndarray]:
    with np.load(Path(__file__).parent / "bundled" / f"{entry.name}.npz") as arrays:
        return dict(arrays)


def _bundled_examples(entry: CatalogEntry, reading: Reading) -> Examples:
    """Bundled sets are clean arrays, one a column, so the usual run needs NumPy alone."""
    columns = {}
    for name, values in _bundled_arrays(entry).items():
        columns[name] = Column(Field(name), values)
        if values.dtype.kind == "U":
            labels, codes = np.unique(values, return_inverse=True)
            columns[name] = categorical(name, codes, labels.tolist())
    names = tuple(columns)
    roles = settle_roles(names, entry, reading)
    if len(roles.target) > 1:
        raise InputError("It has no one-hot columns: name one column as the target.")
    target = columns.pop(roles.target[0] if roles.target else names[-1])
    left_out = {name: "as asked" for name in roles.drop if name in columns}
    return Examples(
        target=settle_task(target, roles.task),
        features=[column for name, column in columns.items() if name not in left_out],
        schema=Schema((), names, label_type="text" if target.is_categorical else "number"),
        n_columns=len(columns),
        n_classes=roles.n_classes,
        left_out=left_out,
    )


def _table(entry: CatalogEntry) -> "Table":
    from lmbench.data.read.sources import read_entry
    from lmbench.data.read.table import Table, named, row_numbers

    if not entry.bundled:
        return read_entry(entry)
    import pyarrow as pa

    arrays = _bundled_arrays(entry)
    columns = named(arrays, map(pa.array, arrays.values()))
    return Table(columns, row_numbers(len(next(iter(arrays.values())))), declared=True)
