"""What all mini-batch methods share: shuffling, the schedule, averaging and whitening."""

import math
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from lmbench.model.interfaces import Array, Preconditioner
from lmbench.optimizers.base import TOLERANCE, Optimizer
from lmbench.options import BELOW_ONE, SWITCH, Option, one_of, whole_number

# The factor on a step, by the share of the budget used.
DECAYS: dict[str, Callable[[float], float]] = {
    "linear": lambda t: 1 - t,
    "slow": lambda t: (1 - t) ** 0.7,
    "cosine": lambda t: (1 + math.cos(math.pi * t)) / 2,
    "none": lambda t: 1.0,
}
BATCH_SIZE = whole_number(1, 10**9).or_words("full", "auto")
STEPS_BETWEEN_FLUSHES = 64


class Aid(Option):
    """An option that a base class acts on. A plug-in's own option of that name turns it off."""


class MiniBatchOptimizer(Optimizer):
    options: ClassVar = {
        "tolerance": TOLERANCE,
        "decay": Option(
            "linear",
            one_of(*DECAYS),
            "factor on steps at the share t of the budget: linear 1 − t, slow (1 − t)^0.7, "
            "cosine (1 + cos πt)/2, none 1",
        ),
        "warmup": Aid(0, BELOW_ONE, "share of the budget over which steps grow from nothing"),
        "average": Aid(
            0, BELOW_ONE, "score a moving average of the weights, which keeps this share a step"
        ),
        "whiten": Option(False, SWITCH, "precondition steps by partly whitening layers' inputs"),
        "skip": Option(
            0, BELOW_ONE, "leave out examples whose loss is below this share of a large one"
        ),
    }

    def start(self) -> None:
        self._decay = DECAYS[self.settings["decay"]]
        self._warmup = self.has_aid("warmup") and self.settings["warmup"]
        averaging = self.has_aid("average") and self.settings["average"]
        self._average = self.weights.copy() if averaging else None
        self.steps = 0
        self.rows_seen = 0
        epochs = self.settings["epochs"]
        n_rows = self.objective.n_rows
        self._last_row = math.inf if epochs == "unlimited" else math.ceil(epochs * n_rows)
        self._last_epoch = math.inf if epochs == "unlimited" else epochs
        self._waiting = np.empty(0, np.intp)
        # Its own stream, so that whitening doesn't change the order of the rows.
        self._sampler = self.rng.spawn(1)[0]
        self._metric: Preconditioner | None = None
        self._next_refit = 0
        self._flat_rows = 0

    def has_aid(self, name: str) -> bool:
        return isinstance(self.options.get(name), Aid)

    def next_batch(self, size: int) -> Array:
        """Up to `size` shuffled rows; fewer at the end of an epoch."""
        if not len(self._waiting):
            if self._flat_rows >= self.objective.n_rows:
                self.stop_if_flat(self.objective.value_and_gradient(self.weights)[1])
            order = self.rng.permutation(self.objective.n_rows)
            self._waiting = order[: min(len(order), self._last_row - self.rows_seen)]
        if self._average is not None and self.steps:
            self._add_to_average(self._average)
        rows, self._waiting = self._waiting[:size], self._waiting[size:]
        self.steps += 1
        self.rows_seen += len(rows)
        done = self.rows_seen >= self._last_row
        self.epochs = self._last_epoch if done else self.rows_seen / self.objective.n_rows
        if self.steps % STEPS_BETWEEN_FLUSHES == 0:
            self.flush()
        return rows

    def decay(self, progress: float) -> float:
        """The schedule's factor on the step whose batch has just been drawn."""
        if not self._warmup:
            return self._decay(progress)
        # This batch counts, so that even a run of one step moves.
        used = max(progress, self.epochs / self._last_epoch)
        return self._decay(progress) * min(1.0, used / self._warmup)

    def solution(self) -> Array:
        """The method's own answer so far, before any `average`."""
        return self.weights

    def evaluated_weights(self) -> Array:
        if self._average is None or not self.steps:
            return self.solution()
        return self._add_to_average(self._average.copy())

    def _add_to_average(self, average: Array) -> Array:
        """After k steps, the solution of step j has a share in proportion to keep^(k − j)."""
        keep = self.settings["average"]
        share = (1 - keep) / (1 - keep**self.steps)
        average *= 1 - share
        return self.add_multiple(self.solution(), average, a=share)

    def note_gradient(self, gradient: Array, n_rows: int) -> None:
        """After an epoch of flat batches, as when all margins are met, convergence is checked."""
        # With an L2 term no batch is flat, and looking would cost a pass over the weights.
        if not self.objective.l2:
            flat = gradient.dot(gradient) <= self.settings["tolerance"] ** 2
            self._flat_rows = self._flat_rows + n_rows if flat else 0

    def metric(self) -> Preconditioner | None:
        """The whitening metric, refitted ever more rarely as the hidden layers settle."""
        if self.steps >= self._next_refit and self.settings.get("whiten"):
            self._metric = self.objective.metric(self.weights, self._sampler, self._metric)
            self._next_refit = 4 * self.steps + 6
        return self._metric

    def skip(self, progress: float) -> float:
        """It falls to zero, so that the last steps see the exact objective."""
        return self.settings["skip"] * (1 - progress)

    def flush(self) -> None:
        """Zero what decays towards denormal numbers, which are up to 100 times slower."""
        flush_below(self.weights, 1e-16)
        if self._average is not None:
            flush_below(self._average, 1e-16)


def flush_below(array: Array, threshold: float) -> None:
    array *= np.abs(array) >= threshold
