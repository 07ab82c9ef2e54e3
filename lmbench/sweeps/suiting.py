"""Keeps, of the runs that are planned on a data set, what suits its task."""

from collections.abc import Collection
from dataclasses import replace

from lmbench.metrics import CLASSIFY, METRICS, REGRESS
from lmbench.runs.settings import PAPER_LOSSES, TASK_ONLY
from lmbench.runs.spec import suits
from lmbench.sweeps.matrix import REGRESSION_LOSS, PlannedRuns

DEFAULT_LOSSES = {CLASSIFY: PAPER_LOSSES, REGRESS: (REGRESSION_LOSS,)}


def lacks_a_loss(runs: list[PlannedRuns], task: str) -> bool:
    pairs = [planned for planned in runs if planned.slot.loss]
    return bool(pairs) and not any(suits(planned.spec, task) for planned in pairs)


def with_default_losses(runs: list[PlannedRuns], task: str) -> list[PlannedRuns]:
    return [
        replace(planned, slot=replace(planned.slot, loss=loss))
        for planned in runs
        for loss in (DEFAULT_LOSSES[task] if planned.slot.loss else [None])
    ]


def suited(runs: list[PlannedRuns], task: str, insisted: Collection[str]) -> list[PlannedRuns]:
    """Without the entrants and settings of the other task, but for the `insisted` settings."""
    trimmed = [
        replace(planned, asked=_suited_settings(planned, task, insisted)) for planned in runs
    ]
    return [planned for planned in trimmed if suits(planned.spec, task)]


def _suited_settings(
    planned: PlannedRuns, task: str, insisted: Collection[str]
) -> dict[str, object]:
    metric = METRICS.get(str(planned.asked.get("metric")).strip().lower())
    tasks = TASK_ONLY | {"metric": metric.task if metric else task}
    own = planned.slot.setting_names
    return {
        name: value
        for name, value in planned.asked.items()
        if name in own and (name in insisted or tasks.get(name, task) == task)
    }
