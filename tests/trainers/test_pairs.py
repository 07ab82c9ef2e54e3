"""What every loss × optimizer pair promises."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from lmbench.model.losses import Hinge, Loss
from lmbench.optimizers import OPTIMIZERS
from lmbench.trainers.fit import Fit, why_incompatible
from tests.numerics import (
    BUILT_IN_OPTIMIZERS,
    CLASS_LOSSES,
    REGRESSION_LOSSES,
    accuracy,
    blobs,
    fit_on,
    settings_for,
)

# These jump where the predicted class changes, so a full-batch method may find no step.
JUMPING = {"opt3", "opt4"}


@pytest.mark.parametrize("multiclass", ["joint", "ova", "ovo"])
@pytest.mark.parametrize("optimizer", BUILT_IN_OPTIMIZERS)
@pytest.mark.parametrize("loss", CLASS_LOSSES)
def test_every_pair_trains_for_the_epochs_asked(loss, optimizer, multiclass):
    features, labels = blobs(120, dtype="float32")
    fit = fit_on(features, labels, loss, optimizer, epochs=3, multiclass=multiclass)
    history = list(fit.training)
    assert all(weights.dtype == np.float32 for weights in fit.training.weights)
    assert [point.epoch for point in history] == list(range(len(history)))
    assert all(np.isfinite(point.train_loss) for point in history)
    if loss in JUMPING:
        assert fit.training.status in ("finished", "stalled")
    else:
        assert (fit.training.status, fit.training.epochs) == ("finished", 3)
        assert history[-1].train_loss < history[0].train_loss


@pytest.mark.parametrize("optimizer", BUILT_IN_OPTIMIZERS)
@pytest.mark.parametrize("loss", ["hinge", "hinge-cs", "hinge-sigmoid", "ce", "opt1"])
def test_sound_losses_learn_separable_classes(loss, optimizer):
    features, labels = blobs(spread=0.3, dtype="float32")
    fit = fit_on(features, labels, loss, optimizer, hidden=[20])
    fit.training.finish()
    assert accuracy(fit, features, labels) == 1


def test_the_seed_alone_fixes_the_first_weights():
    def first(*pair, seed=0):
        return fit_on(*blobs(), *pair, seed=seed).training.weights[0].tolist()

    assert first("hinge", "lm") == first("ce", "adam") != first("hinge", "lm", seed=1)


@pytest.mark.parametrize("asked", [{}, {"batch_size": "adaptive"}, {"optimizer": "adam"}])
def test_watching_a_run_does_not_change_it(asked):
    watched, unwatched = (fit_on(*blobs(), epochs=5, **asked).training for _ in range(2))
    assert list(watched)[-1].train_loss == unwatched.finish().train_loss


@pytest.mark.parametrize("optimizer", BUILT_IN_OPTIMIZERS)
@pytest.mark.parametrize("loss", REGRESSION_LOSSES)
def test_every_optimizer_regresses(loss, optimizer):
    features = np.random.default_rng(0).normal(size=(200, 3)).astype("float32")
    targets = np.abs(features[:, 0]) + features[:, 1] - 0.8
    fit = fit_on(features, targets, loss, optimizer, hidden=[30])
    fit.training.finish()
    assert np.std(fit.predictor().scores(features)[:, 0] - targets) < 0.25 * targets.std()


@pytest.mark.parametrize("multiclass", ["joint", "ovo"])
@pytest.mark.parametrize("optimizer", ["lm", "lbfgs", "sgd"])
@pytest.mark.parametrize("loss", ["hinge", "ce", "opt1"])
def test_a_weight_counts_as_that_many_rows(loss, optimizer, multiclass):
    features, labels = blobs()
    weights = np.random.default_rng(0).integers(4, size=len(labels))
    asked = {"epochs": 4, "multiclass": multiclass}
    if optimizer != "lbfgs":
        asked["batch_size"] = "full"
    if optimizer == "sgd":
        asked["lr"] = 0.1
    weighted = fit_on(features, labels, loss, optimizer, row_weights=1.0 * weights, **asked)
    repeated = fit_on(features.repeat(weights, 0), labels.repeat(weights), loss, optimizer, **asked)
    assert weighted.training.finish().train_loss == pytest.approx(
        repeated.training.finish().train_loss, rel=1e-6
    )


@pytest.mark.parametrize("optimizer", ["lm", "sgd", "adam"])
def test_mini_batches_of_weighted_rows_reach_weighted_least_squares(optimizer):
    rng = np.random.default_rng(0)
    features, heavy = rng.normal(size=(900, 2)), rng.random(900) < 0.1
    targets, weights = np.where(heavy, 1, -1) * features[:, 0] / 2, np.where(heavy, 20.0, 1.0)
    fit = fit_on(features, targets, "mse", optimizer, row_weights=weights, hidden=[], l2=0)
    fit.training.finish()
    expected = Ridge(alpha=1e-9).fit(features, targets, sample_weight=weights).coef_
    assert_allclose(fit.training.weights[0][:2], expected, atol=0.04)


class WithoutResiduals(Loss):
    def evaluate(self, scores, labels):
        return Hinge({}).evaluate(scores, labels)


class Lowered(WithoutResiduals):
    def evaluate(self, scores, labels):
        losses, derivatives = super().evaluate(scores, labels)
        return losses - 5, derivatives


def test_mini_batch_lm_needs_no_residuals_but_a_loss_that_is_never_negative():
    lm, settings = OPTIMIZERS["lm"], settings_for(epochs=5)
    assert why_incompatible(WithoutResiduals, lm, settings) is None
    assert "residuals" in why_incompatible(WithoutResiduals, lm, settings_for(batch_size="full"))
    assert "negative" in why_incompatible(Lowered, lm, settings)
    with_them, without = (
        Fit(loss, lm, settings, 0, *blobs(), 3) for loss in (Hinge, WithoutResiduals)
    )
    assert without.training.finish().train_loss == with_them.training.finish().train_loss
