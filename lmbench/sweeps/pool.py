"""What a sweep needs of its workers, wherever they are."""

from abc import ABC, abstractmethod
from queue import SimpleQueue
from typing import Any

from lmbench.errors import InputError
from lmbench.runs.plugins import Plugin
from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Job, Outcome
from lmbench.sweeps.worker import Order


class Pool(ABC):
    different_code: str  # what to tell the user when a worker's code is not the sweep's

    def __init__(self, size: int, plugins: tuple[Plugin, ...]) -> None:
        self.size = size
        self.plugins = plugins
        # Futures arrive here as they complete; None wakes a sweep that was told to stop.
        self.completed: SimpleQueue[Any] = SimpleQueue()
        self.pending: dict[Any, Job] = {}  # running, or handed over and waiting their turn

    def order(self, job: Job) -> Order:
        return Order(job.key, job.spec, job.search, self.plugins, max(self.size, 1), job.limits)

    def watch(self, future: Any, job: Job) -> None:
        self.pending[future] = job
        future.add_done_callback(self.completed.put)

    def collect(self, future: Any) -> Outcome | None:
        """The result of a completed future, or None if its run will be tried again."""
        job = self.pending.pop(future)
        reply = future.result()
        if reply.error:
            return Outcome(job, job.failed(reply.error, self.size))
        if reply.record is None:
            raise InputError(self.different_code)
        return Outcome(job, reply.record, reply.seconds)

    @abstractmethod
    def fill(self, agenda: Agenda) -> None:
        """Hand over as many of the agenda's runs as there is room for."""

    @abstractmethod
    def running(self) -> list[Job]:
        """The runs that the workers are busy with."""

    @abstractmethod
    def close(self) -> None:
        """Drop unfinished runs, and end whatever the pool started."""
