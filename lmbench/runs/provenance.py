"""A run's record before it has results: what the run is known by, and where it is made."""

import platform
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import scipy

import lmbench
from lmbench.data import Dataset
from lmbench.results.identity import given_settings, parts_of, with_key
from lmbench.results.manifest import AskedRun
from lmbench.results.record import FORMAT, Code, Record, Status, now
from lmbench.runs.plugins import plugin_parts
from lmbench.runs.revisions import REVISIONS
from lmbench.runs.settings import options_of
from lmbench.runs.spec import RunSpec
from lmbench.trainers.threads import blas_kernel


def identify(spec: RunSpec, dataset: Dataset | None) -> AskedRun:
    """`spec` must be bound to its data."""
    trainer = getattr(spec, "trainer", None)
    run: dict[str, Any] = {
        "dataset": spec.dataset,
        "loss": spec.loss,
        "optimizer": spec.optimizer,
        "trainer": trainer,
        "entrant": trainer or "/".join(filter(None, [spec.loss, spec.optimizer])),
        "task": "problem" if spec.is_problem else spec.settings.get("task", "classify"),
        "seed": spec.seed,
        "settings": spec.settings,
        "given": given_settings(spec.settings, _defaults(spec)),
        "data_fingerprint": dataset.fingerprint if dataset else None,
    }
    plugged = plugin_parts()
    code: Code = {
        part: plugged[part].revision if part in plugged else REVISIONS.get(part, 1)
        for part in parts_of(run)
    }
    # NumPy's minor releases change rounding at most, which another processor does too.
    code["numpy"] = np.__version__.partition(".")[0]
    for library in _libraries(spec, dataset):
        code[library] = ".".join(_version(library).split(".")[:2])
    return AskedRun(**with_key({**run, "code": code}))


def _defaults(spec: RunSpec) -> dict[str, Any]:
    """Without `epochs` and `split`, whose defaults depend on the data and the entrant."""
    trainer = [spec.trainer] if getattr(spec, "trainer", None) else []
    options = options_of(spec.loss, spec.optimizer, spec.is_problem, *trainer)
    is_tuned = spec.settings.get("trials")
    defaults = {
        name: option.search if is_tuned and option.search else option.default
        for name, option in options.items()
        if name not in ("epochs", "split")
    }
    return defaults | {"task": "classify"}


def _libraries(spec: RunSpec, dataset: Dataset | None) -> list[str]:
    """Those whose own methods the run uses."""
    return ["scikit-learn"] if dataset and dataset.scaling == "text" else []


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
        metrics={},
        trivial={},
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
        savable=not spec.is_problem,
        versions=versions() | {name: _version(name) for name in _libraries(spec, dataset)},
        cpu=cpu_name(),
        blas=blas_kernel(),
        clock_tick=None,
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
