"""The paper's method: solve Eq. 5 on all rows, then accept or reject the step."""

from typing import ClassVar

from lmbench.optimizers.base import TOLERANCE, Optimizer, Size, Stop
from lmbench.optimizers.lm.damping import Damping
from lmbench.optimizers.lm.solvers import SOLVERS, SolverOptions, System, make_solver
from lmbench.options import BELOW_ONE, Option, Settings, one_of

FIRST_DAMPING = 0.3


class FullBatchLm(Optimizer):
    options: ClassVar = {
        "tolerance": TOLERANCE,
        "solver": Option("auto", one_of("auto", *SOLVERS), "full batch: how Eq. 5 is solved"),
        "cg_tolerance": Option(0.1, BELOW_ONE, "full batch: relative residual that ends cg"),
    }

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        sides = {"gram": size.n_rows * size.n_outputs, "normal": size.n_parameters}
        side = sides.get(settings["solver"], 0)
        activations = 3 * (size.n_rows + side) * size.n_units
        return super().floats_held(settings, size) + activations + 3 * side**2

    def start(self) -> None:
        self.solving = SolverOptions(*(self.settings[name] for name in SolverOptions._fields))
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
        solver = make_solver(system, self.solving)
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
