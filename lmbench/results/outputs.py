"""Replaces and deletes only the files that lmbench wrote, and that nobody has changed since.

A ledger holds a hash of each file. A new hash enters it before its file is written and the old one
leaves it afterwards, so that both are known after a crash in between.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import msgspec

from lmbench.errors import InputError
from lmbench.files import cache_folder, replacing, write_file
from lmbench.results.format1_report import looks_like_report_file
from lmbench.results.formats import read_json
from lmbench.results.identity import digest
from lmbench.results.store import Store, read_records

LEDGER_FILE = "lmbench-files.json"
# Format 1 has no ledger to tell whether its report was edited, so its files are kept here.
KEPT_FOLDER = "format-1-report"


def check_outputs(folder: Path, names: Iterable[str]) -> None:
    """Refuse, before any work, if one of these files of a results folder is not lmbench's."""
    in_use = (folder / LEDGER_FILE).exists()  # another sweep may be halfway through its report
    with Store(folder).lock if in_use else nullcontext():
        _Outputs(folder).check(names)


def write_outputs(folder: Path, files: Mapping[str, bytes], stale: Iterable[str] = ()) -> None:
    """Write files into a results folder, and delete those of the `stale` ones that are ours."""
    with Store(folder).lock:
        outputs = _Outputs(folder)
        outputs.check(files)
        removed = [name for name in stale if name not in files and outputs.is_ours(name)]
        for name in filter(outputs.is_of_format_1, [*files, *removed]):
            write_file(folder / KEPT_FOLDER / name, (folder / name).read_bytes())
        hashes = {name: _hash([content]) for name, content in files.items()}
        outputs.ledger.expect(hashes)
        for name, content in files.items():
            if _hash_of(folder / name) != hashes[name]:
                write_file(folder / name, content)
        for name in removed:
            (folder / name).unlink()
        outputs.ledger.confirm(hashes, removed)


def check_output(path: Path) -> None:
    """As `check_outputs`, for a single file in a folder that is the user's."""
    if _is_taken(path) and not _ledger_of(path).vouches_for(path.name, path):
        raise _refusal([path], "Move it away, or choose another name.")


@contextmanager
def writing_output(path: Path) -> Iterator[BinaryIO]:
    """As `write_outputs`, for a single file. Its ledger is in the cache folder."""
    check_output(path)
    with replacing(path) as file:
        yield file
        check_output(path)
        file.seek(0)
        hashes, ledger = {path.name: _hash(file)}, _ledger_of(path)
        # Without a ledger the file is still good; it only can't be replaced later.
        with suppress(OSError):
            ledger.expect(hashes)
    with suppress(OSError):
        ledger.confirm(hashes)


class _Listing(msgspec.Struct, forbid_unknown_fields=True):
    written_by_lmbench: dict[str, list[str]]


class _Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.hashes: dict[str, list[str]] = {}
        if os.path.lexists(path):
            try:
                self.hashes = msgspec.convert(read_json(path), _Listing).written_by_lmbench
            except (InputError, msgspec.ValidationError):
                raise _refusal([path], "Move it away, or choose another folder.") from None

    def vouches_for(self, name: str, path: Path) -> bool:
        """On some file systems, names that differ only in case are one file."""
        alike = [known for known in self.hashes if known.casefold() == name.casefold()]
        return any(_hash_of(path) in self.hashes[known] for known in alike)

    def expect(self, new: Mapping[str, str]) -> None:
        self._save({name: sorted({*self.hashes.get(name, ()), new[name]}) for name in new})

    def confirm(self, new: Mapping[str, str], removed: Iterable[str] = ()) -> None:
        self._save({name: [] for name in removed} | {name: [new[name]] for name in new})

    def _save(self, changes: dict[str, list[str]]) -> None:
        hashes = {name: known for name, known in sorted((self.hashes | changes).items()) if known}
        if hashes != self.hashes:
            lines = [f"  {json.dumps(name)}: {json.dumps(known)}" for name, known in hashes.items()]
            text = '{"written_by_lmbench": {\n' + ",\n".join(lines) + "\n}}\n"
            write_file(self.path, text.encode())
            self.hashes = hashes


class _Outputs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ledger = _Ledger(folder / LEDGER_FILE)

    def check(self, names: Iterable[str]) -> None:
        foreign = [
            name for name in names if _is_taken(self.folder / name) and not self.is_ours(name)
        ]
        if paths := list(dict.fromkeys(_obstacle(self.folder / name) for name in foreign)):
            them = "them" if paths[1:] else "it"
            raise _refusal(paths, f"Move {them} away, or choose another folder.")

    def is_ours(self, name: str) -> bool:
        return self.ledger.vouches_for(name, self.folder / name) or self.is_of_format_1(name)

    def is_of_format_1(self, name: str) -> bool:
        path, kept = self.folder / name, self.folder / KEPT_FOLDER / name
        if not _is_plain_file(path):
            return False
        if _is_taken(kept):  # the file is still here if a crash came before it was replaced
            return _hash_of(kept) == _hash_of(path)
        return (
            name not in self.ledger.hashes
            and looks_like_report_file(self.folder, name)
            and self._has_format_1_records
        )

    @cached_property
    def _has_format_1_records(self) -> bool:
        return any(record["migrated"] for record in read_records(self.folder))


def _ledger_of(path: Path) -> _Ledger:
    name = digest(str(path.parent.resolve() / path.name).casefold())
    return _Ledger(cache_folder() / "written" / f"{name}.json")


def _refusal(paths: list[Path], advice: str) -> InputError:
    them = "them, or they were" if paths[1:] else "it, or it was"
    names = ", ".join(map(str, paths))
    return InputError(
        f"Won't replace {names}: lmbench did not write {them} changed since. {advice}"
    )


def _obstacle(path: Path) -> Path:
    """The path or, if there is none yet, the nearest of its folders that there is."""
    return next(place for place in (path, *path.parents) if os.path.lexists(place))


def _is_taken(path: Path) -> bool:
    obstacle = _obstacle(path)
    return obstacle == path or not obstacle.is_dir()


def _is_plain_file(path: Path) -> bool:
    """lmbench makes no links, so a link is the user's, whatever it leads to."""
    return path.is_file() and not path.is_symlink()


def _hash_of(path: Path) -> str | None:
    if not _is_plain_file(path):
        return None
    with path.open("rb") as file:
        return _hash(iter(lambda: file.read(2**20), b""))


def _hash(chunks: Iterable[bytes]) -> str:
    """Without carriage returns, which git may add on checking a file out."""
    total = hashlib.sha256()
    for chunk in chunks:
        total.update(chunk.replace(b"\r", b""))
    return total.hexdigest()[:16]
