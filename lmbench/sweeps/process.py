"""Starts a local worker process, and ties its life to its sweep's. Imports no numerical library."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import resource_tracker

from loky import ProcessPoolExecutor, process_executor


def start_process() -> ProcessPoolExecutor:
    """An executor for one process, so that the sweep chooses its runs and it dies alone."""
    executor = ProcessPoolExecutor(1, initializer=_tether, initargs=(os.getpid(),))
    with _ctrl_c_held_back():
        executor.submit(_import_libraries)
    return executor


@contextmanager
def early_process() -> Iterator[ProcessPoolExecutor]:
    """A worker that imports the numerical libraries while its sweep does: half a second saved."""
    executor = start_process()
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new process inherits this, so Ctrl-C can't hit it before it is able to ignore that."""
    if sys.platform == "win32":  # has no signal masks
        yield
        return
    resource_tracker.ensure_running()  # started later, by loky, it would lift the mask
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _import_libraries() -> None:
    import_module("lmbench.sweeps.worker")


def _tether(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the sweep takes Ctrl-C, and ends its workers
    # loky would take the data sets and splits that a worker keeps for a leak, and restart it.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    threading.Thread(target=_exit_without, args=(parent,), daemon=True).start()


def _exit_without(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)
