"""Workers behind a Dask scheduler. They need lmbench, but none of this machine's files."""

import pickle
import warnings
from concurrent.futures import CancelledError
from itertools import count

from lmbench.data import Dataset
from lmbench.errors import InputError
from lmbench.runs.plugins import Plugin
from lmbench.runs.provenance import identify
from lmbench.runs.spec import make_spec
from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Outcome
from lmbench.sweeps.pool import Pool
from lmbench.sweeps.worker import DifferentCode, perform

try:
    import distributed
except ModuleNotFoundError as error:
    raise InputError(
        '--scheduler needs Dask. In a clone of lmbench, run: pip install ".[cluster]"'
    ) from error

CONNECT_SECONDS = 10
SAME_CODE = "Install the same lmbench, NumPy and SciPy on every worker as here."


class ClusterPool(Pool):
    """Hands over every run that is ready, and lets Dask place it, so workers may come and go."""

    def __init__(self, address: str, plugins: tuple[Plugin, ...]) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
        super().__init__(0, plugins)
        self._address = address
        self._datasets: dict[str, distributed.Future] = {}
        self._order = count()
        self.size = self._count_matching_workers()

    def fill(self, agenda: Agenda) -> None:
        while job := agenda.take(0):
            future = self._client.submit(
                perform,
                self.task(job),
                job.dataset and self._shipped(job.dataset),
                pure=False,
                priority=-next(self._order),
            )
            self.watch(future, job)

    def collect(self, future: distributed.Future) -> Outcome:
        job = self.running.pop(future)
        try:
            return Outcome(job, future.result())
        except DifferentCode as error:
            raise InputError(f"A worker with different code joined. {SAME_CODE}") from error
        except (CancelledError, OSError) as error:
            raise ConnectionError(
                f"Lost the scheduler at {self._address}. Run the same command to resume."
            ) from error
        except distributed.KilledWorker:
            reason = "Several workers died with it, most likely killed for lack of memory."
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
        return Outcome(job, job.failed(reason, self.size))

    def close(self) -> None:
        # Closed while it tries to reconnect, the client logs a traceback that says nothing new.
        with distributed.utils.silence_logging_cmgr("CRITICAL"):
            self._client.close()

    def _count_matching_workers(self) -> int:
        """Refuse different code before any work. Each task checks again, for late workers."""
        spec = make_spec("bowl", None, "gd", 0, {}, problem=True)
        own = identify(spec, None)
        answers = self._client.run(identify, spec, None, on_error="return")
        if different := [worker for worker, theirs in answers.items() if theirs != own]:
            self.close()
            raise InputError(f"Different code on {', '.join(different)}. {SAME_CODE}")
        return len(answers)

    def _shipped(self, dataset: Dataset) -> distributed.Future:
        # As a task, not scattered: the scheduler then has a copy if every holder dies.
        if dataset.fingerprint not in self._datasets:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(pickle.loads, pickle.dumps(dataset), pure=False)
            self._datasets[dataset.fingerprint] = future
        return self._datasets[dataset.fingerprint]
