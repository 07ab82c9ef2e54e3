"""Ends a worker whose plug-in hangs. It watches from outside, so a stuck C call can't evade it.

It counts CPU time and time asleep, never time spent waiting for a core, so a busy machine fails
no run. Both counts start again with each fit: a tuned run has one for every trial.
"""

import math
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import psutil

from lmbench.errors import InputError

PATIENCE_VARIABLE = "LMBENCH_PATIENCE"
DEFAULT_PATIENCE = 15.0
POLL_SECONDS = 0.25
BUDGETS_ALLOWED = 10
# Setting up, compiling and evaluating are off the clock, and take CPU time rather than sleep.
COMPUTING_PER_PATIENCE = 3
COMPUTING_PER_BYTE = 1e-6


@dataclass(frozen=True)
class Limits:
    """The seconds that one fit may take."""

    budget: float
    asleep: float
    computing: float


def limits_for(budget: float, data_bytes: int) -> Limits:
    patience, overrun = _patience(), BUDGETS_ALLOWED * budget
    set_up = COMPUTING_PER_PATIENCE * patience + COMPUTING_PER_BYTE * data_bytes
    return Limits(budget, asleep=overrun + patience, computing=overrun + set_up)


def _patience() -> float:
    text = os.environ.get(PATIENCE_VARIABLE) or DEFAULT_PATIENCE
    with suppress(ValueError):
        if 0 < float(text) <= math.inf:
            return float(text)
    raise InputError(f"{PATIENCE_VARIABLE} must be a number of seconds above 0, not {text!r}.")


class Watchdog:
    """Watches from the first fit until its block ends. With no limits, it does nothing."""

    def __init__(self, pid: int, limits: Limits | None, kill: Callable[[], None]) -> None:
        self._pid, self._limits, self._kill = pid, limits, kill
        self._fits = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(limits,), daemon=True)
        self.verdict: str | None = None

    def __enter__(self) -> Self:
        if self._limits:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        if self._limits:
            self._thread.join()

    def new_fit(self) -> None:
        self._fits += 1

    def _watch(self, limits: Limits) -> None:
        fit, cpu, asleep, computing = 0, 0.0, 0.0, 0.0
        # Polls are counted in place of the wall clock, which runs on while a laptop is shut.
        while not self._done.wait(POLL_SECONDS):
            try:
                earlier, (cpu, is_waiting) = cpu, _observe(self._pid)
            except psutil.Error:  # it, or one of its children, has just ended
                continue
            if fit != self._fits or not fit:
                fit, asleep, computing = self._fits, 0.0, 0.0
                continue
            computing += max(cpu - earlier, 0)
            asleep += POLL_SECONDS * (is_waiting and cpu == earlier)
            if asleep > limits.asleep:
                return self._end(f"did nothing for {asleep:.0f} s", limits)
            if computing > limits.computing:
                return self._end(f"computed for {computing:.0f} s", limits)
        return None

    def _end(self, symptom: str, limits: Limits) -> None:
        self.verdict = (
            f"It hung: one fit {symptom}, with a time budget of {limits.budget:g} s. If its set-up "
            f"needs longer, raise {PATIENCE_VARIABLE}."
        )
        self._kill()


def _observe(pid: int) -> tuple[float, bool]:
    """The CPU time of the process and its children, and whether all may be asleep."""
    process = psutil.Process(pid)
    family = [process, *process.children(recursive=True)]
    cpu = sum(sum(member.cpu_times()[:4]) for member in family)
    # Only Linux tells a process that sleeps from one that waits for a core or for the disk.
    resting = (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
    return cpu, not psutil.LINUX or all(member.status() in resting for member in family)
