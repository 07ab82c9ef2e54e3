"""Probabilities from scores that were not trained to be log-probabilities.

A class's gap is how far its score is below the row's best, in units of the runner-up's median gap.
Its log-probability falls along a rising curve h of the gap, which has three fitted slopes:

    p ∝ exp(−h(gap))       h = a·min(gap, ½) + b·(clip(gap, ½, 1) − ½) + c·log max(gap, 1)

So the classes keep their order, and the likeliest is the prediction. The logarithm keeps an
outlying row, whose scores are huge, from being certain.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from lmbench.data import Values
from lmbench.data.prepare.rows import distinct_rows
from lmbench.estimators.inputs import MOST_COPIES
from lmbench.model.interfaces import Array
from lmbench.trainers import Rows
from lmbench.trainers.multiclass import Predictor

FOLDS, MOST_FOLDS_FITTED = 5, 3
# Three slopes need no more rows than this, so a large table pays for one fold alone.
ENOUGH_ROWS, MOST_ROWS = 400, 5_000
# Where rows are few, it keeps the three slopes near each other.
SLOPE_PENALTY = 2.0


@dataclass(frozen=True, eq=False)
class Calibration:
    unit: float
    slopes: Array

    def probabilities(self, scores: Array) -> Array:
        pieces = _pieces(_gaps(scores) / self.unit)
        return softmax(-np.einsum("p,prc->rc", self.slopes, pieces), axis=1)


def calibrate(rows: Rows, train: Callable[[Rows], Predictor]) -> Calibration:
    """Fit on the scores of held-out rows: those of training rows would be far too sure."""
    folds = held_out_folds(rows)
    if not folds:
        return Calibration(1.0, np.ones(3))
    scores = []
    for held in folds:
        weights = None if rows.weights is None else rows.weights[~held]
        kept = Rows(rows.x[~held], rows.y[~held], rows.n_classes, weights)
        scores.append(train(kept).scores(rows.x[held]))
    scored = np.concatenate([np.flatnonzero(held) for held in folds])
    weights = np.ones(len(scored)) if rows.weights is None else rows.weights[scored]
    return fit_calibration(np.concatenate(scores), rows.y[scored], weights)


def held_out_folds(rows: Rows) -> list[Array]:
    """Masks of the rows to hold out in turn, each class in proportion. The rows come shuffled."""
    counted = np.arange(len(rows.y)) if rows.weights is None else np.flatnonzero(rows.weights)
    leader = _leaders(rows.x)
    by_class = counted[np.argsort(rows.y[counted], kind="stable")]
    # A class's first row is never held out, so that every fit knows every class.
    needed = by_class[np.unique(rows.y[by_class], return_index=True)[1]]
    spare = by_class[(leader[by_class] == by_class) & ~np.isin(by_class, leader[needed])]
    step = max(FOLDS, len(rows.y) // MOST_ROWS)
    n_folds = min(MOST_FOLDS_FITTED, len(spare), 1 + ENOUGH_ROWS * step // len(rows.y))
    return [np.isin(leader, spare[start::step]) for start in range(n_folds)]


def _leaders(x: Array) -> Array:
    """For each row, the row whose fold it shares: its first copy.

    Copies, as from oversampling, would else be scored by a network that was trained on them. But
    inputs that come very often will come again, and each such row stands for itself.
    """
    codes = distinct_rows(Values(x, x[:, :0], ()))
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    return np.where(counts[codes] <= MOST_COPIES, first[codes], np.arange(len(x)))


def fit_calibration(scores: Array, labels: Array, weights: Array) -> Calibration:
    """The slopes with the lowest log-loss on these rows."""
    n_rows, n_classes = scores.shape
    gaps = _gaps(scores)
    unit = float(np.median(np.partition(gaps, 1, axis=1)[:, 1])) or 1.0
    pieces = _pieces(gaps / unit)
    # As Platt does: n rows without a mistake promise an error rate of 1/(n + 2), not of 0.
    doubt = 1 / (n_rows + 2)
    targets = np.where(labels[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))
    shares = (weights / weights.sum())[:, None]

    def objective(log_slopes: Array) -> tuple[float, Array]:
        slopes, spread = np.exp(log_slopes), log_slopes - log_slopes.mean()
        logs = log_softmax(-np.tensordot(slopes, pieces, 1), axis=1)
        by_slopes = np.tensordot(pieces, shares * (targets - np.exp(logs)), 2)
        penalty = SLOPE_PENALTY / n_rows
        value = penalty * spread @ spread - np.sum(shares * targets * logs)
        return value, slopes * by_slopes + 2 * penalty * spread

    best = minimize(objective, np.zeros(3), jac=True, method="L-BFGS-B", bounds=[(-5, 5)] * 3)
    return Calibration(unit, np.exp(best.x))


def _gaps(scores: Array) -> Array:
    # An ensemble gives −∞ to a class that it never saw.
    return np.minimum(scores.max(axis=1, keepdims=True) - scores, 1e30)


def _pieces(gaps: Array) -> Array:
    return np.array([gaps.clip(0, 0.5), gaps.clip(0.5, 1) - 0.5, np.log(np.maximum(gaps, 1))])
