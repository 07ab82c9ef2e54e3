"""What a hidden unit makes of its weighted sum."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lmbench.model.interfaces import Array


class Activation(NamedTuple):
    apply: Callable[[Array], Array]  # in place
    slope: Callable[[Array], Array]  # the derivative, from the unit's output


def _relu(sums: Array) -> Array:
    # NumPy vectorises the maximum of two arrays, but not of an array and a number.
    return np.maximum(sums, np.zeros(sums.shape, sums.dtype), out=sums)


ACTIVATIONS = {
    "relu": Activation(_relu, lambda outputs: outputs > 0),
    "tanh": Activation(lambda sums: np.tanh(sums, out=sums), lambda outputs: 1 - outputs**2),
}
