"""Tiny runs that pass through every built-in part, and the numbers that they give.

A probe is known by its arguments, so the tables below must never change: add another instead.
"""

from pathlib import Path

import numpy as np

import lmbench
from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS
from lmbench.trainers import TRAINERS

CATALOG = """
small: {file: small.csv, target: label, drop: [amount, subject, day]}
large: {file: large.csv, target: label, drop: [amount, subject, day]}
official: {file: small.csv, target: label, drop: [amount, subject, day], train_rows: 100}
pixels: {file: pixels.csv, target: label, scaling: pixels}
words: {file: words.csv, target: label, scaling: text, features: 4}
amounts: {file: large.csv, target: amount, drop: [label, subject, day]}
subjects: {file: small.csv, target: label, drop: [amount, day]}
days: {file: small.csv, target: label, drop: [amount, subject]}
"""
PLUGIN = """
from lmbench.plugin import FirstOrder, Loss, register_loss, register_optimizer
import numpy as np

@register_loss("quartic")
class Quartic(Loss):
    def evaluate(self, scores, labels):
        errors = scores - np.eye(scores.shape[1], dtype=scores.dtype)[labels]
        return (errors**4).sum(axis=1), 4 * errors**3

@register_optimizer("squashed")
class Squashed(FirstOrder):
    def direction(self, gradient):
        return np.tanh(gradient)
"""
REGRESSION = {"dataset": "amounts", "task": "regress"}
# Any basis of a null space is a set of eigenvectors, so rounding would choose SOAP's rotation.
SQUARE_LAYERS = {"drop": "amount,subject,day,c,d,colour", "hidden": "2", "activation": "tanh"}


def probes():
    """Keywords for `lmbench.run`."""
    small, large = {"dataset": "small"}, {"dataset": "large"}
    lm, sgd = {"loss": "hinge", "opt": "lm"}, {"loss": "ce", "opt": "sgd"}
    found = []
    for name, loss in LOSSES.items():
        data = REGRESSION if loss.task == "regress" else large
        found += [{**data, "loss": name, "opt": opt} for opt in ("sgd", "lm")]
        found.append({**data, "loss": name, "opt": "lm", "batch_size": "full"})
    for opt in OPTIMIZERS:
        own = {"opt": opt, **(SQUARE_LAYERS if opt == "soap" else {})}
        found += [
            {**small, **own, "loss": "hinge", "epochs": 7},
            {**large, **own, "loss": "ce"},
            {**small, **own, "loss": "ce", "trials": 4},
            {"problem": "rosenbrock", "opt": opt, "epochs": 8},
        ]
    found += [{"problem": name, "opt": "cg", "epochs": 1} for name in PROBLEMS]
    for name in TRAINERS:
        found += [{**data, "trainer": name} for data in (small, REGRESSION, {**small, "trials": 3})]
    for pair in (lm, sgd):
        found += [
            {"dataset": "iris", **pair, "hidden": "auto"},
            {**large, **pair, "epochs": 7},
            {**large, **pair, "hidden": "auto", "epochs": 1},
            {**large, **pair, "hidden": "5,5,5,5,5"},
            {**large, **pair, "activation": "tanh"},
            {**large, **pair, "class_weight": "balanced"},
            {**large, **pair, "trials": 4},
            {**small, **pair, "l2": "search"},
            *({**small, **pair, "multiclass": ensemble} for ensemble in ("ova", "ovo")),
            *({**data, **pair, "dtype": "float32", "epochs": 1} for data in (small, large)),
        ]
    found += [
        {**small, **lm, "batch_size": "full", "solver": "cg", "cg_steps": 4},
        {**small, **sgd, "whiten": True, "skip": 0.15},
        {**small, **sgd, "lr": 0.05, "l2": 0.001},
        {**REGRESSION, "loss": "mse", "opt": "lm", "trials": 3, "epochs": 0.5},
        {**small, **lm, "batch_size": "full", "dtype": "float32", "epochs": 1},
        {**small, **lm, "batch_size": "full", "trials": 3},
        {"dataset": "pixels", **sgd},
        {"dataset": "words", **sgd},
        {**small, "plugin": "plugin.py", "loss": "quartic", "opt": "squashed"},
    ]
    splits = [
        {"dataset": "official", "split": "official"},
        {"dataset": "subjects", "group": "subject"},
        {"dataset": "days", "split": "time:day"},
    ]
    found += [{**split, **sgd, **search} for split in splits for search in ({}, {"trials": 2})]
    return {" ".join(f"{k}={v}" for k, v in sorted(probe.items())): probe for probe in found}


def run_probe(probe):
    """Its record. The working folder must hold the files of `write_inputs`."""
    usual = {"epochs": 2}
    if "dataset" in probe:
        usual |= {"dtype": "float64"} | ({"hidden": "6"} if "loss" in probe else {})
    return lmbench.run(**(usual | probe), out=None, quiet=True)


def numbers_of(record):
    """All that a change of method or of a default would move, under flat names."""
    search = record["search"] or {}
    smooth = ("log-loss", "rmse")  # a count of right answers could flip on rounding
    numbers = {
        "status": record["status"],
        "curve": [point["train_loss"] for point in record["history"]],
        "rows": [record["n_train"], record["n_test"], record["n_features"]],
        "trials": [trial["score"] for trial in search.get("scores") or []] or None,
        **{name: record["metrics"][name] for name in smooth},
        **{f"chosen {name}": value for name, value in record["chosen"].items()},
        **{f"setting {name}": value for name, value in record["settings"].items()},
    }
    numbers.pop("chosen repeats", None)  # it follows the clock
    return {name: value for name, value in numbers.items() if value is not None}


def write_inputs(folder: Path):
    rng = np.random.RandomState(0)  # the one generator whose streams NumPy never changes
    (folder / "datasets.yaml").write_text(CATALOG)
    (folder / "plugin.py").write_text(PLUGIN)
    for name, n_rows in (("small", 150), ("large", 2000)):
        x = rng.normal(size=(n_rows, 4))
        amount = x[:, 0] - x[:, 1] * x[:, 2] + 0.3 * x[:, 3]
        x[::37, 3] *= 40  # outliers
        columns = {
            "a": 100 + 20 * x[:, 0].round(3),
            "b": x[:, 1].round(3),
            "c": [f"{value:.3f}" if row % 11 else "" for row, value in enumerate(x[:, 2])],
            "d": x[:, 3].round(3),
            "colour": rng.choice(["red", "green", "blue"], n_rows),
            "subject": [f"s{row % 20}" for row in range(n_rows)],
            "day": np.datetime64("2020-01-01") + rng.permutation(n_rows),
            "amount": amount.round(3),
            "label": np.array(["low", "middle", "high"])[np.digitize(amount, [-1, 0.5])],
        }
        _write_table(folder / f"{name}.csv", columns)
    labels = rng.choice(["yes", "no"], 60)
    pixels = {f"p{n}": rng.randint(128, size=60) + 100 * (labels == "yes") for n in range(4)}
    _write_table(folder / "pixels.csv", {**pixels, "label": labels})
    words = ["good", "fine", "bad", "poor", "film", "plot", "cast", "score"]
    texts = [" ".join([label, *rng.choice(words, 6)]) for label in labels]
    _write_table(folder / "words.csv", {"text": texts, "label": labels})


def _write_table(path, columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
