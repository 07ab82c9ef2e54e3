"""Progress on standard error: a live bar on a terminal, an occasional line in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Protocol

from rich.console import Console

from lmbench.results.record import Record
from lmbench.sweeps.job import Job, Outcome

LOG_SECONDS = 10


def plain_console(*, stderr: bool = False, quiet: bool = False) -> Console:
    """A console on which users' names stay text, and long paths stay on one line."""
    return Console(
        stderr=stderr,
        quiet=quiet,
        markup=False,
        emoji=False,
        highlight=False,
        soft_wrap=True,
        force_jupyter=False,
    )


class Show(Protocol):
    def __call__(self, share: float, text: str) -> None: ...


@contextmanager
def progress_line(console: Console) -> Iterator[Show]:
    if console.is_interactive and not console.quiet:
        from rich.progress import BarColumn, Progress, TextColumn

        columns = BarColumn(bar_width=20), TextColumn("{task.description}", markup=False)
        # Redrawn by the caller's thread: a thread of its own would add to a run's CPU time.
        with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
            task = bar.add_task("starting", total=1)
            yield _at_most_every(
                0.1,
                lambda share, text: bar.update(
                    task, completed=share, description=text, refresh=True
                ),
            )
    else:
        yield _at_most_every(LOG_SECONDS, lambda share, text: console.print(text))


def _at_most_every(seconds: float, show: Show) -> Show:
    last = time.monotonic()

    def throttled(share: float, text: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            show(share, text)

    return throttled


def is_trouble(record: Record) -> bool:
    return record["status"] in ("diverged", "failed")


def title(record: Record) -> str:
    pair = "/".join(filter(None, (record["loss"], record["optimizer"])))
    return f"{pair} on {record['dataset']}, seed {record['seed']}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


class SweepProgress:
    """The time left scales the remaining estimates by how true the finished ones were."""

    def __init__(self, jobs: list[Job], show: Show) -> None:
        self._show = show
        self._total = len(jobs)
        self._total_seconds = sum(job.seconds for job in jobs)
        self._done = 0
        self._done_seconds = 0.0
        self._troubled = 0
        self._start = time.monotonic()

    def __call__(self, outcome: Outcome) -> None:
        self._done += 1
        self._done_seconds += outcome.job.seconds
        self._troubled += is_trouble(outcome.record)
        share = min(self._done_seconds / self._total_seconds, 1)
        left = (time.monotonic() - self._start) * (1 / share - 1)
        trouble = f", {self._troubled:,} diverged or failed" if self._troubled else ""
        self._show(
            share, f"{self._done:,} of {self._total:,} runs{trouble}, about {duration(left)} left"
        )
