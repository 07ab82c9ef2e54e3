"""Worker processes on this machine."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import loky

from lmbench.memory import memory_available, memory_limit
from lmbench.runs import cost
from lmbench.runs.plugins import Plugin
from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Job
from lmbench.sweeps.pool import Pool
from lmbench.sweeps.process import WorkerProcess

# A worker on a run shorter than this is given its next one ahead, so that it waits for no saving.
SHORT_SECONDS = 0.1


def default_workers(jobs: list[Job]) -> int:
    """As many as the physical cores and the free memory allow."""
    limit = memory_limit()
    needs = [cost.memory_bytes(job.spec, job.dataset) for job in jobs]
    # A run that can't fit even alone is skipped, and must not cost the others their workers.
    largest = max((need for need in needs if need <= limit), default=cost.INTERPRETER_BYTES)
    threads = max(job.spec.settings["threads"] for job in jobs)
    cores = loky.cpu_count(only_physical_cores=True)
    return max(1, min(cores // threads, memory_available() // largest))


@dataclass
class _Worker:
    process: WorkerProcess
    thread: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    futures: list[Future] = field(default_factory=list)  # the run in hand, and any behind it


class LocalPool(Pool):
    different_code = "lmbench or its libraries changed during the sweep. Run it again."

    def __init__(self, size: int, plugins: tuple[Plugin, ...], first: WorkerProcess | None) -> None:
        super().__init__(size, plugins)
        processes = [first or WorkerProcess(), *(WorkerProcess() for _ in range(size - 1))]
        self._workers = [_Worker(process) for process in processes]

    def fill(self, agenda: Agenda) -> None:
        for in_hand in (0, 1):
            for number, worker in enumerate(self._workers):
                worker.futures = [future for future in worker.futures if future in self.pending]
                is_short = all(self.pending[f].seconds < SHORT_SECONDS for f in worker.futures)
                if len(worker.futures) == in_hand and is_short and (job := agenda.take(number)):
                    perform = worker.process.perform
                    future = worker.thread.submit(perform, self.order(job), job.dataset)
                    worker.futures.append(future)
                    self.watch(future, job)

    def running(self) -> list[Job]:
        return [job for future, job in self.pending.items() if future.running()]

    def close(self) -> None:
        for worker in self._workers:
            worker.process.close()
            worker.thread.shutdown()
