"""What every optimizer has, and the registry of them."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array, Objective
from lmbench.options import NON_NEGATIVE, Option, Settings, resolve

# The BFGS paper's tolerance.
TOLERANCE = Option(1e-7, NON_NEGATIVE, "converged once no gradient entry exceeds this")


class Size(NamedTuple):
    """Of one network's training problem."""

    n_rows: int
    n_outputs: int
    n_parameters: int
    n_units: int  # inputs, hidden units and outputs
    shapes: Sequence[tuple[int, int]]  # of the layers' matrices


class Stop(Exception):
    """Raised by `step` when the optimizer will take no more steps."""

    def __init__(self, status: Literal["converged", "stalled", "finished"]) -> None:
        self.status = status


class Optimizer:
    """Improves `self.weights` a step at a time, and counts its work in `self.epochs`."""

    summary: ClassVar[str] = ""
    options: ClassVar[dict[str, Option]] = {}
    needs_residuals: ClassVar[bool] = False
    libraries: ClassVar[Sequence[str]] = ()  # distributions whose versions a record keeps

    def __init__(
        self, objective: Objective, weights: Array, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.objective = objective
        self.weights = weights
        self.settings = settings
        self.rng = rng
        self.epochs: float = 0
        self.chosen: dict[str, Any] = {"batch_size": "full"}
        # add_multiple(x, y, a=a) is y += a·x in one pass, with no temporary array.
        self.add_multiple = get_blas_funcs("axpy", dtype=weights.dtype)
        self.start()

    @classmethod
    def load(cls) -> None:
        """Import what only this optimizer needs. This is off the clock."""

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        """About how many numbers a run keeps in memory at once, the data apart."""
        batch = settings.get("batch_size")
        rows = min(size.n_rows, batch if isinstance(batch, int) else 2048)
        return 10 * size.n_parameters + 3 * rows * size.n_units

    @classmethod
    def settle(cls, settings: Settings, n_rows: int) -> dict[str, Any]:
        """The value of each `auto` that switches with the number of rows.

        A search's trials have fewer rows than the run that they choose for, and take its values.
        """
        return {}

    def start(self) -> None:
        """Set up the state. This is on the clock."""

    def step(self, progress: float) -> None:
        """Take one step. `progress` is the share of the budget used, from 0 to 1."""
        raise NotImplementedError

    def evaluated_weights(self) -> Array:
        """The weights to score and save. It must leave the state of training as it is."""
        return self.weights

    def choose(self, name: str, automatic: Any) -> Any:
        """A setting's value, with `automatic` in place of "auto". The record shows the result."""
        self.chosen[name] = resolve(self.settings[name], automatic)
        return self.chosen[name]

    def stop_if_flat(self, gradient: Array) -> None:
        if np.abs(gradient).max() <= self.settings["tolerance"]:
            raise Stop("converged")


OptimizerType = type[Optimizer]
OPTIMIZERS: dict[str, OptimizerType] = {}


def register_optimizer(name: str) -> Callable[[OptimizerType], OptimizerType]:
    def register(optimizer: OptimizerType) -> OptimizerType:
        OPTIMIZERS[name] = optimizer
        return optimizer

    return register
