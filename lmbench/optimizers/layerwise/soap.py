"""SOAP (Vyas and others, 2024): AdamW in the eigenbases of Shampoo's preconditioner.

For the gradient G of a layer's matrix, biases included:

    direction = Q_L·Adam(Q_Lᵀ·G·Q_R)·Q_Rᵀ
    L ← β₂·L + (1 − β₂)·GGᵀ          R ← β₂·R + (1 − β₂)·GᵀG

Q_L and Q_R start as the eigenvectors of the first batch's L and R, and that batch takes no step.
After every `refresh` steps each gets a round of the power iteration, and Adam's averages follow
it. A side longer than `widest` is not rotated.
"""

from dataclasses import dataclass, replace
from itertools import chain
from typing import ClassVar

import numpy as np
from scipy.linalg import get_lapack_funcs

from lmbench.model.interfaces import Array
from lmbench.optimizers.base import Size, register_optimizer
from lmbench.optimizers.elementwise import AdamW
from lmbench.options import Option, Settings, whole_number


@dataclass
class Side:
    """L and Q_L of one layer or, if it is given the layer's transposes, R and Q_R."""

    moment: Array
    basis: Array

    def start(self) -> None:
        if not np.isfinite(self.moment).all():
            raise FloatingPointError("the gradient overflowed")
        self.basis[:] = np.linalg.eigh(self.moment)[1][:, ::-1]

    def refresh(self, mean: Array, square: Array) -> None:
        """Adam's averages have a row for each of the basis's vectors."""
        stretched = self.moment @ self.basis
        order = np.argsort(-np.vecdot(self.basis.T, stretched.T), kind="stable")
        unrotated = self.basis @ mean
        self.basis[:] = _orthonormal(stretched.T.take(order, axis=0).T)
        mean[:] = self.basis.T @ unrotated
        square[:] = square[order]


@register_optimizer("soap")
class Soap(AdamW):
    summary = "SOAP: AdamW in the eigenbases of Shampoo's preconditioner"
    default_rate = 0.02
    options: ClassVar = {
        **AdamW.options,
        "beta1": replace(AdamW.options["beta1"], default=0.95),
        "beta2": replace(AdamW.options["beta2"], default=0.95),
        "refresh": Option(
            10, whole_number(1, 10**6), "steps between new bases", {"choice": [10, 20, 40]}
        ),
        "widest": Option(512, whole_number(1, 10**6), "longest side of a layer that is rotated"),
    }

    @classmethod
    def floats_held(cls, settings: Settings, size: Size) -> float:
        squares = [n * n for shape in size.shapes for n in shape if n <= settings["widest"]]
        return super().floats_held(settings, size) + 2 * sum(squares) + 8 * max(squares, default=0)

    def start(self) -> None:
        super().start()
        shapes = [layer.shape for layer in self.objective.layers(self.weights)]
        self.sides = [(self._new_side(n), self._new_side(m)) for n, m in shapes]
        self.rotated = np.empty_like(self.weights)
        self.rotated_layers = self.objective.layers(self.rotated)

    def _new_side(self, n: int) -> Side | None:
        if n > self.settings["widest"]:
            return None
        return Side(self.new_state(of_squares=True, shape=(n, n)), self.new_state(shape=(n, n)))

    def direction(self, gradient: Array) -> Array:
        if self.updates and self.updates % self.settings["refresh"] == 0:
            self._refresh()
        layers = self.objective.layers(gradient)
        keep = self.settings["beta2"]
        for layer, (left, right) in zip(layers, self.sides, strict=True):
            if left:
                self.blend_products(left.moment, keep, layer.T)
            if right:
                self.blend_products(right.moment, keep, layer)
        if self.steps == 1:
            for side in filter(None, chain(*self.sides)):
                side.start()
            return np.zeros_like(gradient)

        triples = list(zip(layers, self.rotated_layers, self.sides, strict=True))
        for layer, rotated, (left, right) in triples:
            _product(left.basis.T if left else None, layer, right.basis if right else None, rotated)
        self.rotated[:] = super().direction(self.rotated)
        for layer, rotated, (left, right) in triples:
            _product(left.basis if left else None, rotated, right.basis.T if right else None, layer)
        return gradient

    def _refresh(self) -> None:
        means, squares = self.objective.layers(self.mean), self.objective.layers(self.square)
        for mean, square, (left, right) in zip(means, squares, self.sides, strict=True):
            if left:
                left.refresh(mean, square)
            if right:
                right.refresh(mean.T, square.T)


def _product(left: Array | None, matrix: Array, right: Array | None, out: Array) -> None:
    """None stands for the identity."""
    if left is not None:
        matrix = left.dot(matrix)
    if right is None:
        out[:] = matrix
    else:
        matrix.dot(right, out)


def _orthonormal(matrix: Array) -> Array:
    """Q of the QR factorisation. NumPy's and SciPy's own take twice as long on small matrices."""
    geqrf, orgqr = get_lapack_funcs(("geqrf", "orgqr"), dtype=matrix.dtype)
    room = 64 * len(matrix)
    reflectors, scales, *_ = geqrf(matrix, room, overwrite_a=True)
    return orgqr(reflectors, scales, room, overwrite_a=True)[0]
