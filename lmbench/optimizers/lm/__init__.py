"""Levenberg-Marquardt: one name for a full-batch and a mini-batch method."""

from typing import Any, ClassVar

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import Optimizer, Size, register_optimizer
from lmbench.optimizers.batches import BATCH_SIZE
from lmbench.optimizers.lm.full_batch import FullBatchLm
from lmbench.optimizers.lm.mini_batch import MiniBatchLm
from lmbench.options import POSITIVE, Option, Settings, whole_number

# `auto` is full-batch up to this many rows; up to more if a solver of Eq. 5 is named.
MOST_FULL_BATCH_ROWS, MOST_WITH_A_SOLVER = 32, 1000


@register_optimizer("lm")
class LevenbergMarquardt(Optimizer):
    summary = "Levenberg-Marquardt: on mini-batches, or on all rows with --batch-size full"
    options: ClassVar = {
        "batch_size": Option(
            "auto",
            BATCH_SIZE.or_words("adaptive"),
            "examples in a step; auto is full up to 32 rows and adaptive above",
        ),
        "damping": Option(
            "auto",
            POSITIVE.or_words("auto"),
            "full batch: the first damping; mini-batch: the factor in the damping rule",
            {"times_auto": [0.2, 4]},
        ),
        "cg_steps": Option(20, whole_number(1, 10**6), "most conjugate-gradient iterations a step"),
        **FullBatchLm.options,
        **MiniBatchLm.options,
    }

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        method, settings = _pick(settings, size.n_rows)
        return method.floats_held(settings, size)

    @classmethod
    def settle(cls, settings: Settings, n_rows: int) -> dict[str, Any]:
        return {"batch_size": _batch_size(settings, n_rows)}

    def start(self) -> None:
        method, settings = _pick(self.settings, self.objective.n_rows, self.objective.has_residuals)
        self.method = method(self.objective, self.weights, settings, self.rng)
        self.chosen = self.method.chosen

    def step(self, progress: float) -> None:
        self.method.step(progress)
        self.weights, self.epochs = self.method.weights, self.method.epochs

    def evaluated_weights(self) -> Array:
        return self.method.evaluated_weights()


def _pick(
    settings: Settings, n_rows: int, has_residuals: bool = True
) -> tuple[type[Optimizer], Settings]:
    size = _batch_size(settings, n_rows)
    if size == "full" and not has_residuals:
        size = "adaptive"
    return FullBatchLm if size == "full" else MiniBatchLm, {**settings, "batch_size": size}


def _batch_size(settings: Settings, n_rows: int) -> int | str:
    if settings["batch_size"] != "auto":
        return settings["batch_size"]
    # Only a mini-batch method can run part of an epoch.
    whole_epochs = not isinstance(settings["epochs"], float)
    most = MOST_FULL_BATCH_ROWS if settings["solver"] == "auto" else MOST_WITH_A_SOLVER
    return "full" if n_rows <= most and whole_epochs else "adaptive"
