"""A run that is ready to be sent to a worker, and what comes back."""

from collections.abc import Hashable
from dataclasses import dataclass

from lmbench.data import Dataset
from lmbench.results.record import Record, Search, unfinished
from lmbench.runs.spec import RunSpec


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    spec: RunSpec
    dataset: Dataset | None
    seconds: float  # estimated
    search: Search | None = None  # of an earlier run that shares its search with this one

    @property
    def split(self) -> Hashable:
        """Equal for jobs that train on the same prepared rows."""
        settings = self.spec.settings
        return id(self.dataset), self.spec.seed, settings.get("split"), settings.get("dtype")

    def failed(self, reason: str, workers: int) -> Record:
        return unfinished(self.spec, self.dataset, "failed", reason, workers=workers)


@dataclass(frozen=True)
class Outcome:
    job: Job
    record: Record
