"""A whole sweep: check, resume and run."""

import time
from dataclasses import dataclass

from rich.console import Console

from lmbench.errors import InputError
from lmbench.results.causes import other_data, rerun_causes
from lmbench.results.descriptions import write_description
from lmbench.results.folder import open_store
from lmbench.results.manifest import read_manifests, write_manifest
from lmbench.results.record import Record
from lmbench.results.store import Store
from lmbench.runs.single import describe_data
from lmbench.sweeps.dispatch import dispatch
from lmbench.sweeps.job import Job
from lmbench.sweeps.local import LocalPool, default_workers
from lmbench.sweeps.pool import Pool
from lmbench.sweeps.process import WorkerProcess
from lmbench.sweeps.progress import SweepProgress
from lmbench.sweeps.request import SweepRequest
from lmbench.sweeps.workload import Workload, gather
from lmbench.terminal import duration, progress_line


@dataclass(frozen=True)
class Preview:
    workload: Workload
    left: list[Job]

    @property
    def left_out(self) -> dict[str, str]:
        return self.workload.left_out


@dataclass(frozen=True)
class SweepResult:
    records: list[Record]  # one for each run that was asked for, resumed ones included
    left_out: dict[str, str]  # each data set that was refused or can't be had, and why


def preview(request: SweepRequest, messages: Console) -> Preview:
    """What would run. Writes nothing."""
    store = Store(request.folder)
    workload = _checked_workload(request, store, messages)
    return Preview(workload, workload.left(store.by_key))


def run_sweep(
    request: SweepRequest, messages: Console, first_worker: WorkerProcess | None = None
) -> SweepResult:
    workload = _checked_workload(request, Store(request.folder), messages)
    store = open_store(request.folder)
    left = workload.left(store.by_key)
    pool = _pool(request, workload, left, first_worker) if left else None
    try:
        for dataset in workload.datasets:
            write_description(request.folder, dataset.fingerprint, dataset.description)
        write_manifest(request.folder, workload.manifest)
        total = len(workload.jobs)
        done = total - len(left)
        messages.print(f"{count_of_runs(total)}: {done:,} already done, {len(left):,} to run.")
        failures = _run_all(left, pool, store, workload.rerun, messages) if pool else {}
    finally:
        if pool:
            pool.close()
    # A rerun that failed leaves the folder's earlier result in force, but must be told.
    records = store.by_key | failures
    return SweepResult([records[job.key] for job in workload.jobs], workload.left_out)


def count_of_runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count:,} runs"


def _checked_workload(request: SweepRequest, store: Store, messages: Console) -> Workload:
    for flag, number in (("--seeds", request.seeds), ("--jobs", request.jobs)):
        if number is not None and (not isinstance(number, int) or number < 1):
            raise InputError(f"{flag} must be a whole number from 1 up, not {number!r}.")
    if request.jobs and request.scheduler:
        raise InputError("Give either --jobs or --scheduler: a cluster has its own workers.")
    store.read_new()  # these two refuse a newer format, before the wait for any download
    read_manifests(store.folder)
    workload = gather(request)
    for dataset in workload.datasets:
        describe_data(dataset, messages)
        if notice := other_data(dataset.name, dataset.fingerprint, store.by_key):
            messages.print(notice, style="yellow")
    causes = [] if workload.rerun else rerun_causes(workload.manifest.runs, store.by_key)
    for note in [*workload.notes, *causes]:
        messages.print(note)
    for name, reason in workload.left_out.items():
        messages.print(f"Going on without {name}: {reason}", style="yellow")
    return workload


def _pool(
    request: SweepRequest, workload: Workload, left: list[Job], first: WorkerProcess | None
) -> Pool:
    if request.scheduler:
        from lmbench.sweeps.cluster import ClusterPool  # Dask is an extra

        return ClusterPool(request.scheduler, workload.plugins)
    return LocalPool(min(request.jobs or default_workers(left), len(left)), workload.plugins, first)


def _run_all(
    jobs: list[Job], pool: Pool, store: Store, rerun: bool, messages: Console
) -> dict[str, Record]:
    """Returns the records of the runs that failed, by key."""
    messages.print(f"Workers: {pool.size or 'none yet; waiting for them to join'}.")
    start = time.monotonic()
    try:
        with progress_line(messages) as show:
            progress = SweepProgress(jobs, pool, show)
            dispatch(jobs, pool, store, rerun, progress)
    except KeyboardInterrupt:
        advice = "A rerun starts from the top." if rerun else "Run the same command to resume."
        messages.print(f"Finished runs are in {store.path}. {advice}")
        raise
    messages.print(f"Ran {len(jobs):,} in {duration(time.monotonic() - start)}.")
    return {record["key"]: record for record in progress.troubled if record["status"] == "failed"}
