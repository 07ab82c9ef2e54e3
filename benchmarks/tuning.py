"""Choose an entrant's settings, on validation rows alone, for the least time to a target.

Find the CPU time that the best settings so far need, raise the accuracy at that time by coordinate
search, and do both again.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from benchmarks.entrants import Entrant
from benchmarks.job import Job, Outcome, Settings, dataset, mean_outcome
from benchmarks.ladder import STEP
from benchmarks.moves import COSTLY, Move
from benchmarks.tasks import Task

MOST_SEEDS = 20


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

    def worst_accuracy(self, settings: Settings, epochs: float, n_seeds: int) -> float:
        return min(self._run_seed(settings, epochs, seed).accuracy for seed in range(n_seeds))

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
        self.seconds = task.trial_seconds / 2
        self._epoch_seconds: dict[tuple[object, ...], float] = {}

    def tune(self) -> Settings:
        contenders = self.entrant.starts
        self._calibrate()
        for done in range(self.task.rounds):
            if not self._fit_budget(contenders) and done:
                break  # too slow for the target: more tuning would not change that
            found = [coordinate_search(one, self.entrant.moves, self.score) for one in contenders]
            contenders = (max(found, key=self.score),)
        return self._steadied(contenders[0])

    def _steadied(self, settings: Settings) -> Settings:
        """The best rate lies close to divergence, and a longer run or a new seed may cross over."""
        epochs = self._round(2 * self.seconds / self._cost(settings))
        n_seeds = min(round(2 * self.task.trial_seconds / self.seconds), 2 * MOST_SEEDS)

        def worst(trial: Settings) -> float:
            return self.trials.worst_accuracy(trial, epochs, max(1, n_seeds))

        while "lr" in settings and worst(settings) < self.task.validation_target / 2:
            calmer = {**settings, "lr": float(f"{settings['lr'] / STEP:.3g}")}
            if calmer["lr"] < self.entrant.starts[0]["lr"] / 10:
                break
            settings = calmer
        return settings

    def score(self, settings: Settings) -> float:
        """The validation accuracy at the present budget."""
        n_seeds = min(max(round(self.task.trial_seconds / self.seconds), 1), MOST_SEEDS)
        epochs = self._round(self.seconds / self._cost(settings))
        return self.trials.run(settings, epochs, n_seeds).accuracy

    def _fit_budget(self, contenders: Sequence[Settings]) -> bool:
        """Move to the least budget that meets the target, or to the most that a trial may take."""

        def met() -> bool:
            return any(self.score(one) >= self.task.validation_target for one in contenders)

        while self.seconds > self.task.trial_seconds / 1000 and met():
            self.seconds /= STEP
        while self.seconds < 1.5 * self.task.trial_seconds and not met():
            self.seconds *= STEP
        return met()

    def _calibrate(self) -> None:
        first = self.entrant.starts[0]
        cost = self._probe(first, 0.01)
        for _ in range(2):
            cost = self._probe(first, self.seconds / 3 / cost)
        self._epoch_seconds[_cost_key(first)] = cost

    def _cost(self, settings: Settings) -> float:
        """Seconds an epoch. Timed in turn with the first start, since a machine's speed drifts."""
        first, key = self.entrant.starts[0], _cost_key(settings)
        if key not in self._epoch_seconds:
            known = self._epoch_seconds[_cost_key(first)]
            epochs = min(self.seconds, self.task.trial_seconds / 10) / known
            ratios = [self._probe(settings, epochs) / self._probe(first, epochs) for _ in range(3)]
            self._epoch_seconds[key] = known * median(ratios)
        return self._epoch_seconds[key]

    def _probe(self, settings: Settings, epochs: float) -> float:
        job = Job(dataset(self.task.dataset), validation=True)
        return self.entrant.train(job, settings, self._round(epochs)).seconds_per_epoch

    def _round(self, epochs: float) -> float:
        return max(1, round(epochs)) if self.entrant.full_batch else float(f"{epochs:.3g}")


def _cost_key(settings: Settings) -> tuple[object, ...]:
    return tuple(settings.get(name) for name in COSTLY)
