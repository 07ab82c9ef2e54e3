"""Lets a class of `torch.optim` take the steps. PyTorch is imported only if one is used."""

import inspect
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.optimizers.first_order import FirstOrder


class TorchOptimizer(FirstOrder):
    """Subclass this and set `torch_class`. The batches, the gradient and the schedule stay ours.

    The class gets each layer's weights as `torch.nn.Linear` holds them, and its biases as a matrix
    of one row, since some classes take nothing but matrices.
    """

    torch_class: ClassVar[Any]
    arguments: ClassVar[dict[str, Any]] = {}  # for the class, besides the parameters and `lr`
    default_rate = 0.0  # stands for the class's own
    libraries = ("torch",)

    def start(self) -> None:
        super().start()
        torch = import_module("torch")
        self._views = self._parts(self.weights)
        parameters = [torch.from_numpy(view.copy()) for view in self._views]
        for parameter in parameters:
            parameter.grad = torch.zeros_like(parameter)
        self._values = [parameter.numpy() for parameter in parameters]
        self._gradients = [parameter.grad.numpy() for parameter in parameters]
        self._optimizer = self.torch_class(parameters, lr=self.rate, **self.arguments)

    def automatic_rate(self) -> float:
        return self.default_rate or inspect.signature(self.torch_class).parameters["lr"].default

    def apply_gradient(self, gradient: Array, rate: float) -> None:
        for theirs, ours in zip(self._gradients, self._parts(gradient), strict=True):
            np.copyto(theirs, ours)
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        self._optimizer.step()
        for ours, theirs in zip(self._views, self._values, strict=True):
            np.copyto(ours, theirs)

    def _parts(self, vector: Array) -> list[Array]:
        layers = self.objective.layers(vector)
        return [part for layer in layers for part in (layer[:-1].T, layer[-1:])]
