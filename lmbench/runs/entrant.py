"""From a run's settings to its trainer, and from a trainer to its predictions."""

import numpy as np

from lmbench.data import Dataset, Split, prepare
from lmbench.metrics import Predictions
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import Settings
from lmbench.runs.settings import as_entrant_sees, parse_value
from lmbench.runs.spec import RunSpec
from lmbench.runs.weights import training_weights
from lmbench.trainers import TRAINERS, Rows, Trainer
from lmbench.trainers.pair import PairTrainer


def split_of(spec: RunSpec, dataset: Dataset, seed: int, fold: int | None = None) -> Split:
    """With a `fold`, rows cut from the training part stand in for the test rows."""
    return prepare(
        dataset,
        split=spec.settings["split"],
        seed=seed,
        dtype=spec.settings["dtype"],
        validation=fold is not None,
        fold=fold or 0,
    )


def with_values(spec: RunSpec, dataset: Dataset, values: Settings) -> Settings:
    """The settings that a trainer gets: `values` in place of the search spaces."""
    settings = {**spec.settings, **values}
    options = spec.options
    for name, value in settings.items():
        if isinstance(value, dict):
            settings[name] = options[name].default
        elif name in values:  # a stored search holds plain JSON
            settings[name] = parse_value(name, options[name], value)
    if settings.get("l2") == "search":
        settings["l2"] = "auto"
    if settings.get("hidden") == "auto":
        settings["hidden"] = list(dataset.hidden)
    return settings


def ready_trainer(spec: RunSpec, settings: Settings, split: Split, seed: int) -> Trainer:
    """Warmed up and untrained. It never gets the test rows."""
    weights = training_weights(split.y_train, split.w_train, settings["class_weight"])
    rows = Rows(split.x_train, split.y_train, split.n_classes, weights)
    settings = as_entrant_sees(settings)
    if spec.loss and spec.optimizer:
        pair = LOSSES[spec.loss], OPTIMIZERS[spec.optimizer]
        trainer: Trainer = PairTrainer(*pair, rows, settings, seed)
    else:
        trainer = TRAINERS[spec.entrant](rows, settings, seed)
    trainer.warm_up(trainer.budget)
    return trainer


@np.errstate(all="ignore")
def predictions_of(trainer: Trainer, split: Split, probabilities: bool = True) -> Predictions:
    """On the split's held-out rows."""
    n_rows, n_outputs = shape = len(split.y_test), trainer.rows.n_outputs
    scores = np.asarray(trainer.scores(split.x_test))
    if scores.shape != shape and (n_outputs, scores.shape) != (1, (n_rows,)):
        raise ValueError(f"the scores must have the shape {shape}, not {scores.shape}")
    # A class that had no training rows may score −∞.
    if not np.isfinite(scores.max(axis=1) if split.n_classes else scores).all():
        raise FloatingPointError("its scores are not finite")
    if not split.n_classes:
        values = split.preprocessor.unscale_target(scores.reshape(n_rows))
        return Predictions(split.y_test, values, None, split.w_test)
    chances = trainer.probabilities(scores) if probabilities else None
    return Predictions(split.y_test, scores, chances, split.w_test)
