"""A run on a test problem, which has no data: an optimizer minimises one function."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS
from lmbench.results.record import Record
from lmbench.runs.findings import history_point, note_outcome, short
from lmbench.runs.provenance import unfinished
from lmbench.runs.spec import RunSpec
from lmbench.trainers.clock import clock_tick
from lmbench.trainers.loop import Training

# A problem is solved again and again for this long, and the mean time is recorded.
PROBLEM_SECONDS = 0.05
# A problem's history has every iteration up to this many, and then one in this many.
PROBLEM_HISTORY = 100


def solve_problem(spec: RunSpec, workers: int, on_fit: Callable[[], None]) -> Record:
    problem = PROBLEMS[spec.dataset]
    record = unfinished(spec, None, "failed", None, workers)

    def start(**changes: object) -> Training:
        starts = [(problem, np.array(problem.start))]
        rng = np.random.default_rng(spec.seed)
        return Training(OPTIMIZERS[str(spec.optimizer)], starts, spec.settings | changes, rng)

    on_fit()
    start(epochs=2, time_budget=None).finish()  # one-time set-up is off the clock
    started = perf_counter()
    watched = start()
    *earlier, last = watched
    kept = [c for c in earlier if c.epoch < PROBLEM_HISTORY or c.epoch % PROBLEM_HISTORY == 0]
    record["history"] = [history_point(checkpoint) for checkpoint in [*kept, last]]

    total, repeats = 0.0, 0
    while total < PROBLEM_SECONDS and watched.status != "diverged":
        repeat = start()
        repeat.finish()
        total, repeats = total + repeat.cpu_seconds, repeats + 1
    note_outcome(record, watched, started)
    record["n_parameters"] = problem.n_parameters
    record["chosen"] = dict(watched.optimizers[0].chosen)
    if repeats:
        record["cpu_seconds"] = short(total / repeats)
        record["clock_tick"] = short(clock_tick() / repeats)  # what the mean resolves
        record["chosen"].update(solution=watched.weights[0].tolist(), repeats=repeats)
    return record
