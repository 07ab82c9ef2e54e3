"""What a loss shows of itself at random scores, which lie on no kink."""

from collections.abc import Iterator

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.losses import Loss

STEP = 1e-6
N_EXAMPLES = 60


def find_fault(definition: type[Loss]) -> str | None:
    """What is wrong with the loss's derivatives or residuals; None if nothing is."""
    return next(filter(None, (_find_fault_at(*probe) for probe in _probes(definition))), None)


def can_be_negative(definition: type[Loss]) -> bool:
    # Rounding may take a loss that tends to zero a little below it.
    return any(loss.evaluate(*at)[0].min() < -1e-9 for loss, *at in _probes(definition))


def _probes(definition: type[Loss]) -> Iterator[tuple[Loss, Array, Array]]:
    loss = definition({name: option.default for name, option in definition.options.items()})
    rng = np.random.default_rng(0)
    if loss.task == "regress":
        scores, targets = rng.normal(scale=2, size=(2, N_EXAMPLES))
        yield loss, scores[:, None], targets
        return
    for n_classes in (2, 5):
        scores = rng.normal(scale=2, size=(N_EXAMPLES, n_classes))
        yield loss, scores, rng.integers(n_classes, size=N_EXAMPLES)


def _find_fault_at(loss: Loss, scores: Array, labels: Array) -> str | None:
    losses, derivatives = loss.evaluate(scores.copy(), labels)
    if np.shape(losses) != labels.shape or np.shape(derivatives) != scores.shape:
        return "evaluate must return a loss for each example and a derivative for each score"
    differences = [
        loss.evaluate(scores + move, labels)[0] - loss.evaluate(scores - move, labels)[0]
        for move in STEP * np.eye(scores.shape[1])
    ]
    expected = np.transpose(differences) / (2 * STEP)
    wrong = np.argwhere(~np.isclose(derivatives, expected, rtol=1e-4, atol=1e-6))
    if len(wrong):
        cell = tuple(wrong[0])
        return (
            f"the derivative is wrong: it gives {derivatives[cell]:.4g} where finite differences "
            f"give {expected[cell]:.4g}"
        )
    if loss.has_residuals():
        values, slopes = loss.residuals(scores.copy(), labels)
        squares_agree = np.allclose(np.square(values).sum(axis=1), losses)
        if not (squares_agree and np.allclose(2 * values * slopes, derivatives)):
            return "the residuals don't agree with evaluate"
    return None
