"""scikit-learn's models, at its own defaults, to say whether a network is worth its cost."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.network import Network
from lmbench.optimizers import Stop
from lmbench.options import NON_NEGATIVE, POSITIVE, Option, whole_number
from lmbench.trainers.base import (
    WARM_UP_ROWS,
    NetworkTrainer,
    Trainer,
    is_first,
    predictor_of,
    register_trainer,
)
from lmbench.trainers.clock import Budget
from lmbench.trainers.multiclass import Predictor

# The score of a class that has no training rows: its probability is 0.
ABSENT = -1e9
MOST_EPOCHS = 10**7
MOST_COPIED = 1_000_000  # numbers in the shuffled rows of one call


class _Scikit(Trainer):
    libraries = ("scikit-learn",)
    log_probabilities = True
    module: ClassVar[str]
    model: Any

    @classmethod
    def load(cls) -> None:
        import_module(cls.module)

    def warm_up(self, budget: Budget) -> None:
        if is_first(type(self), self.rows.task, budget.is_timed):
            brief = {**self.settings, "epochs": 1, "time_budget": 60 if budget.is_timed else None}
            type(self)(self.rows.sample(WARM_UP_ROWS), brief, self.seed).finish()

    def train(self, budget: Budget) -> None:
        with _unchecked():
            self.fit(budget, import_module(self.module))

    def fit(self, budget: Budget, library: Any) -> None:
        raise NotImplementedError

    def by_class(self, outputs: Array, absent: float | Array) -> Array:
        """Widen the model's columns to one for each class. For two classes it has only one."""
        if not self.rows.n_classes:
            return outputs
        known = self.model.classes_
        wide = np.full((len(outputs), self.rows.n_classes), absent, outputs.dtype)
        wide[:, known[0]] = 0
        wide[:, known[-outputs.shape[1] :]] = outputs
        return wide

    def last_layer(self, weights: Array, biases: Array) -> Array:
        absent = np.append(np.zeros(len(weights)), ABSENT)[:, None]
        return self.by_class(np.vstack([weights, biases]), absent)


@contextmanager
def _unchecked() -> Iterator[None]:
    """The rows have been checked, and a budget that ends before convergence is no fault."""
    import sklearn
    from sklearn.exceptions import ConvergenceWarning

    checks = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with checks, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes|Got `batch_size`")
        yield


def _call_sizes(budget: Budget, most: int) -> Iterator[int]:
    """Steps for calls that can't be interrupted, each planned from the pace of the one before."""
    size = 1
    while size >= 1:
        began = budget.spent
        yield size
        fitting = budget.steps_left((budget.spent - began) / size)
        # The pace varies, so the last calls are short ones.
        size = math.ceil(min(4 * size, most, 0.7 * fitting))


@register_trainer("linear")
class Linear(_Scikit):
    summary = "logistic regression by L-BFGS, or ridge regression (scikit-learn)"
    module = "sklearn.linear_model"
    default_epochs = 1000
    savable = True
    options: ClassVar = {
        "penalty": Option(1, POSITIVE, "Ridge's alpha, and 1/C", {"log": [0.001, 1000]})
    }

    def fit(self, budget: Budget, library: Any) -> None:
        rows, penalty = self.rows, self.settings["penalty"]
        if not rows.n_classes:
            # One solve of the normal equations, whose condition float32 can't hold.
            self.model = library.Ridge(alpha=penalty).fit(
                rows.x.astype(float), rows.y, rows.weights
            )
            self.epochs = 1
            raise Stop("converged")
        self.model = library.LogisticRegression(C=1 / penalty, warm_start=True)
        for size in _call_sizes(budget, MOST_EPOCHS) if budget.is_timed else [MOST_EPOCHS]:
            self.model.max_iter = asked = int(min(size, budget.epochs - self.epochs))
            done = int(self.model.fit(rows.x, rows.y, rows.weights).n_iter_.max())
            self.epochs += done
            if done < asked:
                raise Stop("converged")
            if self.epochs >= budget.epochs:
                return

    def predictor(self) -> Predictor:
        network = Network(self.rows.x.shape[1], [], self.rows.n_outputs)
        layer = self.last_layer(np.atleast_2d(self.model.coef_).T, self.model.intercept_)
        return predictor_of(network, [layer], self.rows)

    @property
    def n_parameters(self) -> int:
        return (self.rows.x.shape[1] + 1) * self.rows.n_outputs


@register_trainer("boosting")
class Boosting(_Scikit):
    summary = "gradient-boosted trees on histograms (scikit-learn); an epoch is one round"
    module = "sklearn.ensemble"
    default_epochs = 100
    options: ClassVar = {
        "shrinkage": Option(0.1, POSITIVE, "factor on each tree", {"log": [0.02, 0.4]}),
        "leaves": Option(
            31, whole_number(2, 2**17), "most leaves of a tree", {"choice": [7, 15, 31, 63]}
        ),
        "leaf_rows": Option(
            20, whole_number(1, 10**9), "fewest rows in a leaf", {"choice": [2, 5, 10, 20, 50]}
        ),
        "leaf_l2": Option(0, NON_NEGATIVE, "L2 weight on leaves", {"choice": [0, 0.1, 1, 10]}),
    }

    def fit(self, budget: Budget, library: Any) -> None:
        rows, settings = self.rows, self.settings
        kind = "Classifier" if rows.n_classes else "Regressor"
        self.model = getattr(library, f"HistGradientBoosting{kind}")(
            learning_rate=settings["shrinkage"],
            max_leaf_nodes=settings["leaves"],
            min_samples_leaf=settings["leaf_rows"],
            l2_regularization=settings["leaf_l2"],
            max_iter=int(min(budget.epochs, MOST_EPOCHS)),
            early_stopping=False,
            random_state=self.seed,
        )
        if budget.is_timed:
            # The scorer is asked after every round, and a score that doesn't rise ends the fit.
            rounds = iter(range(MOST_EPOCHS + 1))
            self.model.set_params(
                early_stopping=True,
                validation_fraction=None,
                n_iter_no_change=1,
                scoring=lambda *_, **__: -1 if budget.begin_step(0) is None else next(rounds),
            )
        self.epochs = self.model.fit(rows.x, rows.y, sample_weight=rows.weights).n_iter_

    def scores(self, x: Array) -> Array:
        outputs = self.model.decision_function(x) if self.rows.n_classes else self.model.predict(x)
        return self.by_class(outputs.reshape(len(x), -1), ABSENT)


@register_trainer("sklearn-mlp")
class Mlp(_Scikit, NetworkTrainer):
    summary = "the run's network under scikit-learn's MLPClassifier or MLPRegressor, with Adam"
    module = "sklearn.neural_network"
    default_epochs = 200
    partial_epochs = True
    options: ClassVar = {
        "lr": Option(0.001, POSITIVE, "learning rate", {"log": [0.0005, 0.03]}),
        "alpha": Option(0.0001, NON_NEGATIVE, "scikit-learn's L2 weight", {"log": [1e-5, 1]}),
        "batch_size": Option(
            "auto",
            whole_number(1, 10**9).or_words("auto", "full"),
            "examples in a step; auto is 200",
            {"choice": [32, 64, 128, 256]},
        ),
    }

    def fit(self, budget: Budget, library: Any) -> None:
        rows = self.rows
        size = self.choose("batch_size", 200)
        self.model = (library.MLPClassifier if rows.n_classes else library.MLPRegressor)(
            hidden_layer_sizes=self.hidden,
            activation=self.activation,
            learning_rate_init=self.settings["lr"],
            alpha=self.settings["alpha"],
            batch_size=len(rows.y) if size == "full" else min(size, len(rows.y)),
            random_state=self.seed,
        )
        try:
            if budget.is_timed or isinstance(budget.epochs, float):
                self._fit_in_parts(budget)
                return
            self.model.set_params(max_iter=budget.epochs)
            self.epochs = self.model.fit(rows.x, rows.y, sample_weight=rows.weights).n_iter_
        except ValueError as error:
            if "non-finite" in str(error):
                raise FloatingPointError("the weights overflowed") from None
            raise
        if self.epochs < budget.epochs:
            raise Stop("converged")

    def _fit_in_parts(self, budget: Budget) -> None:
        """`fit` can't be stopped within a budget, so `partial_fit` gets a few batches a call."""
        rows, batch = self.rows, self.model.batch_size
        n_rows = len(rows.y)
        classes = {"classes": np.unique(rows.y)} if rows.n_classes else {}
        self.model.set_params(shuffle=False)
        rng = np.random.default_rng(self.seed)
        waiting, seen = np.empty(0, np.intp), 0
        last = math.ceil(min(budget.epochs, MOST_EPOCHS) * n_rows)
        for n_batches in _call_sizes(budget, max(16, MOST_COPIED // (batch * rows.x.shape[1]))):
            count = min(n_batches * batch, last - seen)
            while len(waiting) < count:
                waiting = np.concatenate([waiting, rng.permutation(n_rows)])
            part, waiting = waiting[:count], waiting[count:]
            weights = None if rows.weights is None else rows.weights[part]
            self.model.partial_fit(rows.x[part], rows.y[part], sample_weight=weights, **classes)
            seen += count
            self.epochs = budget.epochs if seen == last else seen / n_rows
            if seen == last:
                return

    def layers(self) -> list[Array]:
        *hidden, last = zip(self.model.coefs_, self.model.intercepts_, strict=True)
        return [*map(np.vstack, hidden), self.last_layer(*last)]
