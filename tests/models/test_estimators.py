import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_wine, make_friedman1
from sklearn.metrics import recall_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lmbench
from lmbench import LMClassifier, LMRegressor
from tests.models.tables import churn, spending, trained

pytestmark = pytest.mark.filterwarnings("ignore:Left out of X")
WINE = load_wine(return_X_y=True)
SMALL = {"epochs": 5, "hidden": (8,)}


def apart(frame):
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@parametrize_with_checks(
    [
        LMClassifier(),
        LMRegressor(),
        LMClassifier("ce", "lbfgs", hidden=(10,), activation="tanh", scale=False),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("n_rows", [200, 1500])
def test_the_same_rows_give_the_command_lines_classifier(n_rows, class_weight):
    train, test = churn(n_rows), churn(200, seed=1)
    train.to_csv("train.csv", index=False)
    test.to_csv("test.csv", index=False)
    record = trained("train.csv", target="churn", test="test.csv", class_weight=class_weight)
    shuffled = train.sample(frac=1, random_state=0)
    model = LMClassifier(class_weight=class_weight, **SMALL).fit(*apart(shuffled))
    assert model.score(*apart(test)) == record["test_accuracy"] > 0.7
    assert model.loss_curve_ == [point["train_loss"] for point in record["history"][1:]]


def test_many_classes_get_the_command_lines_network():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 40
    table = pd.DataFrame(rng.normal(size=(40, 6))[labels] + rng.normal(size=(600, 6)) / 3)
    table = table.add_prefix("x").assign(kind=[f"k{label:02}" for label in labels])
    table[:400].to_parquet("train.parquet")
    table[400:].to_parquet("test.parquet")
    record = lmbench.run("train.parquet", "hinge", "lm", target="kind", test="test.parquet")
    x, y = table.drop(columns="kind"), table["kind"]
    model = LMClassifier().fit(x[:400], y[:400])
    assert [layer.shape for layer in model.coefs_] == [(6, 200), (200, 40)]
    assert model.score(x[400:], y[400:]) == record["test_accuracy"] > 0.7


def test_the_same_rows_give_the_command_lines_regressor():
    train, test = spending(), spending(100, seed=1)
    train.to_parquet("train.parquet")
    test.to_parquet("test.parquet")
    record = trained("train.parquet", "mse", target="spend", test="test.parquet", seed=3)
    predicted = LMRegressor(random_state=3, **SMALL).fit(*apart(train)).predict(apart(test)[0])
    rmse = root_mean_squared_error(test["spend"], predicted)
    assert rmse == pytest.approx(record["metrics"]["rmse"], rel=1e-12)


def test_a_column_that_is_left_out_is_named():
    with pytest.warns(UserWarning, match="Left out of X: customer"):
        LMClassifier(**SMALL).fit(*apart(churn()))


def test_one_row_an_unseen_category_and_an_array_of_objects():
    x, y = apart(churn())
    model = LMClassifier(**SMALL).fit(x, y)
    whole = model.decision_function(x)
    assert [model.decision_function(x.iloc[[row]])[0] for row in range(20)] == list(whole[:20])
    strange = [model.decision_function(x.assign(plan=name)) for name in ("gold", "silver")]
    assert list(strange[0]) == list(strange[1]) != list(whole)
    with pytest.warns(UserWarning, match="feature names"):
        assert list(model.decision_function(x.to_numpy())) == list(whole)


def test_grid_search_over_a_pipeline_and_pickling():
    x, y = WINE
    words = np.array(["barolo", "grignolino", "barbera"])[y]
    pipeline = make_pipeline(StandardScaler(), LMClassifier(epochs=10))
    grid = {"lmclassifier__l2": [1e-3, 1e3], "lmclassifier__multiclass": ["joint", "ovo"]}
    search = GridSearchCV(pipeline, grid, cv=3, scoring="neg_log_loss").fit(x, words)
    assert search.best_score_ > -0.25
    assert list(pickle.loads(pickle.dumps(search)).predict(x)) == list(search.predict(x))


def test_unscaled_columns_and_gaps_need_no_preparation():
    x, y = WINE[0].copy(), WINE[1]
    x[::7, 2] = np.nan
    assert LMClassifier().fit(x[::2], y[::2]).score(x[1::2], y[1::2]) > 0.93


def test_without_scale_numbers_pass_as_they_are_and_gaps_are_refused():
    x, y = apart(churn())
    model = LMClassifier(scale=False, **SMALL)
    with pytest.raises(ValueError, match="NaN in fee"):
        model.fit(x, y)
    inputs = model.fit(x[["months", "joined"]], y).network_inputs(x[["months", "joined"]])
    assert list(inputs[:, 0]) == list(x["months"])
    assert inputs[:, 1].std() == pytest.approx(1, rel=1e-3)


def test_a_sparse_matrix_is_its_dense_twin():
    x, y = np.where(WINE[0] > np.median(WINE[0], axis=0), WINE[0], 0), WINE[1]
    dense = LMClassifier(**SMALL).fit(x, y).predict_proba(x)
    model = LMClassifier(**SMALL).fit(sparse.coo_array(x), y)
    assert np.array_equal(model.predict_proba(sparse.csc_matrix(x)), dense)


def test_seeds():
    def loss(**parameters):
        return LMClassifier(calibrate=False, **SMALL, **parameters).fit(*WINE).loss_

    assert loss() == loss(seed=0) != loss(seed=1)
    assert loss(seed=1) == loss(random_state=1) == loss(seed=2, random_state=np.int64(1))
    assert loss(seed=None) != loss(seed=None)
    assert len({loss(random_state=np.random.RandomState(seed)) for seed in (5, 5, 6)}) == 2


def test_fractional_weights_give_weighted_least_squares():
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(60, 3)), rng.normal(5, 3, 60), rng.random(60) ** 3
    exact = {"batch_size": "full"}
    model = LMRegressor(hidden=(), l2=0, scale=False, settings=exact).fit(x, y, weights)
    roots = np.sqrt(weights)
    expected = np.linalg.lstsq(np.c_[x, np.ones(60)] * roots[:, None], y * roots)[0]
    assert [*model.coefs_[0][:, 0], *model.intercepts_[0]] == pytest.approx(expected, abs=3e-3)


def test_class_weights_count_by_their_ratios():
    x, y = apart(churn(600))

    def recall(class_weight):
        model = LMClassifier(class_weight=class_weight, calibrate=False, **SMALL).fit(x, y)
        return recall_score(y, model.predict(x), pos_label="yes")

    assert recall({"yes": 8, "no": 1}) == recall({"no": 1 / 8}) > recall(None) + 0.15


def test_coefs_and_intercepts_give_the_predictions():
    x, y = make_friedman1(200, random_state=0)
    model = LMRegressor(hidden=(6, 4), activation="tanh", epochs=7).fit(x, y)
    assert [matrix.shape for matrix in model.coefs_] == [(10, 6), (6, 4), (4, 1)]
    outputs = model.network_inputs(x) @ model.coefs_[0] + model.intercepts_[0]
    for matrix, biases in zip(model.coefs_[1:], model.intercepts_[1:], strict=True):
        outputs = np.tanh(outputs) @ matrix + biases
    assert outputs[:, 0] == pytest.approx(model.predict(x), abs=1e-3)
    assert len(model.loss_curve_) == model.n_iter_ == 7
    assert LMClassifier(multiclass="ovo", **SMALL).fit(*WINE).coefs_[1].shape == (3, 8, 2)
    assert not hasattr(clone(model), "coefs_")


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"loss": "hnge"}, ValueError, "Did you mean 'hinge'"),
        ({"loss": "mse"}, ValueError, "doesn't suit LMClassifier"),
        ({"l2": "search"}, ValueError, "GridSearchCV"),
        ({"settings": {"split": 0.5}}, ValueError, "split"),
        ({"settings": {"epochs": 3}}, ValueError, "epochs"),
        ({"class_weight": "equal"}, ValueError, "class_weight"),
        ({"class_weight": {0: -1}}, ValueError, "negative"),
        ({"optimizer": "sgd", "settings": {"lr": 1e6}}, FloatingPointError, "diverged"),
    ],
)
def test_mistakes_are_named(parameters, error, message):
    with pytest.raises(error, match=message):
        LMClassifier(**parameters).fit(*WINE)


def test_a_gap_among_text_labels_is_named():
    x, y = apart(churn())
    with pytest.raises(ValueError, match="NaN or None in 1 "):
        LMClassifier().fit(x, pd.Series([None, *y[1:]]))
