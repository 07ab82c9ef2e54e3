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

from lmbench.model.interfaces import Array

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


def calibrate(
    labels: Array, weights: Array, score_held_out: Callable[[Array, Array], Array]
) -> Calibration:
    """`score_held_out(kept, held)` trains on the rows `kept`, and scores the rows `held`.

    A network's scores on its own training rows would be far too sure.
    """
    folds = _folds(labels)
    if not folds:
        return Calibration(1.0, np.ones(3))
    rows = np.arange(len(labels))
    scores = np.concatenate([score_held_out(np.delete(rows, held), held) for held in folds])
    held = np.concatenate(folds)
    return fit_calibration(scores, labels[held], weights[held])


def _folds(labels: Array) -> list[Array]:
    """Rows to hold out in turn, with each class in proportion. The rows come shuffled."""
    by_class = np.argsort(labels, kind="stable")
    # A class's first row is never held out, so that every fit knows every class.
    spare = by_class[1:][np.diff(labels[by_class]) == 0]
    step = max(FOLDS, len(spare) // MOST_ROWS)
    n_folds = min(MOST_FOLDS_FITTED, len(spare), 1 + ENOUGH_ROWS * step // len(labels))
    return [spare[start::step] for start in range(n_folds)]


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
    return scores.max(axis=1, keepdims=True) - scores


def _pieces(gaps: Array) -> Array:
    return np.array([gaps.clip(0, 0.5), gaps.clip(0.5, 1) - 0.5, np.log(np.maximum(gaps, 1))])
