"""What every trainer has, and the registry of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from lmbench.metrics import CLASSIFY, REGRESS, TASKS
from lmbench.model.interfaces import Array
from lmbench.model.network import Network
from lmbench.optimizers.base import Optimizer, Size
from lmbench.options import Option, Settings, resolve
from lmbench.trainers.clock import Budget, Timed
from lmbench.trainers.multiclass import Predictor

DEFAULT_EPOCHS = 50
WARM_UP_ROWS = 40
WEIGHTS_STREAM = 101  # of the seed, apart from those that split and shuffle the rows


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

    @property
    def n_outputs(self) -> int:
        return max(1, self.n_classes)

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

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        """About how many numbers a run keeps in memory at once: here, two copies of the rows."""
        inputs = size.shapes[0][0]
        return Optimizer.floats_held(settings, size) + 2 * size.n_rows * (inputs + size.n_outputs)

    def warm_up(self, budget: Budget) -> None:
        """Compile, and do whatever else a second run wouldn't repeat. This is off the clock."""

    def scores(self, x: Array) -> Array:
        """A column for each class, the highest being the prediction; or the scaled target."""
        return self.predictor().scores(x)

    def predictor(self) -> Predictor:
        """The model as plain weights, if it is `savable`."""
        raise NotImplementedError("a trainer must define `scores`")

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
    """Trains the run's own network with another library: write `train` and `layers`.

    It takes `hidden` and `activation`, and its model is scored and saved as a pair's is.
    """

    savable = True

    def __init__(self, rows: Rows, settings: Settings, seed: int) -> None:
        super().__init__(rows, settings, seed)
        self.hidden: list[int] = settings["hidden"]
        self.activation: str = settings["activation"]
        self.network = Network(rows.x.shape[1], self.hidden, rows.n_outputs, self.activation)

    def first_layers(self) -> list[Array]:
        """The weights that every pair starts from on this seed, in the form of `layers`."""
        rng = np.random.default_rng([self.seed, WEIGHTS_STREAM])
        return self.network.layers(self.network.initial_weights(rng, self.rows.x.dtype))

    def layers(self) -> Sequence[Array]:
        """Each layer's matrix: a row for each input and then one of biases, a column a unit."""
        raise NotImplementedError

    def predictor(self) -> Predictor:
        return predictor_of(self.network, self.layers(), self.rows)

    @property
    def n_parameters(self) -> int:
        return self.network.n_parameters


def predictor_of(network: Network, layers: Sequence[Array], rows: Rows) -> Predictor:
    matrices = [np.asarray(layer, rows.x.dtype) for layer in layers]
    if (shapes := [matrix.shape for matrix in matrices]) != network.shapes:
        raise ValueError(f"the layers must have the shapes {network.shapes}, not {shapes}")
    return Predictor(network, rows.n_classes, [((), np.concatenate(matrices, axis=None))])


_seen: set[object] = set()


def is_first(*key: object) -> bool:
    """True once for each key in a process: for a warm-up that need not be repeated."""
    first = key not in _seen
    _seen.add(key)
    return first


TrainerType = type[Trainer]
TRAINERS: dict[str, TrainerType] = {}


def register_trainer(name: str) -> Callable[[TrainerType], TrainerType]:
    def register(trainer: TrainerType) -> TrainerType:
        TRAINERS[name] = trainer
        return trainer

    return register
