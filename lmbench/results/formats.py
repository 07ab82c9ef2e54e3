"""Checks what was read from a results folder against its format."""

import difflib
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from lmbench.errors import InputError
from lmbench.results.record import FORMAT

ARCHIVES = {".gz": gzip.decompress, ".xz": lzma.decompress}


def read_unpacked(path: Path) -> bytes:
    try:
        return ARCHIVES.get(path.suffix, bytes)(path.read_bytes())
    except (gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Can't unpack {path}: {error}") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_unpacked(path))
    except InputError:
        raise
    except (ValueError, RecursionError, IsADirectoryError, FileNotFoundError) as error:
        raise InputError(f"{path} is damaged: {error}. Mend or delete it.") from None


def format_of(content: Any, where: str) -> int:
    """Refuses what lmbench did not write, or wrote in a later version."""
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{where} was not written by lmbench: it has no format number.")
    if version > FORMAT:
        raise InputError(
            f"{where} has format {version}, and this lmbench reads up to format {FORMAT}. "
            "Upgrade lmbench, or use another folder."
        )
    return version


@contextmanager
def naming_damage(content: dict[str, Any], where: str) -> Iterator[None]:
    """Turns a fault that checking or migrating `content` meets into one line for the user."""
    try:
        yield
    except (msgspec.ValidationError, KeyError, TypeError, ValueError) as error:
        fault = f"missing required field `{error.args[0]}`" if type(error) is KeyError else error
        missing = re.search(r"missing required field `(.*)`$", str(fault))
        alike = difflib.get_close_matches(missing[1], content, 1, 0.75) if missing else []
        hint = f" Is {alike[0]!r} a misspelling of it?" if alike else ""
        raise InputError(f"{where} is damaged: {fault}.{hint} Mend or delete it.") from None
