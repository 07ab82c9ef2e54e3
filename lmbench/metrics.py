"""What a model's predictions are scored by. A new metric is one function under `@metric`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CLASSIFY, REGRESS = TASKS = ("classify", "regress")
# A confusion matrix grows with the square of the classes, and would swamp a record.
MOST_CONFUSION_CLASSES = 30


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's output on some rows, beside the truth."""

    truth: Array  # class numbers, or the target's values
    scores: Array  # a column for each class, or one value a row in the target's units
    probabilities: Array | None = None
    weights: Array | None = None

    @property
    def task(self) -> str:
        return CLASSIFY if self.scores.ndim == 2 else REGRESS

    @cached_property
    def labels(self) -> Array:
        return self.scores.argmax(axis=1)

    @cached_property
    def class_totals(self) -> Array:
        return np.bincount(self.truth, self.weights, self.scores.shape[1])

    @cached_property
    def present(self) -> Array:
        """The classes that these rows hold."""
        return np.flatnonzero(self.class_totals)

    @cached_property
    def recalls(self) -> Array:
        """For each present class, the share of its rows that were given to it."""
        right = self.labels == self.truth
        hits = np.bincount(self.truth, right if self.weights is None else right * self.weights)
        return hits[self.present] / self.class_totals[self.present]

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        columns = zip(*(part._arrays() for part in parts), strict=True)
        whole: list[Any] = [None if one[0] is None else np.concatenate(one) for one in columns]
        return cls(*whole)

    def take(self, rows: Array | slice) -> "Predictions":
        taken: list[Any] = [one if one is None else one[rows] for one in self._arrays()]
        return Predictions(*taken)

    def _arrays(self) -> tuple[Any, ...]:
        return self.truth, self.scores, self.probabilities, self.weights

    def mean(self, by_row: Array) -> float:
        return float(np.average(by_row, weights=self.weights))


Formula = Callable[[Predictions], float | None]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    task: str
    higher_is_better: bool
    perfect: float
    pattern: str  # a format specification
    formula: Formula

    def __call__(self, predictions: Predictions) -> float | None:
        """None where the metric doesn't apply."""
        value = self.formula(predictions) if predictions.task == self.task else None
        return float(value) if value is not None and math.isfinite(value) else None

    @property
    def is_share(self) -> bool:
        return self.pattern.endswith("%")

    def text(self, value: float) -> str:
        text = format(value, self.pattern)
        return f"{float(text):.0f}" if "e+0" in text else text  # 345720, and not 3.4572e+05

    def gain(self, value: float, over: float) -> float:
        """Positive if `value` is the better of the two."""
        return value - over if self.higher_is_better else over - value


METRICS: dict[str, Metric] = {}
DEFAULT_METRIC = {CLASSIFY: "accuracy", REGRESS: "rmse"}


def metric(
    name: str, title: str, task: str, *, higher_is_better: bool, perfect: float, pattern: str
) -> Callable[[Formula], Formula]:
    def register(formula: Formula) -> Formula:
        METRICS[name] = Metric(name, title, task, higher_is_better, perfect, pattern, formula)
        return formula

    return register


def metric_for(name: str | None, task: str) -> Metric:
    """The named metric if it suits the task, or else the task's default."""
    return METRICS[name if name and METRICS[name].task == task else DEFAULT_METRIC[task]]


@metric("accuracy", "accuracy", CLASSIFY, higher_is_better=True, perfect=1, pattern=".2%")
def _accuracy(p: Predictions) -> float:
    return p.mean(p.labels == p.truth)


@metric(
    "balanced-accuracy",
    "balanced accuracy",
    CLASSIFY,
    higher_is_better=True,
    perfect=1,
    pattern=".2%",
)
def _balanced_accuracy(p: Predictions) -> float:
    return float(p.recalls.mean())


@metric("auc", "AUC", CLASSIFY, higher_is_better=True, perfect=1, pattern=".4f")
def _auc(p: Predictions) -> float | None:
    """The mean over the present classes, each against the rest."""
    if len(p.present) < 2:
        return None
    weights = np.ones(len(p.truth)) if p.weights is None else p.weights.astype(np.float64)
    if p.scores.shape[1] == 2:
        # It ranks the rows as a probability would, but doesn't round to 1.
        margins = np.subtract(p.scores[:, 1], p.scores[:, 0], dtype=np.float64)
        return _area(margins, p.truth == 1, weights)
    ranked = p.scores if p.probabilities is None else p.probabilities
    return float(np.mean([_area(ranked[:, one], p.truth == one, weights) for one in p.present]))


def _area(scores: Array, positive: Array, weights: Array) -> float:
    """The chance that a positive row outscores a negative one. A tie counts half."""
    order = np.argsort(scores[positive])
    ladder = scores[positive][order]
    below = np.concatenate([[0], np.cumsum(weights[positive][order])])
    others = scores[~positive]
    lost = below[ladder.searchsorted(others, "left")] + below[ladder.searchsorted(others, "right")]
    return 1 - float(np.average(lost, weights=weights[~positive]) / (2 * below[-1]))


@metric("log-loss", "log-loss", CLASSIFY, higher_is_better=False, perfect=0, pattern=".4f")
def _log_loss(p: Predictions) -> float | None:
    if p.probabilities is None:
        return None
    given = p.probabilities[np.arange(len(p.truth)), p.truth].astype(np.float64)
    return p.mean(-np.log(np.maximum(given, np.finfo(np.float64).eps)))


@metric("rmse", "RMSE", REGRESS, higher_is_better=False, perfect=0, pattern=".5g")
def _rmse(p: Predictions) -> float:
    return math.sqrt(p.mean(np.square(p.scores - p.truth)))


@metric("r2", "R²", REGRESS, higher_is_better=True, perfect=1, pattern=".4f")
def _r2(p: Predictions) -> float | None:
    if p.truth.min() == p.truth.max():
        return None
    return 1 - p.mean(np.square(p.scores - p.truth)) / p.mean(np.square(p.truth - p.mean(p.truth)))


def measure(predictions: Predictions) -> dict[str, float | None]:
    return {name: one(predictions) for name, one in METRICS.items()}


def trivial_guess(
    n_classes: int, y_train: Array, w_train: Array | None, y_test: Array, w_test: Array | None
) -> Predictions:
    """What ignores the inputs: the classes' shares of the training rows, or the target's mean."""
    if not n_classes:
        mean = np.average(y_train, weights=w_train)
        return Predictions(y_test, np.full(len(y_test), mean), None, w_test)
    totals = np.bincount(y_train, w_train, n_classes)
    shares = np.broadcast_to(totals / totals.sum(), (len(y_test), n_classes))
    return Predictions(y_test, shares, shares, w_test)


def confusion(p: Predictions) -> list[list[float]] | None:
    """A row for each true class, and a column for each predicted one."""
    if p.task == REGRESS or (n := p.scores.shape[1]) > MOST_CONFUSION_CLASSES:
        return None
    counts: Array = np.bincount(p.truth.astype(np.intp) * n + p.labels, p.weights, n * n)
    return counts.reshape(n, n).tolist()
