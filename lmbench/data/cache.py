"""Where data is kept on disk: the user's data folder, and lmbench's own cache."""

import contextlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lmbench.errors import DataUnavailable
from lmbench.files import cache_folder

T = TypeVar("T")


def data_folder() -> Path | None:
    """The folder that stands in for every download, if the user has named one."""
    folder = os.environ.get("LMBENCH_DATA_DIR")
    return Path(folder).expanduser() if folder else None


def cached(name: str, read: Callable[[Path], T], write: Callable[[Path], None]) -> T:
    """Read a cache file, after writing it if it is absent or damaged.

    `read` must raise on a damaged file. `write` may use its path's folder for scratch files.
    One process writes while the others wait, and a file appears whole or not at all.
    """
    from filelock import FileLock

    path = cache_folder() / name
    with contextlib.suppress(Exception):
        return read(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            with contextlib.suppress(Exception):
                return read(path)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                draft = Path(scratch, path.name)
                write(draft)
                draft.replace(path)
    except OSError as error:
        raise DataUnavailable(
            f"Can't write {path}: {error.strerror or error}. LMBENCH_CACHE_DIR moves the cache."
        ) from error
    return read(path)
