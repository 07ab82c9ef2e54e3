import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as reference
from sklearn.dummy import DummyClassifier, DummyRegressor

from lmbench.metrics import (
    METRICS,
    MOST_CONFUSION_CLASSES,
    Predictions,
    confusion,
    measure,
    metric_for,
    trivial_guess,
)

pytestmark = pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")


def classified(n_classes, weighted, absent=0, seed=0):
    """Whole-numbered scores, so that many tie."""
    rng = np.random.default_rng([seed, n_classes])
    truth = absent + np.arange(400) ** 2 % 401 % (n_classes - absent)
    scores = np.round(rng.normal(size=(400, n_classes)) + 1.5 * np.eye(n_classes)[truth])
    weights = rng.integers(1, 9, 400) / 4 if weighted else None
    return Predictions(truth, scores, softmax(scores, axis=1), weights)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n_classes", "absent"), [(2, 0), (3, 0), (3, 1), (7, 2), (60, 0)])
def test_classification_agrees_with_scikit_learn(n_classes, absent, weighted):
    p = classified(n_classes, weighted, absent)
    by = {"sample_weight": p.weights}
    guesses, every = p.scores.argmax(axis=1), np.arange(n_classes)
    ranked = p.probabilities.round(12) if n_classes == 2 else p.probabilities
    areas = [reference.roc_auc_score(p.truth == k, ranked[:, k], **by) for k in set(p.truth)]
    assert measure(p) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(p.truth, guesses, **by),
            "balanced-accuracy": reference.balanced_accuracy_score(p.truth, guesses, **by),
            "auc": np.mean(areas),
            "log-loss": reference.log_loss(p.truth, p.probabilities, labels=every, **by),
            "rmse": None,
            "r2": None,
        }
    )
    if n_classes <= MOST_CONFUSION_CLASSES:
        expected = reference.confusion_matrix(p.truth, guesses, labels=every, **by)
        assert confusion(p) == expected.tolist()
    else:
        assert confusion(p) is None


def test_auc_of_many_classes_is_scikit_learns_one_against_the_rest():
    p = classified(5, weighted=False)
    expected = reference.roc_auc_score(p.truth, p.probabilities, multi_class="ovr")
    assert METRICS["auc"](p) == pytest.approx(expected)


def test_auc_ranks_scores_whose_probabilities_round_to_one():
    scores = np.array([[0, 50.0], [0, 60], [0, 70], [0, 80]])
    assert METRICS["auc"](Predictions(np.array([0, 0, 1, 1]), scores, softmax(scores, axis=1))) == 1


def test_what_is_not_defined_is_none():
    one_class = measure(Predictions(np.zeros(3, int), np.eye(3)))
    assert (one_class["auc"], one_class["log-loss"], one_class["accuracy"]) == (None, None, 1 / 3)
    assert measure(Predictions(np.full(3, 0.1), np.arange(3.0)))["r2"] is None


def test_a_class_without_training_rows_costs_a_finite_log_loss():
    truth, chances = np.array([0, 1]), np.array([[1.0, 0], [1, 0]])
    found = METRICS["log-loss"](Predictions(truth, chances, chances))
    assert found == pytest.approx(reference.log_loss(truth, chances))


@pytest.mark.parametrize("weighted", [False, True])
def test_regression_agrees_with_scikit_learn(weighted):
    rng = np.random.default_rng(0)
    truth = 1e6 + rng.normal(size=50)
    values, weights = truth + rng.normal(size=50) / 2, rng.random(50) if weighted else None
    found = measure(Predictions(truth, values, None, weights))
    by = {"sample_weight": weights}
    assert found["rmse"] == pytest.approx(reference.root_mean_squared_error(truth, values, **by))
    assert found["r2"] == pytest.approx(reference.r2_score(truth, values, **by))
    assert found["accuracy"] is None


def test_the_trivial_guess_is_scikit_learns_dummy_on_the_training_rows():
    y, weights, test = np.array([0, 0, 0, 1, 2]), np.array([1, 1, 1, 4, 1]), np.array([0, 0, 1, 2])
    dummy = DummyClassifier().fit(y, y, weights)
    found = measure(trivial_guess(3, y, weights, test, None))
    assert (found["accuracy"], found["auc"]) == (dummy.score(test, test), 0.5) == (0.25, 0.5)
    assert found["balanced-accuracy"] == pytest.approx(1 / 3)
    assert found["log-loss"] == pytest.approx(reference.log_loss(test, dummy.predict_proba(test)))
    mean = measure(trivial_guess(0, y * 1.0, weights, test * 1.0, None))
    assert mean["r2"] == pytest.approx(DummyRegressor().fit(y, y, weights).score(test, test))


def test_a_metric_of_the_other_task_gives_way_to_the_default():
    asked = [(None, "classify"), ("auc", "classify"), ("auc", "regress")]
    assert [metric_for(*one).name for one in asked] == ["accuracy", "auc", "rmse"]


def test_a_large_error_is_written_out():
    assert [METRICS["rmse"].text(x) for x in (345721.3, 2.04931)] == ["345720", "2.0493"]
