"""One network for all classes, or Algorithm 2: a two-output network for each binary problem."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.network import Network
from lmbench.trainers.compiling import load_kernels

STRATEGIES = ("joint", "ova", "ovo")


class Part(NamedTuple):
    """What one member learns. In a binary part, output 0 stands for classes[0]."""

    classes: tuple[int, ...]
    labels: Array
    subset: Array | None = None


def make_parts(strategy: str, labels: Array) -> list[Part]:
    """A class with no training rows gets no member."""
    if strategy == "joint":
        return [Part((), labels)]
    present = np.unique(labels).tolist()
    if strategy == "ova":
        return [Part((one,), (labels != one).astype(np.intp)) for one in present]
    parts = []
    for first, second in combinations(present, 2):
        subset = np.flatnonzero((labels == first) | (labels == second))
        parts.append(Part((first, second), (labels[subset] == second).astype(np.intp), subset))
    return parts


def count_members(strategy: str, n_classes: int) -> int:
    return {"joint": 1, "ova": n_classes, "ovo": n_classes * (n_classes - 1) // 2}[strategy]


@dataclass(frozen=True)
class Predictor:
    """Trained weights. With no classes it regresses, and its one score is the scaled target."""

    network: Network
    n_classes: int
    members: list[tuple[tuple[int, ...], Array]]  # each member's classes and weights

    @property
    def is_ensemble(self) -> bool:
        return bool(self.members[0][0])

    def scores(self, features: Array) -> Array:
        """A column for each class; the highest is the prediction."""
        if not self.is_ensemble:
            return self._outputs(self.members[0][1], features)
        votes = np.zeros((self.n_classes, len(features)))
        margins = np.zeros_like(votes)
        for classes, weights in self.members:
            outputs = self._outputs(weights, features)
            margin = outputs[:, 0] - outputs[:, 1]
            for one, own_margin in zip(classes, (margin, -margin), strict=False):
                votes[one] += own_margin > 0
                margins[one] += own_margin
        # Squeezed into (−1/2, 1/2), margins break ties but never outweigh a vote.
        scores = votes + margins / (2 + 2 * np.abs(margins))
        known = {one for classes, _ in self.members for one in classes}
        scores[sorted(set(range(self.n_classes)) - known)] = -np.inf
        return scores.T

    def _outputs(self, weights: Array, features: Array) -> Array:
        load_kernels(weights.dtype)
        return self.network.scores(weights, features).astype(np.float64)
