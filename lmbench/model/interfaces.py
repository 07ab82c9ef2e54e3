"""What an optimizer may know of the function that it minimises.

    f(w) = (1/N) Σᵢ lossᵢ(w) + l2·‖w‖²

If rows have weights, lossᵢ includes its row's weight over the mean weight.
Where the losses are sums of squares, Σᵢ lossᵢ = ‖r‖², and J = ∂r/∂w has R rows and P columns.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Scales:
    """Factors on the defaults, for a loss that is steeper or flatter than the squared hinge."""

    l2: float = 1.0
    damping: float = 1.0
    rate: float = 1.0
    noise: float = 1.0  # how much noisier uneven row weights make a batch: their root mean square


class Preconditioner(Protocol):
    """A symmetric positive definite P × P matrix M that steps are multiplied by."""

    largest_eigenvalue: float

    def multiply(self, vector: Array) -> None:
        """vector ← M·vector."""


class Batch(Protocol):
    """One pass over m rows. A layer's output is inputs[i] @ layers(weights)[i]."""

    value: float  # f, with the mean taken over these rows
    gradient: Array  # its gradient, L2 term included
    inputs: list[Array]  # of each layer, a row for each example; the last column is ones
    deltas: list[Array]  # each example's loss, derived by each layer's output; not divided by m

    def curvature_deltas(self, rng: np.random.Generator) -> list[Array]:
        """Like `deltas`, but random: a row's expected outer product with itself is the example's
        Gauss-Newton curvature by the layer's output. For cross-entropy that is the Fisher matrix.
        """


class Linearisation(Protocol):
    """r and J at one point, not scaled by N. Residuals that are zero have no row."""

    residuals: Array

    def times(self, vector: Array) -> Array:
        """Jv."""

    def transposed_times(self, coefficients: Array) -> Array:
        """Jᵀu."""

    def gram(self, metric: Any = None) -> Array:
        """JJᵀ, or JMJᵀ with the objective's own metric: a new R × R array.

        Only its upper triangle need be filled in.
        """

    def normal(self) -> Array:
        """JᵀJ: a new P × P array."""


class BatchLinearisation(Linearisation, Protocol):
    def squares_at(self, weights: Array, /) -> float:
        """‖r‖² of the same residuals at other weights."""

    def damped_step(
        self, metric: Any, shift: float, weights: Array, pull: float, most_steps: int
    ) -> tuple[float, Array]:
        """‖u‖² and M·(Jᵀu + pull·w), for u = (JMJᵀ + shift·I)⁻¹r by conjugate gradients."""


class Objective(Protocol):
    n_rows: int
    n_parameters: int
    n_layers: int
    l2: float
    scales: Scales
    has_residuals: bool  # whether `linearise` works

    def layers(self, vector: Array) -> list[Array]:
        """Views of the weights, or of a vector like them, as one matrix for each layer.

        A matrix has a row for each input, then a row of biases, and a column for each output.
        """

    def without_l2(self) -> "Objective":
        """The same function less its L2 term, for methods that decay the weights themselves."""

    def batch(self, weights: Array, rows: Array) -> Batch:
        """The value and the gradient on `rows`, with what each layer saw."""

    def value(self, weights: Array, rows: Array | None = None) -> float:
        """f, with the mean taken over `rows` (all, by default)."""

    def value_and_gradient(self, weights: Array) -> tuple[float, Array]:
        """f and its gradient on all rows."""

    def gradient(self, weights: Array, rows: Array, skip: float = 0.0) -> Array:
        """The gradient with the mean taken over `rows`, as a new array.

        Examples whose loss is below `skip` times Σloss²/Σloss, the size of the losses that make
        up most of the sum, count as having none. With a `skip`, a row that has had none twice
        running is taken to have none at its next one to seven visits, and is not scored.
        """

    def linearise(self, weights: Array) -> Linearisation:
        """All rows, with one row of J for each residual."""

    def linearise_batch(self, weights: Array, rows: Array, skip: float = 0.0) -> BatchLinearisation:
        """One row of J for each example, whose residual is the root of its loss."""

    def metric(
        self, weights: Array, rng: np.random.Generator, previous: Any = None
    ) -> Preconditioner | None:
        """A metric that evens out the curvature. Parts of `previous` that still hold are kept."""
