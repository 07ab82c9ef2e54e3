"""Gives each slot of a sweep its seeds and settings, from the plan's levels and the flags."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from lmbench.errors import InputError, unknown
from lmbench.runs.settings import DEFAULT_TRIALS
from lmbench.runs.spec import RunSpec, make_spec
from lmbench.sweeps.lineup import Slot, check_selection, offered_slots, selection_of
from lmbench.sweeps.names import Unresolved, distinct
from lmbench.sweeps.plan import Layer, Plan, Rung, Section
from lmbench.sweeps.request import SweepRequest
from lmbench.yaml_file import located

DEFAULT_SEEDS = 3
MAX_RUNS = 200_000
REGRESSION_LOSS = "mse"


@dataclass(frozen=True)
class PlannedRuns:
    """A slot at one point of its grid, over all its seeds."""

    slot: Slot
    label: str | None
    asked: Mapping[str, object]
    seeds: int

    @property
    def rung(self) -> float | None:
        budget = self.asked.get("time_budget")
        return float(budget) if isinstance(budget, Rung) else None

    @cached_property
    def spec(self) -> RunSpec:
        """For seed 0. On a ladder, its time budget is still in units."""
        slot = self.slot
        asked = {"epochs": "unlimited", **self.asked} if self.rung else self.asked
        with located(slot.group.layer.where):
            return make_spec(
                slot.subject,
                slot.loss,
                slot.optimizer,
                0,
                asked,
                problem=slot.is_problem,
                trainer=slot.trainer,
            )


@dataclass(frozen=True)
class Matrix:
    runs: list[PlannedRuns]
    unresolved: list[Unresolved]
    baseline: str | None

    @property
    def metric(self) -> str | None:
        """For the report, which has one for each task: the first that is named."""
        return next(filter(None, (planned.spec.metric for planned in self.runs)), None)


def expand(plan: Plan, request: SweepRequest) -> Matrix:
    """Every run that is asked for, checked as far as it can be without the data."""
    selection = selection_of(request)
    offered = offered_slots(plan, selection)
    _check_plan_settings(plan, offered)
    slots = [slot for slot in offered if selection.selects(slot)]
    check_selection(request, selection, slots, offered)
    _check_settings([Layer(axes={name: [] for name in request.settings})], slots)

    plan_tunes = any(_tunes(_merged(plan.top, slot)) for slot in offered)
    layers = [_overridden(_merged(plan.top, slot), request, plan_tunes) for slot in slots]
    grids = [_grid(slot, layer) for slot, layer in zip(slots, layers, strict=True)]
    total = sum(seeds * math.prod(map(len, axes.values())) for seeds, axes in grids)
    if total > MAX_RUNS:
        raise InputError(f"This sweep has {total:,} runs, and the limit is {MAX_RUNS:,}.")
    runs = [
        PlannedRuns(
            slot, slot.group.label or plan.top.label, dict(zip(axes, values, strict=True)), seeds
        )
        for slot, (seeds, axes) in zip(slots, grids, strict=True)
        for values in itertools.product(*axes.values())
    ]
    subjects = [*selection.subjects, *(planned.spec.dataset for planned in runs)]
    return Matrix(
        [planned for planned in runs if not isinstance(planned.slot.subject, Unresolved)],
        [name for name in dict.fromkeys(subjects) if isinstance(name, Unresolved)],
        _baseline(plan, request, slots, offered),
    )


def _baseline(
    plan: Plan, request: SweepRequest, slots: list[Slot], offered: list[Slot]
) -> str | None:
    """The flag's or the plan's. Flags may narrow a plan to runs that its baseline is not among."""
    if not (baseline := request.baseline or plan.baseline):
        return None
    if baseline in _names_of(slots, plan):
        return baseline
    if not request.baseline and baseline in _names_of(offered, plan):
        return None
    raise unknown("baseline", baseline, _names_of(slots, plan))


def _names_of(slots: list[Slot], plan: Plan) -> list[str]:
    """Each entrant, alone and with its label. On a regression, a pair may come to train `mse`."""
    slots = slots + [replace(slot, loss=REGRESSION_LOSS) for slot in slots if slot.loss]
    labelled = [(slot.entrant, slot.group.label or plan.top.label) for slot in slots]
    return distinct(
        [
            *(name for name, _ in labelled),
            *(f"{name} ({label})" for name, label in labelled if label),
        ]
    )


def _check_plan_settings(plan: Plan, slots: list[Slot]) -> None:
    _check_settings([plan.top.layer, *plan.top.per_dataset.values()], slots)
    for group in plan.groups:
        own_slots = [slot for slot in slots if slot.group is group]
        _check_settings([group.layer, *group.per_dataset.values()], own_slots)


def _check_settings(layers: Iterable[Layer], slots: list[Slot]) -> None:
    """Each entrant gets only the settings that it has, so one that none has is a mistake."""
    valid = set().union(*(slot.setting_names for slot in slots))
    for layer in layers if slots else ():
        for name in layer.axes:
            if name not in valid:
                with located(layer.where):
                    raise unknown("setting for these entrants:", name, sorted(valid))


def _merged(top: Section, slot: Slot) -> Layer:
    seeds, axes = None, {}
    for section in (top, slot.group):
        for layer in (section.layer, section.per_dataset.get(slot.subject, Layer())):
            seeds = layer.seeds or seeds
            axes.update(layer.axes)
    return Layer(seeds=seeds, axes=axes)


def _tunes(layer: Layer) -> bool:
    return any(trials not in (None, 0, "0") for trials in layer.axes.get("trials", []))


def _overridden(layer: Layer, request: SweepRequest, plan_tunes: bool) -> Layer:
    axes = {name: [value] for name, value in request.settings.items()}
    if not _tunes(layer):
        if request.tune:
            axes.setdefault("trials", [DEFAULT_TRIALS])
        elif plan_tunes:
            axes.pop("trials", None)  # or a plan's "tuned" and "defaults" would be the same runs
    if "time_budget" in axes and _has_ladder(layer):
        layer.axes.setdefault("epochs", ["unlimited"])  # as on the ladder that it replaces
    return Layer(seeds=request.seeds or layer.seeds, axes=layer.axes | axes)


def _has_ladder(layer: Layer) -> bool:
    return any(isinstance(budget, Rung) for budget in layer.axes.get("time_budget", []))


def _grid(slot: Slot, layer: Layer) -> tuple[int, dict[str, list[object]]]:
    own = slot.setting_names
    if slot.is_problem and _has_ladder(layer):
        own.remove("time_budget")  # a problem has no table to scale it by
    axes = {name: values for name, values in layer.axes.items() if name in own}
    return layer.seeds or DEFAULT_SEEDS, axes
