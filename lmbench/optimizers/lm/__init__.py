"""Levenberg-Marquardt: one name for a full-batch and a mini-batch method."""

from dataclasses import replace
from typing import Any, ClassVar

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import Optimizer, Size, register_optimizer
from lmbench.optimizers.batches import BATCH_SIZE, MiniBatchOptimizer
from lmbench.optimizers.lm.full_batch import FullBatchLm
from lmbench.optimizers.lm.mini_batch import MiniBatchLm
from lmbench.optimizers.lm.solvers import SOLVERS
from lmbench.options import BELOW_ONE, POSITIVE, Option, Settings, one_of, whole_number

# `auto` is full-batch up to this many rows; up to more if a solver of Eq. 5 is named.
MOST_FULL_BATCH_ROWS, MOST_WITH_A_SOLVER = 32, 1000
_SHARED = MiniBatchOptimizer.options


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
        **_SHARED,
        "solver": Option("auto", one_of("auto", *SOLVERS), "full batch: how Eq. 5 is solved"),
        "cg_steps": Option(20, whole_number(1, 10**6), "most iterations of the cg solver"),
        "cg_tolerance": Option(0.1, BELOW_ONE, "full batch: relative residual that ends them"),
        "active": Option(
            80,
            whole_number(1, 4096),
            "mini-batch: examples with a loss that an adaptive batch aims at",
            {"choice": [48, 80, 128]},
            applies=lambda settings: settings["batch_size"] == "adaptive",
        ),
        "momentum": Option(0.65, BELOW_ONE, "mini-batch: share of the velocity that is kept"),
        "decay": replace(_SHARED["decay"], default="slow"),
        "whiten": replace(_SHARED["whiten"], default=True),
        "skip": replace(_SHARED["skip"], default=0.15),
    }

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        batch = _batch_size(settings, size.n_rows)
        if batch == "full":
            side = {"gram": size.n_rows * size.n_outputs, "normal": size.n_parameters}.get(
                settings["solver"], 0
            )
            activations = 3 * (size.n_rows + side) * size.n_units
        else:
            side = min(size.n_rows, 4 * settings["active"] if batch == "adaptive" else int(batch))
            activations = 0
        return super().floats_held(settings, size) + activations + 4 * side**2

    @classmethod
    def settle(cls, settings: Settings, n_rows: int) -> dict[str, Any]:
        return {"batch_size": _batch_size(settings, n_rows)}

    def start(self) -> None:
        size = _batch_size(self.settings, self.objective.n_rows)
        if size == "full" and not self.objective.has_residuals:
            size = "adaptive"
        method = FullBatchLm if size == "full" else MiniBatchLm
        settings = {**self.settings, "batch_size": size}
        self.method = method(self.objective, self.weights, settings, self.rng)
        self.chosen = self.method.chosen

    def step(self, progress: float) -> None:
        self.method.step(progress)
        self.weights, self.epochs = self.method.weights, self.method.epochs

    def evaluated_weights(self) -> Array:
        return self.method.evaluated_weights()


def _batch_size(settings: Settings, n_rows: int) -> int | str:
    if settings["batch_size"] != "auto":
        return settings["batch_size"]
    # Only a mini-batch method can run part of an epoch.
    whole_epochs = not isinstance(settings["epochs"], float)
    most = MOST_FULL_BATCH_ROWS if settings["solver"] == "auto" else MOST_WITH_A_SOLVER
    return "full" if n_rows <= most and whole_epochs else "adaptive"
