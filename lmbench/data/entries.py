"""The catalog, from the package's datasets.yaml and the user's, and what a name stands for."""

import functools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from lmbench.data.dataset import Scaling
from lmbench.errors import DataUnavailable, InputError, unknown
from lmbench.yaml_file import checked, read_yaml

FILE_NAME = "datasets.yaml"
SUITE = "openml-suite:"

Count = Annotated[int, msgspec.Meta(ge=1)]


@dataclass(frozen=True)
class CatalogEntry:
    """Where a data set comes from and how to read it. A stated shape is checked on loading."""

    name: str
    bundled: bool = False
    file: str | None = None
    openml: Count | None = None
    archive: str | None = None
    sha256: str | None = None
    aliases: tuple[str, ...] = ()
    target: str | None = None
    task: Literal["classify", "regress"] | None = None
    rows: Count | None = None
    features: Count | None = None
    classes: Count | None = None
    hidden: tuple[Count, ...] | None = None
    scaling: Scaling = "standard"
    train_rows: Count | None = None
    split_column: str | None = None
    test: str | None = None
    group: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    sheet: str | None = None
    credit: str = ""
    licence: str = ""
    on_request: bool = False  # `--dataset all` leaves it out
    own: bool = False  # from the user's datasets.yaml, and not one of the paper's sets

    @property
    def stand_in(self) -> str:
        """The file in LMBENCH_DATA_DIR that replaces the download."""
        by_id = self.openml and (self.on_request or self.name.startswith("openml:"))
        stem = f"openml-{self.openml}" if by_id else self.name.replace(":", "-")
        return f"{stem}.parquet"

    def check_shape(self, **found: int | None) -> None:
        """Refuse data whose rows, features or classes are not as stated."""
        for key, count in found.items():
            if None not in (stated := getattr(self, key), count) and stated != count:
                raise (InputError if self.file else DataUnavailable)(
                    f"The data has the wrong shape: {count:,} {key}, where {FILE_NAME} says "
                    f"{stated:,}."
                )


def catalog() -> dict[str, CatalogEntry]:
    """What `--dataset all` means: the paper's sets, then the user's."""
    return {name: entry for name, entry in _entries().items() if not entry.on_request}


def on_request() -> dict[str, CatalogEntry]:
    """The sets that run only when they are named, such as the suite's tables."""
    return {name: entry for name, entry in _entries().items() if entry.on_request}


def find_entry(name: str) -> CatalogEntry:
    """What a name stands for. The user's entries and files come before the suite's tables."""
    if entry := _called(name, catalog()):
        return entry
    if name.lower().startswith(SUITE):
        raise InputError(f"{name} is a suite of data sets: use it with `lmbench sweep`.")
    if name.lower().startswith("openml:"):
        prefix, digits, *target = name.split(":", 2)
        number, column = _openml_id(f"{prefix}:{digits}"), "".join(target) or None
        return CatalogEntry(openml_name(number, column), openml=number, target=column)
    path = Path(name).expanduser()
    is_file = os.path.isfile(path)  # noqa: PTH113 (never raises)
    if not is_file and (entry := _called(name, on_request())):
        return entry
    if is_file or path.suffix or len(path.parts) > 1:
        return CatalogEntry(str(path), file=str(existing_file(name)))
    raise InputError(f"{unknown('data set', name, _entries())} A file or openml:ID works too.")


def resolve_names(names: Iterable[str]) -> list[str]:
    """The names as records show them, each once, with suites expanded. Loads no data."""
    resolved = []
    for name in names:
        if name.lower().startswith(SUITE):
            from lmbench.data.read.downloads import suite_members

            resolved += suite_members(_openml_id(name))
        else:
            resolved.append(find_entry(name).name)
    return list(dict.fromkeys(resolved))


def openml_name(number: int, target: str | None = None) -> str:
    return f"openml:{number}:{target}" if target else f"openml:{number}"


def existing_file(name: str) -> Path:
    path = Path(name).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise InputError(f"There is no file {str(path)!r}.")
    return path


def _openml_id(name: str) -> int:
    prefix, number = name.split(":", 1)
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", number.strip()):
        raise InputError(f"{name!r} needs a numeric id, as in {prefix}:99.")
    return int(number)


def _called(name: str, entries: dict[str, CatalogEntry]) -> CatalogEntry | None:
    return next((e for e in entries.values() if name in (e.name, *e.aliases)), None)


def _entries() -> dict[str, CatalogEntry]:
    entries = dict(_built_in())
    papers = {name: entry for name, entry in entries.items() if not entry.on_request}
    path = Path(FILE_NAME)
    for name, entry in (_read(path) if path.is_file() else {}).items():
        # Reports set the paper's numbers beside the paper's names, so those keep their data.
        if owner := _called(name, papers):
            if _origin(owner) != _origin(entry):
                raise InputError(
                    f"{path}: {name!r} is a built-in data set. Give yours another name."
                )
        elif entry.bundled or (entry.file, entry.openml, entry.archive).count(None) != 2:
            raise InputError(f"{path}: {name!r} needs exactly one of file, openml and archive.")
        else:
            entries.pop(name, None)  # a namesake of a suite's table keeps the user's order
        if entry.archive and not entry.sha256:
            raise InputError(f"{path}: {name!r} needs the sha256 of its archive.")
        entries[name] = replace(entry, own=not owner)
    return entries


def _origin(entry: CatalogEntry) -> tuple[object, ...]:
    return entry.name, entry.bundled, entry.file, entry.openml, entry.sha256


@functools.cache
def _built_in() -> dict[str, CatalogEntry]:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / FILE_NAME, here.parents[1] / FILE_NAME
    return _read(in_wheel if in_wheel.exists() else in_checkout)


def _read(path: Path) -> dict[str, CatalogEntry]:
    document = read_yaml(path, repeats=True) or {}
    if not isinstance(document, dict):
        raise InputError(f"{path} must map names to data sets, as in 'wine: {{file: wine.csv}}'.")
    return {str(name): _entry(str(name), keys, path) for name, keys in document.items()}


def _entry(name: str, keys: Any, path: Path) -> CatalogEntry:
    if not isinstance(keys, dict):
        raise InputError(f"{path}: {name!r} needs keys, as in '{name}: {{file: {name}.csv}}'.")
    if keys.get("hidden") == "none":
        keys = keys | {"hidden": []}
    return checked(keys, CatalogEntry, f"{path}, {name}", name=name, own=False)
