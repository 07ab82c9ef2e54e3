"""The published numbers, and the cells of the `paper` preset that answer to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from lmbench.metrics import METRICS
from lmbench.report.analysis.arrange import Results
from lmbench.report.analysis.grouping import Cell


class Role(NamedTuple):
    """A column of a paper's exhibit: a pair in one of the preset's groups."""

    pair: str
    label: str = "paper"
    multiclass: str | None = None

    @property
    def title(self) -> str:
        details = [d for d in (self.label, self.multiclass) if d and d != "paper"]
        return f"{self.pair} ({', '.join(details)})" if details else self.pair

    def is_played_by(self, cell: Cell) -> bool:
        named = (cell.method.entrant, cell.method.label) == (self.pair, self.label)
        return named and self.multiclass in (None, cell.settings.get("multiclass"))


LOSS_ROLES = tuple(map(Role, ("ce/sgd", "opt1/sgd", "opt2/lm", "opt3/lm", "opt4/lm")))
HINGE_ROLES = tuple(map(Role, ("hinge/sgd", "hinge/cg", "hinge/lbfgs", "hinge/lm")))
TUNED_SGD = Role("ce/sgd", "tuned")
EXTRA_LOSS_ROLES = (Role("opt1/lm"), TUNED_SGD)
EXTRA_HINGE_ROLES = (
    *(Role("hinge/lm", "full batch", scheme) for scheme in ("joint", "ova", "ovo")),
    Role("hinge-eq14/lm", "as printed"),
)
BFGS = Role("bfgs", "line search")
DESCENTS = (Role("gd", "line search"), Role("gd", "fixed rate"))


@dataclass(frozen=True)
class Published:
    figure: int | None = None
    size: str | None = None
    shape: Mapping[str, int | str] = field(default_factory=dict)
    accuracy: Mapping[str, float] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Subject:
    """A data set or a problem: our cells, and what was published about it."""

    column: str
    cells: Sequence[Cell]
    published: Published
    target: float | None  # of claim 1, fixed in the plan

    def all_in(self, role: Role) -> list[Cell]:
        return [cell for cell in self.cells if role.is_played_by(cell)]

    def cell(self, role: Role) -> Cell | None:
        return next(iter(self.all_in(role)), None)


@dataclass(frozen=True)
class Study:
    datasets: Sequence[Subject]  # in the paper's order
    problems: Sequence[Subject]


@cache
def _published() -> dict[str, Any]:
    return yaml.safe_load(files(__package__).joinpath("published.yaml").read_bytes())


def find_study(results: Results) -> Study:
    """Where sweeps with different settings share the folder, the newest one's cells come first."""
    known, accuracy = _published(), METRICS["accuracy"]
    targets = results.planned_targets(accuracy)
    age = {
        (run.key, run.label): index
        for index, manifest in enumerate(results.tally.manifests)
        for run in manifest.runs
    }
    datasets, problems = [], []
    for column, cells in results.columns.items():
        name = cells[0].dataset
        cells = sorted(cells, key=lambda cell: -_newest(cell, age))
        if cells[0].is_problem:
            published = Published(seconds=known["problems"].get(name, {}))
            problems.append(Subject(column, cells, published, None))
        elif cells[0].metric and cells[0].metric.task == accuracy.task:
            published = Published(**known["datasets"].get(name, {}))
            cells = [cell.under(accuracy) for cell in cells]
            datasets.append(Subject(column, cells, published, targets.get(name)))
    order = {name: index for index, name in enumerate(known["datasets"])}
    datasets.sort(key=lambda subject: order.get(subject.cells[0].dataset, len(order)))
    return Study(datasets, problems)


def _newest(cell: Cell, age: Mapping[tuple[str, str | None], int]) -> int:
    return max((age.get((run["key"], cell.method.label), -1) for run in cell.runs), default=-1)
