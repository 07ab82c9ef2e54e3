"""Worker processes on this machine."""

from collections import Counter
from concurrent.futures import Executor, Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field

import loky
import psutil

from lmbench.errors import InputError
from lmbench.runs import cost
from lmbench.runs.plugins import Plugin
from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Job, Outcome
from lmbench.sweeps.pool import Pool
from lmbench.sweeps.process import start_process
from lmbench.sweeps.worker import DifferentCode, perform_keeping

# A worker on a run shorter than this is sent its next one ahead, to hide the round trip.
SHORT_SECONDS = 0.1


def default_workers(jobs: list[Job]) -> int:
    """As many as the physical cores and the free memory allow."""
    memory = psutil.virtual_memory()
    needs = [cost.memory_bytes(job.spec, job.dataset) for job in jobs]
    # A run that can't fit even alone is skipped, and must not cost the others their workers.
    largest = max((need for need in needs if need <= memory.total), default=cost.INTERPRETER_BYTES)
    kept = sum(dataset.nbytes for dataset in {job.dataset for job in jobs} if dataset)
    threads = max(job.spec.settings["threads"] for job in jobs)
    cores = loky.cpu_count(only_physical_cores=True)
    return max(1, min(cores // threads, memory.available // (kept + largest)))


@dataclass
class _Worker:
    executor: loky.ProcessPoolExecutor = field(default_factory=start_process)
    holds: set[str | None] = field(default_factory=set)  # data fingerprints
    futures: list[Future] = field(default_factory=list)  # the run in hand, and any behind it


class LocalPool(Pool):
    def __init__(self, size: int, plugins: tuple[Plugin, ...], first: Executor | None) -> None:
        super().__init__(size, plugins)
        self._workers = [_Worker(first or start_process()), *(_Worker() for _ in range(size - 1))]
        self._retries: list[Job] = []
        self._deaths: Counter[str] = Counter()

    def fill(self, agenda: Agenda) -> None:
        for in_hand in (0, 1):
            for number, worker in enumerate(self._workers):
                is_short = all(self.running[f].seconds < SHORT_SECONDS for f in worker.futures)
                if len(worker.futures) == in_hand and is_short:
                    job = self._retries.pop() if self._retries else agenda.take(number)
                    if job is not None:
                        self._start(worker, job)

    def collect(self, future: Future) -> Outcome | None:
        error = future.exception()
        for number, worker in enumerate(self._workers):
            if future in worker.futures:
                if isinstance(error, BrokenProcessPool):
                    self._replace(number)
                worker.futures.remove(future)
        job = self.running.pop(future)
        if error is None:
            return Outcome(job, future.result())
        if isinstance(error, DifferentCode):
            raise InputError("lmbench or its libraries changed during the sweep. Run it again.")
        if not isinstance(error, BrokenProcessPool):
            return Outcome(job, job.failed(f"{type(error).__name__}: {error}", self.size))
        if self._deaths[job.key] < 2:  # once, it may have been another program's fault
            self._retries.append(job)
            return None
        reason = "Its worker process died twice, most likely killed for lack of memory."
        return Outcome(job, job.failed(reason, self.size))

    def close(self) -> None:
        for worker in self._workers:
            worker.executor.shutdown(kill_workers=True)

    def _replace(self, number: int) -> None:
        dead = self._workers[number]
        self._deaths[self.running[dead.futures[0]].key] += 1  # not the run that only waited
        dead.executor.shutdown(kill_workers=True)
        self._workers[number] = _Worker()

    def _start(self, worker: _Worker, job: Job) -> None:
        fingerprint = job.dataset.fingerprint if job.dataset else None
        new = None if fingerprint in worker.holds else job.dataset
        worker.holds.add(fingerprint)
        try:
            future = worker.executor.submit(perform_keeping, self.task(job), fingerprint, new)
        except BrokenProcessPool as error:  # it died while it was idle
            future = Future()
            future.set_exception(error)
        worker.futures.append(future)
        self.watch(future, job)
