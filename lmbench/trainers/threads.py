"""The BLAS and OpenMP libraries of this process."""

import sys
from contextlib import AbstractContextManager
from functools import cache, lru_cache

import scipy.linalg  # noqa: F401 (SciPy has a BLAS of its own, which must be loaded to be seen)
from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    # Finding them takes as long as a small run, so they are looked for only after an import.
    return ThreadpoolController()


def limit_threads(count: int) -> AbstractContextManager[object]:
    return _libraries(len(sys.modules)).limit(limits=count)


@cache
def blas_kernel() -> str:
    found = _libraries(len(sys.modules)).select(user_api="blas").info()
    names = {f"{lib['internal_api']} {lib.get('architecture') or ''}".strip() for lib in found}
    return ", ".join(sorted(names)) or "unknown"
