"""The clock. A trainer's work is on it, and scoring is not."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from time import process_time
from typing import ClassVar, Literal

import numpy as np

from lmbench.optimizers import Stop
from lmbench.options import Settings

Status = Literal["finished", "converged", "stalled", "out_of_time", "diverged"]

# An objective this many times its first value has diverged, even if it is still finite.
DIVERGENCE = 1e6

# Once glibc has freed a block this large, it keeps smaller ones instead of paging them in anew
# at every step. A run's time then doesn't depend on what its process did before.
np.empty(30_000_000, np.uint8)


@cache
def clock_tick() -> float:
    """The least time that the CPU clock tells apart. Windows claims 0.1 µs, and has 15.6 ms."""
    readings = [process_time()]
    while len(readings) < 4:
        if (reading := process_time()) > readings[-1]:
            readings.append(reading)
    return float(f"{np.diff(readings).min():.3g}")


class Budget:
    """The most epochs and CPU seconds, either of which may be infinite, and the seconds spent."""

    def __init__(self, epochs: float, seconds: float) -> None:
        self.epochs = epochs
        self.seconds = seconds
        self._banked = 0.0
        self._origin: float | None = None
        self._first_step = self._last_step = 0.0  # when they began
        self._steps = 0

    @classmethod
    def of(cls, settings: Settings) -> "Budget":
        epochs = math.inf if settings["epochs"] == "unlimited" else settings["epochs"]
        return cls(epochs, settings["time_budget"] or math.inf)

    @property
    def is_timed(self) -> bool:
        return self.seconds < math.inf

    @property
    def spent(self) -> float:
        return self._banked if self._origin is None else process_time() - self._origin

    @contextmanager
    def running(self) -> Iterator[None]:
        self._origin = process_time() - self._banked
        try:
            yield
        finally:
            self._banked, self._origin = self.spent, None

    def begin_step(self, epochs_done: float) -> float | None:
        """The share of the budget used, or None if another step can't be expected to fit.

        A step is expected to take as long as the last one, or the mean if that is less: one slow
        step, such as a preconditioner's refit, must not end the run.
        """
        progress = epochs_done / self.epochs
        if self.is_timed:
            now = self.spent
            if self._steps:
                expected = min(now - self._last_step, (now - self._first_step) / self._steps)
                if now >= self.seconds or now + expected > self.seconds:
                    return None
            else:
                self._first_step = now
            self._last_step, self._steps = now, self._steps + 1
            progress = max(progress, now / self.seconds)
        return progress if progress < 1 else None

    def steps_left(self, seconds_each: float) -> float:
        """How many steps of that length fit in the time that is left. It may be infinite."""
        left = max(0.0, self.seconds - self.spent) / max(seconds_each, 1e-9)
        return math.floor(left) if self.is_timed else left


@dataclass(frozen=True)
class Checkpoint:
    epoch: float
    cpu_seconds: float
    train_loss: float | None
    penalty: float


class Timed:
    """Work within a budget. Iterate over it to train, with the clock stopped at each checkpoint."""

    scored_untrained: ClassVar[bool] = False

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.epochs: float = 0
        self.status: Status = "finished"
        self.reason: str | None = None

    def train(self, budget: Budget) -> Iterator[None] | None:
        """Train, and count the passes over the rows in `self.epochs`. This is on the clock.

        Each `yield` adds a point to the history. End early by raising `Stop`.
        """
        raise NotImplementedError

    def training_loss(self) -> float | None:
        """The objective as it stands, if there is one. This is off the clock."""
        return None

    def penalty(self) -> float:
        """The part of `training_loss` that is an L2 term."""
        return 0.0

    @property
    def cpu_seconds(self) -> float:
        return self.budget.spent

    def __iter__(self) -> Iterator[Checkpoint]:
        return self._checkpoints(on_the_way=True)

    def finish(self) -> Checkpoint | None:
        """Train to the end, with no checkpoints on the way."""
        return [None, *self._checkpoints(on_the_way=False)][-1]

    def _checkpoints(self, on_the_way: bool) -> Iterator[Checkpoint]:
        first = last = None
        try:
            if self.scored_untrained:
                first = last = self._checkpoint(None)
                yield first
            stages, going = self._stages(), True
            while going:
                with np.errstate(all="ignore"), self.budget.running():
                    going = next(stages, False)
                    while going and not on_the_way:
                        going = next(stages, False)
                reached = self._checkpoint(first)
                first = first or reached
                # The end is no new point if nothing has changed since the last one.
                state = reached.epoch, reached.train_loss
                if going or not last or state != (last.epoch, last.train_loss):
                    yield (last := reached)
        except FloatingPointError as error:
            self.note_divergence(error)

    def note_divergence(self, error: FloatingPointError) -> None:
        self.status, self.reason = "diverged", f"{error} by epoch {self.epochs:.4g}"

    def _stages(self) -> Iterator[bool]:
        try:
            for _ in self.train(self.budget) or ():
                yield True
        except Stop as stop:
            self.status = stop.status
        else:
            if self.budget.is_timed and self.epochs < self.budget.epochs:
                self.status = "out_of_time"

    @np.errstate(all="ignore")
    def _checkpoint(self, first: Checkpoint | None) -> Checkpoint:
        loss = self.training_loss()
        if loss is not None:
            start = first.train_loss if first and first.train_loss is not None else loss
            if not (math.isfinite(loss) and loss <= DIVERGENCE * max(1.0, abs(start))):
                raise FloatingPointError(f"the training loss reached {loss:.3g}")
        return Checkpoint(self.epochs, self.cpu_seconds, loss, self.penalty())
