"""Products with a network's Jacobian J, which is never formed.

A row of J is, in each layer, the outer product of the layer's input a and the residual's
derivative d by the layer's output. With those as the rows of A and D, summing over layers:

    JJᵀ = Σ (AAᵀ) ∘ (DDᵀ)        Jᵀu = Aᵀ(u ∘ D)        Jv = Σ row sums of (AV) ∘ D
"""

from functools import cached_property

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array
from lmbench.model.losses import Residuals
from lmbench.model.network import Network, chunks
from lmbench.model.whitening import Whitening


class RowJacobian:
    """A and D with a row for each residual."""

    def __init__(
        self,
        network: Network,
        layers: list[Array],
        inputs: list[Array],
        directions: Array,
        residuals: Array,
    ) -> None:
        self.network = network
        self.inputs = inputs
        self.deltas = network.backward(layers, inputs, directions)
        self.residuals = residuals

    def times(self, vector: Array) -> Array:
        product = np.zeros_like(self.residuals)
        for a, d, v in zip(self.inputs, self.deltas, self.network.layers(vector), strict=True):
            product += np.vecdot(a @ v, d)
        return product

    def transposed_times(self, coefficients: Array) -> Array:
        column = coefficients[:, None]
        return self.network.sum_outer_products(self.inputs, [d * column for d in self.deltas])

    def gram(self, metric: Whitening | None = None) -> Array:
        total = None
        for index, (a, d) in enumerate(zip(self.inputs, self.deltas, strict=True)):
            term = row_products(a) if metric is None else metric.factors[index].row_products(a)
            term *= row_products(d)
            total = term if total is None else np.add(total, term, out=total)
        assert total is not None
        return total

    def normal(self) -> Array:
        size = self.network.n_parameters
        total = np.zeros((size, size), self.residuals.dtype)
        for span in chunks(len(self.residuals)):
            blocks = [
                a[span, :, None] * d[span, None, :]
                for a, d in zip(self.inputs, self.deltas, strict=True)
            ]
            rows = np.hstack([block.reshape(len(block), -1) for block in blocks])
            total += rows.T @ rows
        return total


def row_products(matrix: Array) -> Array:
    """The upper triangle of the matrix times its transpose."""
    # NumPy's own product would go on to mirror it, which takes as long again.
    return get_blas_funcs("syrk", dtype=matrix.dtype)(1.0, matrix.T, trans=1, lower=1).T


class ExampleJacobian:
    """A with a row for each example, for residuals that each depend on one score.

    A product takes a pass through the network, but its cost doesn't grow with the number of
    residuals that an example has.
    """

    def __init__(
        self, network: Network, layers: list[Array], inputs: list[Array], residuals: Residuals
    ) -> None:
        self.network = network
        self.layers = layers
        self.inputs = inputs
        self.cells = np.flatnonzero(residuals.values)
        self.residuals = residuals.values.take(self.cells)
        self.slopes = residuals.slopes.take(self.cells)

    def times(self, vector: Array) -> Array:
        moves = self.network.layers(vector)
        change = self.inputs[0] @ moves[0]
        for a, layer, move in zip(self.inputs[1:], self.layers[1:], moves[1:], strict=True):
            change *= self.network.slope(a[:, :-1])
            change = change @ layer[:-1]
            change += a @ move
        return change.take(self.cells) * self.slopes

    def transposed_times(self, coefficients: Array) -> Array:
        by_scores = np.zeros((len(self.inputs[0]), self.network.n_outputs), coefficients.dtype)
        by_scores.reshape(-1)[self.cells] = coefficients * self.slopes
        deltas = self.network.backward(self.layers, self.inputs, by_scores)
        return self.network.sum_outer_products(self.inputs, deltas)

    @cached_property
    def by_row(self) -> RowJacobian:
        examples, outputs = np.divmod(self.cells, self.network.n_outputs)
        directions = np.zeros((len(examples), self.network.n_outputs), self.slopes.dtype)
        directions[np.arange(len(examples)), outputs] = self.slopes
        inputs = [a.take(examples, axis=0) for a in self.inputs]
        return RowJacobian(self.network, self.layers, inputs, directions, self.residuals)

    def gram(self, metric: Whitening | None = None) -> Array:
        return self.by_row.gram(metric)

    def normal(self) -> Array:
        return self.by_row.normal()
