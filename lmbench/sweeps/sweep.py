"""A whole sweep: check, resume, run, report."""

import time
from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import dataclass

from rich.console import Console

from lmbench.errors import DataUnavailable, InputError
from lmbench.results.folder import open_store
from lmbench.results.manifest import read_manifests, write_manifest
from lmbench.results.record import Record
from lmbench.results.store import Store
from lmbench.runs.single import describe_data
from lmbench.sweeps.dispatch import dispatch
from lmbench.sweeps.job import Job
from lmbench.sweeps.local import LocalPool, default_workers
from lmbench.sweeps.pool import Pool
from lmbench.sweeps.progress import SweepProgress, duration, progress_line, title
from lmbench.sweeps.request import SweepRequest
from lmbench.sweeps.workload import Workload, gather

MAX_TROUBLES_SHOWN = 10


@dataclass(frozen=True)
class Preview:
    workload: Workload
    left: list[Job]


@dataclass(frozen=True)
class SweepResult:
    records: list[Record]  # one for each run that was asked for, resumed ones included
    unavailable: dict[str, str]


def preview(request: SweepRequest, messages: Console) -> Preview:
    """What would run. Writes nothing."""
    store = Store(request.folder)
    workload = _checked_workload(request, store, messages)
    return Preview(workload, workload.left(store.by_key))


def run_sweep(
    request: SweepRequest, messages: Console, output: Console, first_worker: Executor | None = None
) -> SweepResult:
    workload = _checked_workload(request, Store(request.folder), messages)
    if not workload.jobs:
        raise DataUnavailable("None of this sweep's data sets can be had.")
    store = open_store(request.folder)
    left = workload.left(store.by_key)
    pool = _pool(request, workload, left, first_worker) if left else None
    write_manifest(request.folder, workload.manifest)
    total = len(workload.jobs)
    messages.print(f"{total:,} runs: {total - len(left):,} already done, {len(left):,} to run.")
    if pool:
        _run_all(left, pool, store, messages)
    records = [store.by_key[job.key] for job in workload.jobs]

    from lmbench.report import print_report, write_report  # slow to import

    with store.lock:  # another sweep may be writing the same files
        report = write_report(request.folder)
    print_report(report, output)
    _list_troubles(records, messages)
    for name, reason in workload.manifest.unavailable.items():
        messages.print(f"Left out {name}: {reason}", style="yellow")
    return SweepResult(records, workload.manifest.unavailable)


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
    for name, reason in workload.manifest.unavailable.items():
        messages.print(f"Going on without {name}: {reason}", style="yellow")
    return workload


def _pool(
    request: SweepRequest, workload: Workload, left: list[Job], first: Executor | None
) -> Pool:
    if request.scheduler:
        from lmbench.sweeps.cluster import ClusterPool  # Dask is an extra

        return ClusterPool(request.scheduler, workload.plugins)
    return LocalPool(min(request.jobs or default_workers(left), len(left)), workload.plugins, first)


def _run_all(jobs: list[Job], pool: Pool, store: Store, messages: Console) -> None:
    messages.print(f"Workers: {pool.size or 'none yet; waiting for them to join'}.")
    start = time.monotonic()
    try:
        with progress_line(messages) as show:
            dispatch(jobs, pool, store, SweepProgress(jobs, show))
    except KeyboardInterrupt:
        messages.print(f"Finished runs are in {store.path}. Run the same command to resume.")
        raise
    messages.print(f"Ran {len(jobs):,} in {duration(time.monotonic() - start)}.")


def _list_troubles(records: list[Record], messages: Console) -> None:
    alike = defaultdict(list)
    for record in records:
        if record["reason"] and record["status"] in ("diverged", "failed", "skipped"):
            alike[record["status"], record["dataset"], record["loss"], record["optimizer"]].append(
                record
            )
    for first, *others in list(alike.values())[:MAX_TROUBLES_SHOWN]:
        more = f" (and {len(others):,} more like it)" if others else ""
        messages.print(f"{title(first)}{more} {first['status']}: {first['reason']}", style="yellow")
    if len(alike) > MAX_TROUBLES_SHOWN:
        messages.print("The report lists the other runs that diverged, failed or were skipped.")
