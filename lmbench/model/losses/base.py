"""What every loss has, and the registry of them."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from lmbench.model.interfaces import Array, Scales
from lmbench.options import Option, Settings, rounded


class Residuals(NamedTuple):
    """Residuals, whose squares sum to each example's loss, and their derivatives by the scores.

    Either `values` has a column per class, each depending on that class's score alone, or it has
    one column that depends on all scores. `slopes` always has a column per class.
    """

    values: Array
    slopes: Array


class Loss:
    """Subclass this and write `evaluate`, or subclass SumOfSquares and write `residuals`."""

    summary: ClassVar[str] = ""
    options: ClassVar[dict[str, Option]] = {}
    task: ClassVar[Literal["classify", "regress"]] = "classify"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def evaluate(self, scores: Array, labels: Array) -> tuple[Array, Array]:
        """Each example's loss, and its derivative by the scores."""
        raise NotImplementedError

    def residuals(self, scores: Array, labels: Array) -> Residuals:
        """Optional: what full-batch Levenberg-Marquardt needs."""
        raise NotImplementedError

    @classmethod
    def has_residuals(cls) -> bool:
        return cls.residuals is not Loss.residuals

    def probabilities(self, scores: Array) -> Array | None:
        """Optional: the classes' probabilities, if the loss makes the scores stand for them."""
        return None

    def curvature_sample(self, scores: Array, labels: Array, rng: np.random.Generator) -> Array:
        """Random rows whose expected outer products are the Gauss-Newton curvature."""
        if self.has_residuals():
            values, slopes = self.residuals(scores, labels)
        else:
            losses, derivatives = self.evaluate(scores, labels)
            values, slopes = root_residuals(np.abs(losses), derivatives)
        return slopes * (values != 0) * random_signs(rng, values, 2**0.5)

    @cached_property
    def scales(self) -> Scales:
        """From the loss's slope on an undecided example, so that equal losses get equal defaults.

        That example has two classes and equal scores or, in regression, an error of 1. The squared
        hinge and the squared error have a slope of 2 by each score there.
        """
        if self.task == "regress":
            scores, labels = np.zeros((2, 1)), np.array([-1.0, 1.0])
        else:
            scores, labels = np.zeros((2, 2)), np.array([0, 1])
        slope = float(np.sqrt(np.square(self.evaluate(scores, labels)[1]).mean()))
        # Rounded, so that two ways to write one function agree. A loss that is flat there gets 1.
        scale = rounded(slope / 2) if 0 < slope < np.inf else 1.0
        return Scales(l2=scale, damping=scale, rate=1 / scale)


def random_signs(rng: np.random.Generator, like: Array, size: float) -> Array:
    return np.array([-size, size], like.dtype).take(rng.integers(2, size=like.shape))


LOSSES: dict[str, type[Loss]] = {}


def register_loss(name: str) -> Callable[[type[Loss]], type[Loss]]:
    def register(loss: type[Loss]) -> type[Loss]:
        LOSSES[name] = loss
        return loss

    return register


@cache
def _class_table(n_classes: int, true: float, other: float, dtype: np.dtype) -> Array:
    return np.where(np.eye(n_classes, dtype=bool), true, other).astype(dtype)


def by_class(scores: Array, labels: Array, true: float, other: float) -> Array:
    """A new array like `scores`, with `true` in each label's column and `other` elsewhere."""
    return _class_table(scores.shape[1], true, other, scores.dtype).take(labels, axis=0)


def root_residuals(losses: Array, derivatives: Array) -> Residuals:
    """r = √loss: the exact gradient, with a curvature of rank one for each example."""
    roots = np.sqrt(losses)[:, None]
    return Residuals(roots, derivatives / np.where(roots > 0, 2 * roots, np.inf))


@cache
def _ones(size: int, dtype: np.dtype) -> Array:
    """A product with these is NumPy's quickest sum along short rows."""
    return np.ones(size, dtype)


class SumOfSquares(Loss):
    def evaluate(self, scores: Array, labels: Array) -> tuple[Array, Array]:
        values, slopes = self.residuals(scores, labels)
        derivatives = values * slopes
        derivatives += derivatives
        return np.square(values).dot(_ones(values.shape[1], values.dtype)), derivatives
