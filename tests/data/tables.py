"""What the readers' tests share."""

from pathlib import Path

from lmbench.data.entries import CatalogEntry
from lmbench.data.read.files import read_file


def saved(content, name="table.txt"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def read(path, **keys):
    return read_file(Path(path), CatalogEntry("mine", **keys))


def cells(table):
    """The columns as lists, with None for NaN."""
    lists = {name: column.to_pylist() for name, column in table.columns.items()}
    return {name: [None if v != v else v for v in values] for name, values in lists.items()}
