"""A network, a loss and training rows, as one function of the weights."""

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array, Linearisation
from lmbench.model.jacobians import ExampleJacobian, RowJacobian
from lmbench.model.losses import Loss, Residuals
from lmbench.model.network import Network, backward, chunks, forward, sum_outer_products
from lmbench.model.whitening import SAMPLE_ROWS, Whitening

# Rows × weights above which it pays to pick out the examples that have a gradient.
WORTH_SELECTING = 600_000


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
    ) -> None:
        self.network = network
        self.loss = loss
        self.l2 = float(l2)  # a NumPy float64 would promote float32 arrays
        self.features = features
        self.labels = labels
        self.subset = subset
        self.n_rows = len(labels)
        self.n_parameters = network.n_parameters
        self.n_layers = len(network.shapes)
        self.scales = loss.scales
        self.has_residuals = loss.has_residuals()
        self._add_multiple = get_blas_funcs("axpy", dtype=features.dtype)

    def value(self, weights: Array, rows: Array | None = None) -> float:
        layers = self.network.layers(weights)
        n_rows = self.n_rows if rows is None else len(rows)
        total = 0.0
        for span in chunks(n_rows):
            chunk = span if rows is None else rows[span]
            scores = forward(layers, self._features(chunk))[1]
            total += _total(self.loss.evaluate(scores, self.labels[chunk])[0])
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

    def linearise(self, weights: Array) -> Linearisation:
        layers = self.network.layers(weights)
        pieces = []
        for span in chunks(self.n_rows):
            inputs, scores = forward(layers, self._features(span))
            values, slopes = self.loss.residuals(scores, self.labels[span])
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
        inputs, scores = forward(layers, self._features(rows))
        losses, derivatives = self.loss.evaluate(scores, self.labels.take(rows))
        active = _active(losses, skip)
        roots = np.sqrt(losses.take(active))
        directions = derivatives.take(active, axis=0)
        directions /= (roots + roots)[:, None]
        inputs = [a.take(active, axis=0) for a in inputs]
        return RowJacobian(self.network, layers, inputs, directions, roots)

    def metric(
        self, weights: Array, rng: np.random.Generator, previous: Whitening | None = None
    ) -> Whitening:
        rows = rng.integers(self.n_rows, size=SAMPLE_ROWS)
        inputs = forward(self.network.layers(weights), self._features(rows))[0]
        if not np.abs(inputs[-1]).max() < 1e15:
            raise FloatingPointError("the hidden layers' outputs overflowed")
        return Whitening(self.network, inputs, previous)

    def _features(self, rows: Array | slice) -> Array:
        if self.subset is not None:
            rows = self.subset[rows]
        return self.features[rows] if isinstance(rows, slice) else self.features.take(rows, axis=0)

    def _penalty(self, weights: Array) -> float:
        return self.l2 * float(weights @ weights)

    def _sum_gradients(
        self, layers: list[Array], rows: Array | slice, skip: float = 0.0, factor: float = 1.0
    ) -> tuple[Array, Array]:
        inputs, scores = forward(layers, self._features(rows))
        losses, derivatives = self.loss.evaluate(scores, self.labels[rows])
        if skip or len(losses) * self.n_parameters > WORTH_SELECTING:
            active = _active(losses, skip)
            if skip or len(active) < 0.8 * len(losses):
                derivatives = derivatives.take(active, axis=0)
                inputs = [a.take(active, axis=0) for a in inputs]
        deltas = backward(layers, inputs, derivatives * factor)
        return losses, sum_outer_products(self.network, inputs, deltas)


def _active(losses: Array, skip: float) -> Array:
    if not skip:
        return losses.nonzero()[0]
    sizes = np.abs(losses)  # a plug-in's loss may be negative
    return (sizes > skip * sizes.dot(sizes) / sizes.sum()).nonzero()[0]


def _total(losses: Array) -> float:
    return float(losses.sum(dtype=np.float64))
