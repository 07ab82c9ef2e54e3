"""What a plan says. docs/sweeps.md describes the format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from lmbench.errors import InputError, unknown
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.plugins import Plugin, activate, read_plugin
from lmbench.runs.settings import DEFAULT_TRIALS, setting_names
from lmbench.sweeps import names
from lmbench.sweeps.planfile import Entry, located, read_yaml

T = TypeVar("T")

LAYER_KEYS = ("seeds", "settings", "grid", "tune", "trials")
SECTION_KEYS = (
    *("datasets", "problems", "pairs", "losses", "optimizers", "per_dataset", "label"),
    *LAYER_KEYS,
)
PLAN_KEYS = ("name", "plugins", "report", "groups", *SECTION_KEYS)


@dataclass(frozen=True)
class Layer:
    """Seeds and settings at one level of precedence. A plain setting is an axis of one value."""

    where: str = ""
    seeds: int | None = None
    axes: dict[str, list[object]] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """The top level of a plan, or one of its groups. An empty list was not given."""

    label: str | None = None
    subjects: list[str] = field(default_factory=list)  # data sets and problems
    pairs: list[tuple[str, str]] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)
    optimizers: list[str] = field(default_factory=list)
    layer: Layer = field(default_factory=Layer)
    per_dataset: dict[str, Layer] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """Plan() is the plan of a bare `lmbench sweep`."""

    name: str | None = None
    plugins: tuple[Plugin, ...] = ()
    top: Section = field(default_factory=Section)
    groups: list[Section] = field(default_factory=lambda: [Section()])
    paper_report: bool = False
    targets: dict[str, float] = field(default_factory=dict)


def presets() -> dict[str, Path]:
    folder = Path(__file__).parents[1] / "presets"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def preset_path(name: str) -> Path:
    if name not in presets():
        raise unknown("preset", name, presets())
    return presets()[name]


def read_plan(path: Path, extra_plugins: tuple[Plugin, ...] = ()) -> Plan:
    """Read and check a plan. Its plugins are activated first, since it may use their names."""
    entries = _keys(read_yaml(path), PLAN_KEYS)
    own = _listed(entries, "plugins", lambda files: [read_plugin(path.parent / f) for f in files])
    plugins = tuple(dict.fromkeys([*own, *extra_plugins]))
    activate(plugins)
    groups = entries["groups"].items() if "groups" in entries else []
    report = entries["report"].mapping(("paper", "targets")) if "report" in entries else {}
    return Plan(
        name=entries["name"].text() if "name" in entries else None,
        plugins=plugins,
        top=_section(entries, str(path)),
        groups=[_section(_keys(group, SECTION_KEYS), group.where) for group in groups]
        or [Section(layer=Layer(str(path)))],
        paper_report="paper" in report and report["paper"].flag(),
        targets=_by_subject(report.get("targets"), _accuracy),
    )


def _keys(entry: Entry, valid: tuple[str, ...]) -> dict[str, Entry]:
    for key in entry.mapping():
        if key not in valid and _is_setting(key):
            raise InputError(f"{entry.where}: {key!r} is a setting. Put it under `settings:`.")
    return entry.mapping(valid)


def _is_setting(name: str) -> bool:
    return any(name in setting_names(loss, opt) for loss in LOSSES for opt in OPTIMIZERS)


def _listed(entries: dict[str, Entry], key: str, check: Callable[[list[str]], list[T]]) -> list[T]:
    if key not in entries:
        return []
    given = entries[key].names()
    with located(entries[key].where):
        return check(given)


def _section(entries: dict[str, Entry], where: str) -> Section:
    if "pairs" in entries and ("losses" in entries or "optimizers" in entries):
        raise InputError(f"{where}: give either `pairs`, or `losses` and `optimizers`, not both.")
    datasets = _listed(
        entries, "datasets", lambda given: names.subjects(given, entries["datasets"].file.parent)
    )
    return Section(
        label=entries["label"].text() if "label" in entries else None,
        subjects=datasets + _listed(entries, "problems", names.problems),
        pairs=_listed(entries, "pairs", names.pairs),
        losses=_listed(entries, "losses", names.losses),
        optimizers=_listed(entries, "optimizers", names.optimizers),
        layer=_layer(entries, where),
        per_dataset=_by_subject(
            entries.get("per_dataset"), lambda entry: _layer(_keys(entry, LAYER_KEYS), entry.where)
        ),
    )


def _layer(entries: dict[str, Entry], where: str) -> Layer:
    axes: dict[str, list[object]] = {}
    if "settings" in entries:
        axes |= {name: [entry.value] for name, entry in entries["settings"].mapping().items()}
    if "tune" in entries:
        axes["trials"] = [DEFAULT_TRIALS if entries["tune"].flag() else 0]
    if "trials" in entries:
        if axes.get("trials") == [0]:
            raise InputError(f"{where}: `trials` turns tuning on, but `tune: false` turns it off.")
        axes["trials"] = [entries["trials"].count(least=0)]
    if "grid" in entries:
        for name, entry in entries["grid"].mapping().items():
            axes[name] = [item.value for item in entry.items()]
    seeds = entries["seeds"].count(least=1) if "seeds" in entries else None
    return Layer(where, seeds, axes)


def _by_subject(entry: Entry | None, read: Callable[[Entry], T]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, value in (entry.mapping() if entry else {}).items():
        with located(value.where):
            subjects = names.subjects([name], value.file.parent)
        found |= dict.fromkeys(subjects, read(value))
    return found


def _accuracy(entry: Entry) -> float:
    if type(entry.value) not in (int, float) or not 0 < entry.value <= 1:
        raise entry.expected("an accuracy between 0 and 1")
    return float(entry.value)
