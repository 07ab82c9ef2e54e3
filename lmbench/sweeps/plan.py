"""What a plan says. docs/sweeps.md describes the format."""

from dataclasses import dataclass, field
from pathlib import Path

from lmbench.errors import unknown
from lmbench.runs.plugins import Plugin


class Rung(float):
    """A time budget in units of its data set, as `ladder:` gives it."""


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
    trainers: list[str] = field(default_factory=list)
    layer: Layer = field(default_factory=Layer)
    per_dataset: dict[str, Layer] = field(default_factory=dict)

    @property
    def names_pairs(self) -> bool:
        return bool(self.pairs or self.losses or self.optimizers)


@dataclass(frozen=True)
class Plan:
    """Plan() is the plan of a bare `lmbench sweep`."""

    name: str | None = None
    text: str | None = None
    plugins: tuple[Plugin, ...] = ()
    top: Section = field(default_factory=Section)
    groups: list[Section] = field(default_factory=lambda: [Section()])
    paper_report: bool = False
    targets: dict[str, float] = field(default_factory=dict)
    baseline: str | None = None
    rerun: bool = False


def presets() -> dict[str, Path]:
    folder = Path(__file__).parents[1] / "presets"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def preset_path(name: str) -> Path:
    if name not in presets():
        raise unknown("preset", name, presets())
    return presets()[name]
