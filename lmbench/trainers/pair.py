"""A loss and an optimizer, as a trainer."""

from collections.abc import Iterator
from contextlib import suppress

from lmbench.model.losses import Loss
from lmbench.optimizers import Optimizer
from lmbench.options import Settings, TimesAuto
from lmbench.trainers.base import WARM_UP_ROWS, Rows, Trainer, is_first
from lmbench.trainers.clock import Budget
from lmbench.trainers.fit import Fit
from lmbench.trainers.multiclass import Predictor


class PairTrainer(Trainer):
    savable = True
    scored_untrained = True

    def __init__(
        self,
        loss: type[Loss],
        optimizer: type[Optimizer],
        rows: Rows,
        settings: Settings,
        seed: int,
    ) -> None:
        super().__init__(rows, settings, seed)
        self._loss, self._optimizer = loss, optimizer
        self.fit = self._fit_on(rows, settings)
        self.log_probabilities = (
            bool(rows.n_classes)
            and not self.predictor().is_ensemble
            and self.fit.loss.probabilities(self.scores(rows.x[:1])) is not None
        )

    def _fit_on(self, rows: Rows, settings: Settings) -> Fit:
        data = rows.x, rows.y, rows.n_classes, rows.weights
        return Fit(self._loss, self._optimizer, settings, self.seed, *data)

    def warm_up(self, budget: Budget) -> None:
        """Train a throw-away copy on a few rows, once for each path through the code."""
        settings = {**self.settings, **self._optimizer.settle(self.settings, len(self.rows.y))}
        switches = [
            (name, value)
            for name, value in settings.items()
            if isinstance(value, str | bool) and not isinstance(value, TimesAuto)
        ]
        shapes = self.fit.network.shapes
        if is_first(self._loss, self._optimizer, self.rows.weights is None, *shapes, *switches):
            settings.update(epochs=2, time_budget=None, multiclass="joint")
            with suppress(Exception):  # only a fault on the real rows counts
                self._fit_on(self.rows.sample(WARM_UP_ROWS), settings).training.finish()

    def train(self, budget: Budget) -> Iterator[None]:
        training = self.fit.training
        try:
            for _ in training.train(budget):
                self.epochs = training.epochs
                yield
        finally:
            self.epochs = training.epochs
            self.chosen = self.fit.chosen()

    def training_loss(self) -> float:
        return self.fit.training.training_loss()

    def penalty(self) -> float:
        return self.fit.training.penalty()

    def predictor(self) -> Predictor:
        return self.fit.predictor()

    @property
    def n_parameters(self) -> int:
        return self.fit.n_parameters
