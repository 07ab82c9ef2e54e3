"""What every loss × optimizer pair promises."""

import numpy as np
import pytest

from tests.numerics import BUILT_IN_OPTIMIZERS, CLASS_LOSSES, blobs, fit_on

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
    assert fit.predictor().accuracy(features, labels) == 1


def test_the_seed_alone_fixes_the_first_weights():
    def first(*pair, seed=0):
        return fit_on(*blobs(), *pair, seed=seed).training.weights[0].tolist()

    assert first("hinge", "lm") == first("ce", "adam") != first("hinge", "lm", seed=1)


@pytest.mark.parametrize("asked", [{}, {"batch_size": "adaptive"}, {"optimizer": "adam"}])
def test_watching_a_run_does_not_change_it(asked):
    watched, unwatched = (fit_on(*blobs(), epochs=5, **asked).training for _ in range(2))
    assert list(watched)[-1].train_loss == unwatched.finish().train_loss
