"""Workers behind a Dask scheduler. They need lmbench, but none of this machine's files."""

import functools
import pickle
import threading
import time
import uuid
import warnings
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import count

from lmbench.data import Dataset
from lmbench.errors import InputError
from lmbench.runs.plugins import Plugin
from lmbench.runs.provenance import identify
from lmbench.runs.spec import make_spec
from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Job, Outcome
from lmbench.sweeps.pool import Pool
from lmbench.sweeps.process import Reply, WorkerProcess
from lmbench.sweeps.worker import Order

try:
    import distributed
except ModuleNotFoundError as error:
    raise InputError(
        '--scheduler needs Dask. In a clone of lmbench, run: pip install ".[cluster]"'
    ) from error

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 1
# Enough to hide the round trip. Handing over more would only put more tables in workers' memory.
RUNS_AHEAD = 4
SAME_CODE = "Install the same lmbench, NumPy and SciPy on every worker as here."

_one_at_a_time = threading.Lock()
_own_process = functools.cache(WorkerProcess)


def _perform(order: Order, dataset: Dataset | None, topic: str) -> Reply:
    """On a Dask worker, which outlives any run that crashes or hangs."""
    with _one_at_a_time:
        worker = distributed.get_worker()
        worker.log_event(topic, (worker.address, order.key))
        return _own_process().perform(order, dataset)


class ClusterPool(Pool):
    """Lets Dask place the runs, so workers may come and go."""

    different_code = f"A worker with different code joined. {SAME_CODE}"

    def __init__(self, address: str, plugins: tuple[Plugin, ...]) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
        super().__init__(self._count_matching_workers(), plugins)
        self._address = address
        self._counted_at = time.monotonic()
        self._datasets: dict[Dataset, distributed.Future] = {}
        self._priorities = count(0, -1)
        # Dask blames a worker's death on every run that it held, so each gets a turn alone.
        self._suspects: list[Job] = []
        self._alone: Job | None = None
        self._last_started: dict[str, str] = {}  # for each worker, a run's key
        self._topic = f"lmbench-{uuid.uuid4().hex}"
        self._client.subscribe_topic(self._topic, lambda e: self._last_started.update([e[1]]))

    def fill(self, agenda: Agenda) -> None:
        if self._client.status != "running":
            raise self._lost()
        self._recount()
        while len(self.pending) < RUNS_AHEAD * max(self.size, 1) and (job := agenda.take(0)):
            self._submit(job)
        if self._suspects and not self.pending:
            self._alone = self._suspects.pop()
            self._submit(self._alone)
        needed = {job.dataset for job in self.pending.values()}
        self._datasets = {data: future for data, future in self._datasets.items() if data in needed}

    def collect(self, future: distributed.Future) -> Outcome | None:
        job = self.pending[future]
        try:
            return super().collect(future)
        except InputError:
            raise
        except (CancelledError, OSError) as error:
            raise self._lost() from error
        except distributed.KilledWorker:
            if job is not self._alone:
                self._suspects.append(job)
                return None
            reason = "Several Dask workers died while they had no other run. Their logs say why."
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
        return Outcome(job, job.failed(reason, self.size))

    def running(self) -> list[Job]:
        started = list(self._last_started.values())
        return [job for job in self.pending.values() if job.key in started]

    def close(self) -> None:
        # Closed while it tries to reconnect, the client logs a traceback that says nothing new.
        with distributed.utils.silence_logging_cmgr("CRITICAL"):
            self._client.close()

    def _submit(self, job: Job) -> None:
        data = job.dataset and self._shipped(job.dataset)
        priority = next(self._priorities)
        future = self._client.submit(
            _perform, self.order(job), data, self._topic, pure=False, priority=priority
        )
        self.watch(future, job)

    def _lost(self) -> ConnectionError:
        return ConnectionError(
            f"Lost the scheduler at {self._address}. Run the same command to resume."
        )

    def _recount(self) -> None:
        if time.monotonic() - self._counted_at >= RECOUNT_SECONDS:
            with suppress(OSError):  # a lost scheduler shows when the runs are collected
                self.size = len(self._client.nthreads(callback_timeout=RECOUNT_SECONDS))
            self._counted_at = time.monotonic()

    def _count_matching_workers(self) -> int:
        """Refuse different code before any work. Each run checks again, for late workers."""
        spec = make_spec("bowl", None, "gd", 0, {}, problem=True)
        own = identify(spec, None)
        answers = self._client.run(identify, spec, None, on_error="return")
        if different := [worker for worker, theirs in answers.items() if theirs != own]:
            self.close()
            raise InputError(f"Different code on {', '.join(different)}. {SAME_CODE}")
        return len(answers)

    def _shipped(self, dataset: Dataset) -> distributed.Future:
        # As a task, not scattered: the scheduler then has a copy if every holder dies.
        if dataset not in self._datasets:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(pickle.loads, pickle.dumps(dataset), pure=False)
            self._datasets[dataset] = future
        return self._datasets[dataset]
