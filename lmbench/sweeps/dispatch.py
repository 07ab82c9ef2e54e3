"""Keeps a pool busy and saves what it returns, until the jobs are done or a signal comes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty
from typing import Any

from lmbench.errors import InputError
from lmbench.results.folder import add_once, rescue
from lmbench.results.store import Store
from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Job, Outcome
from lmbench.sweeps.pool import Pool

TICK_SECONDS = 1


def dispatch(
    jobs: list[Job],
    pool: Pool,
    store: Store,
    rerun: bool,
    on_progress: Callable[[Outcome | None], None],
) -> None:
    """On Ctrl-C or SIGTERM, raises KeyboardInterrupt(signal) once every finished run is saved."""
    agenda = Agenda(jobs)
    with _deferred_signals(wake=lambda: pool.completed.put(None)) as signals:
        try:
            pool.fill(agenda)
            while pool.pending and not signals:
                future = _next_completed(pool)
                outcome = future and pool.collect(future)
                if outcome:
                    agenda.finish(outcome.job, outcome.record)
                try:
                    pool.fill(agenda)  # first, so that no worker waits for the disk
                finally:
                    if outcome:
                        _save([outcome], pool, store, rerun)
                on_progress(outcome)
        finally:
            _save(_arrived(pool), pool, store, rerun)
    if signals:
        raise KeyboardInterrupt(signals[0])


def _next_completed(pool: Pool) -> Any:
    """None if no run ends soon, so that the progress is kept up to date."""
    with suppress(Empty):
        return pool.completed.get(timeout=TICK_SECONDS)
    return None


def _save(outcomes: list[Outcome], pool: Pool, store: Store, rerun: bool) -> None:
    try:
        for outcome in outcomes:
            add_once(store, outcome.record, rerun)
    except OSError as error:
        unsaved = [outcome.record for outcome in outcomes + _arrived(pool)]
        raise rescue(store, unsaved, error) from error


def _arrived(pool: Pool) -> list[Outcome]:
    """The runs that have finished but are not yet collected, for a sweep that is ending."""
    outcomes = []
    while not pool.completed.empty():
        if future := pool.completed.get():
            try:
                outcome = pool.collect(future)
            except (InputError, ConnectionError):
                continue  # this run has no result; those behind it may
            outcomes += [outcome] if outcome else []
    return outcomes


@contextmanager
def _deferred_signals(wake: Callable[[], None]) -> Iterator[list[int]]:
    """Note signals rather than raise them, so that none falls between a result and its saving."""
    received: list[int] = []

    def note(number: int, _frame: object) -> None:
        received.append(number)
        wake()

    is_main = threading.current_thread() is threading.main_thread()  # no other gets signals
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    earlier = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
