"""Reads the records and manifests of format 1 as those of format 2.

The tables below describe lmbench 0.1.0, which wrote that format, so they never change.
"""

import shlex
from collections.abc import Mapping
from typing import Any

from lmbench.results.identity import given_settings, is_searched, parts_of, with_key
from lmbench.results.record import CommonFields, Search1, SplitFacts

_METRICS = ("accuracy", "balanced-accuracy", "auc", "log-loss", "rmse", "r2")
_VALIDATION_SHARE, _MOST_VALIDATION_ROWS = 0.2, 10_000

# Settings that format 1 lacks, with the values that do what it did.
_IMPLIED: dict[str, Any] = {
    "drop": [], "keep": [], "encoding": None, "group": None, "test": None, "task": "classify",
    "metric": None, "class_weight": "none", "activation": "relu",
}  # fmt: skip

# `epochs` and `split` are absent: they always count as given.
_BUDGET = {"time_budget": None, "threads": 1}
_NETWORK = {
    "hidden": "auto", "l2": "auto", "multiclass": "joint", "target": None, "dtype": "float32",
    "trials": 0, "search_once": False, "search_epochs": None, **_IMPLIED,
}  # fmt: skip
_LOSSES: dict[str | None, dict[str, Any]] = {
    **{name: {} for name in ("hinge", "hinge-cs", "hinge-eq14", "ce")},
    **{name: {"targets": "0.9/0.1"} for name in ("hinge-sigmoid", "opt1", "opt2", "opt3", "opt4")},
}
_MINI_BATCH = {"decay": "linear", "whiten": False, "skip": 0, "lr": "auto", "batch_size": "auto"}
_MINI_BATCH_SPACES = {
    "whiten": {"choice": [False, True]},
    "skip": {"choice": [0, 0.15]},
    "lr": {"times_auto": [0.25, 8]},
    "batch_size": {"choice": [32, 64, 128, 256]},
}
_CG = {"flatness": 0.4}, {"flatness": {"log": [0.05, 0.9]}}
_BFGS_SPACES = {"flatness": {"log": [0.2, 0.99]}}
_LM = {
    "batch_size": "auto", "damping": "auto", "solver": "auto", "cg_steps": 20, "cg_tolerance": 0.1,
    "active": 96, "momentum": 0.7, "decay": "slow", "whiten": True, "skip": 0.15,
}  # fmt: skip
# Each optimizer's defaults, and the spaces that take their place under tuning.
_OPTIMIZERS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "sgd": ({**_MINI_BATCH, "momentum": 0.9, "nesterov": True}, _MINI_BATCH_SPACES),
    "adam": ({**_MINI_BATCH, "beta1": 0.9, "beta2": 0.999}, _MINI_BATCH_SPACES),
    "rmsprop": ({**_MINI_BATCH, "rho": 0.9}, _MINI_BATCH_SPACES),
    "adagrad": (_MINI_BATCH, _MINI_BATCH_SPACES),
    "adadelta": ({**_MINI_BATCH, "rho": 0.9}, _MINI_BATCH_SPACES),
    "gd": ({**_CG[0], "lr": "auto"}, _CG[1]),
    **dict.fromkeys(("cg", "cg-fr", "cg-hs", "cg-dy"), _CG),
    "bfgs": ({"flatness": 0.9}, _BFGS_SPACES),
    "lbfgs": (
        {"flatness": 0.9, "memory": 10},
        {**_BFGS_SPACES, "memory": {"choice": [5, 10, 20, 40]}},
    ),
    "lm": (_LM, {"damping": {"times_auto": [0.2, 4]}, "active": {"choice": [48, 96, 160]}}),
}


class Record1(CommonFields):
    search: Search1 | None


def migrate_record(old: Mapping[str, Any]) -> dict[str, Any]:
    run = _migrate_run(old)
    accuracy, majority, search = old["test_accuracy"], old["majority_accuracy"], old["search"]
    if search:
        score = search["validation_accuracy"]
        search = {**search, "metric": "accuracy", "validation_score": score, "scores": None}
        search["challenge"] = None
        search["values"] = {name: _typeable(value) for name, value in search["values"].items()}
    is_trivial = accuracy is not None and majority is not None and accuracy <= majority
    return {
        **with_key(run),
        "format": 2,
        "metrics": {**dict.fromkeys(_METRICS), "accuracy": accuracy},
        "trivial": {**dict.fromkeys(_METRICS), "accuracy": majority},
        "confusion": None,
        "flaw": "doesn't beat the trivial guess in accuracy" if is_trivial else None,
        "split": _split(old["settings"]["split"], old["n_train"]) if old["n_train"] else None,
        "search": search,
        "clock_tick": None,
        "plugins": [],
        "savable": old["loss"] is not None,
        "migrated": True,
    }


def migrate_manifest(old: Mapping[str, Any]) -> dict[str, Any]:
    first_argument = [*shlex.split(old["command"])[2:], "-"][0]
    return {
        **old,
        "plan_file": None if first_argument.startswith("-") else first_argument,
        "runs": [with_key(_migrate_run(run)) for run in old["runs"]],
    }


def _migrate_run(old: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that a record shares with its entry in a manifest."""
    loss, optimizer, settings = old["loss"], old["optimizer"], old["settings"]
    if loss is not None:
        implied = {**_IMPLIED, "metric": "accuracy" if is_searched(settings) else None}
        # A plug-in may have had a setting of such a name, which is then set apart.
        apart = implied.keys() - {"activation"}
        settings = implied | {f"own.{n}" if n in apart else n: v for n, v in settings.items()}
    run = {
        **old,
        "trainer": None,
        "entrant": optimizer if loss is None else f"{loss}/{optimizer}",
        "task": "problem" if loss is None else "classify",
        "settings": settings,
        "given": given_settings(settings, _defaults(loss, optimizer, settings)),
    }
    # Of a plug-in's source, only its share in the hash of all code is known.
    plugins = {
        f"loss {loss}": loss not in _LOSSES,
        f"optimizer {optimizer}": optimizer not in _OPTIMIZERS,
    }
    parts = parts_of(run, None if loss is None else _splitter(settings["split"]))
    code = {part: old["code_fingerprint"] if plugins.get(part) else 1 for part in parts}
    return {**run, "code": {**code, "numpy": "2"}}


def _defaults(loss: str | None, optimizer: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    own, spaces = _OPTIMIZERS.get(optimizer, (_MINI_BATCH, _MINI_BATCH_SPACES))
    defaults = {**_BUDGET, **_NETWORK, **_LOSSES.get(loss, {}), "tolerance": 1e-7, **own}
    if settings.get("trials"):
        defaults |= {**spaces, "l2": {"times_auto": [0.03, 3]}}
    return defaults


def _typeable(value: Any) -> Any:
    return f"{value['times_auto']:g}x" if isinstance(value, dict) else value


def _splitter(split: float | str) -> str:
    return "official" if split == "official" else "random"


def _split(split: float | str, n_train: int) -> SplitFacts:
    is_official = split == "official"
    share = "" if is_official else f"random, training on {100 * float(split):g}% of each class"
    return SplitFacts(
        name=_splitter(split),
        text=share or "the official split",
        repeated_share=None,
        n_validation=max(1, min(round(n_train * _VALIDATION_SHARE), _MOST_VALIDATION_ROWS)),
        n_test_groups=None,
        fixed=is_official,
    )
