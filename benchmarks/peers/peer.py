"""What the peers share: their settings, and the same aids and defaults as lmbench's optimizers."""

import math
from functools import cache
from typing import Any, ClassVar

import numpy as np

from lmbench.model.losses import LOSSES
from lmbench.optimizers.batches import DECAYS
from lmbench.plugin import (
    BELOW_ONE,
    NON_NEGATIVE,
    POSITIVE,
    Array,
    NetworkTrainer,
    Option,
    one_of,
    whole_number,
)
from lmbench.trainers.regularisation import count_rows, measure_difficulty

MOMENTUM = 0.9
CE_RATE = 1.4  # cross-entropy bears a higher rate than the squared losses
_DECAY = Option("slow", one_of(*DECAYS), "of the rate", {"choice": ["linear", "slow"]})
_WARMUP = Option(0, BELOW_ONE, "share of the budget over which steps grow from nothing")


def batch_option(default: int, choices: list[int]) -> Option:
    return Option(default, whole_number(1, 10**9), "examples in a step", {"choice": choices})


def damping_option(default: float) -> Option:
    search = {"log": [default / 5, default * 5]}
    return Option(default, POSITIVE, "added to the diagonal of JᵀJ, a sum over rows", search)


FIRST_ORDER = {
    "objective": Option(
        "hinge",
        one_of("hinge", "ce"),
        "the loss for classes: squared hinge or cross-entropy",
        {"choice": ["hinge", "ce"]},
        applies=lambda settings: settings["task"] == "classify",
    ),
    "lr": Option("auto", POSITIVE.or_words("auto"), "learning rate", {"times_auto": [0.25, 3]}),
    "weight_decay": Option(
        "auto", NON_NEGATIVE.or_words("auto"), "the library's own", {"times_auto": [0.03, 3]}
    ),
    "batch_size": batch_option(128, [64, 128, 256]),
    "decay": _DECAY,
    "warmup": Option(0.1, _WARMUP.kind, _WARMUP.help),
    "clip": Option("auto", NON_NEGATIVE.or_words("auto"), "longest gradient; 0 for no limit"),
}
MINI_BATCH_LM = {
    "lr": Option(1.6, POSITIVE, "factor on each step", {"log": [0.8, 3]}),
    "decay": _DECAY,
    "warmup": _WARMUP,
}


def rate_factor(decay: str, warmup: float, progress: float) -> float:
    return DECAYS[decay](progress) * (min(1, progress / warmup) if warmup else 1)


@cache
def _scale_of(loss: str) -> float:
    return LOSSES[loss]({}).scales.l2


class Peer(NetworkTrainer):
    partial_epochs = True
    # Of a first-order peer: the automatic rate, and whether it is Adam's kind, whose steps don't
    # grow with the gradient and whose weight decay is decoupled.
    rate: ClassVar[float]
    is_adaptive: ClassVar[bool] = True

    @property
    def loss(self) -> str:
        return self.settings.get("objective", "hinge") if self.rows.n_classes else "mse"

    @property
    def log_probabilities(self) -> bool:
        return self.loss == "ce"

    def targets(self) -> Array:
        """A column for each output: ±1 for a class, or the scaled target."""
        rows = self.rows
        if not rows.n_classes:
            return rows.y[:, None].astype(rows.x.dtype)
        return (2 * np.eye(rows.n_classes, dtype=rows.x.dtype) - 1)[rows.y]

    def row_weights(self) -> Array | None:
        """With a mean of 1, so that a batch's weighted mean loss has no bias."""
        weights = self.rows.weights
        return None if weights is None else (weights / weights.mean()).astype(self.rows.x.dtype)

    def steps_in(self, epochs: float, batch_size: int) -> float:
        return epochs if epochs == math.inf else math.ceil(epochs * len(self.rows.y) / batch_size)

    def count_epochs(self, steps: int, batch_size: int) -> None:
        self.epochs = min(self.budget.epochs, steps * batch_size / len(self.rows.y))

    def automatic_l2(self) -> float:
        rows = self.rows
        difficulty = measure_difficulty(rows.x, rows.y, rows.n_classes, rows.weights)
        return _scale_of(self.loss) * difficulty.l2(count_rows(len(rows.y), rows.weights))

    def first_order_values(self) -> dict[str, Any]:
        """The rate, weight decay and clip. The last two follow lmbench's rules where `auto`."""
        scale, l2 = _scale_of(self.loss), self.automatic_l2()
        narrowness = 128 / max(self.rows.x.shape[1], *self.hidden, 128)
        if self.is_adaptive:
            rate, shrinking = self.rate * narrowness**0.85, 100 * l2 / scale
            weight_decay = shrinking / (1 + shrinking / 2)
        else:
            rate, weight_decay = self.rate * narrowness**0.5 / scale, 2 * l2
        if self.loss == "ce":
            rate *= CE_RATE
        clip = scale * max(1, self.rows.n_classes / 10) ** (1 / 3)
        automatic = {"lr": rate, "weight_decay": weight_decay, "clip": clip}
        return {name: self.choose(name, value) for name, value in automatic.items()}


class Sgd(Peer):
    options: ClassVar = FIRST_ORDER
    rate = 0.25
    is_adaptive = False


class AdamW(Peer):
    options: ClassVar = FIRST_ORDER
    rate = 0.03
