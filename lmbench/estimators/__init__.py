"""A scikit-learn estimator over the training code of the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lmbench.data import fit_scaler
from lmbench.errors import InputError
from lmbench.model.interfaces import Array
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.settings import is_searched
from lmbench.runs.spec import make_spec
from lmbench.trainers.fit import Fit, why_incompatible
from lmbench.trainers.threads import blas_threads

_PRECISIONS = [np.float64, np.float32]


class LMClassifier(ClassifierMixin, BaseEstimator):
    """A ReLU network, trained with any of lmbench's losses and optimizers.

    Parameters have the meanings and defaults of `lmbench run`'s options.

    Parameters
    ----------
    loss, optimizer : names from `lmbench list`.
    hidden : sizes of the hidden layers; () gives a linear model.
    l2 : weight of the L2 term, or "auto".
    epochs : passes over the rows, or steps of a full-batch method.
    seed : fixes the first weights and the shuffling.
    multiclass : "joint", "ova" or "ovo".
    scale : standardise the columns, and put the mean in place of a missing value.
    settings : any other setting by name, such as {"batch_size": 64, "time_budget": 2}.

    Attributes
    ----------
    classes_ : the labels.
    status_ : why training ended.
    n_iter_, cpu_seconds_, loss_ : the epochs and the CPU time that it took, and the last objective.
    chosen_ : what the automatic settings came to.
    """

    def __init__(
        self,
        loss: str = "hinge",
        optimizer: str = "lm",
        *,
        hidden: Sequence[int] = (50, 35),
        l2: float | str = "auto",
        epochs: float | str = 50,
        seed: int = 0,
        multiclass: str = "joint",
        scale: bool = True,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self.loss = loss
        self.optimizer = optimizer
        self.hidden = hidden
        self.l2 = l2
        self.epochs = epochs
        self.seed = seed
        self.multiclass = multiclass
        self.scale = scale
        self.settings = settings

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        settings = self._checked_settings()
        table, y = validate_data(self, X, y, dtype=_PRECISIONS, ensure_all_finite=self._finite())
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has one class, and a classifier needs two or more.")
        self.scaler_ = fit_scaler(table) if self.scale else None
        features = self._scaled(table, settings["dtype"])
        loss, optimizer = LOSSES[self.loss], OPTIMIZERS[self.optimizer]
        fit = Fit(loss, optimizer, settings, self.seed, features, labels, len(self.classes_))
        with blas_threads(settings["threads"]):
            last = fit.training.finish()
        if fit.training.status == "diverged":
            raise FloatingPointError(f"Training diverged: {fit.training.reason}.")
        # In float64 a row's score doesn't depend, to seven digits, on the rows scored with it.
        trained = fit.classifier()
        members = [(classes, weights.astype(np.float64)) for classes, weights in trained.members]
        self.model_ = replace(trained, members=members)
        self.status_, self.chosen_ = fit.training.status, fit.chosen()
        self.n_iter_, self.loss_ = last.epoch, last.train_loss
        self.cpu_seconds_ = fit.training.cpu_seconds
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """A score for each class; with two classes, the second's lead over the first."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(lambda self: self.loss == "ce" and self.multiclass == "joint")
    def predict_proba(self, X: ArrayLike) -> Array:
        """Only cross-entropy trains scores to be log-probabilities."""
        return softmax(self._scores(X), axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.scale
        return tags

    def _checked_settings(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("hidden", "l2", "epochs", "multiclass")}
        others = dict(self.settings or {})
        if misplaced := others.keys() & {*own, "split", "target"}:
            raise InputError(f"{min(misplaced)} doesn't belong in LMClassifier's settings.")
        settings = make_spec("", self.loss, self.optimizer, self.seed, own | others).settings
        if is_searched(settings) or settings["hidden"] == "auto":
            raise InputError("Give hidden and l2 as values; GridSearchCV can search them.")
        if reason := why_incompatible(LOSSES[self.loss], OPTIMIZERS[self.optimizer]):
            raise InputError(f"{self.loss} × {self.optimizer} can't work: {reason}.")
        return settings

    def _finite(self) -> bool | str:
        return "allow-nan" if self.scale else True

    def _scaled(self, table: Array, dtype: str) -> Array:
        if self.scaler_ is None:
            return np.ascontiguousarray(table, dtype)
        return self.scaler_.transform(table, dtype)

    def _scores(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "model_")
        table = validate_data(
            self, X, reset=False, dtype=_PRECISIONS, ensure_all_finite=self._finite()
        )
        return self.model_.scores(self._scaled(table, "float64"))
