"""OpenML data sets and suites, and archives of labelled texts. Each is verified, then cached."""

import contextlib
import functools
import json
import logging
import os
import re
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from lmbench.data import limits
from lmbench.data.cache import cached, data_folder
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.arff import read_arff
from lmbench.data.read.parquet import read_parquet, write_parquet
from lmbench.data.read.table import Table, named, row_numbers
from lmbench.data.read.text import Text
from lmbench.errors import DataUnavailable, InputError

SILENCE_SECONDS = 20.0  # how long a server may say nothing
ATTEMPTS = 2


def download(entry: CatalogEntry) -> Table:
    def write(path: Path) -> None:
        if folder := data_folder():
            raise DataUnavailable(
                f"LMBENCH_DATA_DIR is set, so nothing is downloaded, and {folder} has no "
                f"{entry.stand_in}. Put that file there, or unset LMBENCH_DATA_DIR."
            )
        advice = f"Without a network, put {entry.stand_in} in a folder named by LMBENCH_DATA_DIR."
        fetch = _openml_table if entry.openml else _archive_table
        table = fetch(entry, path.parent, advice)
        features = len(table.columns) - 1 - bool(entry.split_column)
        entry.check_shape(
            rows=len(table.rows), features=None if entry.scaling == "text" else features
        )
        write_parquet(table, path)

    key = f"openml-{entry.openml}" if entry.openml else f"archive-{entry.sha256}"
    return cached(f"downloads/{key}.parquet", read_parquet, write)


def suite_ids(suite: int) -> list[int]:
    """The ids of a suite's data sets. The list is kept, so that a sweep can resume offline."""

    def write(path: Path) -> None:
        if data_folder():
            raise DataUnavailable(
                f"openml-suite:{suite}: LMBENCH_DATA_DIR is set, so nothing is downloaded. "
                "Unset it, or name the suite's data sets one by one."
            )
        advice = "Without a network, name its data sets one by one."
        with _openml_client(path.parent, f"suite {suite}", advice) as openml:
            ids = openml.study.get_suite(suite).data
        if not ids:
            raise InputError(f"OpenML's suite {suite} has no data sets.")
        path.write_text(json.dumps(ids))

    return cached(f"downloads/suite-{suite}.json", lambda path: json.loads(path.read_text()), write)


def _openml_table(entry: CatalogEntry, scratch: Path, advice: str) -> Table:
    with _openml_client(scratch, f"data set {entry.openml}", advice) as openml:
        about = openml.datasets.get_dataset(entry.openml, download_data=True)
    arff = Path(about.data_file)
    limits.check_bytes(arff.stat().st_size)
    table = read_arff(Text(arff, "utf_8"))
    marked = ",".join([about.row_id_attribute or "", *(about.ignore_attribute or ())])
    ignored = [name.strip(' "') for name in marked.split(",")]
    return replace(
        table,
        target=about.default_target_attribute,
        ignored=tuple(name for name in ignored if name in table.columns),
    )


@contextlib.contextmanager
def _openml_client(scratch: Path, what: str, advice: str) -> Iterator[Any]:
    """The openml package with a time-out, an empty cache of its own, and readable errors.

    It has no setting for a time-out, trusts a truncated cache, and checks the checksum of ARFF
    downloads only. The user's own settings come back afterwards.
    """
    from unittest.mock import patch

    import openml
    import requests

    errors = openml.exceptions
    request = functools.partialmethod(requests.Session.request, timeout=SILENCE_SECONDS)
    try:
        with (
            patch.object(requests.Session, "request", request),
            patch.dict(os.environ, OPENML_SKIP_PARQUET="true"),
            patch.multiple(
                openml.config, _root_cache_directory=scratch, connection_n_retries=ATTEMPTS
            ),
            patch.object(
                logging.root, "handlers", logging.root.handlers or [logging.NullHandler()]
            ),
        ):
            yield openml
    except errors.OpenMLHashException as error:
        raise DataUnavailable(f"OpenML's {what} arrived with the wrong checksum.") from error
    except errors.OpenMLPrivateDatasetError as error:
        raise DataUnavailable(f"OpenML's {what} is private.") from error
    except requests.RequestException as error:
        raise _unreachable(openml.config.server, error, advice) from error
    except Exception as error:  # an unexpected page surfaces as almost any error
        if isinstance(error, errors.OpenMLServerException) and error.code in (111, 601):
            raise InputError(f"OpenML has no {what}.") from error
        reason = " ".join(str(error).split())[:200]
        raise DataUnavailable(f"OpenML didn't deliver {what} ({reason}). {advice}") from error


def _unreachable(address: str, error: Exception, advice: str) -> DataUnavailable:
    silent = "timed out" in str(error)
    reason = f"no answer in {SILENCE_SECONDS:g} s" if silent else type(error).__name__
    return DataUnavailable(f"Can't download from {address} ({reason}). {advice}")


def _archive_table(entry: CatalogEntry, scratch: Path, advice: str) -> Table:
    """The texts of a tar archive laid out as train|test/LABEL/NAME.txt, as IMDB's is."""
    import pooch
    import requests

    try:
        archive = pooch.retrieve(
            entry.archive,
            known_hash=f"sha256:{entry.sha256}",
            path=scratch,
            downloader=pooch.HTTPDownloader(timeout=SILENCE_SECONDS, chunk_size=1 << 16),
        )
    except requests.RequestException as error:
        raise _unreachable(str(entry.archive), error, advice) from error
    except ValueError as error:
        raise DataUnavailable(f"{entry.archive} arrived with the wrong checksum.") from error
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
