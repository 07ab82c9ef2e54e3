"""Time to accuracy: the CPU time of the smallest completed run whose mean accuracy meets it."""

from collections.abc import Iterator
from statistics import fmean

from benchmarks.entrants import Entrant
from benchmarks.job import Job, Outcome, Settings, dataset, mean_outcome, over_seeds, quickest
from benchmarks.tasks import Task

N_SEEDS = 5
STEP = 1.3
POWERS = range(-12, 28)  # from 0.04 of an epoch to over 1,000
# A rung that is quicker than this is timed again: the first call of anything is slow.
NOISY_SECONDS = 0.2


def rungs(entrant: Entrant) -> Iterator[float]:
    previous = 0.0
    for power in POWERS:
        epochs = round(STEP**power) if entrant.full_batch else float(f"{STEP**power:.3g}")
        if epochs > previous:
            yield (previous := epochs)


def climb(entrant: Entrant, settings: Settings, task: Task) -> dict[float, Outcome]:
    """For each target, the first rung that meets it or else the last one, at the cap."""
    found: dict[float, Outcome] = {}
    unmet = task.targets
    for epochs in rungs(entrant):
        hopeless = unmet[0] - task.hopeless_gap
        tried = [_run_rung(entrant, settings, task, epochs, hopeless)]
        if tried[0].accuracy >= unmet[0] and not entrant.full_batch:
            # Half a step down, so that a ratio owes less to where the rungs happen to lie.
            between = float(f"{epochs / STEP**0.5:.3g}")
            tried.insert(0, _run_rung(entrant, settings, task, between, hopeless))
        for rung in tried:
            found.update(dict.fromkeys(unmet, rung))
            unmet = tuple(target for target in unmet if rung.accuracy < target)
        if not unmet or tried[-1].seconds >= task.cap_seconds:
            break
    return found


def _run_rung(
    entrant: Entrant, settings: Settings, task: Task, epochs: float, hopeless: float
) -> Outcome:
    outcomes = []
    for seed in range(N_SEEDS):
        outcomes.append(entrant.train(Job(dataset(task.dataset), seed), settings, epochs))
        if fmean(outcome.accuracy for outcome in outcomes) < hopeless:
            break
    rung = mean_outcome(outcomes)
    if rung.accuracy >= task.targets[0] and rung.seconds < NOISY_SECONDS:
        return quickest(lambda: over_seeds(entrant.train, task.dataset, settings, epochs, N_SEEDS))
    return rung
