"""LMClassifier."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from lmbench.errors import InputError
from lmbench.estimators.base import NetworkEstimator, Seed
from lmbench.estimators.calibration import calibrate
from lmbench.estimators.inputs import checked_table, checked_target, weighted_rows
from lmbench.metrics import CLASSIFY
from lmbench.model.interfaces import Array
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.spec import RunSpec
from lmbench.runs.weights import training_weights

# The fits behind the calibration need the scale of the scores, not the last bit of accuracy.
CALIBRATION_SHARE, FEWEST_CALIBRATION_EPOCHS = 0.3, 15


class LMClassifier(ClassifierMixin, NetworkEstimator):
    """A network that classifies, trained with any of lmbench's losses and optimizers.

    X is a DataFrame, whose columns are read as `lmbench run` reads a file's, or a dense or sparse
    matrix. Parameters have the meanings and defaults of that command's options.

    Parameters
    ----------
    loss, optimizer : names from `lmbench list`.
    hidden : sizes of the hidden layers, or "auto"; () gives a linear model.
    activation : "relu" or "tanh".
    l2 : weight of the L2 term, or "auto".
    epochs : passes over the rows, or steps of a full-batch method.
    multiclass : "joint", "ova" or "ovo".
    class_weight : None, "balanced", or a dict from labels to weights.
    calibrate : fit `predict_proba` on held-out training rows. False makes `fit` quicker.
    scale : standardise the numeric columns, and put the centre in place of a missing value.
    random_state : fixes the first weights and the shuffling. If it is None, `seed` does.
    seed : None gives another model at each fit.
    settings : any other setting by name, such as {"batch_size": 64, "time_budget": 2}.

    Attributes
    ----------
    classes_ : the labels.
    coefs_, intercepts_ : each layer's weights and biases.
    loss_curve_, loss_ : the objective after each epoch, and at the end.
    status_, n_iter_, cpu_seconds_ : why training ended, and the epochs and CPU time that it took.
    chosen_ : what the automatic settings came to.
    """

    _task = CLASSIFY
    _own_settings = (*NetworkEstimator._own_settings, "multiclass")

    def __init__(
        self,
        loss: str = "hinge",
        optimizer: str = "lm",
        *,
        hidden: Sequence[int] | str = "auto",
        activation: str = "relu",
        l2: float | str = "auto",
        epochs: float | str = 50,
        multiclass: str = "joint",
        class_weight: Mapping[Any, float] | str | None = None,
        calibrate: bool = True,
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
        self.multiclass = multiclass
        self.class_weight = class_weight
        self.calibrate = calibrate
        self.scale = scale
        self.random_state = random_state
        self.seed = seed
        self.settings = settings

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        spec = self._spec()
        table = checked_table(self, X, reset=True, gaps=self.scale)
        target = checked_target(table, y)
        check_classification_targets(target)
        table, target, weights = weighted_rows(table, target, sample_weight)
        self.classes_, labels = np.unique(target, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has one class, and a classifier needs two or more.")
        trainer = self._fit(spec, table, labels, weights)
        self.calibration_ = None
        if self.calibrate and not trainer.log_probabilities:
            short = self._shortened(
                replace(spec, settings=dict(trainer.settings)), len(trainer.rows.y)
            )
            self.calibration_ = calibrate(
                trainer.rows, lambda rows: self._train(rows, short, watched=False)[0].predictor()
            )
        return self

    def decision_function(self, X: Any) -> Array:
        """A score for each class; with two classes, the second's lead over the first."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(lambda self: self.calibrate or (self.loss, self.multiclass) == ("ce", "joint"))
    def predict_proba(self, X: Any) -> Array:
        """A column for each class. The likeliest class is the one that `predict` gives."""
        scores = self._scores(X)
        if self.model_.has_probabilities:
            return softmax(scores, axis=1)
        if self.calibration_ is None:
            raise InputError("This model was fitted with calibrate=False. Fit it again.")
        return self.calibration_.probabilities(scores)

    def _training_weights(self, y: Array, weights: Array | None) -> Array | None:
        if self.class_weight in (None, "balanced"):
            return training_weights(y, weights, str(self.class_weight))
        by_class = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_)
        if not (np.isfinite(by_class).all() and by_class.min() >= 0 and by_class.any()):
            raise InputError("class_weight must have no negative value, and can't be all zero.")
        own = np.ones(len(y)) if weights is None else weights
        # Only their ratios count, as the sum of the weights steers the automatic L2 weight.
        return own * by_class[y] / np.average(by_class[y], weights=own)

    def _shortened(self, spec: RunSpec, n_rows: int) -> RunSpec:
        settings = {**spec.settings, **OPTIMIZERS[self.optimizer].settle(spec.settings, n_rows)}
        if (epochs := settings["epochs"]) != "unlimited" and epochs > FEWEST_CALIBRATION_EPOCHS:
            fewer = math.ceil(CALIBRATION_SHARE * epochs)
            settings["epochs"] = max(fewer, FEWEST_CALIBRATION_EPOCHS)
        if settings["time_budget"]:
            settings["time_budget"] *= CALIBRATION_SHARE
        return replace(spec, settings=settings)
