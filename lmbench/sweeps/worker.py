"""What runs inside a worker process."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lmbench.data import Dataset
from lmbench.results.record import Search
from lmbench.runs.plugins import Plugin, activate
from lmbench.runs.provenance import identify
from lmbench.runs.run import execute
from lmbench.runs.spec import RunSpec
from lmbench.sweeps.process import Reply
from lmbench.sweeps.watchdog import Limits
from lmbench.trainers.compiling import load_kernels


@dataclass(frozen=True)
class Order:
    """A job without its data set, which travels apart."""

    key: str
    spec: RunSpec
    search: Search | None
    plugins: tuple[Plugin, ...]
    workers: int
    limits: Limits | None


def perform(order: Order, dataset: Dataset | None, on_fit: Callable[[], None]) -> Reply:
    try:
        activate(order.plugins)
        if identify(order.spec, dataset).key != order.key:
            return Reply()
        if dataset and (order.spec.loss or order.limits):
            # Compiling, or waiting while another worker does, is neither a hang nor a run's time.
            load_kernels(np.dtype(order.spec.settings["dtype"]))
        start = time.monotonic()
        record = execute(
            order.spec, dataset, search=order.search, workers=order.workers, on_fit=on_fit
        )
    except BaseException as error:  # a plug-in may raise even SystemExit
        return Reply(error=f"{type(error).__name__}: {error}")
    return Reply(record, seconds=time.monotonic() - start)
