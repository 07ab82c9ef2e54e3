"""One run, as it was asked for."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from lmbench.data import Dataset, catalog, check_split
from lmbench.errors import InputError, unknown
from lmbench.metrics import CLASSIFY, METRICS, REGRESS, metric_for
from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.options import Option, Settings
from lmbench.results.identity import is_searched
from lmbench.runs.settings import SEARCH, TASK_ONLY, options_of, parse_settings
from lmbench.trainers import TRAINERS
from lmbench.trainers.base import DEFAULT_EPOCHS
from lmbench.trainers.multiclass import count_members

MOST_SEED = 2**32 - 1
MOST_MEMBERS = 5000  # one-vs-one on 100 classes
_TASK_NAMES = {CLASSIFY: "classification", REGRESS: "regression"}


@dataclass(frozen=True)
class RunSpec:
    dataset: str  # or the problem's name
    loss: str | None  # None for a problem and for a trainer
    optimizer: str | None  # None for a trainer
    seed: int
    settings: dict[str, Any]
    trainer: str | None = None
    # The metric to show. Unless a search selects by it, it is no part of the run's identity.
    metric: str | None = field(default=None, compare=False)

    @property
    def is_problem(self) -> bool:
        return self.loss is None and self.trainer is None

    @property
    def entrant(self) -> str:
        return self.trainer or "/".join(filter(None, (self.loss, self.optimizer)))

    @property
    def options(self) -> dict[str, Option]:
        return options_of(self.loss, self.optimizer, self.is_problem, self.trainer)

    @property
    def shared_search(self) -> str | None:
        """The same for all runs that share one search."""
        if not self.settings.get("search_once"):
            return None
        return json.dumps([self.dataset, self.entrant, self.settings], sort_keys=True)


def dataset_spelling(name: str, folder: Path = Path()) -> str:
    """One name for a file however it is typed: relative if it is below the working folder."""
    path = Path(os.path.abspath(folder / os.path.expanduser(name)))  # noqa: PTH100, PTH111
    if name in catalog() or not (path.suffix or os.path.isfile(path)):  # noqa: PTH113
        return name
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def make_spec(
    dataset: str,
    loss: str | None,
    optimizer: str | None,
    seed: int,
    asked: Mapping[str, object],
    *,
    problem: bool = False,
    trainer: str | None = None,
) -> RunSpec:
    """Refuses whatever is wrong that can be seen without the data."""
    if problem and dataset not in PROBLEMS:
        raise unknown("problem", dataset, PROBLEMS)
    seed = checked_seed(seed)
    owner = trainer or f"{dataset if problem else loss} × {optimizer}"
    settings = parse_settings(options_of(loss, optimizer, problem, trainer), asked, owner)
    if settings["epochs"] == "auto":
        usual = TRAINERS[trainer].default_epochs if trainer else DEFAULT_EPOCHS
        settings["epochs"] = PROBLEMS[dataset].iterations if problem else usual
    metric = settings.get("metric")
    if not problem and not is_searched(settings):
        # They change nothing, so they must not make it another run.
        settings.update({name: option.default for name, option in SEARCH.items()})
    if settings.get("test"):
        settings["test"] = dataset_spelling(settings["test"])
    spec = RunSpec(dataset, None if problem else loss, optimizer, seed, settings, trainer, metric)
    _check_epochs(spec)
    return spec


def checked_seed(seed: object) -> int:
    if not (isinstance(seed, Integral) and 0 <= int(seed) <= MOST_SEED):
        raise InputError(f"The seed must be a whole number from 0 to {MOST_SEED:,}, not {seed!r}.")
    return int(seed)


def _check_epochs(spec: RunSpec) -> None:
    epochs = spec.settings["epochs"]
    if epochs == "unlimited" and not spec.settings["time_budget"]:
        raise InputError("Unlimited epochs need a --time-budget.")
    if not isinstance(epochs, float):
        return
    if spec.trainer and not TRAINERS[spec.trainer].partial_epochs:
        cause = f"{spec.trainer} can't stop within an epoch"
    elif not spec.trainer and spec.settings.get("batch_size", "full") == "full":
        cause = f"An epoch of full-batch {spec.optimizer} is one step"
    else:
        return
    raise InputError(f"{cause}, so epochs must be a whole number, not {epochs}.")


def suits(spec: RunSpec, task: str) -> bool:
    """Whether the entrant can be trained for that task."""
    if spec.trainer:
        return task in TRAINERS[spec.trainer].tasks
    return spec.loss is not None and LOSSES[spec.loss].task == task


def bind(spec: RunSpec, dataset: Dataset | None) -> RunSpec:
    """Settle what the data decides, and refuse what doesn't suit it."""
    if dataset is None:
        return spec
    _check_task(spec, dataset)
    metric = metric_for(spec.metric, dataset.task).name
    _check_ensemble(spec, dataset)
    split = settled_split(spec.settings, dataset)
    settings = {**spec.settings, "task": dataset.task, "split": split}
    if is_searched(settings):
        settings["metric"] = metric
    return replace(spec, dataset=dataset.name, settings=settings, metric=metric)


def _check_task(spec: RunSpec, dataset: Dataset) -> None:
    task = dataset.task
    fact = f"{dataset.name} is read as a {_TASK_NAMES[task]} task"
    other = f"give --task {CLASSIFY if task == REGRESS else REGRESS}"
    if not suits(spec, task):
        if spec.trainer:
            raise InputError(f"{fact}, which the trainer {spec.trainer} doesn't do.")
        losses = ", ".join(name for name, loss in LOSSES.items() if loss.task == task)
        raise InputError(
            f"{fact}, which the loss {spec.loss} doesn't suit. Use one of {losses}, or {other}."
        )
    if spec.metric and METRICS[spec.metric].task != task:
        metrics = ", ".join(name for name, metric in METRICS.items() if metric.task == task)
        raise InputError(
            f"{fact}, which {spec.metric} doesn't measure. Use one of {metrics}, or {other}."
        )
    for name in TASK_ONLY.keys() & spec.settings.keys():
        if task != TASK_ONLY[name] and spec.settings[name] != spec.options[name].default:
            raise InputError(f"{fact}, which has no classes: leave out {name}.")


def _check_ensemble(spec: RunSpec, dataset: Dataset) -> None:
    n_classes = len(dataset.classes)
    if spec.settings.get("multiclass") != "ovo":
        return
    if (members := count_members("ovo", n_classes)) > MOST_MEMBERS:
        raise InputError(
            f"One-vs-one on the {n_classes:,} classes of {dataset.name} takes {members:,} "
            f"networks, and the limit is {MOST_MEMBERS:,}. Use --multiclass joint or ova."
        )


def settled_split(settings: Settings, dataset: Dataset) -> float | str:
    split = dataset.default_split if settings["split"] == "auto" else settings["split"]
    check_split(dataset, split)
    if settings["search_once"] and not isinstance(split, str):
        raise InputError(
            "search_once needs --split official or time:COLUMN: with random splits, the rows of "
            "seed 0's search would be test rows of the other seeds."
        )
    return split
