"""torch-levenberg-marquardt with Cholesky, its fastest solver."""

from typing import ClassVar

import numpy as np
import torch
from peer import MINI_BATCH_LM, batch_option, damping_option
from torch import Tensor, nn
from torch_levenberg_marquardt.damping import StandardDampingStrategy
from torch_levenberg_marquardt.loss import Loss
from torch_levenberg_marquardt.training import LevenbergMarquardtModule
from torch_loop import TorchPeer, tensor

from lmbench.plugin import Budget, register_trainer

# Examples whose Jacobian is formed at once: fewer are slower, and more only take memory.
SLICE_ROWS = 1024


class Squares(Loss):
    """The squared hinge or error. With row weights, their roots are the targets' last column."""

    def __init__(self, has_classes: bool, one_a_row: bool) -> None:
        super().__init__()
        self.has_classes, self.one_a_row = has_classes, one_a_row

    def forward(self, y_pred: Tensor, y_true: Tensor) -> Tensor:
        return self.residuals(y_pred, y_true).square().sum() / len(y_pred)

    def residuals(self, y_pred: Tensor, y_true: Tensor) -> Tensor:
        is_weighted = y_true.shape[1] > y_pred.shape[1]
        targets = y_true[:, :-1] if is_weighted else y_true
        each = torch.relu(1 - targets * y_pred) if self.has_classes else y_pred - targets
        each = each * y_true[:, -1:] if is_weighted else each
        if self.has_classes and self.one_a_row:  # as in lmbench's batches: a far smaller Jacobian
            return (each.square().sum(dim=1) + 1e-12).sqrt()
        return each


class TorchLm(TorchPeer):
    libraries = ("torch", "torch-levenberg-marquardt")

    def build(self) -> None:
        modules: list[nn.Module] = []
        for matrix, biases in zip(self.parameters[::2], self.parameters[1::2], strict=True):
            layer = nn.Linear(*reversed(matrix.shape))
            layer.weight, layer.bias = matrix, biases
            modules += [layer, {"relu": nn.ReLU, "tanh": nn.Tanh}[self.activation]()]
        self.model = nn.Sequential(*modules[:-1])
        targets, weights = self.targets(), self.row_weights()
        self.x = tensor(self.rows.x)
        self.y = tensor(targets if weights is None else np.c_[targets, np.sqrt(weights)])

    def module(self, one_a_row: bool, damping: float, **more: int) -> LevenbergMarquardtModule:
        loss = Squares(bool(self.rows.n_classes), one_a_row)
        module = LevenbergMarquardtModule(
            self.model, loss, StandardDampingStrategy(damping), solve_method="cholesky", **more
        )
        self.parameters = list(self.model.parameters())
        return module


@register_trainer("torch-lm")
class MiniBatch(TorchLm):
    summary = "torch-levenberg-marquardt on mini-batches, with a fixed damping"
    options: ClassVar = MINI_BATCH_LM | {
        "damping": damping_option(16),
        "batch_size": batch_option(128, [32, 64, 128, 256]),
    }

    def fit(self, budget: Budget) -> None:
        # The package divides JJᵀ by the batch size. A step isn't tested: it nearly always passes.
        damping = self.settings["damping"] / self.settings["batch_size"]
        module = self.module(True, damping, attempts_per_step=0)
        for rows, factor in self.batches(budget):
            module.learning_rate = self.settings["lr"] * factor
            module.training_step(self.x[rows], self.y[rows])


@register_trainer("torch-lm-full")
class FullBatch(TorchLm):
    summary = "torch-levenberg-marquardt on all rows; an epoch is one step"
    partial_epochs = False

    def fit(self, budget: Budget) -> None:
        # Starting where lmbench does, it rejects fewer steps than from its own 0.001.
        module, stopped = self.module(False, 1.0, max_batch_size=SLICE_ROWS), False
        while not stopped and budget.begin_step(self.epochs) is not None:
            stopped = module.training_step(self.x, self.y)[2]
            self.epochs += 1
