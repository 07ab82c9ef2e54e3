"""The BLAS libraries of this process."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401 (SciPy has a BLAS of its own, which must be loaded to be seen)
from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    # Finding them takes milliseconds: as long as a small run.
    return ThreadpoolController().select(user_api="blas")


def blas_threads(count: int) -> AbstractContextManager[object]:
    return _libraries().limit(limits=count)


@cache
def blas_kernel() -> str:
    names = {
        f"{lib['internal_api']} {lib.get('architecture') or ''}" for lib in _libraries().info()
    }
    return ", ".join(sorted(name.strip() for name in names)) or "unknown"
