"""How far a sweep is, what it is running, and how long it has left."""

import time
from collections import defaultdict
from collections.abc import Hashable

from lmbench.results.record import Record, is_trouble
from lmbench.sweeps.job import Job, Outcome
from lmbench.sweeps.pool import Pool
from lmbench.terminal import Show, duration

FORECAST_EVERY_SECONDS = 1
MOST_RUNS_NAMED = 3

_Likenesses = tuple[Hashable, ...]


def _likenesses(job: Job) -> _Likenesses:
    """Groups of runs whose estimates are wrong alike, from the closest to the widest."""
    spec = job.spec
    searches = job.search is None and not (spec.shared_search and spec.seed)
    # A time budget says nearly all of a run's time, and a number of epochs little.
    is_timed = spec.settings["epochs"] == "unlimited"
    manner = spec.entrant, is_timed, searches and spec.settings.get("trials")
    cell = id(spec.settings), searches  # the seeds of one run share their settings
    return cell, (job.dataset, manner), manner, (job.dataset, is_timed), is_timed


class Forecast:
    """Corrects each run's estimate by how true those of the finished runs most like it were."""

    def __init__(self, jobs: list[Job]) -> None:
        self._groups = {job.key: _likenesses(job) for job in jobs}
        self._left: dict[_Likenesses, float] = defaultdict(float)
        self._estimated: dict[Hashable, float] = defaultdict(float)
        self._taken: dict[Hashable, float] = defaultdict(float)
        for job in jobs:
            self._left[self._groups[job.key]] += job.seconds

    @property
    def has_evidence(self) -> bool:
        return bool(self._taken)

    def note(self, job: Job, seconds: float | None) -> None:
        groups = self._groups[job.key]
        self._left[groups] -= job.seconds
        for group in groups if seconds else ():
            self._estimated[group] += job.seconds
            self._taken[group] += seconds or 0

    def seconds(self, job: Job) -> float:
        return job.seconds * self._correction(self._groups[job.key])

    def work_left(self) -> float:
        return sum(left * self._correction(groups) for groups, left in self._left.items())

    def _correction(self, groups: _Likenesses) -> float:
        known = (group for group in groups if self._estimated.get(group))
        return next((self._taken[group] / self._estimated[group] for group in known), 1.0)


class SweepProgress:
    def __init__(self, jobs: list[Job], pool: Pool, show: Show) -> None:
        self._pool, self._show = pool, show
        self._total = len(jobs)
        self._done = 0
        self.troubled: list[Record] = []
        self._forecast = Forecast(jobs)
        self._since: dict[Job, float] = {}  # when each running job was first seen
        self._start = time.monotonic()
        self._end: float | None = None
        self._forecast_at = 0.0

    def __call__(self, outcome: Outcome | None) -> None:
        now = time.monotonic()
        self._since = {job: self._since.get(job, now) for job in self._pool.running()}
        if outcome:
            self._done += 1
            self.troubled += [outcome.record] if is_trouble(outcome.record) else []
            self._forecast.note(outcome.job, outcome.seconds)
        if self._forecast.has_evidence and now - self._forecast_at >= FORECAST_EVERY_SECONDS:
            self._end, self._forecast_at = now + self._seconds_left(now), now
        parts = [f"{self._done:,} of {self._total:,} runs"]
        parts += [f"{len(self.troubled):,} diverged or failed"] if self.troubled else []
        share = 0.0
        if self._end and self._end > now:
            parts.append(f"about {duration(self._end - now)} left")
            share = (now - self._start) / (self._end - self._start)
        self._show(share or self._done / self._total, ", ".join(parts) + self._running(now))

    def _seconds_left(self, now: float) -> float:
        expected = {job: self._forecast.seconds(job) for job in self._since}
        spent = [min(now - since, expected[job]) for job, since in self._since.items()]
        longest = max(
            (expected[job] - now + since for job, since in self._since.items()), default=0
        )
        return max(longest, (self._forecast.work_left() - sum(spent)) / max(self._pool.size, 1))

    def _running(self, now: float) -> str:
        if not self._pool.size:
            return ". Waiting for workers to join"
        oldest_first = sorted(self._since.items(), key=lambda item: item[1])
        names = [
            job.title + (f" ({duration(now - since)})" if now - since >= 1 else "")
            for job, since in oldest_first[:MOST_RUNS_NAMED]
        ]
        names += [f"{more} more"] if (more := len(oldest_first) - len(names)) else []
        return f". Running {'; '.join(names)}" if names else ""
