"""Small objectives, and answers that owe nothing to the product's derivatives."""

import numpy as np

from lmbench.model.losses import LOSSES
from lmbench.model.network import Network
from lmbench.model.objective import NetworkObjective
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.spec import make_spec
from lmbench.trainers.fit import Fit

BUILT_IN_LOSSES = list(LOSSES)
CLASS_LOSSES = [name for name, loss in LOSSES.items() if loss.task == "classify"]
REGRESSION_LOSSES = [name for name, loss in LOSSES.items() if loss.task == "regress"]
BUILT_IN_OPTIMIZERS = list(OPTIMIZERS)


def settings_for(loss="hinge", optimizer="lm", **asked):
    return make_spec("table", loss, optimizer, 0, {"hidden": [8, 6], **asked}).settings


def blobs(n_rows=60, n_features=4, n_classes=3, spread=1.0, seed=0, dtype="float64"):
    rng = np.random.default_rng(seed)
    labels = np.arange(n_rows) % n_classes
    centres = 1.5 * rng.normal(size=(n_classes, n_features))
    features = centres[labels] + spread * rng.normal(size=(n_rows, n_features))
    return (features - features.mean(axis=0)).astype(dtype), labels


def small_objective(loss="hinge", hidden=(5, 4), l2=0.01, seed=0, activation="relu", **shape):
    """An objective, and random weights at which some margins are met and some are not."""
    features, labels = blobs(**{"n_rows": 12, "seed": seed, **shape})
    n_outputs = labels.max() + 1
    if LOSSES[loss].task == "regress":
        labels, n_outputs = labels - 0.9, 1
    network = Network(features.shape[1], hidden, n_outputs, activation)
    objective = NetworkObjective(network, LOSSES[loss](settings_for(loss)), l2, features, labels)
    return objective, 0.6 * np.random.default_rng([seed, 1]).normal(size=network.n_parameters)


def fit_on(
    features,
    labels,
    loss="hinge",
    optimizer="lm",
    seed=0,
    n_classes=None,
    row_weights=None,
    **asked,
):
    settings = settings_for(loss, optimizer, **asked)
    if n_classes is None:
        n_classes = labels.max() + 1 if LOSSES[loss].task == "classify" else 0
    return Fit(
        LOSSES[loss],
        OPTIMIZERS[optimizer],
        settings,
        seed,
        features,
        labels,
        n_classes,
        row_weights,
    )


def accuracy(fit, features, labels):
    return np.mean(fit.predictor().scores(features).argmax(axis=1) == labels)


def start(optimizer, objective, weights, **asked):
    settings = settings_for(optimizer=optimizer, **asked)
    return OPTIMIZERS[optimizer](objective, weights.copy(), settings, np.random.default_rng(0))


def differences(function, point, step=1e-6):
    """Central differences, with the point's coordinates on the last axis."""
    moves = step * np.eye(len(point))
    slopes = [(function(point + move) - function(point - move)) / (2 * step) for move in moves]
    return np.moveaxis(np.array(slopes), 0, -1)


def dense_jacobian(objective, weights, per_example=False):
    """The non-zero residuals, and their Jacobian by finite differences."""

    def residuals(at):
        scores = objective.network.scores(at, objective.features)
        values = objective.loss.residuals(scores, objective.labels).values
        return np.linalg.norm(values, axis=1) if per_example else values.ravel()

    active = residuals(weights) != 0
    return residuals(weights)[active], differences(residuals, weights)[active]


def as_matrix(metric, size):
    columns = np.eye(size)
    for column in columns:
        metric.multiply(column)
    return columns
