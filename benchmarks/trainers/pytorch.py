"""PyTorch's SGD, Adam and L-BFGS, with as little Python around the kernels as autograd allows.

There is no DataLoader, no Module call and no Optimizer object in the mini-batch loop: it calls the
kernels that `fused=True` would.
"""

from collections.abc import Callable, Sequence
from time import process_time

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from benchmarks.job import Job, Outcome, Settings, rate_factor
from benchmarks.trainers import torch_model

Update = Callable[[Sequence[Tensor], float], None]


def _scores(parameters: list[Tensor], features: Tensor) -> Tensor:
    for index in range(0, len(parameters) - 2, 2):
        features = linear(features, parameters[index], parameters[index + 1]).relu_()
    return linear(features, parameters[-2], parameters[-1])


def _gradients(
    loss: str, parameters: list[Tensor], scores: Tensor, targets: Tensor
) -> Sequence[Tensor]:
    if loss == "ce":
        return torch.autograd.grad(cross_entropy(scores, targets), parameters)
    # The squared hinge's derivative, written out: a third of the operations that autograd takes.
    by_scores = torch_model.shortfalls(scores.detach(), targets).mul_(targets)
    return torch.autograd.grad(scores, parameters, by_scores.mul_(-2 / len(scores)))


def _zeros(weights: list[Tensor]) -> list[Tensor]:
    return [torch.zeros_like(block) for block in weights]


def _sgd(weights: list[Tensor], weight_decay: float) -> Update:
    velocity = _zeros(weights)
    return lambda gradients, rate: torch._fused_sgd_(
        weights,
        gradients,
        velocity,
        weight_decay=weight_decay,
        momentum=0.9,
        lr=rate,
        dampening=0.0,
        nesterov=True,
        maximize=False,
        is_first_step=False,
    )


def _adam(weights: list[Tensor], weight_decay: float) -> Update:
    means, squares, step = _zeros(weights), _zeros(weights), torch.zeros(())
    return lambda gradients, rate: torch._fused_adamw_(
        weights,
        gradients,
        means,
        squares,
        [],
        [step.add_(1)] * len(weights),
        lr=rate,
        beta1=0.9,
        beta2=0.999,
        weight_decay=weight_decay,
        eps=1e-8,
        amsgrad=False,
        maximize=False,
    )


@torch_model.flushing_denormals()
def train(job: Job, settings: Settings, epochs: float) -> Outcome:
    model = torch_model.network(job, settings["init"])
    parameters, loss = list(model.parameters()), settings["loss"]
    features, targets = torch_model.training_data(job, loss)

    started = process_time()
    make_update = {"sgd": _sgd, "adam": _adam}[settings["optimizer"]]
    update = make_update([block.detach() for block in parameters], settings["weight_decay"])
    batches = torch.from_numpy(job.batches(settings["batch_size"], epochs)).unbind()
    for step, rows in enumerate(batches):
        scores = _scores(parameters, features.index_select(0, rows))
        gradients = _gradients(loss, parameters, scores, targets.index_select(0, rows))
        update(gradients, settings["lr"] * rate_factor(settings, step / len(batches)))
    seconds = process_time() - started
    return Outcome(torch_model.accuracy(job, model), seconds, epochs)


@torch_model.flushing_denormals()
def train_lbfgs(job: Job, settings: Settings, epochs: float) -> Outcome:
    model = torch_model.network(job)
    parameters = list(model.parameters())
    features, labels = torch_model.training_data(job, "ce")
    optimizer = torch.optim.LBFGS(
        parameters, max_iter=int(epochs), history_size=10, line_search_fn="strong_wolfe"
    )

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        value = cross_entropy(_scores(parameters, features), labels)
        value.backward()
        return value.detach()

    started = process_time()
    optimizer.step(evaluate)
    seconds = process_time() - started
    steps = optimizer.state[parameters[0]]["n_iter"]
    return Outcome(torch_model.accuracy(job, model), seconds, steps)
