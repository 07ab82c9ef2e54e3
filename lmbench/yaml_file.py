"""Reads the YAML that users write: plans and datasets.yaml.

Every value is read as text, so that a column named `No` or `007` keeps its name. `checked` then
turns the text into what a dataclass's fields declare.
"""

import dataclasses
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import msgspec
import yaml
from msgspec import inspect

from lmbench.errors import InputError, unknown

T = TypeVar("T")

MAX_CHARACTERS = 500_000  # with every alias written out
MAX_DEPTH = 30


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put the place in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}" if where else str(error)) from error


def read_yaml(path: Path, *, repeats: bool = False) -> Any:
    """Nested dicts and lists of text and None. Don't change them: they are cached.

    A key that is given twice is refused or, with `repeats`, has its last value.
    """
    text = read_text(path)
    with _errors_about(path):
        return _parse(text, repeats)


def read_text(path: Path) -> str:
    """The file, in whichever of YAML's encodings it has."""
    with _errors_about(path), path.open("rb") as file:
        content = file.read(MAX_CHARACTERS + 1)
        if len(content) > MAX_CHARACTERS:
            raise InputError(f"It is larger than the limit of {MAX_CHARACTERS:,} bytes.")
        return content.decode(str(yaml.reader.Reader(content).encoding)).removeprefix("\ufeff")


def checked(mapping: Any, kind: type[T], where: str, **given: Any) -> T:
    """The dataclass `kind`, from a mapping of its fields and from those that are `given` here."""
    with located(where):
        mapping = converted(mapping, dict[str, Any])
        types = {name: hint for name, hint in _field_types(kind).items() if name not in given}
        if strangers := [key for key in mapping if key not in types]:
            raise unknown("key", strangers[0], types)
    values = {}
    for key, value in mapping.items():
        with located(f"{where}, {key}"):
            values[key] = converted(value, types[key])
    return kind(**values, **given)


def converted(value: Any, kind: Any) -> Any:
    """The value as that type. A tuple may be written as one line, with commas."""
    info = inspect.type_info(kind)
    choices = info.types if isinstance(info, inspect.UnionType) else (info,)
    try:
        return msgspec.convert(_as_meant(value, choices), kind, strict=False)
    except msgspec.ValidationError:
        wanted = " or ".join(_in_words(c) for c in choices if not isinstance(c, inspect.NoneType))
        found = "nothing" if value is None else f"{value!r:.60}"
        raise InputError(f"expected {wanted}, but found {found}.") from None


def _as_meant(value: Any, choices: tuple[inspect.Type, ...]) -> Any:
    """Spellings that YAML has, and msgspec does not."""
    if isinstance(value, str):
        match choices[0]:
            case inspect.BoolType():
                return yaml.SafeLoader.bool_values.get(value.lower(), value)
            case inspect.IntType():
                return value.replace("_", "")
            case inspect.VarTupleType():
                return [part.strip() for part in value.split(",")]
    return value


def _in_words(kind: inspect.Type) -> str:
    match kind:
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType(ge=least):
            return "a whole number" + ("" if least is None else f" from {least} up")
        case inspect.FloatType(gt=bound):
            return "a number" + ("" if bound is None else f" above {bound:g}")
        case inspect.LiteralType(values=values):
            return " or ".join(map(repr, values))
        case inspect.CollectionType(item_type=inspect.AnyType() | inspect.StrType()):
            return "a list such as [a, b]"
        case inspect.CollectionType(item_type=item):
            return f"a list in which each is {_in_words(item)}"
        case inspect.DictType():
            return "`key: value` pairs"
    return "text"


def _field_types(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


@contextmanager
def _errors_about(path: Path) -> Iterator[None]:
    with located(str(path)):
        try:
            yield
        except OSError as error:
            raise InputError(f"Can't read it: {error.strerror}.") from error
        except (UnicodeError, yaml.reader.ReaderError) as error:
            raise InputError("This is not text in UTF-8 or UTF-16. Save it as UTF-8.") from error
        except yaml.MarkedYAMLError as error:
            problem = ", ".join(filter(None, (error.context, error.problem)))
            line = f" (line {error.problem_mark.line + 1})" if error.problem_mark else ""
            raise InputError(f"This is not valid YAML: {problem}{line}.") from error


@functools.lru_cache(maxsize=4)
def _parse(text: str, repeats: bool) -> Any:
    return _Loader(text, repeats).get_single_data()


class _Loader(yaml.SafeLoader):
    """Measures each node as it is composed, before anything follows its aliases."""

    def __init__(self, text: str, repeats: bool) -> None:
        super().__init__(text)
        self._repeats = repeats
        self._open_nodes = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}  # characters and depth

    def compose_node(self, parent: Any, index: Any) -> Any:
        line = self.peek_event().start_mark.line + 1
        self._open_nodes += 1
        _check_extent(0, self._open_nodes, line)
        is_alias = self.check_event(yaml.AliasEvent)
        node: Any = super().compose_node(parent, index)
        self._open_nodes -= 1
        if not is_alias:
            self._extents[node] = self._extent(node)
        elif node not in self._extents:
            raise InputError(f"The alias on line {line} stands inside its own anchor.")
        _check_extent(*self._extents[node], line)
        return node

    def _extent(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return len(node.value) + 1, 1
        children = node.value
        if isinstance(node, yaml.MappingNode):
            _check_keys(node, self._repeats)
            children = chain.from_iterable(children)
        extents = [(0, 0), *(self._extents[child] for child in children)]
        return 1 + sum(size for size, _ in extents), 1 + max(depth for _, depth in extents)


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def _check_extent(characters: int, depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"Line {line} is nested more than {MAX_DEPTH} levels deep.")
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"With its aliases written out, line {line} passes the limit of "
            f"{MAX_CHARACTERS:,} characters."
        )


def _check_keys(node: yaml.MappingNode, repeats: bool) -> None:
    lines: dict[str, int] = {}
    for key, _ in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"The key on line {line} is not a plain name.")
        if key.value in lines and not repeats:
            raise InputError(
                f"The key {key.value!r} is given twice, on lines {lines[key.value]} and {line}. "
                "Merge the two, or remove one."
            )
        lines[key.value] = line
