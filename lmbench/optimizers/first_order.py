"""What mini-batch gradient methods share: w ← w − lr·decay(t)·direction(g)."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array
from lmbench.optimizers.batches import BATCH_SIZE, Aid, MiniBatchOptimizer, flush_below
from lmbench.options import BELOW_ONE, NON_NEGATIVE, POSITIVE, Option, Settings

_SHARED = MiniBatchOptimizer.options
LARGE_TABLE_ROWS = 1000
CLIP_MEMORY = 0.95
WIDE_LAYER_INPUTS, MANY_OUTPUTS = 128, 10
# Steps of size 1 hold no weight above 1/weight_decay, so a far larger decay leaves no network.
DECAY_PER_L2, MOST_DECAY = 100, 2


@dataclass
class Limit:
    """Holds the root mean square of recent norms to `most`.

    Judged alone, the rare batch with a heavy row or a far target would always be the one that is
    shortened, and training would end at the minimum of another function.
    """

    most: float
    keep: float
    total: float = 0.0
    count: float = 0.0

    def factor(self, squared_norm: float) -> float:
        """What to multiply the latest vector by."""
        self.total = self.keep * self.total + squared_norm
        self.count = self.keep * self.count + 1
        norm = math.sqrt(max(self.total, 0.0) / self.count)
        return self.most / norm if norm > self.most else 1.0


class FirstOrder(MiniBatchOptimizer):
    """Subclass this and write `direction`."""

    default_rate: ClassVar[float] = 0.01
    slower_when_wide: ClassVar[bool] = False
    default_warmup: ClassVar[float] = 0.2
    options: ClassVar = {
        **_SHARED,
        "lr": Option("auto", POSITIVE.or_words("auto"), "learning rate", {"times_auto": [0.25, 8]}),
        "batch_size": Option(
            "auto",
            BATCH_SIZE,
            "examples in a step; auto is 32 below 1,000 rows and 128 above",
            {"choice": [32, 64, 128, 256]},
        ),
        "warmup": replace(
            _SHARED["warmup"],
            default="auto",
            kind=BELOW_ONE.or_words("auto"),
            scalable=False,
            help=_SHARED["warmup"].help + "; auto is 0 if lr is a number",
        ),
        "clip": Aid(
            "auto",
            NON_NEGATIVE.or_words("auto"),
            "longer gradients are cut to this norm, unless it is 0; auto is 0 if lr is a number",
        ),
        "clip_memory": Aid(
            "auto",
            BELOW_ONE.or_words("auto"),
            "share kept of the mean squared norm that clipping judges; auto is 0 if lr is a number",
            scalable=False,
        ),
    }

    @classmethod
    def settle(cls, settings: Settings, n_rows: int) -> dict[str, Any]:
        return {"batch_size": _batch_size(n_rows)} if settings["batch_size"] == "auto" else {}

    def start(self) -> None:
        super().start()
        n_rows = self.objective.n_rows
        size = self.choose("batch_size", _batch_size(n_rows))
        self.batch_size = n_rows if size == "full" else min(size, n_rows)
        self.rate = self.choose("lr", self.automatic_rate())
        self._warmup = self._safeguard("warmup", self.default_warmup)
        self._clip_memory = self._safeguard("clip_memory", CLIP_MEMORY)
        clip = self._safeguard("clip", self.automatic_clip())
        self._clip = self.new_limit(clip) if clip else None
        self._differentiated = self.objective
        self._gemm = get_blas_funcs("gemm", dtype=self.weights.dtype)
        self._states: list[tuple[Array, float]] = []

    def _safeguard(self, name: str, automatic: float) -> float:
        if not self.has_aid(name):
            return 0
        # A rate that the user gives is the textbook method.
        return self.choose(name, 0 if isinstance(self.settings["lr"], int | float) else automatic)

    def automatic_rate(self) -> float:
        if not self.slower_when_wide:
            return self.default_rate
        # Steps of one size for every weight move a unit further the more inputs it has.
        n_inputs = max(len(layer) for layer in self.objective.layers(self.weights)) - 1
        return self.default_rate * min(1.0, math.sqrt(WIDE_LAYER_INPUTS / max(1, n_inputs)))

    def automatic_clip(self) -> float:
        # With many classes the weights have further to go.
        n_outputs = self.objective.layers(self.weights)[-1].shape[1]
        return max(1.0, n_outputs / MANY_OUTPUTS) ** (1 / 3) / self.objective.scales.rate

    def new_state(self, of_squares: bool = False, shape: tuple[int, ...] | None = None) -> Array:
        """Zeros, by default one for each weight, that are kept clear of denormal numbers."""
        state = np.zeros_like(self.weights, shape=shape)
        self._states.append((state, 1e-32 if of_squares else 1e-16))
        return state

    def new_limit(self, most: float) -> Limit:
        return Limit(most, self._clip_memory)

    def batch_gradient(self, rows: Array, progress: float) -> Array:
        """The gradient of the mean over these rows, as a new array."""
        if len(rows) == self.objective.n_rows:
            return self._differentiated.value_and_gradient(self.weights)[1]
        return self._differentiated.gradient(self.weights, rows, self.skip(progress))

    def direction(self, gradient: Array) -> Array:
        """What to subtract at a rate of 1. It may overwrite and return `gradient`."""
        raise NotImplementedError

    def apply_gradient(self, gradient: Array, rate: float) -> None:
        """Change `self.weights` in place. `rate` includes the schedule."""
        self.add_multiple(self.direction(gradient), self.weights, a=-rate)

    def step(self, progress: float) -> None:
        rows = self.next_batch(self.batch_size)
        gradient = self.batch_gradient(rows, progress)
        self.note_gradient(gradient, len(rows))
        if metric := self.metric():
            metric.multiply(gradient)
        # An epoch's last batch may be a single noisy row: it counts for its size.
        factor = len(rows) / self.batch_size
        if self._clip:
            factor *= self._clip.factor(factor * factor * float(gradient.dot(gradient)))
        if factor != 1:
            gradient *= factor
        self.apply_gradient(gradient, self.rate * self.decay(progress))

    def flush(self) -> None:
        super().flush()
        for state, threshold in self._states:
            flush_below(state, threshold)

    def blend(self, average: Array, keep: float, latest: Array) -> None:
        """average ← keep·average + (1 − keep)·latest, for flat vectors."""
        average *= keep
        self.add_multiple(latest, average, a=1 - keep)

    def blend_products(self, average: Array, keep: float, rows: Array, factor: float = 1) -> None:
        """average ← keep·average + (1 − keep)·factor·rowsᵀ·rows, in one call of BLAS."""
        # BLAS takes either a matrix or its transpose without a copy.
        flip = rows.flags.f_contiguous
        x = rows if flip else rows.T
        self._gemm((1 - keep) * factor, x, x, keep, average.T, flip, not flip, True)


class Decoupled(FirstOrder):
    """w ← (1 − rate·weight_decay)·w − rate·direction(g), where g is without the L2 term.

    The decay takes that term's place (Loshchilov and Hutter, 2019). Its default follows `l2`, so
    that one setting regularises every optimizer.
    """

    slower_when_wide = True
    options: ClassVar = {
        **FirstOrder.options,
        "weight_decay": Option(
            "auto",
            NON_NEGATIVE.or_words("auto"),
            "decoupled decay, in place of the L2 term; auto follows l2",
        ),
    }

    def start(self) -> None:
        super().start()
        self._differentiated = self.objective.without_l2()
        # These methods ignore the loss's scale, so their decay does too.
        decay = DECAY_PER_L2 * self.objective.l2 / self.objective.scales.l2
        self.weight_decay = self.choose("weight_decay", decay / (1 + decay / MOST_DECAY))

    def note_gradient(self, gradient: Array, n_rows: int) -> None:
        if not self.weight_decay:
            super().note_gradient(gradient, n_rows)

    def apply_gradient(self, gradient: Array, rate: float) -> None:
        direction = self.direction(gradient)
        if self.weight_decay:
            self.weights *= max(0.0, 1 - rate * self.weight_decay)
        self.add_multiple(direction, self.weights, a=-rate)


def _batch_size(n_rows: int) -> int:
    return 32 if n_rows < LARGE_TABLE_ROWS else 128
