"""Levenberg-Marquardt on mini-batches. No step is rejected.

t is the share of the budget used, k the step's number, m the examples in the batch, M the
whitening metric, v the velocity, and η = decay(t). J has one row for each example that has a
loss, with r = √loss.

    v ← momentum·v               w ← w + η·v,  and r and J are taken at this w
    μ = damping·(scale + mean r²)·(1 + k/40)^(2/3)
    λ = m·l2·min(1, 2t, epochs/5)     c = μ + λ·‖M‖
    p = −M·(Jᵀ(JMJᵀ + cI)⁻¹r + (λ/c)·w)
    v ← v + p                    w ← w + η·p

Gauss-Newton leaves out a term that grows with the residuals and the depth, so μ does too. It
also grows with k: on noisy labels, many long steps would switch off one ReLU after another.

SPRING (Goldshlager, Abrahamsen and Lin, 2024) corrects the momentum with r + Jv. Moving first
and linearising there gives the same correction without that product.
"""

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.optimizers.batches import MiniBatchOptimizer, flush_below
from lmbench.optimizers.lm.solvers import least_shift, solve_shifted

DAMPING_PER_LAYER = 10
STEPS_AT_FIRST_DAMPING = 40
FIRST_BATCH, SMALLEST_BATCH, LARGEST_BATCH = 32, 8, 2048
# L2 comes in gradually: rows that have been seen once can't have been overfitted.
RAMP_SHARE, RAMP_EPOCHS = 0.5, 5


class MiniBatchLm(MiniBatchOptimizer):
    def start(self) -> None:
        super().start()
        self.damping = self.choose("damping", DAMPING_PER_LAYER * max(3, self.objective.n_layers))
        self.chosen["adaptive_batch"] = self.adaptive = self.settings["batch_size"] == "adaptive"
        self.size = FIRST_BATCH if self.adaptive else self.settings["batch_size"]
        self.chosen["batch_size"] = self.size
        self.velocity = np.zeros_like(self.weights)

    def step(self, progress: float) -> None:
        rows = self.next_batch(self.size)
        metric = self.metric()
        eta = self.decay(progress)
        penalty = (
            len(rows)
            * self.objective.l2
            * min(1.0, progress / RAMP_SHARE, self.epochs / RAMP_EPOCHS)
        )

        self.velocity *= self.settings["momentum"]
        self.add_multiple(self.velocity, self.weights, a=eta)

        jacobian = self.objective.linearise_batch(self.weights, rows, self.skip(progress))
        u = jacobian.residuals
        c = self._mu(u) + penalty * (metric.largest_eigenvalue if metric else 1.0)
        if len(u):
            gram = jacobian.gram(metric)
            c = max(c, least_shift(gram))
            solution = solve_shifted(gram, c, u)
            u = np.zeros_like(u) if solution is None else solution
        minus_p = self.add_multiple(self.weights, jacobian.transposed_times(u), a=penalty / c)
        self.note_gradient(minus_p, len(rows))
        if metric:
            metric.multiply(minus_p)
        self.velocity -= minus_p
        self.add_multiple(minus_p, self.weights, a=-eta)

        if self.adaptive:
            self._resize(len(rows), len(u))

    def _mu(self, r: Array) -> float:
        size = self.objective.scales.damping + float(r.dot(r)) / max(1, len(r))
        return self.damping * size * (1 + self.steps / STEPS_AT_FIRST_DAMPING) ** (2 / 3)

    def _resize(self, n_rows: int, n_active: int) -> None:
        """Move halfway to the size that would have held the wanted number of active examples."""
        wanted = self.settings["active"] * n_rows / max(n_active, 1)
        halfway = min(max((self.size + wanted) / 2, SMALLEST_BATCH), LARGEST_BATCH)
        self.size = int(min(halfway, 2 * self.size))
        self.chosen["batch_size"] = round(self.rows_seen / self.steps)

    def flush(self) -> None:
        super().flush()
        flush_below(self.velocity, 1e-16)
