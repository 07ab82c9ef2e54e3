"""The table of a catalog entry: a file, a stand-in from the data folder, or a download."""

from dataclasses import replace

from lmbench.data.cache import data_folder
from lmbench.data.entries import CatalogEntry, catalog, existing_file
from lmbench.data.read.downloads import download
from lmbench.data.read.files import read_file
from lmbench.data.read.table import Table


def read_entry(entry: CatalogEntry) -> Table:
    if entry.file:
        return read_file(existing_file(entry.file), entry)
    table = _stand_in(entry) or download(entry)
    return replace(table, declared=True, target=table.target or list(table.columns)[-1])


def _stand_in(entry: CatalogEntry) -> Table | None:
    if folder := data_folder():
        twins = [e for e in catalog().values() if entry.openml and e.openml == entry.openml]
        for twin in (entry, *twins):
            if (path := folder / twin.stand_in).is_file():
                table = read_file(path, entry)
                return replace(table, target=twin.target or table.target)
    return None
