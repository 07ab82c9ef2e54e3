"""Which run a free worker gets next.

Runs on one split form a bundle, and a worker stays with its bundle, so that it prepares the split
once. It then joins the bundle with the most work left for each worker on it: long work starts
first, and the last bundles are shared.
"""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace

from lmbench.results.record import Record
from lmbench.sweeps.job import Job


@dataclass
class _Bundle:
    number: int
    jobs: list[tuple[float, str, Job]] = field(default_factory=list)  # a heap, longest first
    seconds: float = 0.0
    workers: set[int] = field(default_factory=set)

    @property
    def rank(self) -> tuple[float, int]:
        return -self.seconds / (len(self.workers) + 1), self.number


class Agenda:
    def __init__(self, jobs: Iterable[Job]) -> None:
        self._bundles: dict[Hashable, _Bundle] = {}
        self._ranked: list[tuple[tuple[float, int], Hashable]] = []  # a heap; ranks may be stale
        self._current: dict[int, _Bundle] = {}
        self._awaiting_search: dict[str, list[Job]] = defaultdict(list)
        self._release(jobs)

    def take(self, worker: int) -> Job | None:
        """The worker's next run, or None if none is ready."""
        bundle = self._current.get(worker)
        if bundle is None or not bundle.jobs:
            if bundle is not None:
                bundle.workers.discard(worker)
            if (bundle := self._most_urgent()) is None:
                return None
            bundle.workers.add(worker)
            self._current[worker] = bundle
        job = heapq.heappop(bundle.jobs)[-1]
        bundle.seconds -= job.seconds
        return job

    def finish(self, job: Job, record: Record) -> None:
        """Free the runs that waited for this one's search. If it has none, the next one leads."""
        if (shared := job.spec.shared_search) and job.search is None:
            waiting = self._awaiting_search.pop(shared)
            self._release(replace(other, search=record["search"]) for other in waiting)

    def _release(self, jobs: Iterable[Job]) -> None:
        grown: dict[Hashable, _Bundle] = {}
        for job in jobs:
            if (shared := job.spec.shared_search) and job.search is None:
                if shared in self._awaiting_search:
                    self._awaiting_search[shared].append(job)
                    continue
                self._awaiting_search[shared] = []
            bundle = self._bundles.setdefault(job.split, _Bundle(len(self._bundles)))
            heapq.heappush(bundle.jobs, (-job.seconds, job.key, job))
            bundle.seconds += job.seconds
            grown[job.split] = bundle
        for split, bundle in grown.items():
            heapq.heappush(self._ranked, (bundle.rank, split))

    def _most_urgent(self) -> _Bundle | None:
        while self._ranked:
            rank, split = self._ranked[0]
            bundle = self._bundles[split]
            if not bundle.jobs:
                heapq.heappop(self._ranked)
            elif rank != bundle.rank:
                heapq.heapreplace(self._ranked, (bundle.rank, split))
            else:
                return bundle
        return None
