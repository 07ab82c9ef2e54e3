"""What training showed, as the fields of a record."""

from time import perf_counter
from typing import cast

import numpy as np

from lmbench.data import Split
from lmbench.metrics import (
    METRICS,
    Metric,
    Predictions,
    confusion,
    measure,
    metric_for,
    trivial_guess,
)
from lmbench.results.record import HistoryPoint, Record, SplitFacts
from lmbench.trainers import Trainer
from lmbench.trainers.clock import Checkpoint, Timed, clock_tick


def history_point(checkpoint: Checkpoint, predictions: Predictions | None = None) -> HistoryPoint:
    point = HistoryPoint(
        epoch=short(checkpoint.epoch),
        cpu_seconds=short(checkpoint.cpu_seconds),
        train_loss=checkpoint.train_loss,
        test_accuracy=METRICS["accuracy"](predictions) if predictions else None,
    )
    if predictions and checkpoint.train_loss is not None:
        point["data_loss"] = short(checkpoint.train_loss - checkpoint.penalty)
    if predictions and (rmse := METRICS["rmse"](predictions)) is not None:
        point["test_rmse"] = rmse
    return point


def note_outcome(record: Record, work: Timed, started: float) -> None:
    record["status"], record["reason"] = work.status, work.reason
    record["epochs"] = short(work.epochs)
    record["cpu_seconds"] = short(work.cpu_seconds)
    record["wall_seconds"] = short(perf_counter() - started)
    record["clock_tick"] = clock_tick()
    if work.status != "diverged":
        record["train_loss"] = record["history"][-1]["train_loss"]


def note_sizes(record: Record, split: Split, trainer: Trainer) -> None:
    record["n_train"], record["n_features"] = split.x_train.shape
    record["n_test"] = len(split.y_test)
    record["n_classes"] = split.n_classes or None
    record["n_parameters"] = trainer.n_parameters
    record["split"] = cast("SplitFacts", split.facts)


def note_scores(record: Record, split: Split, predictions: Predictions | None) -> None:
    """Without predictions, only the trivial guess's."""
    known = split.y_train if split.n_classes else split.preprocessor.unscale_target(split.y_train)
    trivial = trivial_guess(split.n_classes, known, split.w_train, split.y_test, split.w_test)
    record["trivial"] = measure(trivial)
    record["majority_accuracy"] = record["trivial"]["accuracy"]
    record["metrics"] = dict.fromkeys(METRICS)
    if predictions:
        record["metrics"] = measure(predictions)
        record["test_accuracy"] = record["metrics"]["accuracy"]
        record["confusion"] = confusion(predictions)
        record["flaw"] = _flaw(record, predictions)


def _flaw(record: Record, predictions: Predictions) -> str | None:
    """A run is held to the metric that it was tuned or weighted for."""
    if record["n_classes"] and np.ptp(predictions.labels) == 0:
        return "predicts one class"
    settings = record["settings"]
    metric = metric_for(settings["metric"], record["task"])
    if metric.name == "accuracy" and settings["class_weight"] == "balanced":
        metric = METRICS["balanced-accuracy"]
    return shortfall(record, metric)


def shortfall(record: Record, metric: Metric) -> str | None:
    score, trivial = record["metrics"][metric.name], record["trivial"][metric.name]
    if score is not None and trivial is not None and metric.gain(score, trivial) <= 0:
        return f"doesn't beat the trivial guess in {metric.title}"
    return None


def short(value: float) -> float:
    """Five digits: more than a clock resolves, and a third of a record's size less."""
    return int(value) if value == int(value) else float(f"{value:.5g}")
