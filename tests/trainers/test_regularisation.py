import numpy as np
import pytest

from lmbench.trainers.regularisation import count_rows, measure_breadth
from tests.numerics import blobs, fit_on


@pytest.mark.parametrize(("n_copies", "directions"), [(1, 8), (3, 12), (300, 16)])
def test_copies_of_a_column_add_few_directions(n_copies, directions):
    columns = np.random.default_rng(0).normal(size=(2000, 8))
    with_constants = np.hstack([np.tile(columns, n_copies), np.ones((2000, 9))])
    expected = directions**2 / (8 * n_copies) ** 0.75
    assert measure_breadth(with_constants, None) == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize(
    ("weights", "expected"), [([1, 2, 3], 6), ([0.001] * 3, 3), ([1.5, 0.5, 0.5], 25 / 11)]
)
def test_how_many_rows_weights_are_worth(weights, expected):
    assert count_rows(3, np.array(weights, float)) == pytest.approx(expected)


def test_the_default_follows_the_documented_rule():
    features, labels = blobs(200, n_classes=5)
    variances = np.linalg.svd(features, compute_uv=False) ** 2 / 200
    directions = np.sum(2 * variances / (variances + 1))
    fit = fit_on(features, labels, "ce", epochs=1)
    fit.training.finish()
    expected = 0.4 * 0.25 * (2 / 5) ** 0.2 * directions**2 / 4**0.75 / 200
    assert fit.chosen()["l2"] == pytest.approx(expected, rel=5e-3)
