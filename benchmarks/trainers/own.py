"""lmbench itself, on the clock that its records use."""

import numpy as np

from benchmarks.job import Job, Outcome, Settings
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.spec import make_spec
from lmbench.trainers.fit import Fit

HINGE_LM = {"loss": "hinge", "optimizer": "lm"}


def start_fit(job: Job, settings: Settings, epochs: float) -> Fit:
    asked = {**settings, "epochs": epochs, "hidden": list(job.dataset.hidden)}
    loss, optimizer = asked.pop("loss"), asked.pop("optimizer")
    spec = make_spec(job.dataset.name, loss, optimizer, job.seed, asked)
    rows = job.rows
    data = rows.x_train, rows.y_train, rows.n_classes
    return Fit(LOSSES[loss], OPTIMIZERS[optimizer], spec.settings, job.seed, *data)


def train(job: Job, settings: Settings, epochs: float) -> Outcome:
    fit = start_fit(job, settings, epochs)
    training = fit.training
    training.finish()
    diverged = training.status == "diverged"
    accuracy = 0.0 if diverged else fit.classifier().accuracy(job.rows.x_test, job.rows.y_test)
    return Outcome(accuracy, training.cpu_seconds, training.epochs)


def initial_layers(job: Job) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's first weights (inputs × outputs) and biases, for a peer to start from."""
    fit = start_fit(job, HINGE_LM, 1)
    return [(layer[:-1], layer[-1]) for layer in fit.network.layers(fit.training.weights[0])]
