"""What the classifier and the regressor share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from lmbench.data import Values, dataset_from_features
from lmbench.errors import InputError
from lmbench.estimators.inputs import (
    checked_table,
    fitted_preprocessor,
    training_rows,
    warn_of_left_out,
)
from lmbench.model.interfaces import Array
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.results.identity import is_searched
from lmbench.runs.entrant import with_values
from lmbench.runs.model import Model
from lmbench.runs.settings import OWN, READING, TASK_ONLY, as_entrant_sees
from lmbench.runs.spec import MOST_SEED, RunSpec, make_spec
from lmbench.trainers import Rows
from lmbench.trainers.fit import why_incompatible
from lmbench.trainers.pair import PairTrainer
from lmbench.trainers.threads import limit_threads

Seed = int | np.random.RandomState | None


class NetworkEstimator(BaseEstimator):
    _task: ClassVar[str]
    # The parameters that are settings of a run.
    _own_settings: ClassVar[tuple[str, ...]] = ("hidden", "activation", "l2", "epochs")

    loss: str
    optimizer: str
    hidden: Sequence[int] | str
    seed: Seed
    random_state: Seed
    scale: bool
    settings: Mapping[str, object] | None

    @property
    def coefs_(self) -> list[Array]:
        """Each layer's weights. An ensemble's have a first axis for its members."""
        return [layer[..., :-1, :] for layer in self._layers()]

    @property
    def intercepts_(self) -> list[Array]:
        return [layer[..., -1, :] for layer in self._layers()]

    def network_inputs(self, X: Any) -> Array:
        """X as the first layer gets it."""
        return np.concatenate([self.model_.inputs(values) for values in self._read(X)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.scale
        tags.input_tags.sparse = True
        return tags

    def _spec(self) -> RunSpec:
        own = {name: getattr(self, name) for name in self._own_settings}
        others, name = dict(self.settings or {}), type(self).__name__
        spec = make_spec("", self.loss, self.optimizer, self._seed(), others | own)
        for key in sorted(others.keys() & {*own, *READING, *TASK_ONLY, "split"}):
            if OWN + key not in spec.settings:
                raise InputError(f"{key} doesn't belong in {name}'s settings.")
        if is_searched(spec.settings):
            raise InputError("Give the settings as values; GridSearchCV can search them.")
        if LOSSES[self.loss].task != self._task:
            losses = ", ".join(key for key, loss in LOSSES.items() if loss.task == self._task)
            raise InputError(f"The loss {self.loss} doesn't suit {name}. Use one of {losses}.")
        if reason := why_incompatible(LOSSES[self.loss], OPTIMIZERS[self.optimizer], spec.settings):
            raise InputError(f"{self.loss} × {self.optimizer} can't work: {reason}.")
        return replace(spec, settings=as_entrant_sees(spec.settings))

    def _seed(self) -> int:
        given = self.seed if self.random_state is None else self.random_state
        if isinstance(given, Integral):
            return int(given)
        return int(check_random_state(given).randint(MOST_SEED, dtype=np.uint32))

    def _fit(self, spec: RunSpec, table: Any, y: Array, weights: Array | None) -> PairTrainer:
        """`y` holds the classes' numbers, or amounts."""
        dataset = dataset_from_features(table, y, self._task, weights)
        warn_of_left_out(dataset)
        spec = replace(spec, settings=dict(with_values(spec, dataset, {})))
        order, weights = training_rows(dataset)
        preprocessor = fitted_preprocessor(dataset, order, weights, self.scale)
        x = preprocessor.transform(dataset, spec.settings["dtype"], order)
        y = dataset.y[order] if dataset.classes else preprocessor.scale_target(dataset.y[order])
        rows = Rows(x, y, len(dataset.classes), self._training_weights(y, weights))
        trainer, losses = self._train(rows, spec, watched=True)

        predictor = trainer.predictor()
        self.model_ = Model(dataset.schema, preprocessor, predictor, trainer.log_probabilities)
        self.status_, self.chosen_ = trainer.status, trainer.chosen
        self.n_iter_, self.cpu_seconds_ = trainer.epochs, trainer.cpu_seconds
        self.loss_curve_, self.loss_ = losses[1:], losses[-1]
        return trainer

    def _training_weights(self, y: Array, weights: Array | None) -> Array | None:
        return weights

    def _train(self, rows: Rows, spec: RunSpec, watched: bool) -> tuple[PairTrainer, list[Any]]:
        """Also gives the objective: at the start and after each epoch, or else at the end."""
        loss, optimizer = LOSSES[self.loss], OPTIMIZERS[self.optimizer]
        optimizer.load()
        with limit_threads(spec.settings["threads"]):
            trainer = PairTrainer(loss, optimizer, rows, spec.settings, spec.seed)
            trainer.warm_up(trainer.budget)
            points = list(trainer) if watched else [trainer.finish()]
        if trainer.status == "diverged":
            raise FloatingPointError(f"Training diverged: {trainer.reason}.")
        return trainer, [point.train_loss for point in points if point]

    def _read(self, X: Any) -> Iterator[Values]:
        check_is_fitted(self, "model_")
        numeric = all(field.kind == "numeric" for field in self.model_.schema.fields)
        table = checked_table(self, X, reset=False, gaps=self.scale, numeric=numeric)
        return self.model_.read(table)

    def _scores(self, X: Any) -> Array:
        return np.concatenate([self.model_.scores(values) for values in self._read(X)])

    def _layers(self) -> list[Array]:
        check_is_fitted(self, "model_")
        predictor, fitted = self.model_.predictor, self.model_.preprocessor
        layers = [layer.astype(np.float64) for layer in self.model_.layers]
        # The last layer then gives the target in its own units.
        layers[-1] *= fitted.target_spread
        layers[-1][:, -1] += fitted.target_centre
        return layers if predictor.is_ensemble else [layer[0] for layer in layers]
