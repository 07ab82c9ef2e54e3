import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from lmbench.errors import InputError
from lmbench.model.problems import PROBLEMS
from lmbench.runs.run import execute
from lmbench.runs.spec import make_spec
from tests.numerics import blobs, fit_on, small_objective, start

CG = ["cg", "cg-fr", "cg-hs", "cg-dy"]
FULL_BATCH = [*CG, "bfgs", "lbfgs", "gd", "lm"]


def whole(name):
    return {"batch_size": "full"} if name == "lm" else {}


@pytest.mark.parametrize("loss", ["hinge", "ce"])
@pytest.mark.parametrize("name", FULL_BATCH)
def test_convex_problems_end_at_scipys_minimum(name, loss):
    fit = fit_on(*blobs(spread=2), loss, name, hidden=[], l2=0.05, epochs=2000, **whole(name))
    fit.training.finish()
    reached = fit.training.optimizers[0]
    method = "CG" if name in CG else "L-BFGS-B"
    peer = minimize(reached.objective.value, np.zeros(15), method=method, tol=1e-12)
    assert_allclose(reached.weights, peer.x, atol=1e-4)


def test_no_hidden_layer_with_cross_entropy_is_logistic_regression():
    features, labels = blobs(spread=2)
    fit = fit_on(features, labels, "ce", "lbfgs", hidden=[], l2=0.01, epochs=500)
    fit.training.finish()
    peer = LogisticRegression(C=1 / (2 * 0.01 * 60), fit_intercept=False, tol=1e-10)
    peer.fit(np.column_stack([features, np.ones(60)]), labels)
    assert_allclose(fit.training.weights[0].reshape(5, 3), peer.coef_.T, atol=1e-4)


@pytest.mark.parametrize(
    ("problem", "minimum"), [("line-fit", (0, 1)), ("bowl", (2, -5)), ("rosenbrock", (1, 1))]
)
@pytest.mark.parametrize("name", [*CG, "bfgs", "lbfgs", "lm"])
def test_known_minima(name, problem, minimum):
    record = execute(make_spec(problem, None, name, 0, {}, problem=True), None)
    assert (record["status"], record["test_accuracy"]) == ("converged", None)
    assert_allclose(record["chosen"]["solution"], minimum, atol=1e-5)
    assert record["history"][-1]["epoch"] == record["epochs"]


def test_a_fixed_rate_is_plain_gradient_descent():
    descent = start("gd", PROBLEMS["bowl"], np.zeros(2), lr=0.1)
    for _ in range(5):
        descent.step(0)
    assert_allclose(descent.weights, (1 - 0.8**5) * np.array([2, -5]))


def test_the_two_loop_recursion_is_the_dense_bfgs_update():
    objective, w = small_objective("ce", hidden=())
    bfgs = start("bfgs", objective, w)
    identity, inverse = np.eye(len(w)), None
    for _ in range(15):
        before = bfgs.point
        bfgs.step(0)
        s, y = bfgs.point.weights - before.weights, bfgs.point.gradient - before.gradient
        if inverse is None:
            inverse = identity * (s @ y) / (y @ y)
        else:
            direction = -inverse @ before.gradient
            assert_allclose(s / np.linalg.norm(s), direction / np.linalg.norm(direction), atol=1e-8)
        left = identity - np.outer(s, y) / (s @ y)
        inverse = left @ inverse @ left.T + np.outer(s, s) / (s @ y)


@pytest.mark.parametrize(
    ("name", "expected"), [("cg", 4 / 2), ("cg-fr", 5 / 2), ("cg-hs", 4 / 7), ("cg-dy", 5 / 7)]
)
def test_beta_by_hand(name, expected):
    method = start(name, PROBLEMS["bowl"], np.zeros(2))
    g, old_g, d = np.array([[2.0, 1.0], [1.0, -1.0], [1.0, 3.0]])
    assert method.beta(g, old_g, d) == pytest.approx(expected)


@pytest.mark.parametrize("name", FULL_BATCH)
def test_every_step_lowers_the_objective(name):
    fit = fit_on(*blobs(), optimizer=name, epochs=20, **whole(name))
    losses = [point.train_loss for point in fit.training]
    assert len(losses) == 21
    assert (np.diff(losses) < 0).all()


@pytest.mark.parametrize("rate", ["2x", {"times_auto": [0.5, 2]}])
def test_a_line_search_has_no_multiple(rate):
    with pytest.raises(InputError, match="lr"):
        make_spec("iris", "hinge", "gd", 0, {"lr": rate, "trials": 3})
