import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmbench.data import load_dataset, prepare
from lmbench.model import jacobians
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import Stop
from lmbench.optimizers.lm.damping import Caution, Damping
from lmbench.optimizers.lm.solvers import SOLVERS, SolverOptions, System, make_solver, solve_shifted
from tests.numerics import (
    accuracy,
    blobs,
    dense_jacobian,
    fit_on,
    small_objective,
    start,
)

EXACT = {"cg_steps": 2000, "cg_tolerance": 1e-12}


def equation_5(objective, w, damping):
    r, jacobian = dense_jacobian(objective, w)
    n, l2 = objective.n_rows, objective.l2
    matrix = jacobian.T @ jacobian / n + (l2 + damping) * np.eye(len(w))
    return -np.linalg.solve(matrix, jacobian.T @ r / n + l2 * w)


@pytest.mark.parametrize("l2", [0, 0.02])
@pytest.mark.parametrize("loss", ["hinge", "opt1", "ce"])
@pytest.mark.parametrize("name", SOLVERS)
def test_solvers_match_a_dense_solve_at_one_damping_after_another(name, loss, l2):
    objective, w = small_objective(loss, l2=l2)
    system = System(objective.linearise(w), w, l2, objective.n_rows)
    solver = make_solver(system, SolverOptions(name, **EXACT))
    for damping in (0.01, 0.02, 0.08):
        assert_allclose(solver.step(l2 + damping), equation_5(objective, w, damping), atol=1e-6)


@pytest.mark.parametrize("name", SOLVERS)
def test_the_step_after_two_rejections_is_equation_5_at_the_raised_damping(name, monkeypatch):
    objective, w = small_objective()
    lm = start("lm", objective, w, solver=name, damping=0.5, **EXACT)
    verdicts = iter([np.inf, np.nan, -1.0])
    monkeypatch.setattr(objective, "value", lambda weights: next(verdicts))
    lm.step(0)
    assert lm.epochs == 1
    assert_allclose(lm.weights - w, equation_5(objective, w, 0.5 * 2 * 4), atol=1e-6)


def test_damping_follows_scripted_gain_ratios():
    damping, seen = Damping(9.0), []
    for ratio in (1.0, 0.5, None, None, 0.0, None, 1e300):
        damping.reject() if ratio is None else damping.accept(ratio)
        seen.append(damping.value)
    assert seen == pytest.approx([3, 3, 6, 24, 48, 96, 32])


def test_caution_rises_at_once_and_falls_back_to_one_with_ever_rarer_checks():
    caution, seen = Caution(), {}
    for step in range(1, 60):
        if caution.is_due(step):
            caution.note(step, -5 if step < 3 else 1)
            seen[step] = np.log(caution.value)
    assert seen == pytest.approx({1: 1, 2: 2, 3: 1.5, 5: 1, 9: 0.5, 17: 0, 33: 0, 49: 0})


def test_a_mini_batch_step_that_raises_its_own_loss_is_not_taken(monkeypatch):
    objective, w = small_objective()
    lm = start("lm", objective, w, batch_size=objective.n_rows)
    with monkeypatch.context() as patch:
        patch.setattr(objective, "_sum_losses", lambda weights, rows: 1e9)
        lm.step(0)
    assert_allclose(lm.weights, w)
    assert lm.method.caution.value > 2
    lm.step(0)
    assert objective.value(lm.weights) < objective.value(w)


@pytest.mark.parametrize("seed", range(4))
def test_unscaled_outlying_rows_do_not_bring_a_collapse(seed):
    features, labels = blobs(1500, n_features=10, seed=seed, dtype="float32")
    spoilt = features.copy()
    spoilt[np.arange(8), np.arange(8)] = 300
    fit = fit_on(spoilt, labels, seed=seed, hidden=[50, 35], epochs=20)
    fit.training.finish()
    assert accuracy(fit, features, labels) > 0.95


def test_full_batch_fits_a_smooth_function_to_four_digits():
    x = np.linspace(-1.7, 1.7, 200)[:, None]
    y = np.sin(3 * x[:, 0]) + x[:, 0] ** 2 / 2
    asked = {"activation": "tanh", "hidden": [20], "l2": 0, "batch_size": "full", "epochs": 500}
    fit = fit_on(x, y, "mse", **asked)
    fit.training.finish()
    assert np.std(fit.predictor().scores(x)[:, 0] - y) < 1e-4 * y.std()


def test_endless_rejection_ends_as_stalled(monkeypatch):
    objective, w = small_objective()
    lm = start("lm", objective, w)
    monkeypatch.setattr(objective, "value", lambda weights: np.inf)
    with pytest.raises(Stop) as stop:
        lm.step(0)
    assert stop.value.status == "stalled"
    assert_allclose(lm.weights, w)


def test_a_failed_factorisation_gives_no_step():
    assert solve_shifted(np.array([[1.0, 2.0], [2.0, 1.0]]), 0.1, np.ones(2)) is None


def test_two_mini_batch_steps_follow_the_documented_rule(monkeypatch):
    monkeypatch.setattr(jacobians, "RELATIVE_RESIDUAL", 1e-10)
    objective, w = small_objective(l2=0.02)
    n = objective.n_rows
    lm = start(
        "lm",
        objective,
        w,
        batch_size=n,
        whiten=False,
        skip=0,
        damping=50,
        decay="linear",
        cg_steps=100,
    )
    v = np.zeros_like(w)
    for k, t in [(1, 0.05), (2, 0.6)]:
        lm.step(t)
        r, jacobian = dense_jacobian(objective, w, per_example=True)
        penalty = n * 0.02 * min(1, 5 * t, k / 4)
        c = 50 * (0.5 + np.mean(r**2)) * (1 + k / 6) ** (1 / 3) + penalty
        gauss_newton = np.linalg.solve(jacobian.T @ jacobian + c * np.eye(len(w)), jacobian.T @ r)
        p = -gauss_newton - penalty / c * w
        v = 0.75 * (v + p)
        w = w + 0.87 * (1 - t) * (p + v)
        assert_allclose(lm.weights, w, atol=1e-6)


def test_mini_batch_steps_solve_a_test_problem():
    problem = PROBLEMS["line-fit"]
    lm = start("lm", problem, np.array(problem.start), batch_size=1, damping=0.01)
    with pytest.raises(Stop, match="converged"):
        for _ in range(100):
            lm.step(0)
    assert_allclose(lm.weights, [0, 1], atol=1e-6)


def test_an_adaptive_batch_holds_twice_the_active_examples_by_the_end():
    objective, w = small_objective("ce", n_rows=3000)
    for progress, size in [(0, 64), (0.5, 96), (0.99, 127)]:
        lm = start("lm", objective, w.copy(), skip=0)
        for _ in range(12):
            lm.step(progress)
        assert lm.method.size == pytest.approx(size, abs=1)


@pytest.mark.parametrize("whiten", [False, True])
def test_mini_batches_reach_the_minimum_of_the_stated_objective(whiten):
    features, labels = blobs(600, spread=2)
    shared = {"hidden": [], "l2": 0.05}
    exact = fit_on(features, labels, batch_size="full", **shared).training.finish()
    batched = fit_on(features, labels, batch_size=20, whiten=whiten, epochs=100, **shared)
    assert batched.training.finish().train_loss == pytest.approx(exact.train_loss, rel=2e-3)


@pytest.mark.parametrize(
    ("n_rows", "asked", "full"),
    [
        (32, {}, True),
        (33, {}, False),
        (1000, {"solver": "cg"}, True),
        (30, {"epochs": 0.5}, False),
        (90, {"batch_size": 9}, False),
    ],
)
def test_the_kind_of_lm_is_picked_by_size_and_recorded(n_rows, asked, full):
    fit = fit_on(*blobs(n_rows), **{"epochs": 1, **asked})
    fit.training.finish()
    size = fit.chosen()["batch_size"]
    assert size == "full" if full else 0 < size <= min(n_rows, asked.get("batch_size", n_rows))


@pytest.mark.parametrize("batch_size", ["full", 30])
@pytest.mark.parametrize("solver", SOLVERS)
def test_duplicate_rows_and_a_constant_column_with_tiny_damping(solver, batch_size):
    features, labels = blobs(15, dtype="float32")
    features[:, 0] = 1
    features, labels = np.tile(features, (4, 1)), np.tile(labels, 4)
    fit = fit_on(features, labels, l2=0, damping=1e-15, solver=solver, batch_size=batch_size)
    first, *_, last = fit.training
    assert fit.training.status != "diverged"
    assert last.epoch >= 3
    assert np.isfinite(fit.training.weights[0]).all()
    assert batch_size != "full" or last.train_loss < first.train_loss / 10


@pytest.mark.parametrize(
    "asked", [{}, {"batch_size": 16}, {"optimizer": "sgd"}, {"optimizer": "cg"}]
)
def test_all_margins_met_with_no_l2_is_converged(asked):
    fit = fit_on(*blobs(spread=0.1, dtype="float32"), l2=0, epochs=2000, **asked)
    last = fit.training.finish()
    assert (fit.training.status, last.epoch < 2000) == ("converged", True)
    assert last.train_loss < 1e-10


@pytest.mark.parametrize("asked", [{}, {"l2": 0}, {"batch_size": 60}, {"l2": 0, "loss": "ce"}])
def test_2000_steps_on_separable_data_stay_finite(asked):
    features, labels = blobs(spread=0.2, dtype="float32")
    fit = fit_on(features, labels, epochs=2000, tolerance=0, **asked)
    assert all(np.isfinite(point.train_loss) for point in fit.training)
    assert fit.training.status != "diverged"
    assert accuracy(fit, features, labels) == 1


@pytest.mark.parametrize("hidden", [[50, 35], [30] * 6])
@pytest.mark.parametrize("loss", ["hinge", "ce"])
def test_noisy_labels_do_not_kill_the_network(loss, hidden):
    rows = prepare(load_dataset("abalone"), split=0.7, seed=0, dtype="float32", validation=True)
    fit = fit_on(rows.x_train, rows.y_train, loss, n_classes=28, hidden=hidden)
    fit.training.finish()
    assert accuracy(fit, rows.x_test, rows.y_test) > 0.24  # the majority rate is 0.17
