"""Carry out one run and fill in its record."""

from collections.abc import Callable
from time import perf_counter

import numpy as np
import psutil

from lmbench.data import Dataset
from lmbench.errors import DataUnavailable, InputError
from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS
from lmbench.results.record import HistoryPoint, Record, Search, now, unfinished
from lmbench.runs.cost import memory_bytes
from lmbench.runs.search import hidden_sizes, run_search, start_fit
from lmbench.runs.settings import is_searched
from lmbench.runs.spec import RunSpec
from lmbench.trainers.clock import Checkpoint
from lmbench.trainers.fit import why_incompatible
from lmbench.trainers.loop import Training
from lmbench.trainers.threads import blas_threads

Watcher = Callable[[HistoryPoint], None]

# A problem is solved again and again for this long, and the mean time is recorded.
PROBLEM_SECONDS = 0.05
# A problem's history has every iteration up to this many, and then one in this many.
PROBLEM_HISTORY = 100


def execute(
    spec: RunSpec,
    dataset: Dataset | None,
    *,
    search: Search | None = None,
    workers: int = 1,
    on_epoch: Watcher | None = None,
    on_fit: Callable[[], None] | None = None,
) -> Record:
    """`search` is that of an earlier run with the same `shared_search`."""
    if reason := _why_skipped(spec, dataset):
        return unfinished(spec, dataset, "skipped", reason, workers)
    record = unfinished(spec, dataset, "failed", None, workers)
    try:
        with blas_threads(spec.settings["threads"]):
            if dataset is None:
                _solve_problem(record, spec)
            else:
                _train_classifier(record, spec, dataset, search, on_epoch)
    except (InputError, DataUnavailable):
        raise
    except Exception as error:  # a plug-in's fault, say, must not end a sweep
        return unfinished(spec, dataset, "failed", f"{type(error).__name__}: {error}", workers)
    record["finished_at"] = now()
    return record


def _why_skipped(spec: RunSpec, dataset: Dataset | None) -> str | None:
    if spec.loss and (reason := why_incompatible(LOSSES[spec.loss], OPTIMIZERS[spec.optimizer])):
        return reason
    needed = memory_bytes(spec, dataset)
    if needed > 1e9 and needed > (installed := psutil.virtual_memory().total):
        return f"needs about {needed / 1e9:,.1f} GB of memory; there are {installed / 1e9:.1f} GB"
    return None


def _train_classifier(
    record: Record, spec: RunSpec, dataset: Dataset, search: Search | None, on_epoch: Watcher | None
) -> None:
    if search is None and is_searched(spec.settings):
        search = run_search(spec, dataset)
    values = search["values"] if search else {}
    fit, rows = start_fit(spec, dataset, values, spec.seed)
    started = perf_counter()
    for checkpoint in fit.training:
        point = _history_point(checkpoint, fit.classifier().accuracy(rows.x_test, rows.y_test))
        record["history"].append(point)
        if on_epoch:
            on_epoch(point)
    _note_outcome(record, fit.training, started)
    record["search"] = search
    record["chosen"] = {**values, "hidden": hidden_sizes(spec.settings | values, dataset)}
    record["chosen"].update(fit.chosen())
    record["majority_accuracy"] = float(np.mean(rows.y_test == np.bincount(rows.y_train).argmax()))
    record["n_train"], record["n_features"] = rows.x_train.shape
    record["n_test"] = len(rows.y_test)
    record["n_classes"] = rows.n_classes
    record["n_parameters"] = fit.n_parameters


def _solve_problem(record: Record, spec: RunSpec) -> None:
    problem = PROBLEMS[spec.dataset]

    def start() -> Training:
        starts = [(problem, np.array(problem.start))]
        rng = np.random.default_rng(spec.seed)
        return Training(OPTIMIZERS[spec.optimizer], starts, spec.settings, rng)

    started = perf_counter()
    watched = start()
    *earlier, last = watched
    kept = [c for c in earlier if c.epoch < PROBLEM_HISTORY or c.epoch % PROBLEM_HISTORY == 0]
    record["history"] = [_history_point(checkpoint, None) for checkpoint in [*kept, last]]

    total, repeats = 0.0, 0
    while total < PROBLEM_SECONDS and watched.status != "diverged":
        repeat = start()
        repeat.finish()
        total, repeats = total + repeat.cpu_seconds, repeats + 1
    _note_outcome(record, watched, started)
    record["n_parameters"] = problem.n_parameters
    record["chosen"] = dict(watched.optimizers[0].chosen)
    if repeats:
        record["cpu_seconds"] = _short(total / repeats)
        record["chosen"].update(solution=watched.weights[0].tolist(), repeats=repeats)


def _note_outcome(record: Record, training: Training, started: float) -> None:
    record["status"], record["reason"] = training.status, training.reason
    record["epochs"] = _short(training.epochs)
    record["cpu_seconds"] = _short(training.cpu_seconds)
    record["wall_seconds"] = _short(perf_counter() - started)
    if training.status != "diverged":
        record["test_accuracy"] = record["history"][-1]["test_accuracy"]
        record["train_loss"] = record["history"][-1]["train_loss"]


def _history_point(checkpoint: Checkpoint, accuracy: float | None) -> HistoryPoint:
    return HistoryPoint(
        epoch=_short(checkpoint.epoch),
        cpu_seconds=_short(checkpoint.cpu_seconds),
        train_loss=checkpoint.train_loss,
        test_accuracy=accuracy,
    )


def _short(value: float) -> float:
    """Five digits: more than a clock resolves, and a third of a record's size less."""
    return int(value) if value == int(value) else float(f"{value:.5g}")
