"""From what the user typed to a Dataset. Each source imports its libraries only when used."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lmbench.data.dataset import Dataset, Reading
from lmbench.data.entries import CatalogEntry, find_entry
from lmbench.data.read.assemble import assemble
from lmbench.data.read.columns import Column, Examples, categorical, find_column
from lmbench.errors import DataUnavailable, InputError

if TYPE_CHECKING:
    import pandas as pd


def load_dataset(name: str, reading: Reading | None = None) -> Dataset:
    """Load a name in the catalog, a file or openml:ID."""
    entry = find_entry(name)
    target = getattr(reading, "target", reading)
    with _errors_about(entry.name):
        examples = _bundled(entry, target) if entry.bundled else _read(entry, target)
        entry.check_shape(
            rows=len(examples.target.values),
            features=None if examples.texts else examples.n_columns,
        )
        dataset = assemble(examples, entry)
        if target is None or examples.target.name == entry.target:
            entry.check_shape(classes=len(dataset.classes))
    if not entry.bundled:
        import pyarrow as pa

        del examples
        pa.default_memory_pool().release_unused()  # 100 MB after MNIST, which training needs
    return dataset


def dataset_from_frame(frame: "pd.DataFrame", name: str, reading: Reading | None = None) -> Dataset:
    """A DataFrame, read by the same rules as a file. Its index is not a feature."""
    from lmbench.data.read.interpret import interpret
    from lmbench.data.read.table import frame_table

    entry = CatalogEntry(name)
    target = getattr(reading, "target", reading)
    with _errors_about(name):
        chosen = None if target is None else str(target)
        return assemble(interpret(frame_table(frame), entry, chosen), entry)


@contextlib.contextmanager
def _errors_about(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, DataUnavailable) as error:
        raise type(error)(f"{name}: {error}") from error.__cause__


def _bundled(entry: CatalogEntry, target: str | None) -> Examples:
    """Bundled sets are clean arrays, one a column, so they need NumPy alone."""
    columns = {}
    with np.load(Path(__file__).parent / "bundled" / f"{entry.name}.npz") as arrays:
        for name, values in arrays.items():
            columns[name] = Column(name, values)
            if values.dtype.kind == "U":
                labels, codes = np.unique(values, return_inverse=True)
                columns[name] = categorical(name, codes, labels.tolist())
    chosen = columns.pop(find_column(target or entry.target or list(columns)[-1], columns))
    dropped = {find_column(name, columns) for name in entry.drop}
    features = [column for name, column in columns.items() if name not in dropped]
    return Examples(chosen, features, n_columns=len(columns))


def _read(entry: CatalogEntry, target: str | None) -> Examples:
    from lmbench.data.read.interpret import interpret
    from lmbench.data.read.sources import read_entry

    return interpret(read_entry(entry), entry, target)
