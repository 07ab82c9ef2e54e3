"""The network, data and losses that all PyTorch trainers share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.job import Job
from benchmarks.trainers.own import initial_layers


def network(job: Job, init: str = "lmbench") -> nn.Sequential:
    torch.manual_seed(job.seed)
    modules: list[nn.Module] = []
    for weights, biases in initial_layers(job):
        layer = nn.Linear(*weights.shape)
        if init == "lmbench":
            layer.load_state_dict({"weight": tensor(weights.T), "bias": tensor(biases)})
        modules += [layer, nn.ReLU()]
    return nn.Sequential(*modules[:-1])


def tensor(array: np.ndarray) -> Tensor:
    # The splits are read-only, which PyTorch can't express; nothing here writes to them.
    with warnings.catch_warnings(action="ignore"):
        return torch.from_numpy(array)


def training_data(job: Job, loss: str) -> tuple[Tensor, Tensor]:
    targets = job.signs() if loss == "hinge" else job.rows.y_train
    return tensor(job.rows.x_train), tensor(targets)


def shortfalls(scores: Tensor, signs: Tensor) -> Tensor:
    return torch.relu(1 - signs * scores)


@torch.no_grad()
def accuracy(job: Job, model: nn.Module) -> float:
    return job.accuracy(model(tensor(job.rows.x_test)).numpy())


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """The switch is the thread's, so it must not stay on for the other libraries."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
