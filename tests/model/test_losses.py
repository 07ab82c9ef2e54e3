import numpy as np
import pytest
from scipy.special import expit, huber, logit
from sklearn.metrics import log_loss

from lmbench.model.checks import find_fault
from lmbench.model.losses import LOSSES, Loss
from tests.numerics import BUILT_IN_LOSSES, CLASS_LOSSES, settings_for


def loss_of(name, scores, label, **asked):
    loss = LOSSES[name](settings_for(name, **asked))
    return loss.evaluate(np.array([scores], float), np.array([label]))[0][0]


@pytest.mark.parametrize(
    ("name", "expected"), [("hinge", 0.5**2 + 3**2), ("hinge-cs", (1 - (0.5 - 2)) ** 2)]
)
def test_margin_losses_by_hand(name, expected):
    assert loss_of(name, [0.5, 2, -3], 0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "label", "asked", "expected"),
    [
        ("opt1", 0, {}, 0.3**2 + 0.7**2 + 0.05**2),
        ("opt1", 0, {"targets": "1/0"}, 0.4**2 + 0.8**2 + 0.05**2),
        ("opt2", 0, {}, 0.3**2),
        ("opt3", 0, {}, 0.7**2),
        ("opt4", 0, {}, 0.3**2 + 0.7**2),
        ("opt4", 1, {}, 2 * 0.1**2),
        ("hinge-sigmoid", 0, {}, 0.3**2 + 0.7**2),
        ("hinge-eq14", 0, {}, 0.6**2 + 1.8**2 + 1.05**2),
    ],
)
def test_losses_on_outputs_by_hand(name, label, asked, expected):
    assert loss_of(name, logit([0.6, 0.8, 0.05]), label, **asked) == pytest.approx(expected)


def test_cross_entropy_is_scikit_learns():
    lead = np.random.default_rng(0).normal(size=50)
    labels = np.arange(50) % 2
    scores = np.column_stack([np.full(50, 7.0), 7 + lead])
    losses, _ = LOSSES["ce"]({}).evaluate(scores, labels)
    assert losses.mean() == pytest.approx(log_loss(labels, expit(lead)))


def test_cross_entropy_is_exact_for_a_confident_mistake():
    assert loss_of("ce", [0, 1000], 0) == 1000


@pytest.mark.parametrize("name", BUILT_IN_LOSSES)
def test_derivatives_pass_the_check_that_plugins_get(name):
    assert find_fault(LOSSES[name]) is None


@pytest.mark.parametrize("name", CLASS_LOSSES)
def test_extreme_scores_stay_finite_in_float32(name):
    scores = np.array([[1e4, -1e4, 0], [-1e4, 1e4, 0]], np.float32)
    loss, labels = LOSSES[name](settings_for(name)), np.array([0, 0])
    for array in (*loss.evaluate(scores, labels), *loss.residuals(scores, labels)):
        assert array.dtype == np.float32
        assert np.isfinite(array).all()


def test_regression_losses_are_scipys():
    errors = np.linspace(-3, 3, 13)
    for name, asked, delta in [("mse", {}, np.inf), ("huber", {}, 1), ("huber", {"delta": 2}, 2)]:
        loss = LOSSES[name](settings_for(name, **asked))
        assert loss.evaluate(errors[:, None] + 5, np.full(13, 5.0))[0] == pytest.approx(
            2 * huber(delta, errors)
        )


@pytest.mark.parametrize(("name", "scale"), [("hinge", 1), ("ce", 0.25), ("opt1", 0.1), ("mse", 1)])
@pytest.mark.parametrize("factor", [1, 40])
def test_the_scale_belongs_to_the_function_and_not_to_its_name(name, scale, factor):
    original = LOSSES[name](settings_for(name))

    class Multiple(Loss):
        task = original.task

        def evaluate(self, scores, labels):
            losses, derivatives = original.evaluate(scores, labels)
            return factor * losses + 7, factor * derivatives

    assert Multiple({}).scales.l2 == pytest.approx(factor * scale)
