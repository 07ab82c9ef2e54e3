"""What a run is known by, and where it was made."""

import hashlib
import json
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy

import lmbench
from lmbench.data import Dataset
from lmbench.runs.plugins import sources_of
from lmbench.runs.spec import RunSpec

# All code between a loaded data set and a run's numbers.
NUMERICAL_CODE = (
    "options.py",
    "model/**/*.py",
    "optimizers/**/*.py",
    "trainers/**/*.py",
    "data/prepare/*.py",
    "runs/run.py",
    "runs/search.py",
)


class Identity(NamedTuple):
    key: str
    data_fingerprint: str | None
    code_fingerprint: str


def identify(spec: RunSpec, dataset: Dataset | None) -> Identity:
    data = dataset.fingerprint if dataset else None
    text_library = [_text_library()] if dataset and dataset.scaling == "text" else []
    code = _digest([_own_code(), *text_library, *sources_of(spec.loss, spec.optimizer)])
    key = _digest([spec.dataset, spec.loss, spec.optimizer, spec.seed, spec.settings, data, code])
    return Identity(key, data, code)


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _own_code() -> str:
    package = Path(lmbench.__file__).parent
    files = []
    for pattern in NUMERICAL_CODE:
        if not (matches := sorted(package.glob(pattern))):
            raise FileNotFoundError(f"No file of lmbench matches {pattern}.")
        files += matches
    return _digest([np.__version__, scipy.__version__, *(f.read_text("utf-8") for f in files)])


@cache
def _text_library() -> str:
    return version("scikit-learn")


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
