"""scikit-learn's MLPClassifier, which has cross-entropy alone and its own initial weights."""

import math
import warnings
from contextlib import suppress
from time import process_time
from typing import Any

import sklearn
from sklearn.neural_network import MLPClassifier

from benchmarks.job import Job, Outcome, Settings, rate_factor


class _BudgetSpent(Exception):
    pass


class _ScheduledClassifier(MLPClassifier):
    """Adds what the others have and MLPClassifier lacks: a decay schedule, and part of an epoch."""

    settings: Settings
    budget_rows: float
    rows_seen = 0

    def _backprop(self, features: Any, *arguments: Any) -> Any:
        if self.rows_seen >= self.budget_rows:
            raise _BudgetSpent
        factor = rate_factor(self.settings, self.rows_seen / self.budget_rows)
        # SGD reads the first of these and Adam the second.
        optimizer = self._optimizer
        optimizer.learning_rate = optimizer.learning_rate_init = self.settings["lr"] * factor
        self.rows_seen += len(features)
        return super()._backprop(features, *arguments)


def _fit(job: Job, classifier: MLPClassifier) -> tuple[float, float]:
    """Accuracy and CPU seconds, with the checks of the input switched off."""
    rows = job.rows
    classifier.set_params(hidden_layer_sizes=job.dataset.hidden, random_state=job.seed)
    unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with unchecked, warnings.catch_warnings(action="ignore"):
        started = process_time()
        with suppress(_BudgetSpent):
            classifier.fit(rows.x_train, rows.y_train)
        seconds = process_time() - started
        return classifier.score(rows.x_test, rows.y_test), seconds


def train(job: Job, settings: Settings, epochs: float) -> Outcome:
    most_epochs = math.floor(epochs) + 1  # so that the budget always ends the run
    classifier = _ScheduledClassifier(
        solver=settings["optimizer"],
        batch_size=settings["batch_size"],
        alpha=settings["weight_decay"] * settings["batch_size"],
        max_iter=most_epochs,
        n_iter_no_change=most_epochs,
    )
    classifier.settings, classifier.budget_rows = settings, epochs * len(job.rows.y_train)
    return Outcome(*_fit(job, classifier), epochs)


def train_as_shipped(job: Job, settings: Settings, epochs: float) -> Outcome:
    """`settings` are MLPClassifier's own parameters."""
    classifier = MLPClassifier(max_iter=int(epochs), **settings)
    return Outcome(*_fit(job, classifier), classifier.n_iter_)
