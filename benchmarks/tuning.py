"""Choose an entrant's settings, on validation rows alone, for the least time to a target.

Find the CPU time that the best settings so far need, raise the accuracy at that time by coordinate
search, and do both once more.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from benchmarks.entrants import Entrant
from benchmarks.job import Job, Outcome, Settings, dataset, mean_outcome
from benchmarks.ladder import STEP
from benchmarks.moves import COSTLY, Move
from benchmarks.tasks import Task

MOST_SEEDS = 40
ROUNDS = 2


def coordinate_search(
    settings: Settings, moves: Sequence[Move], score: Callable[[Settings], float]
) -> Settings:
    """Follow each move for as long as the score rises. `score` should remember its answers."""
    for move in moves:
        origin = settings
        for path in move.paths(origin):
            for candidate in path:
                if score(candidate) <= score(settings):
                    break
                settings = candidate
            if settings != origin:
                break
    return settings


@dataclass
class Trials:
    """Validation runs of one entrant on one data set; none is made twice."""

    entrant: Entrant
    dataset: str
    _outcomes: dict[tuple[str, float, int], Outcome] = field(default_factory=dict)

    def run(self, settings: Settings, epochs: float, n_seeds: int) -> Outcome:
        return mean_outcome(self._run_seed(settings, epochs, seed) for seed in range(n_seeds))

    def _run_seed(self, settings: Settings, epochs: float, seed: int) -> Outcome:
        key = json.dumps(settings), epochs, seed
        if key not in self._outcomes:
            job = Job(dataset(self.dataset), seed, validation=True)
            self._outcomes[key] = self.entrant.train(job, settings, epochs)
        return self._outcomes[key]


class Tuner:
    def __init__(self, entrant: Entrant, task: Task) -> None:
        self.entrant, self.task = entrant, task
        self.trials = Trials(entrant, task.dataset)
        self.seconds = task.trial_seconds / 4
        self._epoch_seconds: dict[tuple[object, ...], float] = {}

    def tune(self) -> Settings:
        contenders = self.entrant.starts
        for _ in range(ROUNDS):
            self._fit_budget(contenders)
            found = [coordinate_search(one, self.entrant.moves, self.score) for one in contenders]
            contenders = (max(found, key=self.score),)
        return contenders[0]

    def score(self, settings: Settings) -> float:
        """The validation accuracy at the present budget."""
        n_seeds = min(max(round(self.task.trial_seconds / self.seconds), 1), MOST_SEEDS)
        epochs = self._round(self.seconds / self._cost(settings))
        return self.trials.run(settings, epochs, n_seeds).accuracy

    def _fit_budget(self, contenders: Sequence[Settings]) -> None:
        """Move to the least budget that meets the target, or to the most that a trial may take."""

        def met() -> bool:
            return any(self.score(one) >= self.task.validation_target for one in contenders)

        while self.seconds > self.task.trial_seconds / 1000 and met():
            self.seconds /= STEP
        while self.seconds < 1.5 * self.task.trial_seconds and not met():
            self.seconds *= STEP

    def _cost(self, settings: Settings) -> float:
        """Seconds an epoch, from a run of about the budget's length."""
        key = tuple(settings.get(name) for name in COSTLY)
        if key not in self._epoch_seconds:
            probe = self.trials.run(settings, self._round(0.02), 1)
            for _ in range(2):
                epochs = self._round(self.seconds / 2 / probe.seconds_per_epoch)
                probe = self.trials.run(settings, epochs, 1)
            self._epoch_seconds[key] = probe.seconds_per_epoch
        return self._epoch_seconds[key]

    def _round(self, epochs: float) -> float:
        return max(1, round(epochs)) if self.entrant.full_batch else float(f"{epochs:.3g}")
