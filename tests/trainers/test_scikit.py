import itertools

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_info

from lmbench.runs.spec import make_spec
from lmbench.trainers import TRAINERS, Rows, clock
from lmbench.trainers.threads import limit_threads

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

NAMES = ("linear", "boosting", "sklearn-mlp")
MLP = {"hidden_layer_sizes": [6], "activation": "tanh", "max_iter": 8, "random_state": 3}
TREES = {"max_iter": 8, "random_state": 3}
DIRECT = {
    "linear": (LogisticRegression(max_iter=8), Ridge()),
    "boosting": (HistGradientBoostingClassifier(**TREES), HistGradientBoostingRegressor(**TREES)),
    "sklearn-mlp": (MLPClassifier(**MLP), MLPRegressor(**MLP)),
}


def rows_of(classes, n_classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(240, 4))
    y = x[:, 0] + x[:, 1] * x[:, 2] + rng.normal(size=240) / 4
    if classes:
        y = np.array(classes)[y.argsort().argsort() * len(classes) // 240]
    return Rows(x, y, n_classes, rng.integers(1, 4, 240).astype(float))


def trained(name, rows, **asked):
    network = {"hidden": [6], "activation": "tanh"} if name == "sklearn-mlp" else {}
    settings = make_spec("rows", None, None, 3, network | asked, trainer=name).settings
    trainer = TRAINERS[name](rows, settings, 3)
    trainer.load()
    with limit_threads(1):
        trainer.warm_up(trainer.budget)
        trainer.finish()
    return trainer


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("classes", "n"), [([0, 1], 2), ([0, 1, 2], 3), ([1, 3], 4), ([0, 2, 3], 4)]
)
def test_probabilities_are_scikit_learns_own(name, classes, n):
    rows = rows_of(classes, n)
    trainer = trained(name, rows, epochs=8)
    expected = np.zeros((240, n))
    with limit_threads(1):
        direct = DIRECT[name][0].fit(rows.x, rows.y, sample_weight=rows.weights)
        expected[:, classes] = direct.predict_proba(rows.x)
        assert trainer.probabilities(trainer.scores(rows.x)) == pytest.approx(expected)


@pytest.mark.parametrize("name", NAMES)
def test_regression_is_scikit_learns_own(name):
    rows = rows_of(None, 0)
    with limit_threads(1):
        direct = DIRECT[name][1].fit(rows.x, rows.y, sample_weight=rows.weights)
        found = trained(name, rows, epochs=8).scores(rows.x)
        assert found[:, 0] == pytest.approx(direct.predict(rows.x))


@pytest.mark.parametrize("name", NAMES)
def test_a_time_budget_ends_training_before_it_is_overrun(name, monkeypatch):
    readings = itertools.count()  # each look at the clock costs a second
    monkeypatch.setattr(clock, "process_time", lambda: next(readings))
    rows = rows_of([0, 1, 2], 3)
    short, long = (trained(name, rows, epochs="unlimited", time_budget=t) for t in (5, 10))
    assert short.status == "out_of_time"
    assert 0 < short.epochs < long.epochs
    assert short.cpu_seconds <= 5 + 2


def test_a_generous_time_budget_changes_no_tree():
    rows = rows_of([0, 1], 2)
    free, timed = (trained("boosting", rows, epochs=5, time_budget=t) for t in (None, 1000))
    assert (timed.status, timed.epochs) == ("finished", 5)
    assert (free.scores(rows.x) == timed.scores(rows.x)).all()


def test_the_mlp_trains_on_part_of_an_epoch():
    trainer = trained("sklearn-mlp", rows_of([0, 1], 2), epochs=1.5, batch_size=20)
    assert (trainer.status, trainer.epochs) == ("finished", 1.5)


def test_the_thread_limit_reaches_openmp():
    TRAINERS["boosting"].load()
    with limit_threads(3):
        counts = {pool["user_api"]: pool["num_threads"] for pool in threadpool_info()}
    assert counts == {"blas": 3, "openmp": 3}
