"""One file inside gzip, bzip2, xz or zip."""

import bz2
import contextlib
import gzip
import lzma
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from lmbench.data import limits
from lmbench.data.read.columns import listed
from lmbench.errors import InputError

_STREAMS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself, or a temporary copy of the one file that it holds."""
    with contextlib.ExitStack() as stack:
        packed = _packed_file(path, stack)
        if packed is None:
            yield path
            return
        source, name = packed
        # The name's end may be all that tells the format.
        suffix = "".join(re.findall(r"\.\w{1,10}$", name))
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), f"unpacked{suffix}")
        with source, copy.open("wb") as file:
            while block := source.read(1 << 24):
                limits.check_bytes(file.tell() + len(block))
                file.write(block)
        yield copy


def zip_names(path: Path) -> list[str]:
    """The files in a zip archive, but for those that macOS and Windows add to a folder."""
    with zipfile.ZipFile(path) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        added = r"(^|/)(__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)|/$"
        return [name for name in archive.namelist() if not re.search(added, name)]


def zipped_format(names: list[str]) -> str | None:
    """Workbooks and npz files are zip archives themselves."""
    if {"mimetype", "content.xml"} <= set(names):
        raise InputError("This is an OpenDocument file. Save it as xlsx or CSV.")
    if any(name.startswith("xl/workbook.") for name in names):
        return "workbook"
    return "npz" if names and all(name.endswith(".npy") for name in names) else None


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _packed_file(path: Path, stack: contextlib.ExitStack) -> tuple[Any, str] | None:
    start = first_bytes(path)
    for magic, opener in _STREAMS.items():
        if re.match(magic, start):
            return opener(path), path.stem
    if not is_zip(start) or zipped_format(names := zip_names(path)):
        return None
    if len(names) != 1:
        held = f"{len(names)} files: {listed(names)}. Unpack it, and name the one with the data"
        raise InputError(f"The archive holds {held if names else 'no file'}.")
    archive = stack.enter_context(zipfile.ZipFile(path))
    try:
        return archive.open(names[0]), PurePosixPath(names[0]).name
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise InputError(f"Can't unpack {names[0]!r}. Is it protected by a password?") from error
