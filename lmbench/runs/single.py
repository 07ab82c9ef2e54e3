"""One run in this process, as `lmbench run` and `lmbench.run` do it."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from lmbench.data import Dataset, Split, catalog, dataset_from_frame, load_dataset, prepare
from lmbench.errors import InputError
from lmbench.metrics import METRICS
from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import Settings
from lmbench.results.causes import other_data
from lmbench.results.descriptions import write_description
from lmbench.results.folder import open_store, rescue
from lmbench.results.record import HistoryPoint, Record
from lmbench.results.store import Store
from lmbench.runs.candidates import count_trials
from lmbench.runs.model import Model
from lmbench.runs.model_file import check_destination, save_model
from lmbench.runs.plugins import activate, read_plugin
from lmbench.runs.run import RunResult, carry_out
from lmbench.runs.settings import COMMON, DEFAULT_TRIALS, parse_settings, reading_of
from lmbench.runs.spec import (
    RunSpec,
    bind,
    checked_seed,
    dataset_spelling,
    make_spec,
    settled_split,
)
from lmbench.terminal import Show, cpu_time, printable, progress_line
from lmbench.trainers import TRAINERS
from lmbench.trainers.clock import Budget, clock_tick

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class RunRequest:
    dataset: str | None = None
    frame: "DataFrame | None" = None  # the data itself, which `dataset` then only names
    all_features: bool = False  # the frame came from an array, so no column is taken for an id
    problem: str | None = None
    loss: str | None = None
    optimizer: str | None = None
    trainer: str | None = None
    seed: int = 0
    tune: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    plugins: Sequence[Path] = ()
    out: Path | None = None
    save: Path | None = None


def run_single(request: RunRequest, messages: Console) -> RunResult:
    with redirect_stdout(sys.stderr):  # a plug-in may print, and `--json` owns standard output
        activate([read_plugin(path) for path in request.plugins])
        spec = _spec_of(request)
        if request.save:
            _check_savable(spec)
        dataset = None if spec.is_problem else _load(request, spec.settings)
        spec = bind(spec, dataset)
        store = open_store(request.out.expanduser()) if request.out else None
        if request.save:
            _check_model_path(request.save, store)
        if dataset:
            describe_data(dataset, messages)
        with progress_line(messages) as show:
            progress = _Progress(spec, show)
            result = carry_out(spec, dataset, on_epoch=progress.epoch, on_fit=progress.fit)
    if store:
        _keep(store, result.record, dataset, messages)
    if request.save:
        _save(request.save, result)
    return result


def understand(request: RunRequest) -> tuple[Dataset, Split]:
    """The data and the split that a run would have, whatever its entrant."""
    if request.dataset is None or request.dataset in PROBLEMS:
        raise InputError("Give the --dataset to describe.")
    asked = {name: value for name, value in request.settings.items() if name in COMMON}
    settings = parse_settings(COMMON, asked, "describe")
    dataset = _load(request, settings)
    split = settled_split(settings, dataset)
    return dataset, prepare(dataset, split=split, seed=checked_seed(request.seed), dtype="float32")


def describe_data(dataset: Dataset, messages: Console) -> None:
    """Say what was understood of any data but the bundled sets, before any time is spent on it."""
    entry = catalog().get(dataset.name)
    if entry is None or not entry.bundled:
        messages.print(printable(dataset.name), style="bold")
        for line in dataset.summary:
            messages.print(f"  {printable(line)}")


def _spec_of(request: RunRequest) -> RunSpec:
    name = request.dataset or request.problem
    if name is None or (request.dataset and request.problem):
        raise InputError(
            f"Give either --dataset ({', '.join(catalog())}, a file or openml:ID) "
            f"or --problem ({', '.join(PROBLEMS)})."
        )
    is_problem = request.problem is not None or name in PROBLEMS
    _check_entrant(request, is_problem)
    asked = {"trials": DEFAULT_TRIALS, **request.settings} if request.tune else request.settings
    pair = request.loss, request.optimizer
    return make_spec(name, *pair, request.seed, asked, problem=is_problem, trainer=request.trainer)


def _check_entrant(request: RunRequest, is_problem: bool) -> None:
    if request.trainer is not None:
        if is_problem:
            raise InputError("A problem has no rows for a trainer: give --opt.")
        if request.loss or request.optimizer:
            raise InputError("--trainer takes the place of --loss and --opt: leave those out.")
    elif is_problem and request.loss:
        raise InputError("A problem is its own loss: leave out --loss.")
    elif not is_problem and request.loss is None:
        instead = "" if request.optimizer else f" Or give --trainer: {', '.join(TRAINERS)}."
        raise InputError(f"Give --loss. Valid choices: {', '.join(LOSSES)}.{instead}")
    elif request.optimizer is None:
        raise InputError(f"Give --opt. Valid choices: {', '.join(OPTIMIZERS)}.")


def _load(request: RunRequest, settings: Settings) -> Dataset:
    name, reading = str(request.dataset), reading_of(settings)
    if request.frame is None:
        return load_dataset(dataset_spelling(name), reading)
    if request.all_features:
        named = {reading.target, reading.group, reading.time, *reading.drop}
        columns = enumerate(request.frame.columns, 1)
        reading = replace(reading, keep=tuple(c for n, c in columns if not {c, str(n)} & named))
    return dataset_from_frame(request.frame, name, reading)


def _keep(store: Store, record: Record, dataset: Dataset | None, messages: Console) -> None:
    try:
        if dataset:
            store.read_new()
            if notice := other_data(dataset.name, dataset.fingerprint, store.by_key):
                messages.print(notice)
            write_description(store.path.parent, dataset.fingerprint, dataset.description)
        store.append(record)
    except OSError as error:
        raise rescue(store, [record], error) from error


def _check_savable(spec: RunSpec) -> None:
    if spec.is_problem:
        raise InputError("A problem has no model to save: its solution is in the record.")
    if spec.trainer and not TRAINERS[spec.trainer].savable:
        savable = ", ".join(name for name, trainer in TRAINERS.items() if trainer.savable)
        raise InputError(
            f"A model of {spec.trainer} can't be saved: a model file holds plain weights, and no "
            f"pickle. Leave out --save, or use a loss and an optimizer, or one of {savable}."
        )


def _check_model_path(path: Path, store: Store | None) -> None:
    if store and path.expanduser().resolve() == store.path.resolve():
        raise InputError(f"{path} is where the records go. Give the model another name.")
    check_destination(path.expanduser())


def _save(path: Path, result: RunResult) -> None:
    dataset, split, trainer = result.dataset, result.split, result.trainer
    if dataset and split and trainer:
        weights = trainer.predictor(), trainer.log_probabilities
        model = Model(dataset.schema, split.preprocessor, *weights, result.record)
        save_model(path.expanduser(), model)


def saving_notice(path: Path, result: RunResult) -> str:
    if result.trainer is None:
        return f"Nothing was saved to {path}: the run's status is {result.record['status']}."
    command = shlex.join(["lmbench", "predict", str(path), "FILE"])
    return f"Saved the model to {path}. Use it with: {command}"


class _Progress:
    def __init__(self, spec: RunSpec, show: Show) -> None:
        self._budget = Budget.of(spec.settings)
        self._trials = count_trials(spec)
        self._fits = 0
        self._show = show

    def fit(self) -> None:
        self._fits += 1
        if self._trials:
            # The folds, and so the fits, are only known to the search: this nears the end.
            share = self._fits / (self._fits + self._trials)
            self._show(share, f"searching {self._trials:,} settings, fit {self._fits:,}")

    def epoch(self, point: HistoryPoint) -> None:
        if not point["epoch"]:
            return
        budget = self._budget
        parts = [f"epoch {point['epoch']:g}"]
        if point["train_loss"] is not None:
            parts.append(f"loss {point['train_loss']:.4g}")
        for name, score in (("accuracy", point["test_accuracy"]), ("rmse", point.get("test_rmse"))):
            if score is not None:
                parts.append(f"{METRICS[name].title} {METRICS[name].text(score)}")
        parts.append(f"{cpu_time(point['cpu_seconds'], clock_tick())} CPU")
        share = max(point["epoch"] / budget.epochs, point["cpu_seconds"] / budget.seconds)
        self._show(share, ", ".join(parts))
