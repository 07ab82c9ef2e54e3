"""Small problems with known minima, in float64: f(w) = offset + ‖r(w)‖²."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lmbench.model.interfaces import Array, Preconditioner, Scales


@dataclass
class DenseJacobian:
    residuals: Array
    matrix: Array
    squares_at: Callable[[Array], float]  # ‖r‖² at other weights

    def times(self, vector: Array) -> Array:
        return self.matrix @ vector

    def transposed_times(self, coefficients: Array) -> Array:
        return self.matrix.T @ coefficients

    def gram(self, metric: Any = None) -> Array:
        return self.matrix @ self.matrix.T

    def normal(self) -> Array:
        return self.matrix.T @ self.matrix

    def damped_step(
        self, metric: Any, shift: float, weights: Array, pull: float, most_steps: int
    ) -> tuple[float, Array]:
        u = np.linalg.solve(self.gram() + shift * np.eye(len(self.matrix)), self.residuals)
        return float(u @ u), self.transposed_times(u) + pull * weights


@dataclass
class ProblemBatch:
    """A problem as one layer, whose inputs are the rows of J: AᵀD/R is the gradient."""

    value: float
    gradient: Array
    inputs: list[Array]
    deltas: list[Array]

    def curvature_deltas(self, rng: np.random.Generator) -> list[Array]:
        return [np.full_like(self.deltas[0], np.sqrt(2 * len(self.deltas[0])))]


@dataclass
class Problem:
    """An objective with a single row, and a single layer with one output."""

    summary: str
    start: tuple[float, ...]
    iterations: int
    residuals: Callable[[Array], Array]
    jacobian: Callable[[Array], Array]
    offset: float = 0.0
    scales: Scales = field(default_factory=Scales)
    n_rows: int = 1
    n_parameters: int = field(init=False)
    n_layers: int = 1
    l2: float = 0.0
    has_residuals: bool = True

    def __post_init__(self) -> None:
        self.n_parameters = len(self.start)

    def layers(self, vector: Array) -> list[Array]:
        return [vector.reshape(-1, 1)]

    def without_l2(self) -> "Problem":
        return self

    def batch(self, weights: Array, rows: Array) -> ProblemBatch:
        residuals = self.residuals(weights)[:, None]
        inputs, deltas = [self.jacobian(weights)], [2 * len(residuals) * residuals]
        return ProblemBatch(*self.value_and_gradient(weights), inputs, deltas)

    def value(self, weights: Array, rows: Array | None = None) -> float:
        return self.offset + self._squares(weights)

    def _squares(self, weights: Array) -> float:
        residuals = self.residuals(weights)
        return float(residuals @ residuals)

    def value_and_gradient(self, weights: Array) -> tuple[float, Array]:
        residuals = self.residuals(weights)
        return self.offset + float(residuals @ residuals), 2 * (residuals @ self.jacobian(weights))

    def gradient(self, weights: Array, rows: Array, skip: float = 0.0) -> Array:
        return self.value_and_gradient(weights)[1]

    def linearise(self, weights: Array) -> DenseJacobian:
        return DenseJacobian(self.residuals(weights), self.jacobian(weights), self._squares)

    def linearise_batch(self, weights: Array, rows: Array, skip: float = 0.0) -> DenseJacobian:
        return self.linearise(weights)

    def metric(
        self, weights: Array, rng: np.random.Generator, previous: Any = None
    ) -> Preconditioner | None:
        """There are no layers to whiten."""
        return None


# The BFGS paper's cost is ‖Xθ − y‖² / 2m, with m = 3.
_LINE_X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]]) / np.sqrt(6)
_LINE_Y = np.array([1.0, 2.0, 3.0]) / np.sqrt(6)
_BOWL_CENTRE = np.array([2.0, -5.0])
_IDENTITY = np.eye(2)

PROBLEMS = {
    "line-fit": Problem(
        "a line through three points, from (0, 0); minimum 0 at (0, 1)",
        start=(0.0, 0.0),
        iterations=2000,
        residuals=lambda w: _LINE_X @ w - _LINE_Y,
        jacobian=lambda w: _LINE_X,
    ),
    "bowl": Problem(
        "10 + (x₁ − 2)² + (x₂ + 5)², from (0, 0); minimum 10 at (2, −5)",
        start=(0.0, 0.0),
        iterations=100,
        residuals=lambda w: w - _BOWL_CENTRE,
        jacobian=lambda w: _IDENTITY,
        offset=10.0,
    ),
    "rosenbrock": Problem(
        "100·(x₂ − x₁²)² + (1 − x₁)², from (−1.2, 1); minimum 0 at (1, 1)",
        start=(-1.2, 1.0),
        iterations=2000,
        residuals=lambda w: np.array([10 * (w[1] - w[0] ** 2), 1 - w[0]]),
        jacobian=lambda w: np.array([[-20 * w[0], 10.0], [-1.0, 0.0]]),
        scales=Scales(rate=0.02),
    ),
}
