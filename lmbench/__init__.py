"""Which loss and which optimizer train this network best, for the CPU time they cost?"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmbench.api import describe, load_results, run, sweep
    from lmbench.estimators import LMClassifier, LMRegressor
    from lmbench.runs.model_file import load_model

__version__ = "0.2.0"
__all__ = ["LMClassifier", "LMRegressor", "describe", "load_model", "load_results", "run", "sweep"]

_MODULES = {
    "LMClassifier": "estimators",
    "LMRegressor": "estimators",
    "load_model": "runs.model_file",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `lmbench --help` loads no numerical library.
    if name not in __all__:
        raise AttributeError(f"module 'lmbench' has no attribute {name!r}")
    return getattr(import_module(f"lmbench.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
