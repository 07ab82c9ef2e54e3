"""The share of this core's matrix-product peak that the mini-batch LM loop reaches."""

from functools import partial
from time import process_time
from timeit import repeat
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.job import MNIST, Job, dataset, quickest
from benchmarks.markdown import duration, table
from benchmarks.trainers import own
from lmbench.model.objective import NetworkObjective

EPOCHS = 2
PEAK_SIDE = 2048


def measure() -> str:
    peak = _peak_flops()
    rows = []
    for name in (MNIST, "pendigits"):
        job = Job(dataset(name))
        flops = _count_flops(job)
        seconds = quickest(partial(own.train, job, own.HINGE_LM, EPOCHS)).seconds
        rate = flops / seconds
        rows.append(
            [
                name,
                f"{flops / 1e9:.3g}",
                duration(seconds),
                f"{rate / 1e9:.1f}",
                f"{rate / peak:.0%}",
            ]
        )
    return (
        f"The peak is {peak / 1e9:.1f} GFLOP/s, from a float32 product of {PEAK_SIDE}-square "
        f"matrices. Hinge + LM runs for {EPOCHS} epochs. The count has the forward and backward "
        "passes, JJᵀ, Cholesky and Jᵀu. It leaves out whitening and all elementwise work, so the "
        "share is a lower bound.\n\n"
        + table(["data", "GFLOP", "time", "GFLOP/s", "share of the peak"], rows)
    )


def _peak_flops() -> float:
    left, right, out = np.ones((3, PEAK_SIDE, PEAK_SIDE), np.float32)
    times = repeat(lambda: np.matmul(left, right, out=out), timer=process_time, number=1)
    return 2 * PEAK_SIDE**3 / min(times)


def _count_flops(job: Job) -> float:
    linearise_batch = NetworkObjective.linearise_batch
    steps = []

    def counted(objective: NetworkObjective, weights: Any, rows: Any, *more: Any) -> Any:
        jacobian = linearise_batch(objective, weights, rows, *more)
        steps.append(_step_flops(objective.network.shapes, len(rows), len(jacobian.residuals)))
        return jacobian

    with patch.object(NetworkObjective, "linearise_batch", counted):
        own.train(job, own.HINGE_LM, EPOCHS)
    return sum(steps)


def _step_flops(shapes: list[tuple[int, int]], n_rows: int, n_active: int) -> float:
    weights = [inputs * outputs for inputs, outputs in shapes]
    forward = 2 * n_rows * sum(weights)
    backward = 2 * n_active * sum(weights[1:])
    # JJᵀ is symmetric: half of it counts, whether or not the other half is computed.
    gram = n_active**2 * sum(map(sum, shapes))
    return forward + backward + gram + n_active**3 / 3 + 2 * n_active * sum(weights)
