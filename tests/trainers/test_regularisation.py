import numpy as np
import pytest

from lmbench.trainers.regularisation import count_directions
from tests.numerics import blobs, fit_on


@pytest.mark.parametrize(("n_copies", "expected"), [(1, 8), (3, 12), (300, 16)])
def test_copies_of_a_column_add_little(n_copies, expected):
    columns = np.random.default_rng(0).normal(size=(2000, 8))
    assert count_directions(np.tile(columns, n_copies), None) == pytest.approx(expected, rel=0.02)


def test_the_default_follows_the_documented_rule():
    features, labels = blobs(200, n_classes=5)
    variances = np.linalg.svd(features, compute_uv=False) ** 2 / 200
    directions = np.sum(2 * variances / (variances + 1))
    fit = fit_on(features, labels, "ce", epochs=1)
    fit.training.finish()
    expected = 0.16 * 0.25 * (2 / 5) ** 0.3 * directions**1.5 / 200
    assert fit.chosen()["l2"] == pytest.approx(expected, rel=5e-3)
