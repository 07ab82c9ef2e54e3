import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.neural_network import MLPClassifier

from lmbench.model.jacobians import ExampleJacobian, RowJacobian
from lmbench.model.network import CHUNK_ROWS
from lmbench.model.problems import PROBLEMS
from tests.numerics import (
    BUILT_IN_LOSSES,
    CLASS_LOSSES,
    as_matrix,
    dense_jacobian,
    differences,
    small_objective,
)

CLOSE = {"rtol": 1e-5, "atol": 1e-6}


def assert_products_match(linearisation, residuals, jacobian):
    rng = np.random.default_rng(0)
    v, u = rng.normal(size=jacobian.shape[1]), rng.normal(size=len(jacobian))
    assert_allclose(linearisation.residuals, residuals, **CLOSE)
    assert_allclose(linearisation.times(v), jacobian @ v, **CLOSE)
    assert_allclose(linearisation.transposed_times(u), jacobian.T @ u, **CLOSE)
    assert_allclose(np.triu(linearisation.gram()), np.triu(jacobian @ jacobian.T), **CLOSE)
    assert_allclose(linearisation.normal(), jacobian.T @ jacobian, **CLOSE)


@pytest.mark.parametrize(
    ("hidden", "activation"), [((), "relu"), ((5,), "relu"), ((5, 4, 3), "relu"), ((5, 4), "tanh")]
)
@pytest.mark.parametrize("loss", BUILT_IN_LOSSES)
def test_gradients_and_jacobian_products(loss, hidden, activation):
    objective, w = small_objective(loss, hidden, activation=activation, n_rows=19)
    value, gradient = objective.value_and_gradient(w)
    assert value == pytest.approx(objective.value(w))
    assert_allclose(gradient, differences(objective.value, w), **CLOSE)
    rows = np.array([7, 2, 3])
    on_rows = differences(lambda at: objective.value(at, rows), w)
    assert_allclose(objective.gradient(w, rows), on_rows, **CLOSE)
    assert_products_match(objective.linearise(w), *dense_jacobian(objective, w))
    by_example = objective.linearise_batch(w, np.arange(objective.n_rows))
    assert_products_match(by_example, *dense_jacobian(objective, w, per_example=True))


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    loss=st.sampled_from(CLASS_LOSSES),
    hidden=st.lists(st.integers(3, 6), max_size=2),
    n_classes=st.integers(2, 6),
    seed=st.integers(0, 1000),
)
def test_the_linearisation_gives_the_value_and_the_gradient(loss, hidden, n_classes, seed):
    objective, w = small_objective(loss, hidden, l2=0, seed=seed, n_classes=n_classes)
    value, gradient = objective.value_and_gradient(w)
    linearisation = objective.linearise(w)
    r = linearisation.residuals
    assert r @ r / objective.n_rows == pytest.approx(value)
    assert_allclose(2 * linearisation.transposed_times(r) / objective.n_rows, gradient, **CLOSE)


def test_both_forms_of_jacobian_are_among_those_checked():
    for loss, form in [("opt1", ExampleJacobian), ("ce", RowJacobian)]:
        objective, w = small_objective(loss)
        assert isinstance(objective.linearise(w), form)


def test_a_met_margin_has_no_row():
    objective, w = small_objective()
    signs = 2 * np.eye(3)[objective.labels] - 1
    violated = np.count_nonzero(signs * objective.network.scores(w, objective.features) < 1)
    assert 0 < violated == len(objective.linearise(w).residuals) < signs.size


def test_many_chunks_of_mostly_met_margins_give_the_exact_gradient():
    objective, w = small_objective(hidden=(40, 20), n_rows=2 * CHUNK_ROWS + 5)
    objective.labels = objective.network.scores(w, objective.features).argmax(axis=1)
    linearisation = objective.linearise(w)
    gradient = objective.value_and_gradient(w)[1]
    direction = np.random.default_rng(0).normal(size=len(w))
    slope = differences(lambda t: objective.value(w + t[0] * direction), np.zeros(1), 1e-8)[0]
    assert gradient @ direction == pytest.approx(slope, rel=1e-5)
    from_rows = 2 * linearisation.transposed_times(linearisation.residuals) / objective.n_rows
    assert_allclose(from_rows + 2 * objective.l2 * w, gradient, **CLOSE)


def test_skipping_leaves_out_the_small_losses_alone():
    objective, w = small_objective("ce", l2=0)
    rows = np.arange(objective.n_rows)
    losses = np.array([objective.value(w, rows[[row]]) for row in rows])
    kept = rows[losses > 0.5 * (losses @ losses) / losses.sum()]
    assert 0 < len(kept) < len(rows)
    expected = objective.gradient(w, kept) * len(kept) / len(rows)
    assert_allclose(objective.gradient(w, rows, skip=0.5), expected, **CLOSE)


def test_rows_without_a_loss_sit_out_ever_more_visits_and_come_back_when_they_have_one():
    objective, w = small_objective(hidden=(), l2=0)
    rows, scored = np.arange(objective.n_rows), []
    evaluate = objective.loss.evaluate

    def only_row_0_has_a_loss(scores, labels):
        scored.append(len(labels))
        losses, derivatives = evaluate(scores, labels)
        return np.eye(len(losses))[0] + (len(scored) > 11), derivatives

    objective.loss.evaluate = only_row_0_has_a_loss
    for _ in range(15):
        objective.gradient(w, rows, skip=0.1)
    assert scored == [12, 12, 1, 12, 1, 1, 12, 1, 1, 1, 12, 1, 1, 1, 1]
    for skip in (0, 0.1, 0.1):
        objective.gradient(w, rows, skip)
    assert scored[-3:] == [12, 12, 12]


@pytest.mark.parametrize("loss", ["hinge", "ce", "mse"])
def test_a_batch_shows_each_layer_and_samples_the_gauss_newton_curvature(loss):
    objective, w = small_objective(loss)
    rows = np.array([5, 1, 8])
    batch = objective.batch(w, rows)
    assert batch.value == pytest.approx(objective.value(w, rows))
    assert_allclose(batch.gradient, differences(lambda at: objective.value(at, rows), w), **CLOSE)
    blocks = objective.layers(batch.gradient - 2 * objective.l2 * w)
    for a, d, block in zip(batch.inputs, batch.deltas, blocks, strict=True):
        assert_allclose(a.T @ d / 3, block, **CLOSE)

    scores, label = objective.network.scores(w, objective.features)[5], objective.labels[[5]]
    hessian = differences(lambda z: objective.loss.evaluate(z[None], label)[1][0], scores)
    same_row = objective.batch(w, np.full(20_000, 5))
    sample = same_row.curvature_deltas(np.random.default_rng(0))[-1]
    assert_allclose(sample.T @ sample / len(sample), hessian, atol=0.04 * hessian.max())


@pytest.mark.parametrize("n_features", [4, 140], ids=["dense", "low rank"])
def test_the_metric_is_positive_definite_and_enters_the_gram_matrix(n_features):
    objective, w = small_objective(hidden=(3,), n_features=n_features, n_rows=40)
    metric = objective.metric(w, np.random.default_rng(0))
    matrix = as_matrix(metric, len(w))
    assert_allclose(matrix, matrix.T, atol=1e-10)
    eigenvalues = np.linalg.eigvalsh(matrix)
    assert 0 < eigenvalues[0] < eigenvalues[-1] <= metric.largest_eigenvalue + 1e-9
    _, jacobian = dense_jacobian(objective, w, per_example=True)
    gram = objective.linearise_batch(w, np.arange(40)).gram(metric)
    assert_allclose(np.triu(gram), np.triu(jacobian @ matrix @ jacobian.T), rtol=1e-5, atol=1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_network_predicts_as_scikit_learns_with_the_same_weights():
    objective, w = small_objective("ce", l2=0)
    peer = MLPClassifier((5, 4), max_iter=1).fit(objective.features, objective.labels)
    layers = objective.network.layers(w)
    peer.coefs_, peer.intercepts_ = [m[:-1] for m in layers], [m[-1] for m in layers]
    shares = peer.predict_proba(objective.features)[np.arange(12), objective.labels]
    assert objective.value(w) == pytest.approx(-np.log(shares).mean())


@pytest.mark.parametrize(
    ("name", "at_start", "minimum", "least"),
    [("line-fit", 14 / 6, (0, 1), 0), ("bowl", 39, (2, -5), 10), ("rosenbrock", 24.2, (1, 1), 0)],
)
def test_problems(name, at_start, minimum, least):
    problem = PROBLEMS[name]
    w = np.array(problem.start)
    assert problem.value(w) == pytest.approx(at_start)
    assert problem.value(np.array(minimum, float)) == pytest.approx(least)
    assert_allclose(problem.value_and_gradient(w)[1], differences(problem.value, w), **CLOSE)
    jacobian = differences(problem.residuals, w)
    assert_products_match(problem.linearise(w), problem.residuals(w), jacobian)
