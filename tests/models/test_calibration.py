import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss

from lmbench import LMClassifier
from lmbench.estimators.calibration import fit_calibration, held_out_folds
from lmbench.trainers import Rows


def noisy(n_rows, n_classes, seed):
    """Rows, labels drawn by lot, and the true probabilities. Most columns are noise."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 20))
    chances = softmax(1.2 * x[:, :n_classes], axis=1)
    return x, (rng.random((n_rows, 1)) > chances.cumsum(axis=1)).sum(axis=1), chances


@pytest.mark.parametrize(
    ("n_classes", "parameters", "weight"),
    [
        (2, {}, 1),
        (3, {}, 1),
        (2, {}, 3),
        (3, {"multiclass": "ovo"}, 1),
        (3, {"loss": "hinge-cs"}, 1),
    ],
)
def test_a_network_that_overfits_is_as_sure_as_it_is_right(n_classes, parameters, weight):
    (x, y, _), (new, truth, _) = noisy(600, n_classes, 0), noisy(4000, n_classes, 1)
    model = LMClassifier(l2=1e-5, **parameters).fit(x, y, np.full(600, weight))
    chances = model.predict_proba(new)
    assert model.score(x, y) > model.score(new, truth) + 0.15
    assert chances.max(axis=1).mean() == pytest.approx(model.score(new, truth), abs=0.06)
    assert list(chances.argmax(axis=1)) == list(model.predict(new))


@pytest.mark.parametrize("factor", [1e-3, 1, 50])
def test_true_probabilities_are_found_from_any_multiple_of_their_logarithms(factor):
    _, y, chances = noisy(5000, 4, 0)
    scores = factor * np.log(chances)
    found = fit_calibration(scores, y, np.ones(5000)).probabilities(scores)
    assert log_loss(y, found) < log_loss(y, chances) + 0.01
    assert np.abs(found - chances).mean() < 0.02


def test_folds_keep_copies_together_and_every_class_in_training():
    x = np.random.default_rng(0).normal(size=(100, 3)).repeat(2, axis=0)
    y = np.array([2] + [0, 1] * 49 + [3]).repeat(2)
    folds = held_out_folds(Rows(x, y, 4))
    assert np.sum(folds, axis=0).max() == 1
    assert np.sum(folds) > 100
    for held in folds:
        assert list(held[::2]) == list(held[1::2])
        assert set(y[~held]) == {0, 1, 2, 3}


def test_cross_entropy_keeps_its_softmax_and_calibration_can_be_left_out():
    x, y, _ = noisy(100, 3, 0)
    model = LMClassifier("ce", epochs=5, calibrate=False).fit(x, y)
    assert model.predict_proba(x) == pytest.approx(softmax(model.decision_function(x), axis=1))
    assert not hasattr(LMClassifier(calibrate=False), "predict_proba")
