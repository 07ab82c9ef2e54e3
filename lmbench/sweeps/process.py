"""A worker process, and the pipe to it. Imports no numerical library.

Every run of a sweep is made in one, on a cluster too, so that a run that crashes or hangs takes
nothing else with it and its cause can be named. The process pools of loky and of the standard
library can neither end one worker nor say how it died, and can't start under a Dask nanny.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

from lmbench.environment import thread_variables
from lmbench.sweeps.watchdog import Watchdog

if TYPE_CHECKING:
    from lmbench.data import Dataset
    from lmbench.results.record import Record
    from lmbench.sweeps.worker import Order

READY, NEW_FIT, SAME_DATA = "ready", "new fit", "same data"


@dataclass(frozen=True)
class Reply:
    """With neither a record nor an error, the worker's code is not the sweep's."""

    record: Record | None = None
    error: str | None = None
    seconds: float | None = None  # by the wall clock


class _Died(Exception):
    """The message is the cause."""


class WorkerProcess:
    """Does one run at a time, holds the last run's data set alone, and restarts when it dies."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # `close` may come from another thread
        self._is_closed = False
        self._start(threads=1)

    def _start(self, threads: int) -> None:
        self._threads = threads
        self._is_ready = False
        self._held: Dataset | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **thread_variables(threads), "PYTHONPATH": _import_path()},
            start_new_session=True,  # the sweep takes Ctrl-C, and ends its workers
        )

    def perform(self, order: Order, dataset: Dataset | None) -> Reply:
        with suppress(_Died):  # once, it may have been another program's fault, or an earlier run's
            return self._attempt(order, dataset)
        try:
            return self._attempt(order, dataset)
        except _Died as cause:
            return Reply(error=str(cause))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._end()

    def _attempt(self, order: Order, dataset: Dataset | None) -> Reply:
        with self._lock:
            if self._is_closed:
                return Reply(error="The sweep was stopped.")
            threads = order.spec.settings["threads"]  # some libraries learn it only as they load
            if self._process.poll() is not None or threads != self._threads:
                self._end()
                self._start(threads)
        with Watchdog(self._process.pid, order.limits, self._kill) as watchdog:
            try:
                if not self._is_ready:
                    self._is_ready = self._receive() == READY
                _send(self._process.stdin, (order, SAME_DATA if dataset is self._held else dataset))
                self._held = dataset
                while (reply := self._receive()) == NEW_FIT:
                    watchdog.new_fit()
                return reply
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):  # a broken pipe
                with self._lock:
                    code = self._end()
        if watchdog.verdict:
            return Reply(error=watchdog.verdict)
        raise _Died(_cause_of_death(code))

    def _receive(self) -> Any:
        assert self._process.stdout
        return pickle.load(self._process.stdout)

    def _kill(self) -> None:
        """The process, and those that a plug-in started from it."""
        if self._process.returncode is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)

    def _end(self) -> int:
        self._kill()
        with suppress(OSError), self._process:  # closes the pipes
            pass
        return self._process.wait()


def _import_path() -> str:
    return os.pathsep.join(os.path.abspath(folder) for folder in sys.path)  # noqa: PTH100


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"It ended its worker process, with exit code {code}."
    name = {number.value: number.name for number in signal.Signals}.get(-code, f"signal {-code}")
    if name == "SIGKILL":
        return (
            "Its worker process was killed twice by SIGKILL, which the system sends when memory "
            "runs out, and which any program can send."
        )
    return f"Its worker process died of {name} ({signal.strsignal(-code)})."


def _send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """The worker's side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions
    threading.Thread(target=_exit_without, args=(os.getppid(),), daemon=True).start()
    orders, replies = _take_standard_streams()

    from lmbench.sweeps.worker import perform

    dataset = None
    try:
        _send(replies, READY)
        while True:
            order, data = pickle.load(orders)
            dataset = dataset if data == SAME_DATA else data
            _send(replies, perform(order, dataset, on_fit=lambda: _send(replies, NEW_FIT)))
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):  # the sweep is gone
        os._exit(1)


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """A plug-in then reads nothing, and what it prints goes to standard error."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform != "win32":  # a plug-in's fork would keep the pipe open after a crash
        os.register_at_fork(after_in_child=replies.close)
    return orders, replies


def _exit_without(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)
