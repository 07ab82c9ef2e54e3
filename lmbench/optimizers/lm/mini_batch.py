"""Levenberg-Marquardt on mini-batches.

t is the share of the budget used, k the step's number, m the examples in the batch, M the
whitening metric, v the velocity, and η = 0.87·decay(t). J has one row for each example that has a
loss, with r = √loss.

    μ = caution·damping·(scale/2 + mean r²)·(1 + k/6)^(1/3)
    λ = m·l2·min(1, 5t, epochs/4)     c = μ + λ·‖M‖
    u = (JMJᵀ + cI)⁻¹r           p = −M·(Jᵀu + (λ/c)·w)
    v ← momentum·(v + p)         w ← w + η·(p + v)

Gauss-Newton leaves out a term that grows with the residuals and the depth, so μ does too. It
also grows with k: on noisy labels, many long steps would switch off one ReLU after another.
The caution rises from 1 when steps fail to bring the decrease ‖r‖² − ‖c·u‖² that J promises,
and a step that is found to bring an increase is not taken.

SPRING (Goldshlager, Abrahamsen and Lin, 2024) corrects the momentum with r + Jv. Moving by v
first and linearising there gives the same correction without that product.
"""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from lmbench.model.kernels.stepping import advance
from lmbench.optimizers.base import Size
from lmbench.optimizers.batches import MiniBatchOptimizer, flush_below
from lmbench.optimizers.lm.damping import Caution
from lmbench.options import BELOW_ONE, Option, Settings, rounded, whole_number

# With one output, as in regression, one row of J for each example leaves no curvature out.
DAMPING_PER_LAYER, ONE_OUTPUT_DAMPING_PER_LAYER = 9, 5
LEAST_SQUARE = 0.5
STEPS_AT_FIRST_DAMPING = 6
STEP_LENGTH = 0.87
FIRST_BATCH, SMALLEST_BATCH, LARGEST_BATCH = 48, 8, 4096
# L2 comes in gradually: rows that have been seen once can't have been overfitted.
RAMP_SHARE, RAMP_EPOCHS = 1 / 5, 4
# Of the scale, for each example: so small a decrease says nothing about the model.
NEGLIGIBLE = 0.01
_SHARED = MiniBatchOptimizer.options


class MiniBatchLm(MiniBatchOptimizer):
    options: ClassVar = {
        **_SHARED,
        "active": Option(
            64,
            whole_number(1, 4096),
            "mini-batch: examples with a loss that an adaptive batch aims at first; it doubles",
            {"choice": [40, 64, 100]},
            applies=lambda settings: settings["batch_size"] == "adaptive",
        ),
        "momentum": Option(0.75, BELOW_ONE, "mini-batch: share of the velocity that is kept"),
        "decay": replace(_SHARED["decay"], default="slow"),
        "whiten": replace(_SHARED["whiten"], default=True),
        "skip": replace(_SHARED["skip"], default=0.15),
    }

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        batch = settings["batch_size"]
        side = min(size.n_rows, 8 * settings["active"] if batch == "adaptive" else batch)
        return super().floats_held(settings, size) + side**2

    def start(self) -> None:
        super().start()
        self.momentum: float = float(self.settings["momentum"])
        self.wanted_active: int = self.settings["active"]
        self.cg_steps: int = self.settings["cg_steps"]
        has_one_output = self.objective.layers(self.weights)[-1].shape[1] == 1
        per_layer = ONE_OUTPUT_DAMPING_PER_LAYER if has_one_output else DAMPING_PER_LAYER
        automatic = per_layer * max(3, self.objective.n_layers) * self.objective.scales.noise
        self.damping = self.choose("damping", rounded(automatic))
        self.chosen["adaptive_batch"] = self.adaptive = self.settings["batch_size"] == "adaptive"
        self.size = FIRST_BATCH if self.adaptive else self.settings["batch_size"]
        self.chosen["batch_size"] = self.size
        self.scale = self.objective.scales.damping
        self.caution = Caution()
        self.velocity = np.zeros_like(self.weights)

    def step(self, progress: float) -> None:
        rows = self.next_batch(self.size)
        metric = self.metric()
        eta = STEP_LENGTH * self.decay(progress)
        ramp = min(1.0, progress / RAMP_SHARE, self.epochs / RAMP_EPOCHS)
        penalty = len(rows) * self.objective.l2 * ramp

        jacobian = self.objective.linearise_batch(self.weights, rows, self.skip(progress))
        r = jacobian.residuals
        squares = float(r.dot(r))
        c = self._mu(squares / max(1, len(r)))
        c += penalty * (metric.largest_eigenvalue if metric else 1.0)
        u_squared, minus_p = jacobian.damped_step(
            metric, c, self.weights, penalty / c, self.cg_steps
        )
        self.note_gradient(minus_p, len(rows))

        if len(r) and self.caution.is_due(self.steps):
            slack = NEGLIGIBLE * self.scale * len(r)
            promised = max(0.0, squares - c * c * u_squared)
            brought = squares - jacobian.squares_at(self.weights - minus_p)
            self.caution.note(self.steps, (brought + slack) / (promised + slack))
            if not brought + slack > 0:
                minus_p[:] = self.velocity[:] = 0
        advance(self.weights, self.velocity, minus_p, self.momentum, eta)

        if self.adaptive:
            # Early steps gain most from being many, and late ones from being exact.
            self._resize(self.wanted_active * (1 + progress) * len(rows) / (len(r) or 1))

    def _mu(self, mean_square: float) -> float:
        growth = (1 + self.steps / STEPS_AT_FIRST_DAMPING) ** (1 / 3)
        return (
            self.caution.value * self.damping * (LEAST_SQUARE * self.scale + mean_square) * growth
        )

    def _resize(self, wanted: float) -> None:
        """Move halfway to the size that would have held the wanted number of active examples."""
        halfway = min(max((self.size + wanted) / 2, SMALLEST_BATCH), LARGEST_BATCH)
        self.size = int(min(halfway, 2 * self.size))
        self.chosen["batch_size"] = round(self.rows_seen / self.steps)

    def flush(self) -> None:
        super().flush()
        flush_below(self.velocity, 1e-16)
