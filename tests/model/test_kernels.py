"""The compiled passes against plain NumPy, at shapes on both sides of each tile's edge."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lmbench.model.kernels import moments
from lmbench.model.losses import Hinge
from lmbench.model.network import Network
from lmbench.model.objective import NetworkObjective
from tests.numerics import as_matrix, dense_jacobian, small_objective

ACTIVATIONS = {"relu": lambda x: np.maximum(x, 0), "tanh": np.tanh}
WIDTHS = st.sampled_from([1, 5, 6, 7, 15, 16, 17, 33, 150])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    sizes=st.lists(WIDTHS, min_size=2, max_size=4),
    n_rows=WIDTHS,
    activation=st.sampled_from(list(ACTIVATIONS)),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_scores_and_the_gram_matrix(sizes, n_rows, activation, dtype):
    rng = np.random.default_rng(0)
    network = Network(sizes[0], sizes[1:-1], sizes[-1], activation)
    weights = (0.2 * rng.normal(size=network.n_parameters)).astype(dtype)
    features = rng.normal(size=(n_rows, sizes[0])).astype(dtype)
    expected = features.astype(float)
    for index, layer in enumerate(network.layers(weights)):
        expected = (ACTIVATIONS[activation](expected) if index else expected) @ layer[:-1] + layer[
            -1
        ]
    precision = 500 * np.finfo(dtype).eps
    assert_allclose(network.scores(weights, features), expected, atol=precision)

    objective = NetworkObjective(network, Hinge({}), 0, features, np.zeros(n_rows, int))
    batch = objective.linearise_batch(weights, np.arange(n_rows))
    metric = objective.metric(weights, rng)
    u = rng.normal(size=len(batch.residuals)).astype(dtype)
    step = batch.transposed_times(u)
    metric.multiply(step)
    product = batch.times(step)
    assert_allclose(batch.gram(metric) @ u, product, atol=precision * np.abs(product).sum())


@pytest.mark.parametrize("n_inputs", [10, 400])
def test_a_rows_scores_do_not_depend_on_the_other_rows(n_inputs):
    rng = np.random.default_rng(0)
    network = Network(n_inputs, [50, 35], 3)
    weights = network.initial_weights(rng, np.float32)
    features = rng.normal(size=(1100, n_inputs))
    together = network.scores(weights, features)
    assert_array_equal(network.scores(weights, features[::-7]), together[::-7])
    assert_array_equal(network.scores(weights, features[1050:1051]), together[1050:1051])


@pytest.mark.parametrize("size", [1, 2, 32, 33, 128])
@pytest.mark.parametrize("floor", [0.04, 100.0])
def test_the_dense_whitening_is_numpys_inverse_on_nearly_equal_columns(size, floor):
    rng = np.random.default_rng(0)
    block = rng.normal(size=240) + 0.01 * rng.normal(size=(size, 240))
    moment = block @ block.T * size / np.square(block).sum()
    expected = np.linalg.inv(moment + floor * np.eye(size))
    expected *= size / np.trace(expected @ moment)
    gain, entries = moments.dense_factor(block.astype(np.float32), floor)
    found = entries.reshape(size, size)
    # Each direction is right, the one that is shrunk most among them.
    assert_allclose(np.linalg.eigvals(np.linalg.solve(expected, found)), 1, atol=0.01)
    assert np.linalg.eigvalsh(expected).max() <= 1.01 * gain


@pytest.mark.parametrize(("l2", "least", "most"), [(0, 20, 200), (0.1, 1, 1.1), (1e200, 1, 1.1)])
def test_a_strong_l2_weight_leaves_the_data_unwhitened(l2, least, most):
    rng = np.random.default_rng(0)
    features = (rng.normal(size=(200, 1)) + np.zeros(4)).astype(np.float32)
    objective = NetworkObjective(Network(4, [], 2), Hinge({}), l2, features, np.zeros(200, int))
    entries = objective.metric(np.zeros(10, np.float32), rng).packed[0]
    assert least < np.linalg.cond(entries.reshape(5, 5)) < most


@pytest.mark.parametrize("n_features", [4, 140], ids=["dense", "low rank"])
def test_the_damped_step_is_a_dense_solves(n_features):
    objective, w = small_objective(hidden=(3,), n_features=n_features, n_rows=40)
    metric = objective.metric(w, np.random.default_rng(0))
    r, jacobian = dense_jacobian(objective, w, per_example=True)
    matrix = as_matrix(metric, len(w))
    shifted = jacobian @ matrix @ jacobian.T + 30 * np.eye(len(r))
    u = np.linalg.solve(shifted, r)
    expected = matrix @ (jacobian.T @ u + 0.01 * w)
    batch = objective.linearise_batch(w, np.arange(40))
    squared, step = batch.damped_step(metric, 30.0, w, 0.01, 40)
    assert squared == pytest.approx(u @ u, rel=0.05)
    assert np.linalg.norm(step - expected) < 0.05 * np.linalg.norm(expected)
    with pytest.raises(ValueError, match="columns"):
        batch.damped_step(metric, 30.0, w[1:], 0.01, 40)


def test_tanh_is_numpys_to_rounding():
    x = np.geomspace(1e-20, 1e3, 2000)
    x = np.concatenate([x, -x, [0, np.inf, np.nan]])[:, None]
    scores = Network(1, [1], 1, "tanh").scores(np.array([1.0, 0, 1, 0]), x)
    assert_allclose(scores, np.tanh(x), rtol=2e-15)


@pytest.mark.parametrize("skip", [0, 0.1])
def test_a_plugins_wrong_rows_or_weights_raise_instead_of_reading_stray_memory(skip):
    objective, w = small_objective()
    with pytest.raises(IndexError):
        objective.gradient(w, np.array([objective.n_rows]), skip)
    with pytest.raises(ValueError, match="size"):
        objective.gradient(w[:-1], np.arange(3), skip)
    with pytest.raises(ValueError, match="rows"):
        objective.linearise_batch(w, np.arange(3), skip).transposed_times(np.ones(500))


def test_weights_may_be_a_column_of_a_matrix():
    objective, w = small_objective()
    column, rows = np.column_stack([w, w])[:, 0], np.arange(5)
    assert_array_equal(objective.gradient(column, rows), objective.gradient(w, rows))
    assert_array_equal(objective.linearise(column).times(w), objective.linearise(w).times(w))
    assert_array_equal(
        objective.linearise_batch(column, rows).gram(), objective.linearise_batch(w, rows).gram()
    )
