"""Runs users' Python files, which add losses, optimizers, trainers, metrics and splitters."""

import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from lmbench.data.prepare.splitters import SPLITTERS
from lmbench.errors import InputError
from lmbench.metrics import METRICS
from lmbench.model.checks import find_fault
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.plugin_source import Module, Plugin, read_plugin
from lmbench.trainers import TRAINERS

__all__ = ["Plugin", "activate", "definitions", "plugin_parts", "read_plugin"]

_REGISTRIES: dict[str, dict[str, Any]] = {
    "loss": LOSSES,
    "optimizer": OPTIMIZERS,
    "trainer": TRAINERS,
    "metric": METRICS,
    "splitter": SPLITTERS,
}


class _Importer(MetaPathFinder, Loader):
    """Imports the plug-ins' modules from the source that they carry, never from a file."""

    def __init__(self) -> None:
        self.modules: dict[str, Module] = {}
        self._displaced: dict[str, ModuleType] = {}

    def add(self, module: Module) -> None:
        known = self.modules.setdefault(module.name, module)
        if known != module:
            raise InputError(
                f"Two plug-ins import different modules named {module.name}: {known.file} and "
                f"{module.file}. Rename one."
            )
        if known is module and module.name in sys.modules:  # it may be from before an edit
            self._displaced[module.name] = sys.modules.pop(module.name)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def clear(self) -> None:
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._displaced)
        self.modules, self._displaced = {}, {}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        return spec_from_loader(name, self, is_package=self.modules[name].is_package)

    def exec_module(self, module: ModuleType) -> None:
        carried = self.modules[module.__name__]
        module.__file__ = carried.file
        if carried.is_package:  # for submodules whose names are only worked out as it runs
            module.__path__ = [str(Path(carried.file).parent)]
        exec(compile(carried.source, carried.file, "exec"), vars(module))


_importer = _Importer()
_active: list[Plugin] = []
_owners: dict[str, Plugin] = {}


def activate(plugins: Iterable[Plugin]) -> None:
    """Make these the plug-ins in force, in place of any earlier ones."""
    wanted = list(dict.fromkeys(plugins))
    if [(one, one.path) for one in wanted] == [(one, one.path) for one in _active]:
        return
    _deactivate()
    built_in = {kind: dict(registry) for kind, registry in _REGISTRIES.items()}
    try:
        _load_all(wanted)
    except BaseException:
        _deactivate()
        for kind, registry in _REGISTRIES.items():
            registry.clear()
            registry.update(built_in[kind])
        raise
    _active.extend(wanted)


def plugin_parts() -> dict[str, Plugin]:
    """The parts, such as `loss focal`, that the plug-ins in force have registered."""
    return _owners


def definitions() -> dict[str, Any]:
    """Every registered part, built in or not."""
    return {
        f"{kind} {name}": definition
        for kind, registry in _REGISTRIES.items()
        for name, definition in registry.items()
    }


def _deactivate() -> None:
    for part in _owners:
        kind, _, name = part.partition(" ")
        del _REGISTRIES[kind][name]
    _owners.clear()
    _active.clear()
    _importer.clear()


def _load_all(plugins: Sequence[Plugin]) -> None:
    for plugin in plugins:
        for module in plugin.modules:
            _importer.add(module)
    # A plug-in that another one imports runs once, under its own name, and first.
    imported = {module.source: name for name, module in _importer.modules.items()}
    order = sorted(plugins, key=lambda p: (0, len(p.modules)) if p.source in imported else (1, 0))
    for number, plugin in enumerate(order):
        name = imported.get(plugin.source, f"lmbench_plugin_{number}")
        if name not in _importer.modules:
            _importer.add(Module(name, plugin.source, False, plugin.file or plugin.name))
        _owners.update(dict.fromkeys(_load(plugin, name), plugin))


def _load(plugin: Plugin, module_name: str) -> list[str]:
    """Returns the parts that the plug-in added."""
    before = definitions()
    try:
        import_module(module_name)
        added = {part: new for part, new in definitions().items() if before.get(part) is not new}
        fault = next(_faults(added, before), None)
    except SystemExit as error:
        raise InputError(
            f"Plug-in {_place(plugin, error)}: it exits while it is imported ({error!r}). Put "
            'what should run only as a script under `if __name__ == "__main__":`.'
        ) from None
    except Exception as error:
        place = _place(plugin, error)
        raise InputError(f"Plug-in {place}: {type(error).__name__}: {error}") from None
    if fault:
        raise InputError(f"Plug-in {plugin.name}: {fault}.")
    return list(added)


def _faults(added: dict[str, Any], before: dict[str, Any]) -> Iterator[str]:
    if not added:
        yield f"it registers nothing: no {', no '.join(_REGISTRIES)}"
    for part, definition in added.items():
        kind, _, name = part.partition(" ")
        if part in before:
            yield f"the {kind} {name!r} exists already"
        if kind == "loss" and (fault := find_fault(definition)):
            yield f"in the loss {name!r}, {fault}"


def _place(plugin: Plugin, error: BaseException) -> str:
    """The last line of the user's own code that the error passed through."""
    files = {module.file for module in _importer.modules.values()}
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    if not own:
        return plugin.name
    name = Path(own[-1].filename).name
    within = "" if own[-1].filename in (plugin.file, plugin.name) else f", in {name}"
    return f"{plugin.name}{within}, line {own[-1].lineno}"
