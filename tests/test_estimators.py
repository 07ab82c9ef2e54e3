import pickle

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lmbench
from lmbench import LMClassifier
from lmbench.data import load_dataset, prepare


@parametrize_with_checks(
    [LMClassifier(), LMClassifier("ce", "adam", hidden=(10,), epochs=20, scale=False)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_gives_the_command_lines_numbers():
    record = lmbench.run("vehicle", "hinge", "lm", seed=3, epochs=5, out=None, quiet=True)
    rows = prepare(load_dataset("vehicle"), split=0.7, seed=3, dtype="float32")
    model = LMClassifier(seed=3, epochs=5, scale=False).fit(rows.x_train, rows.y_train)
    assert model.loss_ == record["train_loss"]
    assert model.score(rows.x_test, rows.y_test) == record["test_accuracy"]


def test_grid_search_over_a_pipeline_and_pickling():
    x, y = load_wine(return_X_y=True)
    words = np.array(["barolo", "grignolino", "barbera"])[y]
    pipeline = make_pipeline(StandardScaler(), LMClassifier(epochs=10))
    grid = {"lmclassifier__l2": [1e-3, 1e3], "lmclassifier__multiclass": ["joint", "ovo"]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(x, words)
    assert search.best_score_ > 0.93
    assert list(pickle.loads(pickle.dumps(search)).predict(x)) == list(search.predict(x))


def test_unscaled_columns_and_gaps_need_no_preparation():
    x, y = load_wine(return_X_y=True)
    x[::7, 2] = np.nan
    assert LMClassifier().fit(x[::2], y[::2]).score(x[1::2], y[1::2]) > 0.93


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"loss": "hnge"}, ValueError, "Did you mean 'hinge'"),
        ({"l2": "search"}, ValueError, "GridSearchCV"),
        ({"settings": {"split": 0.5}}, ValueError, "split"),
        ({"optimizer": "sgd", "settings": {"lr": 1e6}}, FloatingPointError, "diverged"),
    ],
)
def test_mistakes_are_named(parameters, error, message):
    with pytest.raises(error, match=message):
        LMClassifier(**parameters).fit(*load_wine(return_X_y=True))
