"""From settings and arrays to a classifier in training."""

import math
from typing import Any

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.losses import Loss
from lmbench.model.network import Network
from lmbench.model.objective import NetworkObjective
from lmbench.optimizers import Optimizer
from lmbench.options import Settings, resolve
from lmbench.trainers.loop import Training
from lmbench.trainers.multiclass import Classifier, make_tasks


def default_l2(loss: type[Loss], n_rows: int, n_classes: int) -> float:
    """Few classes take more: each class's pull on the weights falls with its share of the rows."""
    return loss.scales.l2 * max(0.07, 0.6 / n_classes) / math.sqrt(n_rows)


def why_incompatible(loss: type[Loss], optimizer: type[Optimizer]) -> str | None:
    if optimizer.needs_residuals and not loss.has_residuals():
        return "the optimizer needs residuals, and the loss defines none"
    return None


class Fit:
    """The seed alone fixes the first weights and the shuffling, whatever the pair."""

    def __init__(
        self,
        loss: type[Loss],
        optimizer: type[Optimizer],
        settings: Settings,
        seed: int,
        features: Array,
        labels: Array,
        n_classes: int,
    ) -> None:
        strategy = settings["multiclass"]
        self.n_classes = n_classes
        self.tasks = make_tasks(strategy, labels)
        n_outputs = n_classes if strategy == "joint" else 2
        self.network = Network(features.shape[1], settings["hidden"], n_outputs)
        self.n_parameters = self.network.n_parameters * len(self.tasks)
        self.loss = loss(settings)

        def l2_for(n_rows: int) -> float:
            return resolve(settings["l2"], default_l2(loss, n_rows, n_classes))

        # Tagged, so that neither stream is the one that drew the split from the same seed.
        initial, shuffling = (np.random.default_rng([seed, stream]) for stream in (101, 102))
        starts = [
            (
                NetworkObjective(self.network, self.loss, l2_for(len(y)), features, y, subset),
                self.network.initial_weights(initial, features.dtype),
            )
            for _, y, subset in self.tasks
        ]
        self.training = Training(optimizer, starts, settings, shuffling)

    def classifier(self) -> Classifier:
        classes = [task.classes for task in self.tasks]
        members = list(zip(classes, self.training.weights, strict=True))
        return Classifier(self.network, self.n_classes, members)

    def chosen(self) -> dict[str, Any]:
        """What `auto` came to; in an ensemble, for the member with the most rows."""
        if not self.training.optimizers:
            return {}
        largest = max(self.training.optimizers, key=lambda member: member.objective.n_rows)
        return {"l2": largest.objective.l2, **largest.chosen}
