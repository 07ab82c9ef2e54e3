"""Which loss and which optimizer train this classifier best, for the CPU time they cost?"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmbench.api import load_results, run, sweep
    from lmbench.estimators import LMClassifier

__version__ = "0.1.0"
__all__ = ["LMClassifier", "load_results", "run", "sweep"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `lmbench --help` loads no numerical library.
    if name not in __all__:
        raise AttributeError(f"module 'lmbench' has no attribute {name!r}")
    module = "lmbench.estimators" if name == "LMClassifier" else "lmbench.api"
    return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
