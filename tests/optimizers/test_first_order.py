import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from tests.numerics import blobs, fit_on, small_objective, start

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


@pytest.mark.parametrize("name", ["sgd", "adam", "rmsprop"])
def test_long_runs_hold_no_denormal_numbers(name):
    features, labels = blobs(spread=0.1, dtype="float32")
    fit = fit_on(features, labels, optimizer=name, l2=0, epochs=600)
    fit.training.finish()
    for array in vars(fit.training.optimizers[0]).values():
        if isinstance(array, np.ndarray) and array.dtype == np.float32:
            assert np.abs(array[array != 0]).min(initial=1) >= np.finfo(np.float32).tiny
