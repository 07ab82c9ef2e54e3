"""Crosses a plan with the command line's flags: which runs does this sweep ask for?"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from lmbench.data import catalog
from lmbench.errors import InputError, unknown
from lmbench.model.problems import PROBLEMS
from lmbench.runs.settings import (
    DEFAULT_TRIALS,
    PAPER_LOSSES,
    PAPER_OPTIMIZERS,
    setting_names,
)
from lmbench.runs.spec import RunSpec, make_spec
from lmbench.sweeps import names
from lmbench.sweeps.plan import Layer, Plan, Section
from lmbench.sweeps.planfile import located
from lmbench.sweeps.request import SweepRequest

DEFAULT_SEEDS = 3
MAX_RUNS = 200_000


@dataclass(frozen=True)
class PlannedRun:
    label: str | None
    spec: RunSpec


@dataclass(frozen=True)
class _Cell:
    """One pair on one data set, or one optimizer on one problem, in one group."""

    group: Section
    subject: str
    loss: str | None
    optimizer: str

    @property
    def setting_names(self) -> set[str]:
        return setting_names(self.loss, self.optimizer, problem=self.loss is None)


@dataclass(frozen=True)
class _Selection:
    """The names that the flags give. An empty list selects everything."""

    subjects: list[str]
    losses: list[str]
    optimizers: list[str]

    def selects(self, cell: _Cell) -> bool:
        named_problem = cell.loss is None and cell.subject in self.subjects
        return (
            (not self.subjects or cell.subject in self.subjects)
            and (not self.losses or cell.loss in self.losses or named_problem)
            and (not self.optimizers or cell.optimizer in self.optimizers)
        )


def expand(plan: Plan, request: SweepRequest) -> list[PlannedRun]:
    """Every run that is asked for, checked as far as it can be without the data."""
    selection = _Selection(
        names.subjects(request.datasets),
        names.losses(request.losses),
        names.optimizers(request.optimizers),
    )
    offered = _cells(_with_new_names(plan, selection), plan.groups)
    _check_plan_settings(plan, offered)
    cells = [cell for cell in offered if selection.selects(cell)]
    _check_selection(request, selection, cells, offered)
    _check_settings([Layer(axes={name: [] for name in request.settings})], cells)

    layers = [_merged(plan.top, cell) for cell in cells]
    plan_tunes = any(_tunes(_merged(plan.top, cell)) for cell in offered)
    layers = [_overridden(layer, request, plan_tunes) for layer in layers]
    grids = [_grid(cell, layer) for cell, layer in zip(cells, layers, strict=True)]
    total = sum(seeds * math.prod(map(len, axes.values())) for seeds, axes in grids)
    if total > MAX_RUNS:
        raise InputError(f"This sweep has {total:,} runs, and the limit is {MAX_RUNS:,}.")
    return [
        PlannedRun(cell.group.label or plan.top.label, spec)
        for cell, (seeds, axes) in zip(cells, grids, strict=True)
        for spec in _specs(cell, seeds, axes)
    ]


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


def _with_new_names(plan: Plan, selection: _Selection) -> Section:
    """The top level with its defaults filled in, and with the flags' names that no group has."""
    top = plan.top
    top = replace(
        top,
        subjects=top.subjects or list(catalog()),
        losses=top.losses or _distinct(loss for loss, _ in top.pairs) or list(PAPER_LOSSES),
        optimizers=top.optimizers or _distinct(o for _, o in top.pairs) or list(PAPER_OPTIMIZERS),
    )
    cells = _cells(top, plan.groups)
    subjects = _missing(selection.subjects, (cell.subject for cell in cells))
    losses = _missing(selection.losses, (cell.loss for cell in cells))
    optimizers = _missing(selection.optimizers, (cell.optimizer for cell in cells))
    new_pairs = [
        *itertools.product(losses, top.optimizers + optimizers),
        *itertools.product(top.losses, optimizers),
    ]
    return replace(
        top,
        subjects=top.subjects + subjects,
        losses=top.losses + losses,
        optimizers=top.optimizers + optimizers,
        pairs=top.pairs and top.pairs + new_pairs,
    )


def _missing(wanted: list[str], present: Iterable[str | None]) -> list[str]:
    found = set(present)
    return [name for name in wanted if name not in found]


def _cells(top: Section, groups: list[Section]) -> list[_Cell]:
    cells = []
    for group in groups:
        crossed = itertools.product(group.losses or top.losses, group.optimizers or top.optimizers)
        inherited = [] if group.losses or group.optimizers else top.pairs
        pairs = group.pairs or inherited or list(crossed)
        for subject in group.subjects or top.subjects:
            distinct = dict.fromkeys((None if subject in PROBLEMS else a, b) for a, b in pairs)
            cells += [_Cell(group, subject, loss, optimizer) for loss, optimizer in distinct]
    return cells


def _check_selection(
    request: SweepRequest, selection: _Selection, cells: list[_Cell], offered: list[_Cell]
) -> None:
    """Refuse a flag's name that would silently get no run."""
    flags = [
        ("--dataset", "subject", request.datasets, selection.subjects),
        ("--loss", "loss", request.losses, selection.losses),
        ("--opt", "optimizer", request.optimizers, selection.optimizers),
    ]
    for flag, attribute, typed, wanted in flags:
        idle = _missing(wanted, (getattr(cell, attribute) for cell in cells))
        if idle and (names.ALL not in typed or not cells):
            pairs = _distinct("/".join(filter(None, (c.loss, c.optimizer))) for c in offered)
            raise InputError(
                f"No run of this sweep matches {flag} {idle[0]} together with the other flags. "
                f"It has {', '.join(pairs)} on {', '.join(_distinct(c.subject for c in offered))}."
            )


def _check_plan_settings(plan: Plan, cells: list[_Cell]) -> None:
    _check_settings([plan.top.layer, *plan.top.per_dataset.values()], cells)
    for group in plan.groups:
        own_cells = [cell for cell in cells if cell.group is group]
        _check_settings([group.layer, *group.per_dataset.values()], own_cells)


def _check_settings(layers: Sequence[Layer], cells: list[_Cell]) -> None:
    """Each pair gets only the settings that it has, so one that no pair has is a mistake."""
    valid = set().union(*(cell.setting_names for cell in cells))
    for layer in layers:
        for name in layer.axes:
            if name not in valid:
                with located(layer.where):
                    raise unknown("setting for these losses and optimizers:", name, sorted(valid))


def _merged(top: Section, cell: _Cell) -> Layer:
    seeds, axes = None, {}
    for section in (top, cell.group):
        for layer in (section.layer, section.per_dataset.get(cell.subject, Layer())):
            seeds = layer.seeds or seeds
            axes.update(layer.axes)
    return Layer(seeds=seeds, axes=axes)


def _tunes(layer: Layer) -> bool:
    return any(layer.axes.get("trials", []))


def _overridden(layer: Layer, request: SweepRequest, plan_tunes: bool) -> Layer:
    axes = {name: [value] for name, value in request.settings.items()}
    if not _tunes(layer):
        if request.tune:
            axes.setdefault("trials", [DEFAULT_TRIALS])
        elif plan_tunes:
            axes.pop("trials", None)  # or a plan's "tuned" and "defaults" would be the same runs
    return Layer(seeds=request.seeds or layer.seeds, axes=layer.axes | axes)


def _grid(cell: _Cell, layer: Layer) -> tuple[int, dict[str, list[object]]]:
    own = cell.setting_names
    axes = {name: values for name, values in layer.axes.items() if name in own}
    return layer.seeds or DEFAULT_SEEDS, axes


def _specs(cell: _Cell, seeds: int, axes: dict[str, list[object]]) -> Iterator[RunSpec]:
    for values in itertools.product(*axes.values()):
        asked = dict(zip(axes, values, strict=True))
        with located(cell.group.layer.where):
            spec = make_spec(
                cell.subject, cell.loss, cell.optimizer, 0, asked, problem=cell.loss is None
            )
        yield from (replace(spec, seed=seed) for seed in range(seeds))
