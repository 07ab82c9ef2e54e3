"""A dense network whose weights are one flat vector.

A layer's input A ends in a column of ones, and its matrix W in the row of biases, so that the
layer is the one product A·W. D is a derivative by that product.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise, starmap

import numpy as np

from lmbench.model.activations import ACTIVATIONS
from lmbench.model.interfaces import Array

# Rows at a time where no activations are kept: they stay in the cache, and memory is bounded.
CHUNK_ROWS = 1024


def chunks(n_rows: int) -> list[slice]:
    return [slice(start, start + CHUNK_ROWS) for start in range(0, n_rows, CHUNK_ROWS)]


class Network:
    def __init__(
        self, n_inputs: int, hidden: Sequence[int], n_outputs: int, activation: str = "relu"
    ) -> None:
        self.n_inputs, self.hidden, self.n_outputs = n_inputs, tuple(hidden), n_outputs
        self.activation = activation
        self.shapes = [(a + 1, b) for a, b in pairwise([n_inputs, *hidden, n_outputs])]
        ends = list(accumulate((a * b for a, b in self.shapes), initial=0))
        self.n_parameters = ends[-1]
        self._blocks = list(zip(starmap(slice, pairwise(ends)), self.shapes, strict=True))

    def _apply(self, sums: Array) -> Array:
        return ACTIVATIONS[self.activation].apply(sums)

    def slope(self, outputs: Array) -> Array:
        return ACTIVATIONS[self.activation].slope(outputs)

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
        layers = self.layers(weights)
        return np.concatenate([self.forward(layers, features[s])[1] for s in chunks(len(features))])

    def forward(self, layers: list[Array], features: Array) -> tuple[list[Array], Array]:
        """Every layer's input A, and the scores."""
        n_rows, dtype = len(features), layers[0].dtype
        current = np.empty((n_rows, len(layers[0])), dtype)
        current[:, :-1] = features
        current[:, -1] = 1
        inputs = [current]
        for layer in layers[:-1]:
            following = np.zeros((n_rows, layer.shape[1] + 1), dtype)
            np.matmul(current, layer, out=following[:, :-1])
            current = self._apply(following)
            current[:, -1] = 1
            inputs.append(current)
        return inputs, current @ layers[-1]

    def backward(self, layers: list[Array], inputs: list[Array], by_scores: Array) -> list[Array]:
        """Every layer's D, from the derivative by the scores."""
        deltas = [by_scores]
        for index in range(len(layers) - 1, 0, -1):
            by_input = deltas[-1] @ layers[index].T
            by_input *= self.slope(inputs[index])
            deltas.append(by_input[:, :-1])
        return deltas[::-1]

    def sum_outer_products(self, inputs: list[Array], deltas: list[Array]) -> Array:
        """AᵀD of every layer, as a flat vector."""
        total = np.empty(self.n_parameters, inputs[0].dtype)
        for a, d, block in zip(inputs, deltas, self.layers(total), strict=True):
            np.matmul(a.T, d, out=block)
        return total
