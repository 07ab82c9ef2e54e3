"""What every trainer has, and the registry of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from lmbench.metrics import CLASSIFY, REGRESS, TASKS
from lmbench.model.interfaces import Array
from lmbench.options import Option, Settings, resolve
from lmbench.trainers.clock import Budget, Timed

DEFAULT_EPOCHS = 50


@dataclass(frozen=True, eq=False)
class Rows:
    """Prepared training rows. The arrays are shared with other runs, and read-only."""

    x: Array
    y: Array  # class numbers, or the target scaled to a mean of 0 and a spread of 1
    n_classes: int  # 0 for regression
    weights: Array | None = None

    @property
    def task(self) -> str:
        return CLASSIFY if self.n_classes else REGRESS

    def sample(self, count: int) -> "Rows":
        """The first rows, and one of every class."""
        one_each = np.unique(self.y, return_index=True)[1] if self.n_classes else 0
        taken = np.union1d(np.arange(min(count, len(self.y))), one_each)
        weights = None if self.weights is None else self.weights[taken]
        return Rows(self.x[taken], self.y[taken], self.n_classes, weights)


class Trainer(Timed):
    """Subclass this and write `train` and `scores`. The harness keeps the time and the metrics."""

    summary: ClassVar[str] = ""
    options: ClassVar[dict[str, Option]] = {}
    tasks: ClassVar[Sequence[str]] = TASKS
    libraries: ClassVar[Sequence[str]] = ()  # distributions whose versions a record keeps
    default_epochs: ClassVar[int] = DEFAULT_EPOCHS
    partial_epochs: ClassVar[bool] = False  # whether it can stop within an epoch
    savable: ClassVar[bool] = False  # whether `predictor` gives its model as plain weights
    log_probabilities = False  # whether the softmax of its scores gives probabilities

    def __init__(self, rows: Rows, settings: Settings, seed: int) -> None:
        super().__init__(Budget.of(settings))
        self.rows = rows
        self.settings = settings
        self.seed = seed
        self.chosen: dict[str, Any] = {}

    @classmethod
    def load(cls) -> None:
        """Import the libraries, so that `--threads` can limit them. This is off the clock."""

    def warm_up(self, budget: Budget) -> None:
        """Compile, and do whatever else a second run wouldn't repeat. This is off the clock."""

    def scores(self, x: Array) -> Array:
        """A column for each class, the highest being the prediction; or the scaled target."""
        raise NotImplementedError

    def probabilities(self, scores: Array) -> Array | None:
        return softmax(scores.astype(np.float64), axis=1) if self.log_probabilities else None

    @property
    def n_parameters(self) -> int | None:
        return None

    def choose(self, name: str, automatic: Any) -> Any:
        """A setting's value, with `automatic` in place of "auto". The record shows the result."""
        self.chosen[name] = resolve(self.settings[name], automatic)
        return self.chosen[name]


class NetworkTrainer(Trainer):
    pass


TrainerType = type[Trainer]
TRAINERS: dict[str, TrainerType] = {}


def register_trainer(name: str) -> Callable[[TrainerType], TrainerType]:
    def register(trainer: TrainerType) -> TrainerType:
        TRAINERS[name] = trainer
        return trainer

    return register
