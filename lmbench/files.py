"""Writing a file whole or not at all, and where lmbench keeps files of its own."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("LMBENCH_CACHE_DIR") or platformdirs.user_cache_dir("lmbench"))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` when the block ends, unless it ends in an error."""
    draft = path.with_name(f".lmbench-{secrets.token_hex(8)}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("x+b")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())  # some file systems report a full disk only here
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        if error.errno is None:  # already in words, and about another file
            raise
        raise OSError(f"Can't write {path}: {error.strerror}.") from error


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
