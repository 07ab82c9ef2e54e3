import itertools

import numpy as np
import pytest

from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import Optimizer, Stop
from lmbench.trainers import clock as clock_module
from lmbench.trainers import loop
from tests.numerics import blobs, fit_on


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clock_module, "process_time", lambda: now[0])
    return now


def scripted(clock, members=1, stop_at=np.inf, epochs=4, time_budget=None):
    """Set-up takes 10 seconds of the fake clock, and each step 1."""
    progress_seen = []

    class Scripted(Optimizer):
        def start(self):
            clock[0] += 10

        def step(self, progress):
            clock[0] += 1
            if self.epochs == stop_at:
                raise Stop("converged")
            progress_seen.append(progress)
            self.epochs += 1

    starts = [(PROBLEMS["bowl"], np.zeros(2))] * members
    settings = {"epochs": epochs, "time_budget": time_budget}
    return loop.Training(Scripted, starts, settings, np.random.default_rng(0)), progress_seen


def test_set_up_is_on_the_clock_and_evaluation_is_not(clock):
    training, progress = scripted(clock)
    times = []
    for checkpoint in training:
        times.append(checkpoint.cpu_seconds)
        clock[0] += 1000
    assert times == [0, 11, 12, 13, 14]
    assert progress == [0, 0.25, 0.5, 0.75]


def test_a_time_budget_drives_the_schedule_and_ends_the_run(clock):
    training, progress = scripted(clock, epochs="unlimited", time_budget=20)
    assert training.finish().cpu_seconds == 20
    assert training.status == "out_of_time"
    assert progress == [seconds / 20 for seconds in range(10, 20)]


def test_a_step_that_cannot_be_expected_to_fit_is_not_begun(clock):
    training, _ = scripted(clock, epochs="unlimited", time_budget=19.5)
    assert (training.finish().cpu_seconds, training.status) == (19, "out_of_time")


def test_one_slow_step_does_not_end_the_run(clock):
    budget = clock_module.Budget(np.inf, 30)
    with budget.running():
        for seconds in [1] * 18 + [8] + [1] * 9:
            if budget.begin_step(0) is None:
                break
            clock[0] += seconds
    assert budget.spent == 30


def test_a_coarse_clocks_tick_is_measured(monkeypatch):
    readings = itertools.count()
    monkeypatch.setattr(clock_module, "process_time", lambda: next(readings) // 1000 / 64)
    assert clock_module.clock_tick.__wrapped__() == 0.0156


def test_the_weights_that_are_scored_are_those_that_the_optimizer_names():
    class Averaging(Optimizer):
        def step(self, progress):
            self.epochs += 1

        def evaluated_weights(self):
            return np.array([2.0, -5])

    bowl, settings = PROBLEMS["bowl"], {"epochs": 1, "time_budget": None}
    training = loop.Training(Averaging, [(bowl, np.zeros(2))], settings, np.random.default_rng(0))
    assert training.finish().train_loss == bowl.value(np.array([2.0, -5])) < bowl.value(np.zeros(2))


def test_a_generous_budget_does_not_count_as_out_of_time(clock):
    training, _ = scripted(clock, time_budget=14)
    training.finish()
    assert (training.status, training.epochs) == ("finished", 4)


def test_members_advance_side_by_side_on_one_clock(clock):
    training, progress = scripted(clock, members=3, epochs=2)
    assert [point.cpu_seconds for point in training] == [0, 33, 36]
    assert progress == [0, 0, 0, 0.5, 0.5, 0.5]


def test_the_step_that_finds_convergence_is_timed_but_is_no_epoch(clock):
    training, _ = scripted(clock, stop_at=2)
    assert [point.epoch for point in training] == [0, 1, 2]
    assert (training.status, training.cpu_seconds) == ("converged", 13)


def test_a_fraction_of_an_epoch():
    assert [p.epoch for p in fit_on(*blobs(), optimizer="sgd", epochs=1.3).training] == [0, 1, 1.3]


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("optimizer", ["sgd", "adam", "rmsprop"])
@pytest.mark.parametrize("loss", ["hinge", "ce", "opt1"])
def test_a_huge_rate_diverges_without_warnings(loss, optimizer, whiten, recwarn):
    fit = fit_on(*blobs(600, dtype="float32"), loss, optimizer, lr=1e6, whiten=whiten)
    assert all(np.isfinite(point.train_loss) for point in fit.training)
    assert fit.training.status == "diverged"
    assert fit.training.reason
    assert not recwarn
