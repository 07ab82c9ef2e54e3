"""A dense network whose weights are one flat vector.

A layer's input A ends in a column of ones, and its matrix W in the row of biases, so that the
layer is the one product A·W. D is a derivative by that product.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, starmap

import numpy as np

from lmbench.model.activations import ACTIVATIONS
from lmbench.model.interfaces import Array
from lmbench.model.kernels import passes

# Rows at a time where no activations are kept: they stay in the cache, and memory is bounded.
# At a power of two, the units' rows would all compete for the same few places in the cache.
CHUNK_ROWS = 1008


def chunks(n_rows: int) -> list[slice]:
    return [slice(start, start + CHUNK_ROWS) for start in range(0, n_rows, CHUNK_ROWS)]


class Network:
    def __init__(
        self, n_inputs: int, hidden: Sequence[int], n_outputs: int, activation: str = "relu"
    ) -> None:
        self.n_inputs, self.hidden, self.n_outputs = n_inputs, tuple(hidden), n_outputs
        self.activation = activation
        self.shapes = [(a + 1, b) for a, b in pairwise([n_inputs, *hidden, n_outputs])]
        self.n_parameters = sum(a * b for a, b in self.shapes)
        weights = _spans(a * b for a, b in self.shapes)
        self._blocks = list(zip(weights, self.shapes, strict=True))
        self.input_spans, self._delta_spans = map(_spans, zip(*self.shapes, strict=True))
        self._activation = ACTIVATIONS.index(activation)
        # For the kernels: a layer's shape, and where its weights, its A and its D start.
        layers = zip(self.shapes, weights, self.input_spans, self._delta_spans, strict=True)
        self.layout = np.array([[*shape, w.start, a.start, d.start] for shape, w, a, d in layers])

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Memory-mapped, `layout` would be read-only, which Numba compiles for anew.
        return Network, (self.n_inputs, self.hidden, self.n_outputs, self.activation)

    def layers(self, vector: Array) -> list[Array]:
        """Views of a flat vector as the layers' matrices."""
        return [vector[span].reshape(shape) for span, shape in self._blocks]

    def initial_weights(self, rng: np.random.Generator, dtype: np.dtype) -> Array:
        """Uniform weights: part of He's range in hidden layers, Glorot's in the output layer."""
        weights = np.zeros(self.n_parameters, dtype)
        *hidden, output = self.layers(weights)
        # Small weights train faster, but the signal must survive many layers: a quarter in all.
        share = 0.25 ** (1 / max(2, len(hidden)))
        for layer in hidden:
            limit = share * np.sqrt(6 / (len(layer) - 1))
            layer[:-1] = rng.uniform(-limit, limit, layer[:-1].shape)
        limit = np.sqrt(6 / sum(output[:-1].shape))
        output[:-1] = rng.uniform(-limit, limit, output[:-1].shape)
        if self.n_outputs > 1:
            # The mean of ±1 targets over equally common classes. Softmax ignores a common shift.
            output[-1] = 2 / self.n_outputs - 1
        return weights

    def scores(self, weights: Array, features: Array) -> Array:
        """A row's scores are the same to the bit, whichever rows are scored with it."""
        if features.shape[1] != self.n_inputs:
            raise ValueError(f"the network takes {self.n_inputs} inputs, not {features.shape[1]}")
        weights = np.require(weights, requirements=["C", "W"])
        scores = np.empty((len(features), self.n_outputs), weights.dtype)
        for span in chunks(len(features)):
            block = as_features(features[span], weights.dtype)
            scores[span] = self.forward(weights, block, np.arange(len(block)), exact=True)[1]
        return scores

    def forward(
        self, weights: Array, features: Array, rows: Array, exact: bool = False
    ) -> tuple[Array, Array]:
        """The stacked inputs of the layers, and the scores, for these rows of `as_features`."""
        weights = np.ascontiguousarray(weights)
        return passes.forward(self.layout, self._activation, weights, features, rows, exact)

    def backward(self, weights: Array, inputs: Array, by_scores: Array) -> Array:
        """The stacked D of the layers, from the derivative by the scores."""
        weights = np.ascontiguousarray(weights)
        by_scores = np.ascontiguousarray(by_scores, weights.dtype)
        return passes.backward(self.layout, self._activation, weights, inputs, by_scores)

    def root_rows(
        self, weights: Array, inputs: Array, losses: Array, derivatives: Array, examples: Array
    ) -> tuple[Array, Array, Array, Array]:
        """Those of the examples that have a loss, with their stacked inputs and D, and √loss."""
        weights = np.ascontiguousarray(weights)
        losses = np.ascontiguousarray(losses, weights.dtype)
        derivatives = np.ascontiguousarray(derivatives, weights.dtype)
        return passes.root_rows(
            self.layout, self._activation, weights, inputs, losses, derivatives, examples
        )

    def tangent(self, weights: Array, inputs: Array, move: Array, n_rows: int) -> Array:
        """The derivative of the scores along a move of the weights."""
        weights = np.ascontiguousarray(weights)
        move = np.ascontiguousarray(move, weights.dtype)
        return passes.tangent(self.layout, self._activation, weights, inputs, move, n_rows)

    def sum_outer_products(
        self, inputs: Array, deltas: Array, factors: Array | None = None
    ) -> Array:
        """AᵀD of every layer, with a factor on each example, as a flat vector."""
        factors = np.ascontiguousarray(() if factors is None else factors, inputs.dtype)
        return passes.sum_outer_products(self.layout, inputs, deltas, factors)

    def each_input(self, inputs: Array, n_rows: int) -> list[Array]:
        """Views of the stacked inputs as each layer's A."""
        return [inputs[span, :n_rows].T for span in self.input_spans]

    def each_delta(self, deltas: Array, n_rows: int) -> list[Array]:
        return [deltas[span, :n_rows].T for span in self._delta_spans]


def as_features(features: Array, dtype: np.dtype) -> Array:
    """The one kind of array that the kernels are compiled for."""
    view = np.ascontiguousarray(features, dtype).view()
    view.flags.writeable = False
    return view


def _spans(sizes: Iterable[int]) -> list[slice]:
    return list(starmap(slice, pairwise(accumulate(sizes, initial=0))))
