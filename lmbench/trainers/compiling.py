"""Having every kernel ready before the clock starts."""

import logging
from contextlib import ExitStack, suppress
from functools import cache

import numpy as np
from filelock import FileLock
from numba.core import event

from lmbench.files import cache_folder
from lmbench.model.kernels.stepping import advance
from lmbench.model.losses import Hinge
from lmbench.model.network import Network
from lmbench.model.objective import NetworkObjective


class _Announcement(event.Listener):
    def __init__(self, dtype: np.dtype) -> None:
        self.text: str | None = f"Compiling lmbench's {dtype} kernels, once: 10 to 15 s."

    def on_start(self, _: event.Event) -> None:
        if self.text:
            logging.getLogger("lmbench").warning(self.text)
            self.text = None

    def on_end(self, _: event.Event) -> None:
        pass


@cache
def load_kernels(dtype: np.dtype) -> None:
    """Compile them, or read them from Numba's cache."""
    with ExitStack() as stack:
        # Workers that start together would each compile, and could muddle the cache's index.
        with suppress(OSError):
            stack.enter_context(FileLock(cache_folder() / "kernels.lock"))
        stack.enter_context(event.install_listener("numba:compile", _Announcement(dtype)))
        _call_each(dtype)


def _call_each(dtype: np.dtype) -> None:
    network, rows, rng = Network(1, [], 2), np.arange(2), np.random.default_rng(0)
    objective = NetworkObjective(network, Hinge({}), 0, np.ones((2, 1), dtype), rows)
    weights = np.zeros(network.n_parameters, dtype)
    jacobian = objective.linearise(weights)
    jacobian.times(objective.gradient(weights, rows))
    metric = objective.metric(weights, rng)
    metric.multiply(weights)
    batch = objective.linearise_batch(weights, rows, skip=0.1)
    step = batch.damped_step(metric, 1.0, weights, 0.0, 1)[1]
    advance(weights, step.copy(), step, 0.0, 0.0)
    jacobian.gram()
