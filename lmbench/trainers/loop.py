"""The loop that steps optimizers: one, or an ensemble's members side by side."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lmbench.model.interfaces import Array, Objective
from lmbench.optimizers import Optimizer, Stop
from lmbench.options import Settings
from lmbench.trainers.clock import Budget, Timed

# A history's losses and scores are taken on at most this many rows, evenly spaced.
MONITORED_ROWS = 10_000
# Checkpoints in a run with a time budget and no limit on epochs.
TIME_CHECKPOINTS = 4


class Training(Timed):
    scored_untrained = True

    def __init__(
        self,
        optimizer: type[Optimizer],
        starts: Sequence[tuple[Objective, Array]],
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(Budget.of(settings))
        optimizer.load()
        self._optimizer = optimizer
        self._starts = starts
        self._settings = settings
        self._streams = rng.spawn(len(starts))
        self._stops: dict[Optimizer, str] = {}
        self.optimizers: list[Optimizer] = []

    @property
    def weights(self) -> list[Array]:
        """Each member's, as they are scored and saved."""
        trained = [member.evaluated_weights() for member in self.optimizers]
        return trained or [weights for _, weights in self._starts]

    def train(self, budget: Budget) -> Iterator[None]:
        self.optimizers = [
            self._optimizer(objective, weights, self._settings, stream)
            for (objective, weights), stream in zip(self._starts, self._streams, strict=True)
        ]
        for leg, (until_epoch, until_share) in enumerate(_legs(budget)):
            if leg:
                yield
            try:
                in_budget = self._take_turns(budget, until_epoch, until_share)
            finally:
                self.epochs = max(member.epochs for member in self.optimizers)
            if len(self._stops) == len(self.optimizers):
                raise Stop("stalled" if "stalled" in self._stops.values() else "converged")
            if not in_budget:
                return

    def _take_turns(self, budget: Budget, until_epoch: float, until_share: float) -> bool:
        """Step each member in turn up to either limit. False if the time ran out first."""
        while members := [
            one for one in self.optimizers if one.epochs < until_epoch and one not in self._stops
        ]:
            for member in members:
                progress = budget.begin_step(member.epochs)
                if progress is None:
                    return False
                try:
                    member.step(progress)
                except Stop as stop:
                    self._stops[member] = stop.status
            if progress is not None and progress >= until_share:
                break
        return True

    def training_loss(self) -> float:
        values = [
            objective.value(weights, monitored_rows(objective.n_rows))
            for (objective, _), weights in zip(self._starts, self.weights, strict=True)
        ]
        return sum(values) / len(values)

    def penalty(self) -> float:
        members = zip(self._starts, self.weights, strict=True)
        return sum(objective.l2 * float(w @ w) for (objective, _), w in members) / len(self._starts)


def _legs(budget: Budget) -> Iterator[tuple[float, float]]:
    """The epoch, and the share of the budget, at which each checkpoint is due."""
    if budget.epochs == math.inf:
        for leg in range(1, TIME_CHECKPOINTS + 1):
            yield math.inf, leg / TIME_CHECKPOINTS
    else:
        for epoch in range(1, math.ceil(budget.epochs) + 1):
            yield min(epoch, budget.epochs), 1


def monitored_rows(n_rows: int) -> Array | None:
    if n_rows <= MONITORED_ROWS:
        return None
    return np.arange(MONITORED_ROWS) * n_rows // MONITORED_ROWS
