import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.preprocessing import scale

from lmbench.trainers.regularisation import count_rows, measure_breadth, measure_noise
from tests.numerics import blobs, fit_on


@pytest.mark.parametrize(("n_copies", "directions"), [(1, 8), (3, 12), (300, 16)])
def test_copies_of_a_column_add_few_directions(n_copies, directions):
    columns = np.random.default_rng(0).normal(size=(2000, 8))
    with_constants = np.hstack([np.tile(columns, n_copies), np.ones((2000, 9))])
    expected = directions**2 / (8 * n_copies) ** 0.75
    assert measure_breadth(with_constants, np.ones(2000)) == pytest.approx(expected, rel=0.04)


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
    noise = max(measure_noise(features, labels, 5), 200 / 45_000)
    expected = 0.9 * 0.25 * (2 / 5) ** 0.4 * (noise + 0.1) * directions**2 / 4**0.75 / 200
    assert fit.chosen()["l2"] == pytest.approx(expected, rel=5e-3)


@pytest.mark.parametrize(("spread", "low", "high"), [(0, 0, 0.01), (0.4, 0.05, 0.3), (3, 1, 2)])
def test_noise_is_told_from_a_curved_signal_even_if_rows_repeat(spread, low, high):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 3))
    y = scale(np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 3) + spread * rng.normal(size=200)
    assert low < measure_noise(x, y, 0) < high
    assert measure_noise(np.tile(x, (3, 1)), np.tile(y, 3), 0) == measure_noise(x, y, 0)


def test_a_noisy_table_is_not_overfitted():
    x, y = map(scale, load_diabetes(return_X_y=True))
    fit = fit_on(x[:300], y[:300], "mse", hidden=[50, 35])
    fit.training.finish()
    linear = Ridge().fit(x[:300], y[:300]).score(x[300:], y[300:])
    assert r2_score(y[300:], fit.predictor().scores(x[300:])) > linear - 0.05


@pytest.mark.parametrize("loss", ["hinge", "mse"])
@pytest.mark.parametrize("features", [np.ones((9, 2)), np.eye(2), 1e15 * np.eye(9)])
def test_degenerate_rows_get_a_finite_weight(features, loss):
    fit = fit_on(features, np.arange(len(features)) % 2, loss, epochs=1)
    fit.training.finish()
    assert 0 <= fit.chosen()["l2"] < 10
