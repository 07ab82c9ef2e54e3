"""OpenML's data sets and suites, through the public interface of its client.

The client has no time-out, and trusts a truncated cache. So it works in a thread that can be left
behind, with an empty cache of its own.
"""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import openml
import requests
from openml import exceptions

from lmbench.data import limits
from lmbench.data.entries import CatalogEntry, openml_name
from lmbench.data.read import network
from lmbench.data.read.files import read_file
from lmbench.data.read.parquet import read_parquet
from lmbench.data.read.table import Table, tidy_name
from lmbench.errors import DataUnavailable, InputError

T = TypeVar("T")

ATTEMPTS = 2
UNKNOWN = (111, 151, 601)  # the server's error codes for no such data set, task and suite


def dataset_table(number: int, scratch: Path) -> Table:
    with _client(scratch, f"data set {number}"):
        about = _answer(partial(openml.datasets.get_dataset, number), scratch)
        table = _data(about, scratch)
    marked = ",".join([about.row_id_attribute or "", *(about.ignore_attribute or ())])
    ignored = [tidy_name(name.strip(' "')) for name in marked.split(",")]
    return replace(
        table,
        target=about.default_target_attribute,
        ignored=tuple(name for name in ignored if name in table.columns),
    )


def suite_names(number: int, scratch: Path) -> list[str]:
    """A name for each task's data set, with the task's target if that is not the set's own."""
    with _client(scratch, f"suite {number}"):
        suite = _answer(partial(openml.study.get_suite, number), scratch)
        targets: dict[int, list[str | None]] = {member: [] for member in suite.data or ()}
        for task in suite.tasks or ():
            if found := _answer(partial(_task, task), scratch):
                targets.setdefault(found[0], []).append(found[1])
    if not targets:
        raise InputError(f"OpenML's suite {number} has no data sets.")
    return [openml_name(member, t) for member in targets for t in targets[member] or [None]]


def _task(number: int) -> tuple[int, str | None] | None:
    """The data set and an unusual target. A withdrawn set is left to be refused when it loads."""
    try:
        task = openml.tasks.get_task(number)
    except exceptions.OpenMLPrivateDatasetError:
        return None
    except exceptions.OpenMLServerException as error:
        if error.code in UNKNOWN:
            return None
        raise
    usual = openml.datasets.get_dataset(task.dataset_id).default_target_attribute
    target = getattr(task, "target_name", usual)  # a clustering task has none
    return task.dataset_id, None if target == usual else target


def _data(about: Any, scratch: Path) -> Table:
    """The ARFF, which alone has a checksum; or else the Parquet."""
    checksum = about.md5_checksum and f"md5:{about.md5_checksum}"
    key = {"api_key": openml.config.apikey} if openml.config.apikey else None
    try:
        arff = network.fetch(about.url, checksum, scratch, params=key)
    except DataUnavailable:
        parquet = None
        with contextlib.suppress(Exception):  # the ARFF's failure is the one to report
            ask = partial(openml.datasets.get_dataset, about.dataset_id, download_data=True)
            parquet = _answer(ask, scratch).parquet_file
        if not parquet:
            raise
        limits.check_bytes(Path(parquet).stat().st_size)
        return read_parquet(Path(parquet))
    return read_file(arff, CatalogEntry(about.name))


def _answer(call: Callable[[], T], scratch: Path) -> T:
    """The call's result, unless it falls silent: no answer, and no download that grows."""
    result: Future[T] = Future()

    def work() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    size = _bytes_in(scratch)
    threading.Thread(target=work, daemon=True).start()
    while not wait([result], network.SILENCE_SECONDS).done:
        if size == (size := _bytes_in(scratch)):
            raise requests.Timeout
    return result.result()


def _bytes_in(folder: Path) -> int | None:
    with contextlib.suppress(OSError):  # a file was renamed meanwhile
        return sum(path.stat().st_size for path in folder.rglob("*"))
    return None


@contextlib.contextmanager
def _client(scratch: Path, what: str) -> Iterator[None]:
    """Gives the client's errors in plain words, and the user's settings back afterwards."""
    config = openml.config
    before = config.get_config_as_dict()
    config.set_root_cache_directory(scratch)
    config.set_retry_policy("human", ATTEMPTS)
    # Without a handler, the client's warnings would set up the root logger and print.
    logging.root.addHandler(quiet := logging.NullHandler())
    try:
        yield
    except (InputError, DataUnavailable):
        raise
    except exceptions.OpenMLPrivateDatasetError as error:
        raise DataUnavailable(f"OpenML's {what} is private.") from error
    except requests.RequestException as error:
        raise network.unreachable(config.server, error) from error
    except Exception as error:  # an unexpected page surfaces as almost any error
        if isinstance(error, exceptions.OpenMLServerException) and error.code in UNKNOWN:
            raise InputError(f"OpenML has no {what}.") from error
        reason = " ".join(str(error).split())[:200]
        raise DataUnavailable(f"OpenML didn't deliver {what} ({reason}).") from error
    finally:
        logging.root.removeHandler(quiet)
        config.set_root_cache_directory(before["cachedir"])
        config.set_retry_policy(before["retry_policy"], before["connection_n_retries"])
