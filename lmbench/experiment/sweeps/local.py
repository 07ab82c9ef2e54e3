"""Worker processes on this machine."""

import os
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool

import loky
import psutil

from lmbench.errors import InputError
from lmbench.experiment import cost
from lmbench.experiment.plugins import Plugin
from lmbench.experiment.sweeps.agenda import Agenda
from lmbench.experiment.sweeps.job import Job, Outcome
from lmbench.experiment.sweeps.pool import Pool
from lmbench.experiment.sweeps.tether import tether
from lmbench.experiment.sweeps.worker import DifferentCode, perform_keeping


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


class _Worker:
    """A process with an executor to itself, so we choose its runs and it dies alone."""

    def __init__(self) -> None:
        self.executor = loky.ProcessPoolExecutor(1, initializer=tether, initargs=(os.getpid(),))
        self.holds: set[str | None] = set()  # data fingerprints
        self.future: Future | None = None


class LocalPool(Pool):
    def __init__(self, size: int, plugins: tuple[Plugin, ...]) -> None:
        super().__init__(size, plugins)
        self._workers = [_Worker() for _ in range(size)]
        self._retries: list[Job] = []
        self._lost_once: set[str] = set()

    def fill(self, agenda: Agenda) -> None:
        for number, worker in enumerate(self._workers):
            if worker.future is None:
                job = self._retries.pop() if self._retries else agenda.take(number)
                if job is not None:
                    self._start(worker, job)

    def collect(self, future: Future) -> Outcome | None:
        job = self.running.pop(future)
        number = [worker.future for worker in self._workers].index(future)
        self._workers[number].future = None
        error = future.exception()
        if error is None:
            return Outcome(job, future.result())
        if isinstance(error, DifferentCode):
            raise InputError("lmbench or its libraries changed during the sweep. Run it again.")
        reason = f"{type(error).__name__}: {error}"
        if isinstance(error, BrokenProcessPool):
            self._workers[number].executor.shutdown(kill_workers=True)
            self._workers[number] = _Worker()
            if job.key not in self._lost_once:  # another program may have taken the memory
                self._lost_once.add(job.key)
                self._retries.append(job)
                return None
            reason = "Its worker process died twice, most likely killed for lack of memory."
        return Outcome(job, job.failed(reason, self.size))

    def close(self) -> None:
        for worker in self._workers:
            worker.executor.shutdown(kill_workers=True)

    def _start(self, worker: _Worker, job: Job) -> None:
        fingerprint = job.dataset.fingerprint if job.dataset else None
        new = None if fingerprint in worker.holds else job.dataset
        worker.holds.add(fingerprint)
        try:
            future = worker.executor.submit(perform_keeping, self.task(job), fingerprint, new)
        except BrokenProcessPool as error:  # it died while it was idle
            future = Future()
            future.set_exception(error)
        worker.future = future
        self.watch(future, job)
