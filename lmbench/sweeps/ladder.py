"""The unit of a ladder of time budgets that scales itself to the table and the machine.

A unit is the CPU time of √n gradients of the table's default network on 128 rows, for n training
rows. No optimizer takes part and no score is looked at, so the rule favours no entrant. It grows
with the root of the rows because a small table needs more passes than a large one.
"""

import math
import timeit
from time import process_time

import numpy as np

from lmbench.data import Dataset, prepare
from lmbench.metrics import CLASSIFY
from lmbench.model.losses import LOSSES
from lmbench.model.network import Network
from lmbench.model.objective import NetworkObjective
from lmbench.trainers.clock import clock_tick
from lmbench.trainers.compiling import load_kernels
from lmbench.trainers.threads import limit_threads

BATCH_ROWS = 128
TIMINGS = 7
LEAST_TIMED_SECONDS = 0.003


def measure_unit(dataset: Dataset) -> float:
    """In seconds, to two digits, and never less than the clock can tell."""
    rows = prepare(dataset, split=dataset.default_split, seed=0, dtype="float32")
    features, is_classes = rows.x_train, dataset.task == CLASSIFY
    labels = rows.y_train if is_classes else rows.y_train.astype(features.dtype)
    network = Network(features.shape[1], dataset.hidden, max(rows.n_classes, 1), "relu")
    loss = LOSSES["ce" if is_classes else "mse"]({})
    objective = NetworkObjective(network, loss, 0, features, labels)
    rng = np.random.default_rng(0)
    weights = network.initial_weights(rng, features.dtype)
    batch = rng.integers(len(labels), size=BATCH_ROWS)
    timer = timeit.Timer(lambda: objective.gradient(weights, batch), timer=process_time)
    with limit_threads(1):
        load_kernels(features.dtype)
        count = 1
        while timer.timeit(count) < max(LEAST_TIMED_SECONDS, 10 * clock_tick()):
            count *= 2
        gradient_seconds = min(timer.repeat(TIMINGS, count)) / count
    return max(float(f"{gradient_seconds * math.sqrt(len(labels)):.2g}"), clock_tick())
