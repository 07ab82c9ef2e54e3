"""A run's record before it has results: what the run is known by, and where it is made."""

import platform
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import scipy

import lmbench
from lmbench.data import Dataset
from lmbench.data.prepare.splitters import splitter_for
from lmbench.metrics import CLASSIFY, METRICS
from lmbench.results.identity import given_settings, parts_of, with_key
from lmbench.results.manifest import AskedRun
from lmbench.results.record import FORMAT, Code, Record, Status, now
from lmbench.runs.plugins import definitions, plugin_parts
from lmbench.runs.revisions import REVISIONS
from lmbench.runs.spec import RunSpec, bind
from lmbench.trainers import TRAINERS
from lmbench.trainers.clock import clock_tick
from lmbench.trainers.threads import blas_kernel


def identify(spec: RunSpec, dataset: Dataset | None) -> AskedRun:
    spec = bind(spec, dataset)
    run: dict[str, Any] = {
        "dataset": spec.dataset,
        "loss": spec.loss,
        "optimizer": spec.optimizer,
        "trainer": spec.trainer,
        "entrant": spec.entrant,
        "task": "problem" if spec.is_problem else spec.settings["task"],
        "seed": spec.seed,
        "settings": spec.settings,
        "given": given_settings(spec.settings, _defaults(spec)),
        "data_fingerprint": dataset.fingerprint if dataset else None,
    }
    parts, plugged = _parts(run, dataset), plugin_parts()
    code: Code = {p: plugged[p].revision if p in plugged else REVISIONS.get(p, 1) for p in parts}
    # NumPy's minor releases change rounding at most, which another processor does too.
    code["numpy"] = np.__version__.partition(".")[0]
    for library in _libraries(parts, dataset):
        code[library] = ".".join(_version(library).split(".")[:2])
    return AskedRun(**with_key({**run, "code": code}))


def _defaults(spec: RunSpec) -> dict[str, Any]:
    """Without `epochs` and `split`, whose defaults depend on the data and the entrant."""
    is_tuned = spec.settings.get("trials")
    defaults = {
        name: option.search if is_tuned and option.search else option.default
        for name, option in spec.options.items()
        if name not in ("epochs", "split")
    }
    return defaults | {"task": CLASSIFY}


def _parts(run: dict[str, Any], dataset: Dataset | None) -> list[str]:
    splitter = splitter_for(dataset, run["settings"]["split"]).name if dataset else None
    parts, plugged = parts_of(run, splitter), plugin_parts()
    if run["trainer"] and TRAINERS[run["trainer"]].savable:  # its weights are scored by ours
        parts.append("network")
    if not plugged:
        return parts
    defined = definitions()
    # Every run records every metric, so one that a plug-in adds or edits changes the record.
    metrics = (f"metric {name}" for name, metric in METRICS.items() if metric.task == run["task"])
    parts += [part for part in metrics if part in plugged]
    own = [defined[part] for part in parts if part in plugged]
    bases = [base for one in own if isinstance(one, type) for base in one.__mro__]
    parts += [part for part, definition in defined.items() if definition in bases]
    return list(dict.fromkeys([*parts, "plug-in interface"] if own else parts))


def _libraries(parts: Iterable[str], dataset: Dataset | None) -> list[str]:
    """Those whose own methods the run uses."""
    defined = definitions()
    named = [name for part in parts for name in getattr(defined.get(part), "libraries", ())]
    return [*named, "scikit-learn"] if dataset and dataset.scaling == "text" else named


@cache
def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "absent"


def unfinished(
    spec: RunSpec, dataset: Dataset | None, status: Status, reason: str | None, workers: int = 1
) -> Record:
    """A record with no results in it."""
    asked = identify(spec, dataset)
    plugged = plugin_parts()
    return Record(
        format=FORMAT,
        key=asked.key,
        dataset=asked.dataset,
        entrant=asked.entrant,
        loss=asked.loss,
        optimizer=asked.optimizer,
        trainer=asked.trainer,
        task=asked.task,
        seed=asked.seed,
        status=status,
        reason=reason,
        flaw=None,
        metrics=dict.fromkeys(METRICS),
        trivial=dict.fromkeys(METRICS),
        confusion=None,
        test_accuracy=None,
        majority_accuracy=None,
        train_loss=None,
        cpu_seconds=None,
        wall_seconds=None,
        epochs=None,
        n_train=None,
        n_test=None,
        n_features=None,
        n_classes=None,
        n_parameters=None,
        split=None,
        settings=asked.settings,
        given=asked.given,
        chosen={},
        search=None,
        history=[],
        data_fingerprint=asked.data_fingerprint,
        code_fingerprint=asked.code_fingerprint,
        code=asked.code,
        plugins=list(dict.fromkeys(plugged[part].path for part in asked.code if part in plugged)),
        savable=TRAINERS[spec.trainer].savable if spec.trainer else not spec.is_problem,
        versions=versions() | {name: _version(name) for name in _libraries(asked.code, dataset)},
        cpu=cpu_name(),
        blas=blas_kernel(),
        clock_tick=clock_tick(),
        threads=spec.settings["threads"],
        workers=workers,
        finished_at=now(),
        migrated=False,
    )


def versions() -> dict[str, str]:
    return {
        "python": platform.python_version(),
        "lmbench": lmbench.__version__,
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }


@cache
def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    if not info.exists():
        return platform.processor() or platform.machine()
    first_core = info.read_text("utf-8").split("\n\n")[0]
    fields = {
        k.strip(): v.strip() for k, _, v in (f.partition(":") for f in first_core.split("\n"))
    }
    name = fields.get("model name", platform.machine())
    # A virtual machine gives one name to many generations of a processor.
    return (
        f"{name} (family {fields['cpu family']}, model {fields['model']})"
        if "model" in fields
        else name
    )
