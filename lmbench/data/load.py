"""From what the user typed to a Dataset. Each source imports its libraries only when used."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lmbench.data.cache import data_folder
from lmbench.data.dataset import Dataset
from lmbench.data.entries import CatalogEntry, catalog
from lmbench.data.read.assemble import assemble
from lmbench.data.read.columns import Column, Examples, categorical, find_column
from lmbench.errors import DataUnavailable, InputError, unknown

if TYPE_CHECKING:
    import pandas as pd

    from lmbench.data.read.table import Table

SUITE = "openml-suite:"


def resolve_names(names: Iterable[str]) -> list[str]:
    """The names as records show them, each once, with suites expanded. Loads no data."""
    resolved = []
    for name in names:
        if name.lower().startswith(SUITE):
            from lmbench.data.read.downloads import suite_ids

            resolved += [f"openml:{number}" for number in suite_ids(_openml_id(name))]
        else:
            resolved.append(_entry(name).name)
    return list(dict.fromkeys(resolved))


def load_dataset(name: str, target: str | None = None) -> Dataset:
    """Load a name in the catalog, a file or openml:ID."""
    entry = _entry(name)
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


def dataset_from_frame(frame: "pd.DataFrame", name: str, target: str | None = None) -> Dataset:
    """A DataFrame, read by the same rules as a file. Its index is not a feature."""
    from lmbench.data.read.interpret import interpret
    from lmbench.data.read.table import frame_table

    entry = CatalogEntry(name)
    with _errors_about(name):
        chosen = None if target is None else str(target)
        return assemble(interpret(frame_table(frame), entry, chosen), entry)


@contextlib.contextmanager
def _errors_about(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, DataUnavailable) as error:
        raise type(error)(f"{name}: {error}") from error.__cause__


def _entry(name: str) -> CatalogEntry:
    entries = catalog()
    for entry in entries.values():
        if name == entry.name or name in entry.aliases:
            return entry
    if name.lower().startswith(SUITE):
        raise InputError(f"{name} is a suite of data sets: use it with `lmbench sweep`.")
    if name.lower().startswith("openml:"):
        number = _openml_id(name)
        return CatalogEntry(f"openml:{number}", openml=number)
    path = Path(name).expanduser()
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return CatalogEntry(str(path), file=str(_existing(path)))
    raise InputError(f"{unknown('data set', name, entries)} A file or openml:ID works too.")


def _existing(path: Path) -> Path:
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise InputError(f"There is no file {str(path)!r}.")
    return path


def _openml_id(name: str) -> int:
    prefix, number = name.split(":", 1)
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", number.strip()):
        raise InputError(f"{name!r} needs a numeric id, as in {prefix}:99.")
    return int(number)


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

    return interpret(_table(entry), entry, target)


def _table(entry: CatalogEntry) -> "Table":
    from lmbench.data.read.downloads import download
    from lmbench.data.read.files import read_file

    if entry.file:
        return read_file(_existing(Path(entry.file).expanduser()), entry)
    if folder := data_folder():
        twins = [e for e in catalog().values() if entry.openml and e.openml == entry.openml]
        for twin in (entry, *twins):
            if (path := folder / twin.stand_in).is_file():
                table = read_file(path, entry)
                return replace(table, target=twin.target or table.target)
    return download(entry)
