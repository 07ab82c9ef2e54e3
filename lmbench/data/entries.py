"""The catalog: the package's datasets.yaml, and the user's own in the working folder."""

import functools
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import yaml

from lmbench.data.dataset import Scaling
from lmbench.errors import DataUnavailable, InputError, unknown

FILE_NAME = "datasets.yaml"
SUITE = "openml-suite:"


@dataclass(frozen=True)
class CatalogEntry:
    """Where a data set comes from and how to read it. A stated shape is checked on loading."""

    name: str
    bundled: bool = False
    file: str | None = None
    openml: int | None = None
    archive: str | None = None
    sha256: str | None = None
    aliases: tuple[str, ...] = ()
    target: str | None = None
    rows: int | None = None
    features: int | None = None
    classes: int | None = None
    hidden: tuple[int, ...] = (50, 35)
    scaling: Scaling = "standard"
    train_rows: int | None = None
    split_column: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    group: str | None = None
    task: str | None = None
    test: str | None = None
    encoding: str | None = None
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    credit: str = ""
    licence: str = ""
    on_request: bool = False  # `--dataset all` leaves it out
    own: bool = False  # from the user's datasets.yaml, and not a built-in set

    @property
    def stand_in(self) -> str:
        """The file in LMBENCH_DATA_DIR that replaces the download."""
        return f"{self.name.replace(':', '-')}.parquet"

    def check_shape(self, **found: int | None) -> None:
        """Refuse data whose rows, features or classes are not as stated."""
        for key, count in found.items():
            if None not in (stated := getattr(self, key), count) and stated != count:
                raise (InputError if self.file else DataUnavailable)(
                    f"The data has the wrong shape: {count:,} {key}, where {FILE_NAME} says "
                    f"{stated:,}."
                )


def catalog() -> dict[str, CatalogEntry]:
    """Every named data set, the built-in ones first."""
    entries = dict(_built_in())
    path = Path(FILE_NAME)
    for name, entry in (_read(path) if path.is_file() else {}).items():
        # Reports set the paper's numbers beside the built-in names, so those keep their data.
        owner = next((e for e in _built_in().values() if name in (e.name, *e.aliases)), None)
        if owner and _origin(owner) != _origin(entry):
            raise InputError(f"{path}: {name!r} is a built-in data set. Give yours another name.")
        if not owner and (
            entry.bundled or (entry.file, entry.openml, entry.archive).count(None) != 2
        ):
            raise InputError(f"{path}: {name!r} needs exactly one of file, openml and archive.")
        if entry.archive and not entry.sha256:
            raise InputError(f"{path}: {name!r} needs the sha256 of its archive.")
        entries[name] = replace(entry, own=not owner)
    return {name: entry for name, entry in entries.items() if not entry.on_request}


def on_request() -> dict[str, CatalogEntry]:
    """The built-in sets that run only when named: the suite's tables."""
    return {name: entry for name, entry in _built_in().items() if entry.on_request}


def find_entry(name: str) -> CatalogEntry:
    """What a name stands for. The user's entries and files come before the suite's tables."""
    entries = catalog()
    for entry in entries.values():
        if name == entry.name or name in entry.aliases:
            return entry
    if name.lower().startswith(SUITE):
        raise InputError(f"{name} is a suite of data sets: use it with `lmbench sweep`.")
    if name.lower().startswith("openml:"):
        number = openml_id(name)
        return CatalogEntry(f"openml:{number}", openml=number)
    path = Path(name).expanduser()
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return CatalogEntry(str(path), file=str(existing_file(name)))
    if name in on_request():
        return on_request()[name]
    known = entries | on_request()
    raise InputError(f"{unknown('data set', name, known)} A file or openml:ID works too.")


def resolve_names(names: Iterable[str]) -> list[str]:
    """The names as records show them, each once, with suites expanded. Loads no data."""
    resolved = []
    for name in names:
        if name.lower().startswith(SUITE):
            from lmbench.data.read.downloads import suite_ids

            resolved += [f"openml:{number}" for number in suite_ids(openml_id(name))]
        else:
            resolved.append(find_entry(name).name)
    return list(dict.fromkeys(resolved))


def existing_file(name: str) -> Path:
    path = Path(name).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise InputError(f"There is no file {str(path)!r}.")
    return path


def openml_id(name: str) -> int:
    prefix, number = name.split(":", 1)
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", number.strip()):
        raise InputError(f"{name!r} needs a numeric id, as in {prefix}:99.")
    return int(number)


def _origin(entry: CatalogEntry) -> tuple[object, ...]:
    return entry.name, entry.bundled, entry.file, entry.openml, entry.sha256


@functools.cache
def _built_in() -> dict[str, CatalogEntry]:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / FILE_NAME, here.parents[1] / FILE_NAME
    return _read(in_wheel if in_wheel.exists() else in_checkout)


def _read(path: Path) -> dict[str, CatalogEntry]:
    try:
        document = _parse(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Can't read {path}: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path} must map names to data sets, as in 'wine: {{file: wine.csv}}'.")
    return {str(name): _entry(str(name), keys, path) for name, keys in document.items()}


@functools.lru_cache(maxsize=4)
def _parse(content: bytes) -> object:
    return yaml.safe_load(content)


def _entry(name: str, keys: object, path: Path) -> CatalogEntry:
    if not isinstance(keys, dict):
        raise InputError(f"{path}: {name!r} needs keys, as in '{name}: {{file: {name}.csv}}'.")
    values: dict[str, Any] = {}
    for key, value in keys.items():
        if key not in _KEYS:
            raise InputError(f"{path}, {name}: {unknown('key', key, _KEYS)}")
        convert, expected = _KEYS[key]
        try:
            values[key] = convert(value)
        except ValueError:
            raise InputError(f"{path}, {name}: {key} must be {expected}, not {value!r}.") from None
    return CatalogEntry(name, **values)


def _text(value: object) -> str:
    if value is None or isinstance(value, list | dict):
        raise ValueError
    return str(value)


def _count(value: object) -> int:
    if int(_text(value)) < 1:
        raise ValueError
    return int(_text(value))


def _names(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else _text(value).split(",")
    return tuple(_text(item).strip() for item in items)


def _layers(value: object) -> tuple[int, ...]:
    return () if value == "none" else tuple(map(_count, _names(value)))


def _one_of(*choices: object) -> tuple[Callable[[object], object], str]:
    return lambda value: choices[choices.index(value)], " or ".join(map(repr, choices))


_KEYS: dict[str, tuple[Callable[[object], object], str]] = {
    **dict.fromkeys(
        ("file", "archive", "sha256", "target", "split_column", "sheet", "credit", "licence"),
        (_text, "text"),
    ),
    **dict.fromkeys(("group", "test", "encoding"), (_text, "text")),
    "task": _one_of("classify", "regress"),
    **dict.fromkeys(
        ("openml", "rows", "features", "classes", "train_rows"), (_count, "a positive whole number")
    ),
    **dict.fromkeys(
        ("aliases", "drop", "keep", "numeric", "categorical"), (_names, "a list of names")
    ),
    **dict.fromkeys(("bundled", "header", "on_request"), _one_of(True, False)),
    "hidden": (_layers, "a list of layer sizes, or none"),
    "scaling": _one_of(*get_args(Scaling)),
    "decimal": _one_of(".", ","),
}
