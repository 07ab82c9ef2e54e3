"""The table of a catalog entry: a file, a stand-in from the data folder, or a download."""

from dataclasses import replace

from lmbench.data.cache import data_folder
from lmbench.data.entries import CatalogEntry, catalog, existing_file, find_entry, openml_name
from lmbench.data.read.files import read_file
from lmbench.data.read.table import Table


def read_entry(entry: CatalogEntry) -> Table:
    if entry.file:
        return read_file(existing_file(entry.file), entry)
    if not (table := _stand_in(entry)):
        from lmbench.data.read.downloads import download

        table = download(entry)
    return replace(table, declared=True)


def _stand_in(entry: CatalogEntry) -> Table | None:
    """A file under the entry's own name, or under any other name of the same OpenML set."""
    if not (folder := data_folder()):
        return None
    twins = [entry]
    if entry.openml:
        twins += [other for other in catalog().values() if other.openml == entry.openml]
        twins.append(find_entry(openml_name(entry.openml)))
    for twin in twins:
        if (path := folder / twin.stand_in).is_file():
            table = read_file(path, entry)
            last = next(reversed(table.columns), None)
            return replace(table, target=twin.target or table.target or last)
    return None
