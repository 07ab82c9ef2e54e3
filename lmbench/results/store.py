"""A results folder's records: one JSON object a line, only ever appended to."""

import json
from pathlib import Path
from typing import Any, cast

import msgspec
from filelock import FileLock

from lmbench.errors import InputError
from lmbench.results.format1 import Record1, migrate_record
from lmbench.results.formats import ARCHIVES, format_of, naming_damage, read_unpacked
from lmbench.results.record import Record, is_done

RECORDS_FILE = "runs.jsonl"
LOCK_FILE = ".lmbench.lock"
_LINE_START = b'{"format"'
# A line that ends within a word, number or escape is faulted this near its end, at most.
_LONGEST_TOKEN = len(r"\ud83d")


def read_records(folder: Path) -> list[Record]:
    """Every whole record, in the order stored. A key may come more than once."""
    return Store(folder).read_new()


def keep_best(by_key: dict[str, Record], record: Record) -> None:
    """Of two records of one run the later counts, unless only the earlier one trained."""
    earlier = by_key.get(record["key"])
    if earlier is None or _precedence(record) >= _precedence(earlier):
        by_key[record["key"]] = record


def _precedence(record: Record) -> tuple[bool, str]:
    return is_done(record), record["finished_at"]


class Store:
    """Follows and appends to a folder's records, while other processes may do the same."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / RECORDS_FILE
        self.by_key: dict[str, Record] = {}  # for each run read so far, the record that counts
        self._lock = FileLock(folder / LOCK_FILE)
        self._unread_archives = list(ARCHIVES)
        self._bytes_read = 0
        self._lines_read = 0

    @property
    def lock(self) -> FileLock:
        path = self.folder / LOCK_FILE
        if path.is_symlink() or (path.exists() and (path.is_dir() or path.stat().st_size)):
            raise InputError(f"lmbench did not write {path}, and needs that name for its lock.")
        return self._lock

    def read_new(self) -> list[Record]:
        """The records that were added since the last call."""
        records = self._read_archives() + self._read_appended()
        for record in records:
            keep_best(self.by_key, record)
        return records

    def append(self, record: Record) -> None:
        """Add a record on a line of its own, even after a torn one."""
        line = json.dumps({"format": record["format"], **record}, allow_nan=False).encode() + b"\n"
        _parse(line, f"The new record for {self.path}")  # or it would close the folder to all
        with self.lock, self.path.open("a+b") as file:
            if end := file.tell():
                file.seek(end - 1)
                if file.read(1) != b"\n":
                    line = b"\n" + line
            file.write(line)

    def _read_archives(self) -> list[Record]:
        records = []
        for suffix in self._unread_archives:
            if not (path := self.folder / (RECORDS_FILE + suffix)).is_file():
                continue
            lines = read_unpacked(path).splitlines()
            records += [_parse(line, f"Line {n} of {path}") for n, line in enumerate(lines, 1)]
        self._unread_archives = []
        return list(filter(None, records))

    def _read_appended(self) -> list[Record]:
        if not self.path.is_file():
            return []
        records = []
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                if record := _parse(line, f"Line {self._lines_read + 1} of {self.path}"):
                    records.append(record)
                elif not line.endswith(b"\n"):
                    break  # another process may still be writing it
                self._bytes_read += len(line)
                self._lines_read += line.endswith(b"\n")
        return records


def _parse(line: bytes, where: str) -> Record | None:
    """None for a blank line, or one that a crash or a full disk tore."""
    line = line.strip(b"\0 \t\r\n")  # a power cut can leave zeros in place of the last bytes
    try:
        content = _decoded(line)
    except (ValueError, RecursionError) as error:
        if not _LINE_START.startswith(line[: len(_LINE_START)]):
            raise InputError(f"{where} was not written by lmbench: it is no record.") from None
        if b"\0" in line or _ends_early(error):
            return None
        raise InputError(f"{where} is damaged: {error}. Mend or delete it.") from None
    is_format_1 = format_of(content, where) == 1
    with naming_damage(content, where):
        msgspec.convert(content, Record1 if is_format_1 else Record)
        return cast(Record, migrate_record(content) if is_format_1 else content)


def _decoded(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeError):
        # json is slower, but takes any name that a file can have, and says where a fault lies.
        return json.loads(line)


def _ends_early(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - _LONGEST_TOKEN
    )
