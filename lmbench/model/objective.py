"""A network, a loss and training rows, as one function of the weights."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import get_blas_funcs

from lmbench.model.interfaces import Array, Linearisation
from lmbench.model.jacobians import BatchJacobian, ExampleJacobian, RowJacobian
from lmbench.model.kernels import passes, skipping
from lmbench.model.losses import Loss, Residuals
from lmbench.model.network import Network, as_features, chunks
from lmbench.model.whitening import Whitening, sample_size

# It pays to pick out the examples that have a gradient if they are fewer than this share.
WORTH_SELECTING = 0.7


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
        self.features = as_features(features, features.dtype)
        self.labels = labels
        self._places = np.arange(len(labels)) if subset is None else subset
        self._idleness = np.zeros((len(labels), 2), np.int8)
        self.row_weights = None
        if row_weights is not None:
            self.row_weights = (row_weights / row_weights.mean()).astype(features.dtype)
        self.layers = network.layers
        self.n_rows = len(labels)
        self.n_parameters = network.n_parameters
        self.n_layers = len(network.shapes)
        noise = 1.0 if self.row_weights is None else np.sqrt(np.square(self.row_weights).mean())
        self.scales = replace(loss.scales, noise=float(noise))
        self.has_residuals = loss.has_residuals()
        self._add_multiple = get_blas_funcs("axpy", dtype=features.dtype)

    def without_l2(self) -> "NetworkObjective":
        bare = copy(self)
        bare.l2 = 0.0
        return bare

    def value(self, weights: Array, rows: Array | None = None) -> float:
        n_rows = self.n_rows if rows is None else len(rows)
        total = sum(
            self._sum_losses(weights, s if rows is None else rows[s]) for s in chunks(n_rows)
        )
        return total / n_rows + self._penalty(weights)

    def value_and_gradient(self, weights: Array) -> tuple[float, Array]:
        total, gradient = 0.0, weights * (2 * self.l2)
        for span in chunks(self.n_rows):
            losses, summed = self._sum_gradients(weights, span)
            total += _total(losses)
            self._add_multiple(summed, gradient, a=1 / self.n_rows)
        return total / self.n_rows + self._penalty(weights), gradient

    def gradient(self, weights: Array, rows: Array, skip: float = 0.0) -> Array:
        gradient = self._sum_gradients(weights, self._due(rows, skip), skip, 1 / len(rows))[1]
        return self._add_multiple(weights, gradient, a=2 * self.l2) if self.l2 else gradient

    def batch(self, weights: Array, rows: Array) -> NetworkBatch:
        network, n_rows = self.network, len(rows)
        inputs, scores = self._forward(weights, rows)
        losses, derivatives = self._evaluate(scores, rows)
        deltas = network.backward(weights, inputs, derivatives)
        gradient = network.sum_outer_products(inputs, deltas)
        gradient /= n_rows
        self._add_multiple(weights, gradient, a=2 * self.l2)

        def curvature_deltas(rng: np.random.Generator) -> list[Array]:
            sample = self.loss.curvature_sample(scores, self.labels[rows], rng)
            [sample] = self._weighted(rows, 0.5, sample)
            return network.each_delta(network.backward(weights, inputs, sample), n_rows)

        return NetworkBatch(
            _total(losses) / n_rows + self._penalty(weights),
            gradient,
            network.each_input(inputs, n_rows),
            network.each_delta(deltas, n_rows),
            curvature_deltas,
        )

    def linearise(self, weights: Array) -> Linearisation:
        pieces = []
        for span in chunks(self.n_rows):
            residuals = self.loss.residuals(self._forward(weights, span)[1], self.labels[span])
            values, slopes = self._weighted(span, 0.5, *residuals)
            active = np.flatnonzero(np.vecdot(values, values))
            pieces.append([active + span.start, values[active], slopes[active]])
        rows, values, slopes = map(np.concatenate, zip(*pieces, strict=True))
        # A second pass, so that only the rows with a residual are ever held together.
        inputs = self._forward(weights, rows)[0]
        if values.shape[1] == 1:
            deltas = self.network.backward(weights, inputs, slopes)
            return RowJacobian(self.network, inputs, deltas, values[:, 0])
        return ExampleJacobian(self.network, weights, inputs, Residuals(values, slopes))

    def linearise_batch(self, weights: Array, rows: Array, skip: float = 0.0) -> BatchJacobian:
        rows = self._due(rows, skip)
        inputs, scores = self._forward(weights, rows)
        losses, derivatives = self._evaluate(scores, rows)
        active = self._active(losses, rows, skip)
        kept, inputs, deltas, roots = self.network.root_rows(
            weights, inputs, losses, derivatives, active
        )
        return BatchJacobian(
            self.network, inputs, deltas, roots, lambda at: self._sum_losses(at, rows[kept])
        )

    def metric(
        self, weights: Array, rng: np.random.Generator, previous: Whitening | None = None
    ) -> Whitening:
        rows = rng.integers(self.n_rows, size=sample_size(self.network))
        inputs = self._forward(weights, rows)[0]
        return Whitening(self.network, inputs, previous, self.l2 / self.scales.l2)

    def _forward(self, weights: Array, rows: Array | slice) -> tuple[Array, Array]:
        # Kernels check no bounds: this indexing does.
        return self.network.forward(weights, self.features, self._places[rows])

    def _evaluate(self, scores: Array, rows: Array | slice) -> tuple[Array, ...]:
        return self._weighted(rows, 1, *self.loss.evaluate(scores, self.labels[rows]))

    def _weighted(self, rows: Array | slice, power: float, *arrays: Array) -> tuple[Array, ...]:
        """The one place where row weights act: as they are on losses, as roots on residuals."""
        if self.row_weights is None:
            return arrays
        factors = self.row_weights[rows] ** power
        return tuple((array.T * factors).T for array in arrays)

    def _active(self, losses: Array, rows: Array | slice, skip: float) -> Array:
        # Unweighted, or all the rows of a lightly weighted class would be skipped.
        [sizes] = self._weighted(rows, -1, losses)
        sizes = np.ascontiguousarray(sizes, self.features.dtype)
        visited = rows if skip else self._places
        return skipping.active_examples(sizes, float(skip), self._idleness, visited)

    def _due(self, rows: Array, skip: float) -> Array:
        if not skip:
            return rows
        return skipping.due_rows(self._idleness, np.ascontiguousarray(rows, np.intp))

    def _sum_losses(self, weights: Array, rows: Array | slice) -> float:
        return _total(self._evaluate(self._forward(weights, rows)[1], rows)[0])

    def _penalty(self, weights: Array) -> float:
        return self.l2 * float(weights @ weights)

    def _sum_gradients(
        self, weights: Array, rows: Array | slice, skip: float = 0.0, factor: float = 1.0
    ) -> tuple[Array, Array]:
        inputs, scores = self._forward(weights, rows)
        losses, derivatives = self._evaluate(scores, rows)
        active = self._active(losses, rows, skip)
        if len(active) < (1 if skip else WORTH_SELECTING) * len(losses):
            inputs, derivatives = passes.select(inputs, active), derivatives.take(active, axis=0)
        deltas = self.network.backward(weights, inputs, derivatives * factor)
        return losses, self.network.sum_outer_products(inputs, deltas)


def _total(losses: Array) -> float:
    return float(losses.sum(dtype=np.float64))
