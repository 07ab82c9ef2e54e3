"""Levenberg-Marquardt on mini-batches.

t is the share of the budget used, k the step's number, m the examples in the batch, M the
whitening metric, v the velocity, and η = decay(t). J has one row for each example that has a
loss, with r = √loss.

    v ← momentum·v               w ← w + η·v,  and r and J are taken at this w
    μ = caution·damping·(0.6·scale + mean r²)·(1 + k/30)^(2/3)
    λ = m·l2·min(1, 3t, epochs/8)     c = μ + λ·‖M‖
    u = (JMJᵀ + cI)⁻¹r           p = −M·(Jᵀu + (λ/c)·w)
    v ← v + p                    w ← w + η·p

Gauss-Newton leaves out a term that grows with the residuals and the depth, so μ does too. It
also grows with k: on noisy labels, many long steps would switch off one ReLU after another.
The caution rises from 1 when steps fail to bring the decrease ‖r‖² − ‖c·u‖² that J promises,
and a step that is found to bring an increase is not taken.

SPRING (Goldshlager, Abrahamsen and Lin, 2024) corrects the momentum with r + Jv. Moving first
and linearising there gives the same correction without that product.
"""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from lmbench.optimizers.base import Size
from lmbench.optimizers.batches import MiniBatchOptimizer, flush_below
from lmbench.optimizers.lm.damping import Caution
from lmbench.optimizers.lm.solvers import conjugate_gradients
from lmbench.options import BELOW_ONE, Option, Settings, rounded, whole_number

# With one output, as in regression, one row of J for each example leaves no curvature out.
DAMPING_PER_LAYER, ONE_OUTPUT_DAMPING_PER_LAYER = 6, 3
LEAST_SQUARE = 0.6
STEPS_AT_FIRST_DAMPING = 30
FIRST_BATCH, SMALLEST_BATCH, LARGEST_BATCH = 32, 8, 4096
# L2 comes in gradually: rows that have been seen once can't have been overfitted.
RAMP_SHARE, RAMP_EPOCHS = 1 / 3, 8
# Of the scale, for each example: so small a decrease says nothing about the model.
NEGLIGIBLE = 0.01
RELATIVE_RESIDUAL = 0.01
_SHARED = MiniBatchOptimizer.options


class MiniBatchLm(MiniBatchOptimizer):
    options: ClassVar = {
        **_SHARED,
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
        batch = settings["batch_size"]
        side = min(size.n_rows, 4 * settings["active"] if batch == "adaptive" else batch)
        return super().floats_held(settings, size) + side**2

    def start(self) -> None:
        super().start()
        self.momentum: float = self.settings["momentum"]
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
        eta = self.decay(progress)
        ramp = min(1.0, progress / RAMP_SHARE, self.epochs / RAMP_EPOCHS)
        penalty = len(rows) * self.objective.l2 * ramp

        self.velocity *= self.momentum
        self.add_multiple(self.velocity, self.weights, a=eta)

        jacobian = self.objective.linearise_batch(self.weights, rows, self.skip(progress))
        r = u = jacobian.residuals
        squares = float(r.dot(r))
        c = self._mu(squares / max(1, len(r)))
        c += penalty * (metric.largest_eigenvalue if metric else 1.0)
        if len(r):
            u = conjugate_gradients(jacobian.gram(metric), c, r, self.cg_steps, RELATIVE_RESIDUAL)
        minus_p = self.add_multiple(self.weights, jacobian.transposed_times(u), a=penalty / c)
        self.note_gradient(minus_p, len(rows))
        if metric:
            metric.multiply(minus_p)

        if len(r) and self.caution.is_due(self.steps):
            slack = NEGLIGIBLE * self.scale * len(r)
            promised = max(0.0, squares - c * c * float(u.dot(u)))
            brought = squares - jacobian.squares_at(self.weights - minus_p)
            self.caution.note(self.steps, (brought + slack) / (promised + slack))
            if not brought + slack > 0:
                minus_p[:] = self.velocity[:] = 0
        self.velocity -= minus_p
        self.add_multiple(minus_p, self.weights, a=-eta)

        if self.adaptive:
            self._resize(len(rows), len(r))

    def _mu(self, mean_square: float) -> float:
        growth = (1 + self.steps / STEPS_AT_FIRST_DAMPING) ** (2 / 3)
        return (
            self.caution.value * self.damping * (LEAST_SQUARE * self.scale + mean_square) * growth
        )

    def _resize(self, n_rows: int, n_active: int) -> None:
        """Move halfway to the size that would have held the wanted number of active examples."""
        wanted = self.wanted_active * n_rows / max(n_active, 1)
        halfway = min(max((self.size + wanted) / 2, SMALLEST_BATCH), LARGEST_BATCH)
        self.size = int(min(halfway, 2 * self.size))
        self.chosen["batch_size"] = round(self.rows_seen / self.steps)

    def flush(self) -> None:
        super().flush()
        flush_below(self.velocity, 1e-16)
