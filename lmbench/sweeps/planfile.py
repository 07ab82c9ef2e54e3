"""Reads a plan's file, and names any mistake by its key."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from lmbench.errors import InputError
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.plugins import Plugin, activate, read_plugin
from lmbench.runs.settings import DEFAULT_TRIALS, setting_names
from lmbench.sweeps import names
from lmbench.sweeps.plan import Layer, Plan, Rung, Section
from lmbench.yaml_file import checked, converted, located, read_text, read_yaml

T = TypeVar("T")

_NOT_EMPTY = Meta(min_length=1)
_Items = Annotated[list[Any], _NOT_EMPTY]
_Names = Annotated[list[str], _NOT_EMPTY] | Annotated[str, _NOT_EMPTY]
_Positive = Annotated[float, Meta(gt=0, le=1e300)]


@dataclass(frozen=True)
class _LayerKeys:
    seeds: Annotated[int, Meta(ge=1)] | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, Any] = field(default_factory=dict)
    ladder: Annotated[tuple[_Positive, ...], _NOT_EMPTY] = ()
    tune: bool | None = None
    trials: Annotated[int, Meta(ge=0)] | None = None


@dataclass(frozen=True)
class _SectionKeys(_LayerKeys):
    datasets: _Names = ""
    problems: _Names = ""
    pairs: _Names = ""
    losses: _Names = ""
    optimizers: _Names = ""
    trainers: _Names = ""
    per_dataset: dict[str, Any] = field(default_factory=dict)
    label: str | None = None


@dataclass(frozen=True)
class _PlanKeys(_SectionKeys):
    name: str | None = None
    plugins: _Names = ""
    groups: _Items = field(default_factory=list)
    report: dict[str, Any] = field(default_factory=dict)
    metric: str | None = None
    baseline: str | None = None
    rerun: bool = False


@dataclass(frozen=True)
class _ReportKeys:
    paper: bool = False
    targets: dict[str, Any] = field(default_factory=dict)


def read_plan(path: Path, extra_plugins: tuple[Plugin, ...] = ()) -> Plan:
    """Read and check a plan. Its plug-ins are activated first, since it may use their names."""
    reader, where = _Reader(path.parent), str(path)
    keys = _keys(read_yaml(path), _PlanKeys, where)
    own = reader.listed(keys.plugins, f"{where}, plugins", reader.plugins)
    plugins = tuple(dict.fromkeys([*own, *extra_plugins]))
    activate(plugins)
    top = reader.section(keys, where)
    places = [f"{where}, groups[{index}]" for index in range(len(keys.groups))]
    groups = [
        reader.section(_keys(group, _SectionKeys, place), place)
        for group, place in zip(keys.groups, places, strict=True)
    ]
    report = checked(keys.report, _ReportKeys, f"{where}, report")
    targets = reader.by_subject(report.targets, f"{where}, report, targets", _target)
    reader.refuse_misspelt_keys()
    return Plan(
        name=keys.name,
        text=read_text(path),
        plugins=plugins,
        top=top,
        groups=groups or [Section(layer=Layer(where))],
        paper_report=report.paper,
        targets=targets,
        baseline=keys.baseline,
        rerun=keys.rerun,
    )


def _keys(mapping: Any, kind: type[T], where: str) -> T:
    own = {key.name for key in fields(kind)}  # type: ignore[arg-type]
    for key in mapping if isinstance(mapping, dict) else ():
        if key not in own and _is_setting(key):
            raise InputError(f"{where}: {key!r} is a setting. Put it under `settings:`.")
    return checked(mapping, kind, where)


def _is_setting(name: str) -> bool:
    return any(name in setting_names(loss, opt) for loss in LOSSES for opt in OPTIMIZERS)


def _target(value: Any, where: str) -> float:
    with located(where):
        return converted(value, _Positive)


class _Reader:
    """Finds files from the plan's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listed_subjects: set[str] = set()
        self._unresolved_keys: dict[names.Unresolved, str] = {}  # and where each stands

    def section(self, keys: _SectionKeys, where: str) -> Section:
        if keys.pairs and (keys.losses or keys.optimizers):
            raise InputError(
                f"{where}: give either `pairs`, or `losses` and `optimizers`, not both."
            )
        datasets = self.listed(keys.datasets, f"{where}, datasets", self._subjects)
        self._listed_subjects.update(datasets)
        return Section(
            label=keys.label,
            subjects=datasets + self.listed(keys.problems, f"{where}, problems", names.problems),
            pairs=self.listed(keys.pairs, f"{where}, pairs", names.pairs),
            losses=self.listed(keys.losses, f"{where}, losses", names.losses),
            optimizers=self.listed(keys.optimizers, f"{where}, optimizers", names.optimizers),
            trainers=self.listed(keys.trainers, f"{where}, trainers", names.trainers),
            layer=self._layer(keys, where),
            per_dataset=self.by_subject(
                keys.per_dataset,
                f"{where}, per_dataset",
                lambda value, place: self._layer(_keys(value, _LayerKeys, place), place),
            ),
        )

    def listed(self, given: _Names, where: str, check: Callable[[list[str]], list[T]]) -> list[T]:
        """From a list of names, or from one line of them with commas between."""
        if not given:
            return []
        with located(where):
            if isinstance(given, str):
                given = converted(names.split_names(given, self._folder), _Items)
            return check(list(given))

    def plugins(self, files: list[str]) -> list[Plugin]:
        return [read_plugin(self._file(name)) for name in files]

    def by_subject(
        self, mapping: dict[str, Any], where: str, read: Callable[[Any, str], T]
    ) -> dict[str, T]:
        found: dict[str, T] = {}
        for name, value in mapping.items():
            place = f"{where}, {name}"
            subjects = self._subjects([name])
            self._unresolved_keys |= {s: place for s in subjects if isinstance(s, names.Unresolved)}
            found |= dict.fromkeys(subjects, read(value, place))
        return found

    def refuse_misspelt_keys(self) -> None:
        """Their settings would silently apply to nothing."""
        for name, where in self._unresolved_keys.items():
            if name not in self._listed_subjects and isinstance(name.error, InputError):
                raise InputError(f"{where}: {name.error}")

    def _subjects(self, given: list[str]) -> list[str]:
        return names.subjects(given, self._folder)

    def _file(self, name: str) -> Path:
        return self._folder / os.path.expanduser(name)  # noqa: PTH111 (never raises)

    def _layer(self, keys: _LayerKeys, where: str) -> Layer:
        axes: dict[str, list[object]] = {name: [value] for name, value in keys.settings.items()}
        if isinstance(keys, _PlanKeys) and keys.metric:
            axes["metric"] = [keys.metric]
        if keys.tune is not None:
            axes["trials"] = [DEFAULT_TRIALS if keys.tune else 0]
        if keys.trials is not None:
            if keys.tune is False:
                raise InputError(
                    f"{where}: `trials` turns tuning on, but `tune: false` turns it off."
                )
            axes["trials"] = [keys.trials]
        for name, values in keys.grid.items():
            with located(f"{where}, grid, {name}"):
                axes[name] = converted(values, _Items)
        if keys.ladder:
            if "time_budget" in axes:
                raise InputError(f"{where}: give either `ladder` or `time_budget`, not both.")
            axes["time_budget"] = [Rung(units) for units in keys.ladder]
        if "test" in axes:
            axes["test"] = [
                str(self._file(name)) if isinstance(name, str) else name for name in axes["test"]
            ]
        return Layer(where, keys.seeds, axes)
