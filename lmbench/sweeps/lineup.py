"""Crosses a plan with the names that the flags give: who runs on what, in which group?"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

from lmbench.data import catalog
from lmbench.errors import InputError
from lmbench.model.problems import PROBLEMS
from lmbench.runs.settings import PAPER_LOSSES, PAPER_OPTIMIZERS, setting_names
from lmbench.sweeps import names
from lmbench.sweeps.names import distinct
from lmbench.sweeps.plan import Layer, Plan, Section
from lmbench.sweeps.request import SweepRequest

NO_PAIRS = "none"  # as --opt


@dataclass(frozen=True)
class Slot:
    """One entrant on one data set, or one optimizer on one problem, in one group."""

    group: Section
    subject: str
    loss: str | None = None
    optimizer: str | None = None
    trainer: str | None = None

    @property
    def is_problem(self) -> bool:
        return self.subject in PROBLEMS

    @property
    def entrant(self) -> str:
        return "/".join(filter(None, (self.loss, self.optimizer, self.trainer)))

    @property
    def setting_names(self) -> set[str]:
        return setting_names(self.loss, self.optimizer, self.is_problem, self.trainer)


@dataclass(frozen=True)
class Selection:
    """The names that the flags give. An empty list selects everything."""

    subjects: list[str]
    losses: list[str]
    optimizers: list[str]
    trainers: list[str]
    has_pairs: bool

    def selects(self, slot: Slot) -> bool:
        if self.subjects and slot.subject not in self.subjects:
            return False
        if slot.trainer:
            narrowed = self.trainers or self.losses or self.optimizers
            return slot.trainer in self.trainers or not narrowed
        named_problem = slot.is_problem and slot.subject in self.subjects
        return (
            self.has_pairs
            and (not self.losses or slot.loss in self.losses or named_problem)
            and (not self.optimizers or slot.optimizer in self.optimizers)
        )


def selection_of(request: SweepRequest) -> Selection:
    has_pairs = list(request.optimizers) != [NO_PAIRS]
    return Selection(
        names.subjects(request.datasets),
        names.losses(request.losses),
        names.optimizers(request.optimizers) if has_pairs else [],
        names.trainers(request.trainers),
        has_pairs,
    )


def offered_slots(plan: Plan, selection: Selection) -> list[Slot]:
    """The plan's slots, with the flags' names that no group has added to its top level."""
    top = replace(plan.top, subjects=plan.top.subjects or list(catalog()))
    has_only_trainers = top.trainers and not top.names_pairs
    top = replace(
        top,
        losses=top.losses or distinct(loss for loss, _ in top.pairs) or list(PAPER_LOSSES),
        optimizers=top.optimizers or distinct(o for _, o in top.pairs) or list(PAPER_OPTIMIZERS),
    )
    top_has_pairs = bool(selection.losses or selection.optimizers or not has_only_trainers)
    slots = _slots(top, plan.groups, top_has_pairs)
    losses = _missing(selection.losses, (slot.loss for slot in slots))
    optimizers = _missing(selection.optimizers, (slot.optimizer for slot in slots))
    new_pairs = [
        *itertools.product(losses, top.optimizers + optimizers),
        *itertools.product(top.losses, optimizers),
    ]
    top = replace(
        top,
        subjects=top.subjects + _missing(selection.subjects, (slot.subject for slot in slots)),
        losses=top.losses + losses,
        optimizers=top.optimizers + optimizers,
        trainers=top.trainers + _missing(selection.trainers, (slot.trainer for slot in slots)),
        pairs=top.pairs and top.pairs + new_pairs,
    )
    return _slots(top, plan.groups, top_has_pairs)


def _missing(wanted: list[str], present: Iterable[str | None]) -> list[str]:
    found = set(present)
    return [name for name in wanted if name not in found]


def _slots(top: Section, groups: list[Section], top_has_pairs: bool) -> list[Slot]:
    if top.trainers and all(group.names_pairs or group.trainers for group in groups):
        groups = [*groups, Section(trainers=top.trainers, layer=Layer(top.layer.where))]
    slots = []
    for group in groups:
        inherits = not (group.names_pairs or group.trainers)
        pairs = _pairs(top, group) if group.names_pairs or (inherits and top_has_pairs) else []
        trainers = top.trainers if inherits else group.trainers
        for subject in group.subjects or top.subjects:
            if subject in PROBLEMS:
                slots += [Slot(group, subject, None, o) for o in distinct(o for _, o in pairs)]
            else:
                slots += [Slot(group, subject, *pair) for pair in dict.fromkeys(pairs)]
                slots += [Slot(group, subject, trainer=trainer) for trainer in trainers]
    return slots


def _pairs(top: Section, group: Section) -> list[tuple[str, str]]:
    crossed = itertools.product(group.losses or top.losses, group.optimizers or top.optimizers)
    return (group.pairs if group.names_pairs else top.pairs) or list(crossed)


def check_selection(
    request: SweepRequest, selection: Selection, slots: list[Slot], offered: list[Slot]
) -> None:
    """Refuse a flag's name that would silently get no run."""
    subjects = [name for name in selection.subjects if not isinstance(name, names.Unresolved)]
    if selection.subjects and not subjects:
        return
    flags = [
        ("--dataset", "subject", request.datasets, subjects),
        ("--loss", "loss", request.losses, selection.losses),
        ("--opt", "optimizer", request.optimizers, selection.optimizers),
        ("--trainer", "trainer", request.trainers, selection.trainers),
    ]
    if not selection.has_pairs and not slots:
        raise InputError(f"--opt {NO_PAIRS} leaves nothing to run. Give --trainer too.")
    for flag, attribute, typed, wanted in flags:
        idle = _missing(wanted, (getattr(slot, attribute) for slot in slots))
        if idle and (names.ALL not in typed or not slots):
            entrants = ", ".join(distinct(slot.entrant for slot in offered))
            raise InputError(
                f"No run of this sweep matches {flag} {idle[0]} together with the other flags. "
                f"It has {entrants} on {', '.join(distinct(slot.subject for slot in offered))}."
            )
