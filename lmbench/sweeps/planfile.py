"""Reads a plan's YAML into values that know where they stand, so a mistake is named by its key."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from lmbench.errors import InputError, unknown


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put the place in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}" if where else str(error)) from error


def split_names(text: str, folder: Path = Path()) -> list[str]:
    """The names in `a, b`. A file's name may itself hold a comma."""
    if os.path.isfile(folder / text):  # noqa: PTH113 (Path.is_file raises on a long list of names)
        return [text]
    return [name.strip() for name in text.split(",") if name.strip()]


@dataclass(frozen=True)
class Entry:
    """A value of a plan, and the keys that lead to it."""

    value: Any
    file: Path
    keys: str = ""

    @property
    def where(self) -> str:
        return f"{self.file}, {self.keys}" if self.keys else str(self.file)

    def expected(self, what: str) -> InputError:
        found = "nothing" if self.value is None else f"{self.value!r:.60}"
        return InputError(f"{self.where}: expected {what}, but found {found}.")

    def mapping(self, valid_keys: Collection[str] | None = None) -> dict[str, "Entry"]:
        if not isinstance(self.value, dict):
            raise self.expected("`key: value` pairs")
        for key in self.value:
            if valid_keys is not None and key not in valid_keys:
                with located(self.where):
                    raise unknown("key", key, valid_keys)
        prefix = f"{self.keys}." if self.keys else ""
        return {
            str(key): Entry(value, self.file, f"{prefix}{key}") for key, value in self.value.items()
        }

    def items(self) -> list["Entry"]:
        if not isinstance(self.value, list) or not self.value:
            raise self.expected("a list such as [a, b]")
        return [
            Entry(value, self.file, f"{self.keys}[{index}]")
            for index, value in enumerate(self.value)
        ]

    def text(self) -> str:
        if self.value is None or isinstance(self.value, bool | list | dict):
            raise self.expected("a name")
        return str(self.value)

    def names(self) -> list[str]:
        """A list of names, or one line of them with commas between."""
        if isinstance(self.value, str) and (names := split_names(self.value, self.file.parent)):
            return names
        return [item.text() for item in self.items()]

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.expected("true or false")
        return self.value

    def count(self, least: int) -> int:
        if type(self.value) is not int or self.value < least:
            raise self.expected(f"a whole number from {least} up")
        return self.value


class _Loader(yaml.SafeLoader):
    """Refuses a key given twice, where PyYAML would silently keep the last."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise InputError(
                    f"The key {name!r} is given twice, on lines {lines[name]} and {line}. "
                    "Merge the two, or remove one."
                )
            lines[name] = line
        return node


def read_yaml(path: Path) -> Entry:
    with located(str(path)):
        try:
            with path.open("rb") as file:
                return Entry(yaml.load(file, _Loader), path)
        except OSError as error:
            raise InputError(f"Can't read this plan: {error.strerror}.") from error
        except yaml.YAMLError as error:
            raise InputError(f"This is not valid YAML: {' '.join(str(error).split())}") from error
