"""A results folder's records: one JSON object a line, only ever appended to."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from filelock import FileLock

from lmbench.errors import InputError
from lmbench.results.record import FORMAT

if TYPE_CHECKING:
    from lmbench.results.record import Record

RECORDS_FILE = "runs.jsonl"


def check_format(content: Any, where: str) -> None:
    """Refuse what lmbench did not write, or wrote in a later version."""
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{where} was not written by lmbench: it has no format number.")
    if version > FORMAT:
        raise InputError(
            f"{where} has format {version}, and this lmbench reads up to format {FORMAT}. "
            "Upgrade lmbench, or use another folder."
        )


def read_records(folder: Path) -> list[Record]:
    """Every whole record, in the file's order. A key may come more than once."""
    return Store(folder).read_new()


class Store:
    """Follows and appends to a folder's records, while other processes may do the same."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / RECORDS_FILE
        self.lock = FileLock(folder / ".lock")
        # For each key read so far, the record that counts: the last one that did not fail.
        self.by_key: dict[str, Record] = {}
        self._bytes_read = 0
        self._lines_read = 0

    def read_new(self) -> list[Record]:
        """The records that were added since the last call."""
        if not self.path.is_file():
            return []
        records = []
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                record = self._parse(line)
                if record is not None:
                    records.append(record)
                    self._note(record)
                elif not line.endswith(b"\n"):
                    break  # another process may still be writing it
                self._bytes_read += len(line)
                self._lines_read += line.endswith(b"\n")
        return records

    def append(self, record: Record) -> None:
        """Add a record on a line of its own, even after a torn one."""
        line = json.dumps(record, allow_nan=False).encode() + b"\n"
        with self.lock, self.path.open("a+b") as file:
            if end := file.tell():
                file.seek(end - 1)
                if file.read(1) != b"\n":
                    line = b"\n" + line
            file.write(line)

    def _parse(self, line: bytes) -> Record | None:
        try:
            content = json.loads(line)
        except ValueError:
            return None  # torn by a crash or a full disk
        check_format(content, f"Line {self._lines_read + 1} of {self.path}")
        return cast("Record", content)

    def _note(self, record: Record) -> None:
        earlier = self.by_key.get(record["key"])
        if earlier is None or record["status"] != "failed" or earlier["status"] == "failed":
            self.by_key[record["key"]] = record
