"""torch-levenberg-marquardt on the squared hinge, with Cholesky, its fastest solver."""

from time import process_time

import torch
from torch import Tensor
from torch_levenberg_marquardt.damping import StandardDampingStrategy
from torch_levenberg_marquardt.loss import Loss
from torch_levenberg_marquardt.training import LevenbergMarquardtModule

from benchmarks.job import Job, Outcome, Settings, rate_factor
from benchmarks.trainers import torch_model

# Examples whose Jacobian is formed at once: fewer are slower, and more only take memory.
SLICE_ROWS = 1024


class Hinge(Loss):
    """A residual for each class of each example."""

    def forward(self, y_pred: Tensor, y_true: Tensor) -> Tensor:
        return torch_model.shortfalls(y_pred, y_true).square().sum(dim=1).mean()

    def residuals(self, y_pred: Tensor, y_true: Tensor) -> Tensor:
        return torch_model.shortfalls(y_pred, y_true)


class RootHinge(Hinge):
    """One residual for each example, as in lmbench's mini-batches: a far smaller Jacobian."""

    def residuals(self, y_pred: Tensor, y_true: Tensor) -> Tensor:
        return (super().residuals(y_pred, y_true).square().sum(dim=1) + 1e-12).sqrt()


@torch_model.flushing_denormals()
def train(job: Job, settings: Settings, epochs: float) -> Outcome:
    """On mini-batches, with fixed damping and no test of a step: it nearly always passes."""
    model = torch_model.network(job)
    features, signs = torch_model.training_data(job, "hinge")
    # The package divides JJᵀ by the batch size.
    damping = StandardDampingStrategy(settings["damping"] / settings["batch_size"])
    module = LevenbergMarquardtModule(
        model, RootHinge(), damping, attempts_per_step=0, solve_method="cholesky"
    )

    started = process_time()
    batches = torch.from_numpy(job.batches(settings["batch_size"], epochs))
    for step, rows in enumerate(batches):
        module.learning_rate = settings["lr"] * rate_factor(settings, step / len(batches))
        module.training_step(features[rows], signs[rows])
    seconds = process_time() - started
    return Outcome(torch_model.accuracy(job, model), seconds, epochs)


@torch_model.flushing_denormals()
def train_full_batch(job: Job, settings: Settings, epochs: float) -> Outcome:
    model = torch_model.network(job)
    features, signs = torch_model.training_data(job, "hinge")
    # Starting where lmbench does, it rejects fewer steps than from its own 0.001.
    damping = StandardDampingStrategy(starting_value=1.0)
    module = LevenbergMarquardtModule(
        model, Hinge(), damping, solve_method="cholesky", max_batch_size=SLICE_ROWS
    )

    started = process_time()
    steps, stopped = 0, False
    while steps < epochs and not stopped:
        stopped = module.training_step(features, signs)[2]
        steps += 1
    seconds = process_time() - started
    return Outcome(torch_model.accuracy(job, model), seconds, steps)
