"""The accuracies to reach, and the CPU time that measuring and tuning may spend on each."""

from dataclasses import dataclass

from benchmarks.job import MNIST


@dataclass(frozen=True)
class Task:
    dataset: str
    targets: tuple[float, ...]  # rising
    # Tuning's stand-in for the highest target: it trains on fewer rows.
    validation_target: float
    # Climbing stops after a rung whose runs take this many CPU seconds each.
    cap_seconds: float
    # A rung is left once its seeds so far are this far short: about five times their spread.
    hopeless_gap: float
    # What one trial may spend, on as many seeds as fit.
    trial_seconds: float
    rounds: int  # of tuning


TASKS = (
    Task(
        MNIST, (0.978, 0.98), 0.979, cap_seconds=10, hopeless_gap=0.005, trial_seconds=1.6, rounds=2
    ),
    Task(
        "pendigits", (0.991,), 0.99, cap_seconds=2, hopeless_gap=0.01, trial_seconds=0.6, rounds=3
    ),
    Task(
        "abalone", (0.265,), 0.265, cap_seconds=0.5, hopeless_gap=0.06, trial_seconds=0.2, rounds=3
    ),
)
