"""Products with a network's Jacobian J, which is never formed.

A row of J is, in each layer, the outer product of the layer's input a and the residual's
derivative d by the layer's output. With those as the rows of A and D, summing over layers:

    JJᵀ = Σ (AAᵀ) ∘ (DDᵀ)        Jᵀu = Aᵀ(u ∘ D)        Jv = Σ row sums of (AV) ∘ D
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.kernels import gram, passes, stepping
from lmbench.model.losses import Residuals
from lmbench.model.network import Network, chunks
from lmbench.model.whitening import Whitening

# Where conjugate gradients stop in a mini-batch step.
RELATIVE_RESIDUAL = 0.02


class RowJacobian:
    """A and D with a row for each residual."""

    def __init__(self, network: Network, inputs: Array, deltas: Array, residuals: Array) -> None:
        self.network = network
        self.inputs = inputs
        self.deltas = deltas
        self.residuals = residuals

    def times(self, vector: Array) -> Array:
        product = np.zeros_like(self.residuals)
        for (a, d), v in zip(self._layers(), self.network.layers(vector), strict=True):
            product += np.vecdot(a @ v, d)
        return product

    def transposed_times(self, coefficients: Array) -> Array:
        if len(coefficients) != len(self.residuals):  # the kernel checks no bounds
            raise ValueError(f"J has {len(self.residuals)} rows, not {len(coefficients)}")
        return self.network.sum_outer_products(self.inputs, self.deltas, coefficients)

    def gram(self, metric: Whitening | None = None) -> Array:
        return gram.gram(*self._operands(metric), len(self.residuals))

    def normal(self) -> Array:
        total = np.zeros((self.network.n_parameters,) * 2, self.inputs.dtype)
        for span in chunks(len(self.residuals)):
            blocks = [a[span, :, None] * d[span, None, :] for a, d in self._layers()]
            rows = np.hstack([block.reshape(len(block), -1) for block in blocks])
            total += rows.T @ rows
        return total

    def _operands(self, metric: Whitening | None) -> tuple[Array, ...]:
        factors = metric.packed if metric else (np.empty(0, self.inputs.dtype), np.empty(0, int))
        return self.network.layout, *factors, self.inputs, self.deltas

    def _layers(self) -> Iterator[tuple[Array, Array]]:
        n_rows = len(self.residuals)
        inputs = self.network.each_input(self.inputs, n_rows)
        return zip(inputs, self.network.each_delta(self.deltas, n_rows), strict=True)


class BatchJacobian(RowJacobian):
    def __init__(
        self,
        network: Network,
        inputs: Array,
        deltas: Array,
        residuals: Array,
        squares_at: Callable[[Array], float],
    ) -> None:
        super().__init__(network, inputs, deltas, residuals)
        self.squares_at = squares_at

    def damped_step(
        self, metric: Whitening | None, shift: float, weights: Array, pull: float, most_steps: int
    ) -> tuple[float, Array]:
        if len(weights) != self.network.n_parameters:  # the kernel checks no bounds
            raise ValueError(f"J has {self.network.n_parameters} columns, not {len(weights)}")
        return stepping.damped_step(
            *self._operands(metric),
            self.residuals,
            shift,
            weights,
            pull,
            most_steps,
            RELATIVE_RESIDUAL,
        )


class ExampleJacobian:
    """A with a row for each example, for residuals that each depend on one score.

    A product takes a pass through the network, but its cost doesn't grow with the number of
    residuals that an example has.
    """

    def __init__(
        self, network: Network, weights: Array, inputs: Array, residuals: Residuals
    ) -> None:
        self.network = network
        self.weights = weights
        self.inputs = inputs
        self.n_examples = len(residuals.values)
        self.cells = np.flatnonzero(residuals.values)
        self.residuals = residuals.values.take(self.cells)
        self.slopes = residuals.slopes.take(self.cells)

    def times(self, vector: Array) -> Array:
        change = self.network.tangent(self.weights, self.inputs, vector, self.n_examples)
        return change.take(self.cells) * self.slopes

    def transposed_times(self, coefficients: Array) -> Array:
        by_scores = np.zeros((self.n_examples, self.network.n_outputs), self.weights.dtype)
        by_scores.reshape(-1)[self.cells] = coefficients * self.slopes
        deltas = self.network.backward(self.weights, self.inputs, by_scores)
        return self.network.sum_outer_products(self.inputs, deltas)

    @cached_property
    def by_row(self) -> RowJacobian:
        examples, outputs = np.divmod(self.cells, self.network.n_outputs)
        slopes = np.zeros((len(examples), self.network.n_outputs), self.slopes.dtype)
        slopes[np.arange(len(examples)), outputs] = self.slopes
        inputs = passes.select(self.inputs, examples)
        deltas = self.network.backward(self.weights, inputs, slopes)
        return RowJacobian(self.network, inputs, deltas, self.residuals)

    def gram(self, metric: Whitening | None = None) -> Array:
        return self.by_row.gram(metric)

    def normal(self) -> Array:
        return self.by_row.normal()
