"""From settings and arrays to a network in training."""

from typing import Any

import numpy as np

from lmbench.model.checks import can_be_negative
from lmbench.model.interfaces import Array
from lmbench.model.losses import Loss
from lmbench.model.network import Network
from lmbench.model.objective import NetworkObjective
from lmbench.optimizers import Optimizer
from lmbench.optimizers.lm import LevenbergMarquardt
from lmbench.options import Settings, resolve, rounded
from lmbench.trainers.compiling import load_kernels
from lmbench.trainers.loop import Training
from lmbench.trainers.multiclass import Predictor, make_parts
from lmbench.trainers.regularisation import count_rows, measure_difficulty


def why_incompatible(
    loss: type[Loss], optimizer: type[Optimizer], settings: Settings
) -> str | None:
    if issubclass(optimizer, LevenbergMarquardt) and not loss.has_residuals():
        if settings["batch_size"] == "full":
            return "full-batch LM needs residuals, and the loss defines none"
        if can_be_negative(loss):
            return "LM takes the root of the loss, which can be negative"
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
        row_weights: Array | None = None,
    ) -> None:
        """`n_classes` is 0 for regression."""
        load_kernels(features.dtype)
        if row_weights is not None and not row_weights.all():
            kept = row_weights > 0
            features, labels, row_weights = features[kept], labels[kept], row_weights[kept]
        if not n_classes:
            labels = labels.astype(features.dtype)
        strategy = settings["multiclass"] if n_classes else "joint"
        self.n_classes = n_classes
        self.parts = make_parts(strategy, labels)
        n_outputs = max(1, n_classes) if strategy == "joint" else 2
        self.network = Network(
            features.shape[1], settings["hidden"], n_outputs, settings["activation"]
        )
        self.n_parameters = self.network.n_parameters * len(self.parts)
        self.loss = loss(settings)
        is_given = isinstance(settings["l2"], int | float)
        difficulty = (
            None if is_given else measure_difficulty(features, labels, n_classes, row_weights)
        )

        def l2_for(n_rows: float) -> float:
            if difficulty is None:
                return settings["l2"]
            return resolve(settings["l2"], rounded(self.loss.scales.l2 * difficulty.l2(n_rows)))

        def objective(labels: Array, subset: Array | None) -> NetworkObjective:
            own = row_weights if row_weights is None or subset is None else row_weights[subset]
            l2 = l2_for(count_rows(len(labels), own))
            return NetworkObjective(self.network, self.loss, l2, features, labels, subset, own)

        # Tagged, so that neither stream is the one that drew the split from the same seed.
        initial, shuffling = (np.random.default_rng([seed, stream]) for stream in (101, 102))
        starts = [
            (
                objective(y, subset),
                self.network.initial_weights(initial, features.dtype),
            )
            for _, y, subset in self.parts
        ]
        self.training = Training(optimizer, starts, settings, shuffling)

    def predictor(self) -> Predictor:
        classes = [part.classes for part in self.parts]
        members = list(zip(classes, self.training.weights, strict=True))
        return Predictor(self.network, self.n_classes, members)

    def chosen(self) -> dict[str, Any]:
        """What `auto` came to; in an ensemble, for the member with the most rows."""
        if not self.training.optimizers:
            return {}
        largest = max(self.training.optimizers, key=lambda member: member.objective.n_rows)
        return {"l2": largest.objective.l2, **largest.chosen}
