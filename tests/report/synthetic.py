"""Made-up records and folders, with just the numbers that a test cares about."""

import csv
import hashlib
import io
import json

from rich.console import Console

from lmbench.report import print_report, write_report
from lmbench.results.manifest import AskedRun, Manifest, write_manifest


def run(pair="hinge/lm", seed=0, accuracy=0.9, seconds=1.0, *, settings=None, **fields):
    """A record. `label` is kept in it for `save`, which moves it to the manifest."""
    loss, _, optimizer = pair.rpartition("/")
    settings = {"epochs": 50, "time_budget": None, "split": 0.7, **(settings or {})}
    record = {
        "format": 1,
        "dataset": "iris",
        "loss": loss or None,
        "optimizer": optimizer,
        "seed": seed,
        "status": "finished",
        "reason": None,
        "test_accuracy": accuracy,
        "majority_accuracy": 0.3 if loss else None,
        "train_loss": 0.1,
        "cpu_seconds": seconds,
        "wall_seconds": seconds,
        "epochs": 2,
        "n_train": 700,
        "n_test": 300,
        "n_features": 4,
        "n_classes": 3,
        "n_parameters": 99,
        "settings": settings,
        "chosen": {"batch_size": "full", "hidden": [50, 35]},
        "search": None,
        "history": [
            {"epoch": 0, "cpu_seconds": 0, "train_loss": 1.0, "test_accuracy": 0.3},
            {"epoch": 2, "cpu_seconds": seconds, "train_loss": 0.1, "test_accuracy": accuracy},
        ],
        "data_fingerprint": "data",
        "code_fingerprint": "code",
        "versions": {"python": "3"},
        "cpu": "Abacus",
        "blas": "beads",
        "threads": 1,
        "workers": 1,
        "finished_at": "2020-01-01T00:00:00+00:00",
        **fields,
    }
    if record["status"] in ("diverged", "skipped", "failed"):
        record |= {"test_accuracy": None, "train_loss": None, "reason": record["reason"] or "why"}
    if record["status"] in ("skipped", "failed"):
        lacking = ("majority_accuracy", "cpu_seconds", "epochs", "n_train", "n_test", "n_classes")
        record |= {"history": [], "chosen": {}, **dict.fromkeys(lacking)}
    known_by = ("dataset", "loss", "optimizer", "seed", "data_fingerprint", "code_fingerprint")
    identity = json.dumps([settings, *map(record.get, known_by)], sort_keys=True)
    return {**record, "key": hashlib.sha256(identity.encode()).hexdigest()[:16]}


def runs(pair, accuracies, seconds=1.0, **fields):
    """One run for each accuracy, with seeds from 0."""
    times = seconds if isinstance(seconds, list) else [seconds] * len(accuracies)
    both = zip(accuracies, times, strict=True)
    return [run(pair, seed, *values, **fields) for seed, values in enumerate(both)]


def ladder(pair, accuracies_by_budget, axis="time_budget", **fields):
    """Rungs whose runs each take 1% longer than their budget."""
    unlimited = {"epochs": "unlimited"} if axis == "time_budget" else {}
    return [
        record
        for budget, scores in accuracies_by_budget.items()
        for record in runs(
            pair, scores, budget * 1.01, settings={**unlimited, axis: budget}, **fields
        )
    ]


def ask(folder, records, *, at="2020", report=None, unavailable=None, name=None):
    names = AskedRun.__dataclass_fields__
    asked = [AskedRun(**{name: record.get(name) for name in names}) for record in records]
    command = f"lmbench sweep {name or at}"
    write_manifest(folder, Manifest(name, command, at, report or {}, unavailable or {}, asked))


def save(folder, records):
    folder.mkdir(exist_ok=True)
    lines = (json.dumps({k: v for k, v in r.items() if k != "label"}) + "\n" for r in records)
    (folder / "runs.jsonl").write_text("".join(lines))


def sweep(folder, records, formats=("csv",), target=None, **manifest):
    """Report on a sweep that asked for just these records."""
    save(folder, records)
    ask(folder, records, **manifest)
    return write_report(folder, formats, target)


def rows(folder, name, **where):
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if where.items() <= row.items()]


def row(folder, name, **where):
    [only] = rows(folder, name, **where)
    return only


def printed(report, width=80):
    out = io.StringIO()
    print_report(report, Console(file=out, width=width))
    return out.getvalue()
