"""What holds for all mini-batch methods but LM."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS
from lmbench.optimizers.base import Size
from lmbench.optimizers.first_order import FirstOrder
from lmbench.runs.run import execute
from lmbench.runs.spec import make_spec
from lmbench.trainers.fit import Fit
from tests.numerics import (
    CLASS_LOSSES,
    accuracy,
    blobs,
    fit_on,
    settings_for,
    small_objective,
    start,
)

METHODS = [name for name, method in OPTIMIZERS.items() if issubclass(method, FirstOrder)]
every_method = pytest.mark.parametrize("name", METHODS)


def trained_accuracy(fit, features, labels):
    fit.training.finish()
    assert fit.training.status != "diverged", fit.training.reason
    return accuracy(fit, features, labels)


@every_method
@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"hidden": []},
        {"activation": "tanh"},
        {"multiclass": "ovo"},
        {"batch_size": "full"},
        {"batch_size": 1, "epochs": 2},
        {"l2": 0},
        {"whiten": True, "skip": 0.15, "average": 0.9, "decay": "cosine"},
    ],
    ids=str,
)
def test_it_learns_in_single_precision(name, asked):
    features, labels = blobs(n_rows=150, n_features=8, spread=0.5, dtype="float32")
    fit = fit_on(features, labels, "hinge", name, **{"epochs": 30, **asked})
    assert trained_accuracy(fit, features, labels) > 0.9
    assert all(weights.dtype == np.float32 for weights in fit.training.weights)


@every_method
def test_it_lowers_every_smooth_loss(name):
    for loss in set(CLASS_LOSSES) - {"opt3", "opt4"}:  # those jump
        first, *_, last = fit_on(*blobs(), loss, name, epochs=10).training
        assert last.train_loss < first.train_loss, loss


@every_method
@pytest.mark.parametrize("loss", ["mse", "huber"])
def test_row_weights_decide_between_two_regression_targets(name, loss):
    features = np.tile(blobs(n_rows=100)[0], (2, 1))
    wanted = np.tanh(features[:, 0])
    targets, weights = wanted * np.repeat([1, -1], 100), np.repeat([1, 0.01], 100)
    settings = settings_for(loss, name, l2=1e-4)
    fit = Fit(LOSSES[loss], OPTIMIZERS[name], settings, 0, features, targets, 0, weights)
    fit.training.finish()
    assert np.std(fit.predictor().scores(features)[:, 0] - wanted) < 0.3 * wanted.std()


@every_method
@pytest.mark.parametrize("problem", PROBLEMS)
def test_it_descends_on_the_problems(name, problem):
    record = execute(make_spec(problem, None, name, 0, {"epochs": 300}, problem=True), None)
    least = PROBLEMS[problem].offset
    assert record["train_loss"] - least < 0.8 * (record["history"][0]["train_loss"] - least)


def test_a_problems_batch_is_a_layer_whose_factors_are_the_gauss_newton_matrix():
    problem, w = PROBLEMS["rosenbrock"], np.array([0.3, -0.4])
    batch = problem.batch(w, np.arange(1))
    [a], [d], [sample] = batch.inputs, batch.deltas, batch.curvature_deltas(None)
    jacobian = problem.jacobian(w)
    assert_allclose((a.T @ d / len(a)).ravel(), batch.gradient)
    assert_allclose(a.T @ a / len(a) * np.mean(sample**2), 2 * jacobian.T @ jacobian)


@pytest.mark.parametrize(
    ("name", "asked"),
    [(name, {}) for name in METHODS]
    + [(n, {"momentum": m}) for n in ("sgd", "kfac") for m in (0, 0.99)],
    ids=str,
)
@pytest.mark.parametrize("loss", ["hinge", "ce"])
def test_the_automatic_rate_is_safe_on_many_correlated_columns(name, asked, loss):
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 3
    shapes = np.sin(np.outer([1, 2, 3], np.linspace(0, np.pi, 200)))
    spectra = rng.normal(size=(400, 1)) + 0.3 * shapes[labels] + 0.05 * rng.normal(size=(400, 200))
    features = ((spectra - spectra.mean(axis=0)) / spectra.std(axis=0)).astype("float32")
    fit = fit_on(features, labels, loss, name, hidden=[30, 20], epochs=15, **asked)
    assert trained_accuracy(fit, features, labels) > 0.95


@every_method
def test_only_a_rate_that_is_a_number_goes_without_safeguards(name):
    def safeguards(**asked):
        chosen = start(name, *small_objective(), **asked).chosen
        return chosen["warmup"], chosen["clip"], chosen["clip_memory"]

    assert safeguards(lr=0.01) == (0, 0, 0)
    assert safeguards(lr="3x") == safeguards() > (0, 0, 0)
    assert safeguards(lr=0.01, warmup=0.2, clip=7) == (0.2, 7, 0)


@every_method
def test_the_safeguards_leave_a_rare_heavy_class_its_weight(name):
    """With nothing to learn, balanced weights give both classes a probability of one half."""
    labels = (np.arange(960) % 60 == 0).astype(int)
    features, weights = np.ones((960, 20)), 1 / np.bincount(labels)[labels]
    settings = settings_for("ce", name, hidden=[], l2=0, epochs=15)
    fit = Fit(LOSSES["ce"], OPTIMIZERS[name], settings, 0, features, labels, 2, weights)
    fit.training.finish()
    shares = fit.loss.probabilities(fit.predictor().scores(features[:1]))
    assert shares[0, 1] == pytest.approx(0.5, abs=0.15)


@every_method
def test_the_chosen_values_repeat_a_run(name):
    first = fit_on(*blobs(), "ce", name, epochs=5, lr="1.7x")
    first.training.finish()
    again = fit_on(*blobs(), "ce", name, epochs=5, **first.chosen())
    again.training.finish()
    assert_array_equal(again.training.weights, first.training.weights)


@every_method
def test_looking_at_the_weights_changes_nothing(name):
    watched, unwatched = (fit_on(*blobs(), "ce", name, epochs=4, average=0.8) for _ in range(2))
    list(watched.training)
    unwatched.training.finish()
    assert_array_equal(watched.training.weights, unwatched.training.weights)


@every_method
def test_tuning_keeps_the_method_itself(name):
    settings = settings_for("ce", name, trials=4)
    assert (settings["whiten"], settings["skip"], settings["average"]) == (False, 0, 0)
    assert isinstance(settings["lr"], dict)


@every_method
def test_trials_take_the_batch_size_of_the_run_they_choose_for(name):
    settings = settings_for("ce", name)
    assert OPTIMIZERS[name].settle(settings, 999) == {"batch_size": 32}
    assert OPTIMIZERS[name].settle(settings, 1000) == {"batch_size": 128}
    assert OPTIMIZERS[name].settle({**settings, "batch_size": 7}, 1000) == {}


@pytest.mark.parametrize(
    ("name", "asked"),
    [(name, {}) for name in METHODS] + [("soap", {"widest": 50}), ("kfac", {"widest": 50})],
    ids=str,
)
def test_floats_held_is_near_the_peak(name, asked):
    objective, w = small_objective(hidden=(60, 30), n_rows=64, n_features=250)
    asked = {"batch_size": 32, "epochs": 12, **asked}
    start(name, objective, 0.1 * w, **asked).step(0)  # whatever is loaded once
    tracemalloc.start()
    try:
        method = start(name, objective, 0.1 * w, **asked)
        while method.epochs < 12:
            method.step(0)
        peak = tracemalloc.get_traced_memory()[1] / w.itemsize
    finally:
        tracemalloc.stop()
    size = Size(64, 3, len(w), 250 + 60 + 30 + 3, objective.network.shapes)
    assert peak <= OPTIMIZERS[name].floats_held(method.settings, size) < 5 * peak


@pytest.mark.parametrize("name", ["sgd", "adam", "rmsprop", "schedule-free", "soap", "kfac"])
def test_long_runs_hold_no_denormal_numbers(name):
    features, labels = blobs(spread=0.1, dtype="float32")
    fit = fit_on(features, labels, optimizer=name, l2=0, epochs=640, tolerance=0, average=0.5)
    fit.training.finish()
    for array in vars(fit.training.optimizers[0]).values():
        if isinstance(array, np.ndarray) and array.dtype == np.float32:
            assert np.abs(array[array != 0]).min(initial=1) >= np.finfo(np.float32).tiny


@every_method
def test_a_wild_rate_gives_no_error(name):
    fit = fit_on(*blobs(dtype="float32"), "hinge", name, lr=1e30, epochs=25)
    fit.training.finish()
    assert fit.training.status in {"diverged", "finished"}
