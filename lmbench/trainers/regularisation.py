"""The default L2 weight, from how many rows there are for each direction of the inputs."""

import math

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.options import rounded

# The inputs' spread is taken from evenly spaced rows: this many cells, or this many rows if more.
SAMPLE_CELLS, SAMPLE_ROWS = 200_000, 1000


def default_l2(scale: float, breadth: float, n_rows: float, n_classes: int) -> float:
    """Many classes take less, as each pulls on the weights with a smaller share of the rows.

    A scaled regression target is far less noisy than a class's ±1.
    """
    task = (2 / n_classes) ** 0.2 if n_classes else 0.015
    return rounded(0.4 * scale * task * breadth / n_rows)


def measure_breadth(features: Array, row_weights: Array | None) -> float:
    """d² / n^¾, for n columns that vary in d directions.

    d is Σ 2e/(e + 1) over the variances e along the principal axes, so n for independent
    standardised columns. Where columns share a few directions, what tells rows apart often lies in
    the weak ones, and takes large weights to reach.
    """
    step = math.ceil(len(features) / max(SAMPLE_ROWS, SAMPLE_CELLS // max(1, features.shape[1])))
    sample = features[::step]
    sample = sample[:, (sample != sample[0]).any(axis=0)].astype(np.float64)
    shares = np.ones(len(sample)) if row_weights is None else row_weights[::step]
    shares = shares / shares.sum()
    sample -= shares @ sample
    sample *= np.sqrt(shares)[:, None]
    smaller = sample.T @ sample if len(sample) > sample.shape[1] else sample @ sample.T
    variances = np.linalg.eigvalsh(smaller).clip(0)
    return float(np.sum(2 * variances / (variances + 1)) ** 2 / max(1, sample.shape[1]) ** 0.75)


def count_rows(n_rows: int, row_weights: Array | None) -> float:
    """Whole weights are counts. Others leave fewer rows' worth of evidence: (Σw)² / Σw²."""
    if row_weights is None:
        return n_rows
    total = float(row_weights.sum())
    is_whole = (row_weights == row_weights.round()).all()
    return total if is_whole else 1 / float(np.square(row_weights / total).sum())
