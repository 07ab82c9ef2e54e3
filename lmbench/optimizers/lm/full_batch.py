"""The paper's method: solve Eq. 5 on all rows, then accept or reject the step."""

from lmbench.optimizers.base import Optimizer, Stop
from lmbench.optimizers.lm.damping import Damping
from lmbench.optimizers.lm.solvers import System, make_solver

FIRST_DAMPING = 0.3


class FullBatchLm(Optimizer):
    def start(self) -> None:
        self.damping = Damping(
            self.choose("damping", FIRST_DAMPING * self.objective.scales.damping)
        )
        self.value = self.objective.value(self.weights)

    def step(self, progress: float) -> None:
        objective, damping = self.objective, self.damping
        system = System(
            objective.linearise(self.weights), self.weights, objective.l2, objective.n_rows
        )
        self.stop_if_flat(2 * system.g)
        solver = make_solver(system, self.settings)
        damping.value = max(damping.value, solver.least_c - objective.l2)
        while not damping.exhausted:
            p = solver.step(objective.l2 + damping.value)
            if p is None:
                self.chosen["failed_solves"] = self.chosen.get("failed_solves", 0) + 1
            else:
                trial = self.weights + p
                value = objective.value(trial)
                predicted = damping.value * float(p @ p) - float(system.g @ p)
                if value < self.value and predicted > 0:
                    damping.accept((self.value - value) / predicted)
                    self.weights, self.value = trial, value
                    self.epochs += 1
                    return
            damping.reject()
        raise Stop("stalled")
