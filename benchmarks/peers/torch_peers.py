"""PyTorch's SGD and AdamW, with as little Python around the kernels as autograd allows.

There is no DataLoader, no Module call and no Optimizer object in the loop: it calls the kernels
that `fused=True` would.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from peer import MOMENTUM, AdamW, Sgd
from torch import Tensor
from torch.nn.functional import linear
from torch_loop import TorchPeer, tensor

from lmbench.plugin import Budget, register_trainer

Update = Callable[..., None]  # takes the gradients, `lr`, `weight_decay` and `grad_scale`


class Fused(TorchPeer):
    libraries = ("torch",)

    def make_update(self, weights: list[Tensor]) -> Update:
        raise NotImplementedError

    def build(self) -> None:
        self._values, weights = self.first_order_values(), self.row_weights()
        targets = self.targets()
        self._targets = tensor(targets.clip(0) if self.loss == "ce" else targets)
        self._x = tensor(self.rows.x)
        self._weights = None if weights is None else tensor(weights[:, None])
        self._activate = {"relu": torch.relu_, "tanh": torch.tanh_}[self.activation]

    def fit(self, budget: Budget) -> None:
        lr, clip, decay = (self._values[name] for name in ("lr", "clip", "weight_decay"))
        update = self.make_update([block.detach() for block in self.parameters])
        for rows, factor in self.batches(budget):
            gradients, divisor = self._gradients(rows), None
            if clip:
                norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
                divisor = norm.div_(clip).float() if norm.item() > clip else None
            update(gradients, lr=lr * factor, weight_decay=decay, grad_scale=divisor)

    def _gradients(self, rows: Tensor) -> Sequence[Tensor]:
        parameters, units = self.parameters, self._x.index_select(0, rows)
        for index in range(0, len(parameters) - 2, 2):
            units = self._activate(linear(units, parameters[index], parameters[index + 1]))
        scores = linear(units, parameters[-2], parameters[-1])
        slopes = self._slopes(scores.detach(), self._targets.index_select(0, rows))
        if self._weights is not None:
            slopes.mul_(self._weights.index_select(0, rows))
        return torch.autograd.grad(scores, parameters, slopes)

    def _slopes(self, scores: Tensor, targets: Tensor) -> Tensor:
        """The mean loss's derivatives, written out: a third of the operations of autograd."""
        if self.loss == "ce":
            return scores.softmax(1).sub_(targets).div_(len(scores))
        if self.loss == "hinge":
            return (1 - targets * scores).relu_().mul_(targets).mul_(-2 / len(scores))
        return (scores - targets).mul_(2 / len(scores))


def _zeros(weights: list[Tensor]) -> list[Tensor]:
    return [torch.zeros_like(block) for block in weights]


@register_trainer("torch-sgd")
class TorchSgd(Fused, Sgd):
    summary = "PyTorch's fused SGD with Nesterov momentum"

    def make_update(self, weights: list[Tensor]) -> Update:
        return partial(
            torch._fused_sgd_,
            weights,
            momentum_buffer_list=_zeros(weights),
            momentum=MOMENTUM,
            dampening=0.0,
            nesterov=True,
            maximize=False,
            is_first_step=False,
        )


@register_trainer("torch-adamw")
class TorchAdamW(Fused, AdamW):
    summary = "PyTorch's fused AdamW"

    def make_update(self, weights: list[Tensor]) -> Update:
        means, squares, step = _zeros(weights), _zeros(weights), torch.zeros(())
        return lambda gradients, **values: torch._fused_adamw_(
            weights,
            gradients,
            means,
            squares,
            [],
            [step.add_(1)] * len(weights),
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
            **values,
        )
