"""One run in this process, as `lmbench run` and `lmbench.run` do it."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from lmbench.data import Dataset, catalog, dataset_from_frame, load_dataset
from lmbench.errors import InputError
from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS
from lmbench.results.folder import open_store, rescue
from lmbench.results.record import HistoryPoint, Record
from lmbench.runs.plugins import activate, read_plugin
from lmbench.runs.run import execute
from lmbench.runs.settings import DEFAULT_TRIALS
from lmbench.runs.spec import RunSpec, bind, make_spec
from lmbench.sweeps.names import spelling
from lmbench.sweeps.progress import Show, progress_line

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class RunRequest:
    dataset: str | None = None
    frame: "DataFrame | None" = None  # the data itself, which `dataset` then only names
    problem: str | None = None
    loss: str | None = None
    optimizer: str | None = None
    seed: int = 0
    tune: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    plugins: Sequence[Path] = ()
    out: Path | None = None


def run_single(request: RunRequest, messages: Console) -> Record:
    with redirect_stdout(sys.stderr):  # a plugin may print, and `--json` owns standard output
        activate([read_plugin(path) for path in request.plugins])
        spec, dataset = _checked(request)
        store = open_store(request.out) if request.out else None
        if dataset:
            describe_data(dataset, messages)
        with progress_line(messages) as show:
            record = execute(spec, dataset, on_epoch=lambda point: _show_epoch(show, spec, point))
    if store:
        try:
            store.append(record)
        except OSError as error:
            raise rescue(store, [record], error) from error
    return record


def describe_data(dataset: Dataset, messages: Console) -> None:
    """Say what was understood of any data but the bundled sets, before any time is spent on it."""
    entry = catalog().get(dataset.name)
    if entry is None or not entry.bundled:
        messages.print(dataset.name, style="bold")
        for line in dataset.summary:
            messages.print(f"  {line}")


def _checked(request: RunRequest) -> tuple[RunSpec, Dataset | None]:
    name = request.dataset or request.problem
    if name is None or (request.dataset and request.problem):
        raise InputError(
            f"Give either --dataset ({', '.join(catalog())}, a file or openml:ID) "
            f"or --problem ({', '.join(PROBLEMS)})."
        )
    is_problem = request.problem is not None or name in PROBLEMS
    if is_problem and request.loss:
        raise InputError("A problem is its own loss: leave out --loss.")
    if not is_problem and request.loss is None:
        raise InputError(f"Give --loss. Valid choices: {', '.join(LOSSES)}.")
    if request.optimizer is None:
        raise InputError(f"Give --opt. Valid choices: {', '.join(OPTIMIZERS)}.")
    asked = {"trials": DEFAULT_TRIALS, **request.settings} if request.tune else request.settings
    spec = make_spec(name, request.loss, request.optimizer, request.seed, asked, problem=is_problem)
    if is_problem:
        return spec, None
    if request.frame is None:
        dataset = load_dataset(spelling(name), spec.settings["target"])
    else:
        dataset = dataset_from_frame(request.frame, name, spec.settings["target"])
    return bind(spec, dataset), dataset


def _show_epoch(show: Show, spec: RunSpec, point: HistoryPoint) -> None:
    epochs, budget = spec.settings.get("epochs"), spec.settings.get("time_budget")
    by_epochs = point["epoch"] / epochs if isinstance(epochs, int | float) and epochs else 0
    by_time = point["cpu_seconds"] / budget if budget else 0
    parts = [f"epoch {point['epoch']:g}"]
    if point["train_loss"] is not None:
        parts.append(f"loss {point['train_loss']:.4g}")
    if point["test_accuracy"] is not None:
        parts.append(f"accuracy {point['test_accuracy']:.2%}")
    show(max(by_epochs, by_time), ", ".join([*parts, f"{point['cpu_seconds']:.2f} s CPU"]))
