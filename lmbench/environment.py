"""How a process loads its numerical libraries, and the variables that they read as they load."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def thread_variables(threads: object = 1) -> dict[str, str]:
    """CPU time adds up all threads, so one that spins while it waits would be on the clock."""
    return {
        # A run starts more threads when it wants them.
        "OPENBLAS_NUM_THREADS": "1",
        # Spin for 2^18 cycles, not 2^28: long enough for the next product of a step.
        "OPENBLAS_THREAD_TIMEOUT": "18",
        "OMP_WAIT_POLICY": "passive",
        "KMP_BLOCKTIME": "0",
        # Apple's Accelerate can't be told later.
        "VECLIB_MAXIMUM_THREADS": str(threads),
    }


def use_thread_variables(threads: object = 1) -> None:
    """Call this before NumPy is imported. What the user has set stays."""
    for name, value in thread_variables(threads).items():
        os.environ.setdefault(name, value)


@contextmanager
def quick_imports() -> Iterator[None]:
    """Modules live until exit, so the garbage collector would look through them in vain."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
