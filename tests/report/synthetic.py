"""Made-up records and folders, with just the numbers that a test cares about."""

import csv
import io
import json
import os
import shutil

import pytest
from rich.console import Console

from lmbench.report import print_report, write_report
from lmbench.report.analysis.arrange import arrange
from lmbench.report.analysis.findings import Findings
from lmbench.results.identity import with_key
from lmbench.results.manifest import Manifest, asked_run, write_manifest
from lmbench.results.tally import tally

TRAINERS = ("linear", "boosting")


def run(entrant="hinge/lm", seed=0, score=0.9, seconds=1.0, *, settings=None, **fields):
    """A record. `label` is kept in it for `ask`, which moves it to the manifest."""
    loss, _, optimizer = entrant.rpartition("/")
    trainer = entrant if entrant in TRAINERS else None
    task = "regress" if loss in ("mse", "huber") else "classify" if loss or trainer else "problem"
    task = fields.get("task", task)
    metric, trivial = ("rmse", 100.0) if task == "regress" else ("accuracy", 0.3)
    settings = {"epochs": 50, "time_budget": None, "split": 0.7, **(settings or {})}
    split = {"name": "random", "text": "at random", "repeated_share": 0.0, "n_validation": 140}
    split |= {"n_test_groups": None, "fixed": settings["split"] != 0.7, **fields.pop("split", {})}
    start = {"epoch": 0, "cpu_seconds": 0, "train_loss": 1.0, "data_loss": 0.9}
    end = {"epoch": 2, "cpu_seconds": seconds, "train_loss": 0.1, "data_loss": 0.05}
    record = {
        **{"format": 2, "dataset": "iris", "task": task, "entrant": entrant, "trainer": trainer},
        **{"loss": loss or None, "optimizer": None if trainer else optimizer, "seed": seed},
        **{"status": "out_of_time" if settings["time_budget"] else "finished", "reason": None},
        "metrics": {metric: score, **fields.pop("metrics", {})},
        "trivial": {metric: trivial, **fields.pop("trivial", {})},
        **{"test_accuracy": None, "majority_accuracy": None, "train_loss": 0.1, "epochs": 2},
        **{"cpu_seconds": seconds, "wall_seconds": seconds, "clock_tick": 1e-7},
        **{"n_train": 700, "n_test": 300, "n_features": 4, "n_classes": 3, "n_parameters": 99},
        **{"settings": settings, "given": settings, "split": split, "search": None},
        **{"chosen": {"batch_size": "full", "hidden": [50, 35]}, "confusion": None, "flaw": None},
        "history": [
            {"test_accuracy": None, **start, f"test_{metric}": trivial},
            {"test_accuracy": None, **end, f"test_{metric}": score},
        ],
        **{"data_fingerprint": "data", "code": {"network": 1}, "versions": {"python": "3"}},
        **{"cpu": "Abacus", "blas": "beads", "threads": 1, "workers": 1, "plugins": []},
        **{"finished_at": "2020-01-01T00:00:00+00:00", "savable": not trainer, "migrated": False},
        **fields,
    }
    if "data_fingerprint" not in fields and record["dataset"] != "iris":
        record["data_fingerprint"] = f"data of {record['dataset']}"
    if record["status"] in ("diverged", "skipped", "failed"):
        record |= {"metrics": {}, "train_loss": None, "reason": record["reason"] or "why"}
    if record["status"] in ("skipped", "failed"):
        lacking = ("split", "cpu_seconds", "epochs", "n_train", "n_test", "n_classes", "clock_tick")
        record |= {"history": [], "chosen": {}, "trivial": {}, **dict.fromkeys(lacking)}
    return with_key(record)


def runs(entrant, scores, seconds=1.0, **fields):
    """One run for each score, with seeds from 0. A score of None diverged."""
    times = seconds if isinstance(seconds, list) else [seconds] * len(scores)
    diverged = {} if "/" not in entrant else {"status": "diverged"}
    return [
        run(entrant, seed, score, time, **fields, **(diverged if score is None else {}))
        for seed, (score, time) in enumerate(zip(scores, times, strict=True))
    ]


def ladder(entrant, scores_by_budget, axis="time_budget", took=1.01, **fields):
    """Rungs whose runs each take a little longer than their budget."""
    settings = {"epochs": "unlimited"} if axis == "time_budget" else {}
    settings |= fields.pop("settings", {})
    return [
        record
        for budget, scores in scores_by_budget.items()
        for record in runs(
            entrant, scores, budget * took, settings={**settings, axis: budget}, **fields
        )
    ]


def searched(score, **values):
    scores = {"validation_accuracy": score, "validation_score": score, "scores": None}
    return {"values": values, "metric": "accuracy", "trials": 8, "cpu_seconds": 100.0, **scores}


def manifest(records, *, at="2020", report=None, unavailable=None, name=None, **more):
    asked = [asked_run(record, record.get("label")) for record in records]
    command = f"lmbench sweep {name or at}"
    return Manifest(name, command, at, report or {}, unavailable or {}, asked, **more)


def ask(folder, records, **about):
    write_manifest(folder, manifest(records, **about))


def save(folder, records):
    folder.mkdir(exist_ok=True)
    lines = (json.dumps({k: v for k, v in r.items() if k != "label"}) + "\n" for r in records)
    (folder / "runs.jsonl").write_text("".join(lines))


def sweep(folder, records, formats=("csv",), target=None, **about):
    """Report on a sweep that asked for just these records."""
    save(folder, records)
    ask(folder, records, **about)
    return write_report(folder, formats, target)


def findings(records, baseline=None):
    """The analysis alone, with no folder."""
    results = arrange(tally(records, [manifest(records)]))
    return Findings(results, results.metrics[0], None, baseline)


def rows(folder, name, **where):
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if where.items() <= row.items()]


def row(folder, name, **where):
    [only] = rows(folder, name, **where)
    return only


def answer(report, dataset="iris"):
    return " ".join(report.answers[dataset])


def printed(report, width=80):
    out = io.StringIO()
    print_report(report, Console(file=out, width=width, soft_wrap=True))
    return out.getvalue()


def program(name):
    """Its path. Without it a test is skipped, except in CI."""
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
    return path
