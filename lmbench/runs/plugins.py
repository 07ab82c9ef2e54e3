"""Users' Python files that add losses and optimizers."""

import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from lmbench.errors import InputError
from lmbench.model.checks import find_fault
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.results.identity import digest

_REGISTRIES: dict[str, dict[str, Any]] = {"loss": LOSSES, "optimizer": OPTIMIZERS}


@dataclass(frozen=True)
class Plugin:
    """Carries its source, so that a worker on another machine needs no file."""

    name: str
    source: str

    @property
    def path(self) -> str:
        return self.name

    @property
    def revision(self) -> str:
        return digest(self.source)


_active: list[Plugin] = []
_owners: dict[tuple[str, str | None], Plugin] = {}


def read_plugin(path: str | Path) -> Plugin:
    try:
        return Plugin(Path(path).name, decode_source(Path(path).read_bytes()))
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"Can't read the plug-in {path}: {error}") from None


def activate(plugins: Iterable[Plugin]) -> None:
    """Make these the plug-ins in force, in place of any earlier ones."""
    wanted = list(dict.fromkeys(plugins))
    if wanted == _active:
        return
    _active.clear()
    _unregister()
    try:
        for plugin in wanted:
            _load(plugin)
    except InputError:
        _unregister()
        raise
    _active.extend(wanted)


def plugin_parts() -> dict[str, Plugin]:
    """The parts, such as `loss focal`, that the plug-ins in force have registered."""
    return {f"{kind} {name}": plugin for (kind, name), plugin in _owners.items()}


def _unregister() -> None:
    for kind, name in _owners:
        del _REGISTRIES[kind][str(name)]
    _owners.clear()


def _load(plugin: Plugin) -> None:
    before = {kind: dict(registry) for kind, registry in _REGISTRIES.items()}
    try:
        added = _run_and_check(plugin, before)
    except InputError:
        for kind, registry in _REGISTRIES.items():
            registry.clear()
            registry.update(before[kind])
        raise
    _owners.update(dict.fromkeys(added, plugin))


def _run_and_check(plugin: Plugin, before: dict[str, dict[str, Any]]) -> list[tuple[str, str]]:
    module = ModuleType(f"lmbench_plugin_{len(_owners)}")
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    try:
        exec(compile(plugin.source, plugin.name, "exec"), vars(module))
        added = [
            (kind, name)
            for kind, registry in _REGISTRIES.items()
            for name, definition in registry.items()
            if before[kind].get(name) is not definition
        ]
        faults = [
            f"the {kind} {name!r} exists already" for kind, name in added if name in before[kind]
        ]
        faults += [
            f"in the loss {name!r}, {fault}"
            for kind, name in added
            if kind == "loss" and (fault := find_fault(LOSSES[name]))
        ]
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == plugin.name]
        place = plugin.name + "".join(lines[-1:])
        raise InputError(f"Plug-in {place}: {type(error).__name__}: {error}") from None
    if not added:
        faults.append("it uses neither @register_loss nor @register_optimizer")
    if faults:
        raise InputError(f"Plug-in {plugin.name}: {faults[0]}.")
    return added
