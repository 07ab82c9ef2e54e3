"""What runs inside a worker process, on this machine or on a cluster."""

import sys
import threading
from contextlib import redirect_stdout
from dataclasses import dataclass

from lmbench.data import Dataset
from lmbench.results.record import Record, Search
from lmbench.runs.plugins import Plugin, activate
from lmbench.runs.provenance import identify
from lmbench.runs.run import execute
from lmbench.runs.spec import RunSpec

# CPU time is counted by process, so two runs at once would each be charged for both.
_one_at_a_time = threading.Lock()
_datasets: dict[str, Dataset] = {}


class DifferentCode(Exception):
    """The worker would not compute what the sweep asked for."""


@dataclass(frozen=True)
class Task:
    """A job without its data set, which travels once for each worker."""

    key: str
    spec: RunSpec
    search: Search | None
    plugins: tuple[Plugin, ...]
    workers: int


def perform(task: Task, dataset: Dataset | None) -> Record:
    with _one_at_a_time, redirect_stdout(sys.stderr):  # a plugin may print
        activate(task.plugins)
        if identify(task.spec, dataset).key != task.key:
            raise DifferentCode
        return execute(task.spec, dataset, search=task.search, workers=task.workers)


def perform_keeping(task: Task, fingerprint: str | None, dataset: Dataset | None) -> Record:
    """As `perform`, but a data set need only come with the first task that uses it."""
    if dataset is not None:
        _datasets[dataset.fingerprint] = dataset
    return perform(task, _datasets[fingerprint] if fingerprint else None)
