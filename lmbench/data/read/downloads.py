"""OpenML data sets and suites, and archives of labelled texts. Each is verified, then cached."""

import contextlib
import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from lmbench.data.cache import cached, data_folder
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.parquet import read_parquet, write_parquet
from lmbench.data.read.table import Table, named, row_numbers
from lmbench.errors import DataUnavailable, InputError


def download(entry: CatalogEntry) -> Table:
    def write(path: Path) -> None:
        if folder := data_folder():
            raise DataUnavailable(
                f"LMBENCH_DATA_DIR is set, so nothing is downloaded, and {folder} has no "
                f"{entry.stand_in}. Put that file there, or unset LMBENCH_DATA_DIR."
            )
        with _advising(f"put {entry.stand_in} in a folder named by LMBENCH_DATA_DIR"):
            if entry.openml:
                from lmbench.data.read.openml import dataset_table

                table = dataset_table(entry.openml, path.parent)
            else:
                table = _archive_table(entry, path.parent)
        features = len(table.columns) - 1 - bool(entry.split_column)
        entry.check_shape(
            rows=len(table.rows), features=None if entry.scaling == "text" else features
        )
        write_parquet(table, path)

    key = f"openml-{entry.openml}" if entry.openml else f"archive-{entry.sha256}"
    return cached(f"downloads/{key}.parquet", read_parquet, write)


def suite_members(suite: int) -> list[str]:
    """The names of a suite's data sets. The list is kept, so that a sweep can resume offline."""

    def write(path: Path) -> None:
        if data_folder():
            raise DataUnavailable(
                f"openml-suite:{suite}: LMBENCH_DATA_DIR is set, so nothing is downloaded. "
                "Unset it, or name the suite's data sets one by one."
            )
        from lmbench.data.read.openml import suite_names

        with _advising("name its data sets one by one"):
            path.write_text(json.dumps(suite_names(suite, path.parent)))

    name = f"downloads/suite-{suite}-tasks.json"
    return cached(name, lambda path: json.loads(path.read_text()), write)


@contextlib.contextmanager
def _advising(advice: str) -> Iterator[None]:
    try:
        yield
    except DataUnavailable as error:
        raise DataUnavailable(f"{error} To do without the download, {advice}.") from error


def _archive_table(entry: CatalogEntry, scratch: Path) -> Table:
    """The texts of a tar archive laid out as train|test/LABEL/NAME.txt, as IMDB's is."""
    from lmbench.data.read.network import fetch

    archive = fetch(str(entry.archive), f"sha256:{entry.sha256}", scratch)
    texts = []
    try:
        with tarfile.open(archive, "r|*") as tar:
            for member in tar:
                place = re.search(r"(?:^|/)(train|test)/([^/]+)/([^/.][^/]*)\.txt$", member.name)
                if place and place[2] != "unsup" and (file := tar.extractfile(member)):
                    text = file.read().decode(errors="replace")
                    texts.append((place[1] == "test", place[2], place[3], place[1], text))
    except tarfile.TarError as error:
        raise InputError(f"{entry.archive} is not a tar archive.") from error
    if not texts:
        raise InputError(f"{entry.archive} has no files named train/LABEL/NAME.txt.")
    _, labels, _, parts, bodies = map(pa.array, zip(*sorted(texts), strict=True))
    columns = named(["text", "label", "split"], [bodies, labels, parts])
    return Table(columns, row_numbers(len(texts)), target="label")
