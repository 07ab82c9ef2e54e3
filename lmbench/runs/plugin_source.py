"""A plug-in as a value: its source, and that of the modules that it imports from beside it."""

import ast
import io
import site
import sys
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.machinery import PathFinder
from importlib.util import decode_source
from pathlib import Path

from lmbench.errors import InputError
from lmbench.results.identity import digest


@dataclass(frozen=True)
class Module:
    name: str  # as it is imported
    source: str
    is_package: bool
    file: str = field(compare=False)


@dataclass(frozen=True)
class Plugin:
    """Carries all its source, so that a worker on another machine needs no file."""

    name: str
    source: str
    modules: tuple[Module, ...] = ()
    path: str = field(default="", compare=False)  # as it was typed
    file: str = field(default="", compare=False)

    @cached_property
    def revision(self) -> str:
        """A hash of the code, comments and blank lines aside."""
        return digest([_bare(self.source), *(_bare(module.source) for module in self.modules)])


def read_plugin(path: str | Path) -> Plugin:
    file = Path(path).expanduser().resolve()
    source, tree = _read(file, str(path))
    modules: dict[str, Module] = {}
    wanted = list(_imports(tree, package=""))
    while wanted:
        name = wanted.pop()
        if name not in modules and (found := _beside(file.parent, name)):
            is_package = found.name == "__init__.py"
            shown = str(Path(path).parent / found.relative_to(file.parent))
            text, tree = _read(found, shown) if found.exists() else ("", ast.parse(""))
            modules[name] = Module(name, text, is_package, str(found))
            parent = name.rpartition(".")[0]
            wanted += [parent, *_imports(tree, name if is_package else parent)]
    beside = tuple(modules[name] for name in sorted(modules))
    return Plugin(Path(path).name, source, beside, str(path), str(file))


def _read(file: Path, shown: str) -> tuple[str, ast.Module]:
    try:
        source = decode_source(file.read_bytes())
        return source, ast.parse(source)
    except OSError as error:
        raise InputError(f"Can't read the plug-in {shown}: {error.strerror}.") from None
    except SyntaxError as error:
        place = f"{shown}, line {error.lineno}" if error.lineno else shown
        raise InputError(f"Plug-in {place}: SyntaxError: {error.msg}") from None
    except ValueError as error:
        raise InputError(f"Can't read the plug-in {shown}: {error}") from None


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Every name that may be a module which this code imports, inside functions too."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level):
                parent = package.rsplit(".", level - 1)[0] if level else ""
                yield (base := ".".join(filter(None, [parent, module])))
                yield from (f"{base}.{alias.name}" for alias in aliases)
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name))],
            ):
                yield name


def _beside(folder: Path, name: str) -> Path | None:
    """The module's file in the folder, unless the name is that of an installed module."""
    top, *_ = parts = name.split(".")
    if not all(map(str.isidentifier, parts)) or top in {*sys.stdlib_module_names, "lmbench"}:
        return None
    place = folder.joinpath(*parts)
    package, module = place / "__init__.py", place.with_suffix(".py")
    found = module if module.is_file() and not package.is_file() else package
    if not (found.is_file() or place.is_dir()):
        return None
    # These two folders may be on the path, but what they hold is not installed.
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() not in (folder, Path.cwd())]
    return None if PathFinder.find_spec(top, [*elsewhere, *site.getsitepackages()]) else found


def _bare(source: str) -> list[str]:
    """Lines within a string have no token that ends them, so they stay as they are."""
    ends: dict[int, int] = {}
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type in (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE):
            ends.setdefault(*token.start)
    kept = []
    for number, line in enumerate(source.rstrip("\n").split("\n"), start=1):
        if number not in ends:
            kept.append(line)
        elif code := line[: ends[number]].rstrip():
            kept.append(code)
    return kept
