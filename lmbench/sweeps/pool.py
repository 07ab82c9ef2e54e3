"""What a sweep needs of its workers, wherever they are."""

from abc import ABC, abstractmethod
from queue import SimpleQueue
from typing import Any

from lmbench.runs.plugins import Plugin
from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Job, Outcome
from lmbench.sweeps.worker import Task


class Pool(ABC):
    def __init__(self, size: int, plugins: tuple[Plugin, ...]) -> None:
        self.size = size
        self.plugins = plugins
        # Futures arrive here as they complete; None wakes a sweep that was told to stop.
        self.completed: SimpleQueue[Any] = SimpleQueue()
        self.running: dict[Any, Job] = {}

    def task(self, job: Job) -> Task:
        return Task(job.key, job.spec, job.search, self.plugins, max(self.size, 1))

    def watch(self, future: Any, job: Job) -> None:
        self.running[future] = job
        future.add_done_callback(self.completed.put)

    @abstractmethod
    def fill(self, agenda: Agenda) -> None:
        """Start as many of the agenda's runs as there is room for."""

    @abstractmethod
    def collect(self, future: Any) -> Outcome | None:
        """The result of a completed future, or None if its run will be tried again."""

    @abstractmethod
    def close(self) -> None:
        """Drop unfinished runs, and end whatever the pool started."""
