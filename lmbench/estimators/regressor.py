"""LMRegressor."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from lmbench.estimators.base import NetworkEstimator, Seed
from lmbench.estimators.inputs import checked_table, checked_target, weighted_rows
from lmbench.metrics import REGRESS
from lmbench.model.interfaces import Array


class LMRegressor(RegressorMixin, NetworkEstimator):
    """A network that predicts one amount, trained with any of lmbench's optimizers.

    The loss is "mse", "huber" or a plug-in's. The target is scaled for training, and predictions
    are in its own units. X, the other parameters and the attributes are as in `LMClassifier`.
    """

    _task = REGRESS

    def __init__(
        self,
        loss: str = "mse",
        optimizer: str = "lm",
        *,
        hidden: Sequence[int] | str = "auto",
        activation: str = "relu",
        l2: float | str = "auto",
        epochs: float | str = 50,
        scale: bool = True,
        random_state: Seed = None,
        seed: Seed = 0,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self.loss = loss
        self.optimizer = optimizer
        self.hidden = hidden
        self.activation = activation
        self.l2 = l2
        self.epochs = epochs
        self.scale = scale
        self.random_state = random_state
        self.seed = seed
        self.settings = settings

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        spec = self._spec()
        table = checked_table(self, X, reset=True, gaps=self.scale)
        amounts = check_array(
            checked_target(table, y), ensure_2d=False, dtype=np.float64, input_name="y"
        )
        self._fit(spec, *weighted_rows(table, amounts, sample_weight))
        return self

    def predict(self, X: Any) -> Array:
        return self._scores(X)[:, 0]
