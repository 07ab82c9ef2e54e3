"""Time and memory of mini-batch LM with ten times the rows."""

import tracemalloc
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks.job import MNIST, Job, dataset, quickest
from benchmarks.markdown import duration, ratio, table, verdict
from benchmarks.trainers import own
from lmbench.data import Dataset

# The smaller number of rows. Pendigits' are repeated to make the larger one.
CASES = {"pendigits": 10_992, MNIST: 7_000}
EPOCHS = 2
MOST_TIME, MOST_MEMORY = 12, 3


@dataclass(frozen=True)
class Cost:
    seconds: float  # an epoch
    peak_bytes: int
    data_bytes: int  # in float32


def measure() -> str:
    header = ["data", "rows", "an epoch", "growth", "goal"]
    header += ["float32 data", "peak memory", "extra memory over extra data", "goal"]
    return (
        f"Hinge + LM for {EPOCHS} epochs on 70% of the rows. Memory is the loaded data set plus "
        "the peak of all arrays made while splitting, scaling, training and testing.\n\n"
        + table(header, [_row(name, n_rows) for name, n_rows in CASES.items()])
    )


def _row(name: str, n_rows: int) -> list[str]:
    small, large = (_cost(_resized(dataset(name), size)) for size in (n_rows, 10 * n_rows))
    time = large.seconds / small.seconds
    memory = (large.peak_bytes - small.peak_bytes) / (large.data_bytes - small.data_bytes)
    return [
        *(name, f"{n_rows:,} → {10 * n_rows:,}"),
        f"{duration(small.seconds)} → {duration(large.seconds)}",
        *(ratio(time), f"at most {MOST_TIME}×: {verdict(time <= MOST_TIME)}"),
        f"{small.data_bytes / 1e6:.1f} → {large.data_bytes / 1e6:.1f} MB",
        f"{small.peak_bytes / 1e6:.1f} → {large.peak_bytes / 1e6:.1f} MB",
        *(ratio(memory), f"at most {MOST_MEMORY}×: {verdict(memory <= MOST_MEMORY)}"),
    ]


def _resized(source: Dataset, n_rows: int) -> Dataset:
    rows = np.arange(n_rows) % source.n_rows
    return replace(
        source,
        fingerprint=f"{source.fingerprint}-{n_rows}",
        y=source.y[rows],
        numbers=source.numbers[rows],
        categories=source.categories[rows],
        official_test=None,
    )


def _cost(data: Dataset) -> Cost:
    run = partial(own.train, Job(data), own.HINGE_LM, EPOCHS)
    # The first run prepares the split too. Tracing slows it, so it is not timed.
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    float32_bytes = 4 * data.n_rows * data.n_features
    return Cost(quickest(run).seconds_per_epoch, data.nbytes + peak, float32_bytes)
