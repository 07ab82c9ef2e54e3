"""The default L2 weight, from how many rows there are for each direction of the inputs."""

import math

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.options import rounded

# The inputs' spread is taken from evenly spaced rows: this many cells, or this many rows if more.
SAMPLE_CELLS, SAMPLE_ROWS = 200_000, 1000


def default_l2(scale: float, n_directions: float, n_rows: float, n_classes: int) -> float:
    """Many classes take less, as each pulls on the weights with a smaller share of the rows.

    A scaled regression target is far less noisy than a class's ±1.
    """
    task = (2 / n_classes) ** 0.3 if n_classes else 0.02
    return rounded(0.16 * scale * task * n_directions**1.5 / n_rows)


def count_directions(features: Array, row_weights: Array | None) -> float:
    """Σ 2e/(e + 1) over the variances e along the principal axes.

    Independent standardised columns count one each, and any number of copies of one count two.
    """
    step = math.ceil(len(features) / max(SAMPLE_ROWS, SAMPLE_CELLS // max(1, features.shape[1])))
    sample = features[::step].astype(np.float64)
    shares = np.ones(len(sample)) if row_weights is None else row_weights[::step]
    shares = shares / shares.sum()
    sample -= shares @ sample
    sample *= np.sqrt(shares)[:, None]
    smaller = sample.T @ sample if len(sample) > sample.shape[1] else sample @ sample.T
    variances = np.linalg.eigvalsh(smaller).clip(0)
    return float(np.sum(2 * variances / (variances + 1)))
