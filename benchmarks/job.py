"""What every trainer is given, and what it gives back."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any, Literal

import numpy as np

from lmbench.data import Dataset, Split, load_dataset, prepare
from lmbench.optimizers.batches import DECAYS

MNIST = "mnist_784"
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Job:
    """The seed fixes the split, the initial weights and the shuffling."""

    dataset: Dataset
    seed: int = 0
    validation: bool = False

    @property
    def rows(self) -> Split:
        official = self.dataset.has_official_split
        split: float | Literal["official"] = "official" if official else 0.7
        seed = 0 if official else self.seed
        return prepare(
            self.dataset, split=split, seed=seed, dtype="float32", validation=self.validation
        )

    def accuracy(self, scores: np.ndarray) -> float:
        return float(np.mean(scores.argmax(axis=1) == self.rows.y_test))

    def signs(self) -> np.ndarray:
        """+1 for each training row's class and −1 for the others."""
        rows = self.rows
        return (2 * np.eye(rows.n_classes, dtype=np.float32) - 1)[rows.y_train]

    def batches(self, size: int, epochs: float) -> np.ndarray:
        """Shuffled row numbers: a line of equal length for each step."""
        rng = np.random.default_rng(self.seed)
        n_rows = len(self.rows.y_train)
        size = min(size, n_rows)
        n_steps = max(1, round(epochs * n_rows / size))
        passes = [rng.permutation(n_rows) for _ in range(math.ceil(n_steps * size / n_rows))]
        return np.concatenate(passes)[: n_steps * size].reshape(n_steps, size)


@dataclass(frozen=True)
class Outcome:
    accuracy: float
    seconds: float  # CPU time of the training alone
    epochs: float

    @property
    def seconds_per_epoch(self) -> float:
        return self.seconds / self.epochs


Trainer = Callable[[Job, Settings, float], Outcome]


@cache
def dataset(name: str) -> Dataset:
    return load_dataset(name)


def mean_outcome(outcomes: Iterable[Outcome]) -> Outcome:
    columns = zip(*((one.accuracy, one.seconds, one.epochs) for one in outcomes), strict=True)
    return Outcome(*map(fmean, columns))


def over_seeds(
    train: Trainer, name: str, settings: Settings, epochs: float, n_seeds: int
) -> Outcome:
    return mean_outcome(
        train(Job(dataset(name), seed), settings, epochs) for seed in range(n_seeds)
    )


def quickest(measure: Callable[[], Outcome], repeats: int = 3) -> Outcome:
    """Other work on the machine can only add time, and so can the first call's warm-up."""
    return min((measure() for _ in range(repeats)), key=lambda outcome: outcome.seconds)


def rate_factor(settings: Settings, progress: float) -> float:
    """The peers may use any of lmbench's schedules."""
    return DECAYS[settings["decay"]](progress)
