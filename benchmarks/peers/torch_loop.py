"""The data, batches and clock that the PyTorch peers share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from peer import Peer, rate_factor
from torch import Tensor

from lmbench.plugin import Array, Budget
from lmbench.trainers.base import WARM_UP_ROWS, is_first


def tensor(array: Array) -> Tensor:
    # The splits are read-only, which PyTorch can't express; nothing here writes to them.
    with warnings.catch_warnings(action="ignore"):
        return torch.from_numpy(array)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """The switch is the thread's, so it must not stay on for the other libraries."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


class TorchPeer(Peer):
    parameters: list[Tensor]  # each layer's matrix, with a row for each unit, and its biases

    def build(self) -> None:
        """Convert the rows and make the model, off the clock."""
        raise NotImplementedError

    def fit(self, budget: Budget) -> None:
        raise NotImplementedError

    def warm_up(self, budget: Budget) -> None:
        torch.set_num_threads(self.settings["threads"])
        if is_first(type(self), self.loss, self.activation):
            brief = {**self.settings, "epochs": 1, "time_budget": None}
            copy = type(self)(self.rows.sample(WARM_UP_ROWS), brief, self.seed)
            copy.warm_up(copy.budget)
            copy.finish()
        blocks = [block for layer in self.first_layers() for block in (layer[:-1].T, layer[-1])]
        self.parameters = [torch.nn.Parameter(tensor(block.copy())) for block in blocks]
        self.build()

    def train(self, budget: Budget) -> None:
        with _flushing_denormals():
            self.fit(budget)

    def batches(self, budget: Budget) -> Iterator[tuple[Tensor, float]]:
        """Each step's rows, and the factor on its rate."""
        n_rows, decay, warmup = len(self.rows.y), self.settings["decay"], self.settings["warmup"]
        size = min(self.settings["batch_size"], n_rows)
        rng, waiting, steps = np.random.default_rng([self.seed, 102]), np.empty(0, np.int64), 0
        while (progress := budget.begin_step(self.epochs)) is not None:
            if len(waiting) < size:
                waiting = np.concatenate([waiting, rng.permutation(n_rows)])
            rows, waiting = waiting[:size], waiting[size:]
            yield torch.from_numpy(rows), rate_factor(decay, warmup, progress)
            steps += 1
            self.count_epochs(steps, size)

    def layers(self) -> list[Array]:
        blocks = [block.detach().numpy() for block in self.parameters]
        return [np.vstack([w.T, b]) for w, b in zip(blocks[::2], blocks[1::2], strict=True)]
