"""A network, a loss and training rows, as one function of the weights."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array, Linearisation
from lmbench.model.jacobians import ExampleJacobian, RowJacobian
from lmbench.model.losses import Loss, Residuals
from lmbench.model.network import Network, chunks
from lmbench.model.whitening import SAMPLE_ROWS, Whitening

# Rows × weights above which it pays to pick out the examples that have a gradient.
WORTH_SELECTING = 600_000


@dataclass
class NetworkBatch:
    value: float
    gradient: Array
    inputs: list[Array]
    deltas: list[Array]
    curvature_deltas: Callable[[np.random.Generator], list[Array]]


class NetworkObjective:
    """With `subset`, row i is features[subset[i]], so that many objectives can share the data."""

    def __init__(
        self,
        network: Network,
        loss: Loss,
        l2: float,
        features: Array,
        labels: Array,
        subset: Array | None = None,
        row_weights: Array | None = None,
    ) -> None:
        self.network = network
        self.loss = loss
        self.l2 = float(l2)  # a NumPy float64 would promote float32 arrays
        self.features = features
        self.labels = labels
        self.subset = subset
        self.row_weights = None
        if row_weights is not None:
            self.row_weights = (row_weights / row_weights.mean()).astype(features.dtype)
        self.layers = network.layers
        self.n_rows = len(labels)
        self.n_parameters = network.n_parameters
        self.n_layers = len(network.shapes)
        self.scales = loss.scales
        self.has_residuals = loss.has_residuals()
        self._add_multiple = get_blas_funcs("axpy", dtype=features.dtype)

    def without_l2(self) -> "NetworkObjective":
        bare = copy(self)
        bare.l2 = 0.0
        return bare

    def value(self, weights: Array, rows: Array | None = None) -> float:
        layers = self.network.layers(weights)
        n_rows = self.n_rows if rows is None else len(rows)
        total = 0.0
        for span in chunks(n_rows):
            chunk = span if rows is None else rows[span]
            scores = self.network.forward(layers, self._features(chunk))[1]
            total += _total(self._evaluate(scores, chunk)[0])
        return total / n_rows + self._penalty(weights)

    def value_and_gradient(self, weights: Array) -> tuple[float, Array]:
        layers = self.network.layers(weights)
        total, gradient = 0.0, weights * (2 * self.l2)
        for span in chunks(self.n_rows):
            losses, summed = self._sum_gradients(layers, span)
            total += _total(losses)
            self._add_multiple(summed, gradient, a=1 / self.n_rows)
        return total / self.n_rows + self._penalty(weights), gradient

    def gradient(self, weights: Array, rows: Array, skip: float = 0.0) -> Array:
        layers = self.network.layers(weights)
        gradient = self._sum_gradients(layers, rows, skip, 1 / len(rows))[1]
        return self._add_multiple(weights, gradient, a=2 * self.l2) if self.l2 else gradient

    def batch(self, weights: Array, rows: Array) -> NetworkBatch:
        network, layers = self.network, self.network.layers(weights)
        inputs, scores = network.forward(layers, self._features(rows))
        losses, derivatives = self._evaluate(scores, rows)
        deltas = network.backward(layers, inputs, derivatives)
        gradient = network.sum_outer_products(inputs, deltas)
        gradient /= len(rows)
        self._add_multiple(weights, gradient, a=2 * self.l2)

        def curvature_deltas(rng: np.random.Generator) -> list[Array]:
            sample = self.loss.curvature_sample(scores, self.labels[rows], rng)
            return network.backward(layers, inputs, *self._weighted(rows, 0.5, sample))

        value = _total(losses) / len(rows) + self._penalty(weights)
        return NetworkBatch(value, gradient, inputs, deltas, curvature_deltas)

    def linearise(self, weights: Array) -> Linearisation:
        layers = self.network.layers(weights)
        pieces = []
        for span in chunks(self.n_rows):
            inputs, scores = self.network.forward(layers, self._features(span))
            values, slopes = self._weighted(
                span, 0.5, *self.loss.residuals(scores, self.labels[span])
            )
            active = np.flatnonzero(np.vecdot(values, values))
            pieces.append([array.take(active, axis=0) for array in (values, slopes, *inputs)])
        values, slopes, *inputs = map(np.concatenate, zip(*pieces, strict=True))
        if values.shape[1] == 1:
            return RowJacobian(self.network, layers, inputs, slopes, values[:, 0])
        jacobian = ExampleJacobian(self.network, layers, inputs, Residuals(values, slopes))
        # A product by example costs about as much as one with two rows.
        return jacobian if len(jacobian.residuals) > 2 * len(values) else jacobian.by_row

    def linearise_batch(self, weights: Array, rows: Array, skip: float = 0.0) -> Linearisation:
        layers = self.network.layers(weights)
        inputs, scores = self.network.forward(layers, self._features(rows))
        losses, derivatives = self._evaluate(scores, rows)
        active = self._active(np.maximum(losses, 0), rows, skip)
        roots = np.sqrt(losses.take(active))
        directions = derivatives.take(active, axis=0)
        directions /= (roots + roots)[:, None]
        inputs = [a.take(active, axis=0) for a in inputs]
        return RowJacobian(self.network, layers, inputs, directions, roots)

    def metric(
        self, weights: Array, rng: np.random.Generator, previous: Whitening | None = None
    ) -> Whitening:
        rows = rng.integers(self.n_rows, size=SAMPLE_ROWS)
        inputs = self.network.forward(self.network.layers(weights), self._features(rows))[0]
        if not np.abs(inputs[-1]).max() < 1e15:
            raise FloatingPointError("the hidden layers' outputs overflowed")
        return Whitening(self.network, inputs, previous)

    def _features(self, rows: Array | slice) -> Array:
        if self.subset is not None:
            rows = self.subset[rows]
        return self.features[rows] if isinstance(rows, slice) else self.features.take(rows, axis=0)

    def _evaluate(self, scores: Array, rows: Array | slice) -> tuple[Array, ...]:
        return self._weighted(rows, 1, *self.loss.evaluate(scores, self.labels[rows]))

    def _weighted(self, rows: Array | slice, power: float, *arrays: Array) -> tuple[Array, ...]:
        """The one place where row weights act: as they are on losses, as roots on residuals."""
        if self.row_weights is None:
            return arrays
        factors = self.row_weights[rows] ** power
        return tuple((array.T * factors).T for array in arrays)

    def _active(self, losses: Array, rows: Array | slice, skip: float) -> Array:
        if not skip:
            return losses.nonzero()[0]
        # Unweighted, or all the rows of a lightly weighted class would be skipped.
        [sizes] = self._weighted(rows, -1, np.abs(losses))  # a plug-in's loss may be negative
        return (sizes > skip * sizes.dot(sizes) / sizes.sum()).nonzero()[0]

    def _penalty(self, weights: Array) -> float:
        return self.l2 * float(weights @ weights)

    def _sum_gradients(
        self, layers: list[Array], rows: Array | slice, skip: float = 0.0, factor: float = 1.0
    ) -> tuple[Array, Array]:
        inputs, scores = self.network.forward(layers, self._features(rows))
        losses, derivatives = self._evaluate(scores, rows)
        if skip or len(losses) * self.n_parameters > WORTH_SELECTING:
            active = self._active(losses, rows, skip)
            if skip or len(active) < 0.8 * len(losses):
                derivatives = derivatives.take(active, axis=0)
                inputs = [a.take(active, axis=0) for a in inputs]
        deltas = self.network.backward(layers, inputs, derivatives * factor)
        return losses, self.network.sum_outer_products(inputs, deltas)


def _total(losses: Array) -> float:
    return float(losses.sum(dtype=np.float64))
