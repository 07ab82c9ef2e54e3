"""The timed loop. It owns the clock: optimizers' work is on it, and evaluation is not."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from time import process_time
from typing import Literal

import numpy as np

from lmbench.model.interfaces import Array, Objective
from lmbench.optimizers import Optimizer, Stop
from lmbench.options import Settings

Status = Literal["finished", "converged", "stalled", "out_of_time", "diverged"]

# An objective this many times its first value has diverged, even if it is still finite.
DIVERGENCE = 1e6
# The training loss that is shown is taken on at most this many rows, evenly spaced.
MONITORED_ROWS = 10_000
# Checkpoints in a run with a time budget and no limit on epochs.
TIME_CHECKPOINTS = 4

# Once glibc has freed a block this large, it keeps smaller ones instead of paging them in anew
# at every step. A run's time then doesn't depend on what its process did before.
np.empty(30_000_000, np.uint8)


@dataclass(frozen=True)
class Checkpoint:
    epoch: float
    cpu_seconds: float
    train_loss: float


class Training:
    """Advances its members side by side on one clock. Iterate over it to train."""

    def __init__(
        self,
        optimizer: type[Optimizer],
        starts: Sequence[tuple[Objective, Array]],
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        optimizer.load()
        streams = rng.spawn(len(starts))
        self._build: Callable[[], list[Optimizer]] = lambda: [
            optimizer(objective, weights, settings, stream)
            for (objective, weights), stream in zip(starts, streams, strict=True)
        ]
        self._objectives = [objective for objective, _ in starts]
        self._most_epochs = math.inf if settings["epochs"] == "unlimited" else settings["epochs"]
        self._budget = settings["time_budget"] or math.inf
        self._stops: dict[Optimizer, Status] = {}
        self.optimizers: list[Optimizer] = []
        self.weights = [weights for _, weights in starts]
        self.epochs: float = 0
        self.cpu_seconds = 0.0
        self.status: Status = "finished"
        self.reason: str | None = None

    def __iter__(self) -> Iterator[Checkpoint]:
        return self._train(self._legs())

    def finish(self) -> Checkpoint:
        """Train to the end, with no checkpoints on the way."""
        *_, last = self._train([(self._most_epochs, self._budget)])
        return last

    def _train(self, legs: Iterable[tuple[float, float]]) -> Iterator[Checkpoint]:
        first = last = self._checkpoint()
        yield first
        for until_epoch, until_seconds in legs:
            try:
                self._advance(until_epoch, until_seconds)
                reached = self._checkpoint()
                if not reached.train_loss <= DIVERGENCE * max(1.0, abs(first.train_loss)):
                    raise FloatingPointError(f"the training loss reached {reached.train_loss:.3g}")
            except FloatingPointError as error:
                self.status, self.reason = "diverged", f"{error} by epoch {self.epochs:.4g}"
                return
            if reached.epoch > last.epoch or reached.train_loss != last.train_loss:
                yield (last := reached)
            if self.status != "finished":
                return

    def _legs(self) -> Iterator[tuple[float, float]]:
        if self._most_epochs == math.inf:
            for leg in range(1, TIME_CHECKPOINTS + 1):
                yield math.inf, self._budget * (leg / TIME_CHECKPOINTS)
        else:
            for epoch in range(1, math.ceil(self._most_epochs) + 1):
                yield min(epoch, self._most_epochs), self._budget

    @np.errstate(all="ignore")
    def _advance(self, until_epoch: float, until_seconds: float) -> None:
        """Train on the clock, with no evaluation, until either limit."""
        origin = process_time() - self.cpu_seconds
        try:
            self.optimizers = self.optimizers or self._build()
            self._take_turns(until_epoch, until_seconds, origin)
        finally:
            self.cpu_seconds = process_time() - origin
            self.weights = [optimizer.weights for optimizer in self.optimizers]
            self.epochs = max((optimizer.epochs for optimizer in self.optimizers), default=0)
        if len(self._stops) == len(self.optimizers):
            self.status = "stalled" if "stalled" in self._stops.values() else "converged"
        elif self.cpu_seconds >= self._budget and self._unfinished(self._most_epochs):
            self.status = "out_of_time"

    def _take_turns(self, until_epoch: float, until_seconds: float, origin: float) -> None:
        timed = self._budget < math.inf
        while members := self._unfinished(until_epoch):
            for member in members:
                progress = member.epochs / self._most_epochs
                if timed:
                    seconds = process_time() - origin
                    if seconds >= until_seconds:
                        return
                    progress = max(progress, seconds / self._budget)
                try:
                    member.step(progress)
                except Stop as stop:
                    self._stops[member] = stop.status

    def _unfinished(self, epoch: float) -> list[Optimizer]:
        return [one for one in self.optimizers if one.epochs < epoch and one not in self._stops]

    @np.errstate(all="ignore")
    def _checkpoint(self) -> Checkpoint:
        values = [
            objective.value(weights, _monitored_rows(objective.n_rows))
            for objective, weights in zip(self._objectives, self.weights, strict=True)
        ]
        return Checkpoint(self.epochs, self.cpu_seconds, sum(values) / len(values))


def _monitored_rows(n_rows: int) -> Array | None:
    if n_rows <= MONITORED_ROWS:
        return None
    return np.arange(MONITORED_ROWS) * n_rows // MONITORED_ROWS
