import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from lmbench.model.problems import PROBLEMS
from lmbench.plugin import POSITIVE, FirstOrder, Option
from tests.numerics import blobs, fit_on, settings_for, small_objective, start

STEADY = {"batch_size": "full", "decay": "none", "lr": 0.01}


def follow(name, update, **asked):
    """Ten steps of ours beside ten of `update(w, g)`, which changes w in place."""
    objective, w = small_objective("ce")
    ours = start(name, objective, w, **STEADY, **asked)
    for _ in range(10):
        ours.step(0)
        update(w, objective.value_and_gradient(w)[1])
    assert_allclose(ours.weights, w, atol=1e-5)


@pytest.mark.parametrize(("momentum", "nesterov"), [(0, False), (0.9, False), (0.99, True)])
def test_sgd_is_scikit_learns(momentum, nesterov):
    peer = SGDOptimizer([small_objective()[1]], 0.01, momentum=momentum, nesterov=nesterov)
    follow("sgd", lambda w, g: peer.update_params([w], [g]), momentum=momentum, nesterov=nesterov)


def test_adam_is_scikit_learns():
    peer = AdamOptimizer([small_objective()[1]], 0.01, epsilon=1e-9)
    follow("adam", lambda w, g: peer.update_params([w], [g]))


@pytest.mark.parametrize(("name", "keep", "add"), [("rmsprop", 0.9, 0.1), ("adagrad", 1, 1)])
def test_rules_that_divide_by_past_squares(name, keep, add):
    squares = np.zeros_like(small_objective()[1])

    def update(w, g):
        squares[:] = keep * squares + add * g**2
        w -= 0.01 * g / (np.sqrt(squares) + 1e-8)

    follow(name, update)


def test_adadelta():
    squares, steps = np.zeros((2, len(small_objective()[1])))

    def update(w, g):
        squares[:] = 0.9 * squares + 0.1 * g**2
        step = g * np.sqrt(steps + 1e-6) / np.sqrt(squares + 1e-6)
        steps[:] = 0.9 * steps + 0.1 * step**2
        w -= 0.01 * step

    follow("adadelta", update)


def batches_of(optimizer, **asked):
    method = start(optimizer, *small_objective(n_rows=50), batch_size=16, epochs=2.5, **asked)
    method = getattr(method, "method", method)
    batches = []
    while method.epochs < 2.5:
        batches.append(method.next_batch(16))
        method.metric()
    return np.concatenate(batches)


def test_an_epoch_has_every_row_once_and_all_optimizers_see_the_same_order():
    order = batches_of("sgd")
    assert len(order) == 125
    assert sorted(order[:50]) == sorted(order[50:100]) == list(range(50))
    assert list(order[:50]) != list(order[50:100])
    assert list(batches_of("lm")) == list(batches_of("adam", whiten=True)) == list(order)
    assert list(batches_of("kfac")) == list(order)


def test_a_short_last_batch_counts_for_its_size():
    objective, w = small_objective("ce", n_rows=9, l2=0)
    ours = start("sgd", objective, w, batch_size=8, lr=1e-7, momentum=0, decay="none")
    ours.step(0)
    ours.step(0)
    assert_allclose(
        (w - ours.weights) / 1e-7, 9 / 8 * objective.value_and_gradient(w)[1], atol=1e-5
    )


@pytest.mark.parametrize(
    ("asked", "factors"),
    [
        ({"decay": "linear"}, [1, 0.75, 0.5, 0.25]),
        ({"decay": "cosine"}, [1, 0.85355, 0.5, 0.14645]),
        ({"decay": "none", "warmup": 0.75}, [1 / 3, 2 / 3, 1, 1]),
        ({"decay": "linear", "warmup": 0.5}, [0.5, 0.75, 0.5, 0.25]),
    ],
)
def test_the_schedule_by_hand(asked, factors):
    fit = fit_on(*blobs(), "ce", "sgd", batch_size="full", epochs=4, lr=0.1, momentum=0, **asked)
    path = [fit.training.weights[0].copy() for _ in fit.training]
    objective = fit.training.optimizers[0].objective
    for factor, before, after in zip(factors, path, path[1:], strict=False):
        gradient = objective.value_and_gradient(before)[1]
        assert_allclose(before - after, 0.1 * factor * gradient, rtol=1e-4, atol=1e-12)


def test_a_warm_up_follows_the_clock_where_epochs_are_unlimited():
    asked = {"epochs": "unlimited", "time_budget": 1, "warmup": 0.2, "decay": "none"}
    method = start("adam", *small_objective(), **asked)
    assert [method.decay(t) for t in (0.05, 0.2, 0.9)] == pytest.approx([0.25, 1, 1])


@pytest.mark.parametrize(("clip", "length"), [(2, 2), (100, 116**0.5)])
def test_clipping_shortens_long_gradients_alone(clip, length):
    method = start("sgd", PROBLEMS["bowl"], np.zeros(2), lr=1, momentum=0, clip=clip)
    method.step(0)
    assert_allclose(method.weights, length * np.array([2, -5]) / 29**0.5)


@pytest.mark.parametrize("name", ["adam", "schedule-free", "lm"])
def test_the_average_is_scored_and_leaves_training_alone(name):
    plain, averaged = (
        start(name, *small_objective(n_rows=50), batch_size=16, average=k) for k in (0, 0.8)
    )
    assert_allclose(averaged.evaluated_weights(), plain.weights)
    path = []
    for _ in range(9):
        plain.step(0)
        averaged.step(0)
        path.append(plain.evaluated_weights().copy())
        expected = np.average(path, axis=0, weights=0.8 ** np.arange(len(path))[::-1])
        assert_allclose(averaged.evaluated_weights(), expected, atol=1e-12)
    assert_allclose(averaged.weights, plain.weights)


def test_adams_automatic_rate_falls_with_the_root_of_a_wide_layers_inputs():
    def rate(width):
        return start("adam", *small_objective(hidden=(width,))).chosen["lr"]

    assert rate(10) == rate(128) == pytest.approx(2 * rate(512))


def test_a_plug_ins_own_options_replace_the_aids_of_their_names():
    own = {"warmup": 100, "average": 0.9, "clip": 1e-3}

    class Plain(FirstOrder):
        options = FirstOrder.options | {k: Option(v, POSITIVE, "") for k, v in own.items()}

        def direction(self, gradient):
            return gradient

    settings = {**settings_for(optimizer="sgd"), **own}
    method = Plain(PROBLEMS["bowl"], np.zeros(2), settings, np.random.default_rng(0))
    method.step(0)
    method.step(0)
    assert_allclose(method.evaluated_weights(), (1 - 0.98**2) * np.array([2, -5]))
