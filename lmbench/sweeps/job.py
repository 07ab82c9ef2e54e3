"""A run that is ready to be sent to a worker, and what comes back."""

from collections.abc import Hashable
from dataclasses import dataclass

from lmbench.data import Dataset
from lmbench.results.record import Record, Search, title
from lmbench.runs.provenance import unfinished
from lmbench.runs.spec import RunSpec
from lmbench.sweeps.watchdog import Limits


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    spec: RunSpec
    dataset: Dataset | None
    seconds: float  # estimated
    limits: Limits | None = None  # past which it counts as hung
    search: Search | None = None  # of an earlier run that shares its search with this one

    @property
    def split(self) -> Hashable:
        """Equal for jobs that train on the same prepared rows."""
        settings = self.spec.settings
        return id(self.dataset), self.spec.seed, settings.get("split"), settings.get("dtype")

    @property
    def title(self) -> str:
        return title({**vars(self.spec), "entrant": self.spec.entrant})

    def failed(self, reason: str, workers: int) -> Record:
        return unfinished(self.spec, self.dataset, "failed", reason, workers=workers)


@dataclass(frozen=True)
class Outcome:
    job: Job
    record: Record
    seconds: float | None = None  # that its worker spent on it, by the wall clock
