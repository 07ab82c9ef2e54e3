"""The default L2 weight, from how broad the inputs are and how noisy the labels."""

import hashlib
import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from lmbench.model.interfaces import Array

# Both are judged on evenly spaced rows: this many cells, or this many rows if that is more.
SAMPLE_CELLS, SAMPLE_ROWS = 200_000, 1000
NOISE_ROWS = 256
NOISE_LEVELS = np.geomspace(1e-3, 2, 8)
# Between 1, for a rough function, and 2, for a linear one.
SMOOTHNESS = 1.7

_measured: dict[bytes, "Difficulty"] = {}  # a sweep fits the same rows hundreds of times


class Difficulty(NamedTuple):
    breadth: float
    noise: float
    n_classes: int

    def l2(self, n_rows: float) -> float:
        """For a loss whose scale is 1."""
        if not self.n_classes:
            return 0.9 * (self.noise + 0.01) * self.breadth / n_rows
        # Even clean classes take some, for a wide margin. On a large table that would fade away.
        noise = 0.1 + max(self.noise, min(1.5, n_rows / 45_000))
        # Many classes take less, as each pulls on the weights with a smaller share of the rows.
        return 0.9 * (2 / self.n_classes) ** 0.4 * noise * self.breadth / n_rows


def measure_difficulty(
    features: Array, labels: Array, n_classes: int, row_weights: Array | None
) -> Difficulty:
    step = math.ceil(len(features) / max(SAMPLE_ROWS, SAMPLE_CELLS // max(1, features.shape[1])))
    x, y = features[::step], labels[::step]
    weights = np.ones(len(y)) if row_weights is None else row_weights[::step]
    content = b"".join(array.tobytes() for array in (x, y, weights, np.array(n_classes)))
    if (key := hashlib.sha256(content).digest()) not in _measured:
        noise = measure_noise(x, y, n_classes)
        _measured[key] = Difficulty(measure_breadth(x, weights), noise, n_classes)
    return _measured[key]


def count_rows(n_rows: int, row_weights: Array | None) -> float:
    """Whole weights are counts. Others leave fewer rows' worth of evidence: (Σw)² / Σw²."""
    if row_weights is None:
        return n_rows
    total = float(row_weights.sum())
    is_whole = (row_weights == row_weights.round()).all()
    return total if is_whole else 1 / float(np.square(row_weights / total).sum())


def measure_breadth(x: Array, weights: Array) -> float:
    """d² / n^0.75, for n columns that vary in d directions.

    d is Σ 2e/(e + 1) over the variances e along the principal axes, so n for independent
    standardised columns. Where columns share a few directions, what tells rows apart often lies in
    the weak ones, and takes large weights to reach.
    """
    x, shares = x[:, (x != x[0]).any(axis=0)].astype(np.float64), weights / weights.sum()
    x -= shares @ x
    x *= np.sqrt(shares)[:, None]
    variances = np.linalg.eigvalsh(x.T @ x if len(x) > x.shape[1] else x @ x.T).clip(0)
    return float(np.sum(2 * variances / (variances + 1)) ** 2 / max(1, x.shape[1]) ** 0.75)


def measure_noise(x: Array, y: Array, n_classes: int) -> float:
    """The labels' noise over their signal, up to 2, as a Gaussian process sees it.

    The process has the covariance −distance^SMOOTHNESS, which needs no length scale. Each of
    NOISE_LEVELS counts by its marginal likelihood.
    """
    rows = _distinct_rows(x, y)
    x, y, n = x[rows].astype(np.float64), y[rows], len(rows)
    targets = (y[:, None] == np.unique(y) if n_classes else y[:, None]).astype(np.float64)
    targets -= targets.mean(axis=0)
    x -= x.mean(axis=0)
    squares = np.square(x).sum(axis=1)
    covariance = -((squares + squares[:, None] - 2 * x @ x.T).clip(0) ** (SMOOTHNESS / 2))
    covariance -= covariance.mean(axis=0)
    covariance -= covariance.mean(axis=1, keepdims=True)
    if not (targets.any() and covariance.trace() > 0):
        return float(NOISE_LEVELS[-1])
    covariance *= n / covariance.trace()

    def log_likelihood(noise: float) -> float:
        root = cholesky(covariance + noise * np.eye(n), lower=True)
        misfit = np.square(solve_triangular(root, targets, lower=True)).sum()
        # Centring leaves n − 1 directions; the other one holds noise alone.
        return -(n - 1) / 2 * np.log(misfit) - np.log(root.diagonal()).sum() + np.log(noise) / 2

    evidence = np.array([log_likelihood(noise) for noise in NOISE_LEVELS])
    return float(np.average(NOISE_LEVELS, weights=np.exp(evidence - evidence.max())))


def _distinct_rows(x: Array, y: Array) -> Array:
    """A repeated row would pass for proof that there is no noise."""
    cells = np.ascontiguousarray(np.column_stack([x, y]), np.float32)
    rows = np.unique(cells.view(f"V{cells[0].nbytes}"), return_index=True)[1]
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), NOISE_ROWS)).astype(np.intp)]
