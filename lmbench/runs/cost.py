"""Rough forecasts of a run's memory and time, for scheduling. No result depends on them."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from lmbench.data import Dataset
from lmbench.model.network import Network
from lmbench.optimizers import OPTIMIZERS
from lmbench.optimizers.base import Size
from lmbench.options import Settings
from lmbench.runs.candidates import count_trials
from lmbench.runs.entrant import with_values
from lmbench.runs.search import FOLDS, challenge_folds
from lmbench.runs.settings import as_entrant_sees
from lmbench.runs.spec import RunSpec
from lmbench.trainers import TRAINERS
from lmbench.trainers.clock import Budget
from lmbench.trainers.multiclass import count_members

INTERPRETER_BYTES = 190_000_000
TEXT_FEATURE_BYTES_PER_CHARACTER = 30
SECONDS_PER_WEIGHT_AND_ROW = 1e-10
SECONDS_PER_ROW = 1e-6
SECONDS_PER_EPOCH = 3e-4
# The settings whose searched values can take far more memory than their defaults.
SIZING = ("hidden", "batch_size", "solver", "memory")
MOST_VARIANTS = 200


def memory_bytes(spec: RunSpec, dataset: Dataset | None) -> int:
    if dataset is None:
        return INTERPRETER_BYTES
    floats = max(_floats_held(spec, settings, dataset) for settings in _variants(spec, dataset))
    copies = 2 if count_trials(spec) else 1
    floats += dataset.n_rows * (copies * dataset.n_features + len(dataset.classes))
    text = TEXT_FEATURE_BYTES_PER_CHARACTER * dataset.nbytes if dataset.scaling == "text" else 0
    held = floats * np.dtype(spec.settings["dtype"]).itemsize
    return int(INTERPRETER_BYTES + dataset.nbytes + text + held)


def _variants(spec: RunSpec, dataset: Dataset) -> Iterator[Settings]:
    choices = {
        name: space["choice"]
        for name in SIZING
        if isinstance(space := spec.settings.get(name), dict) and "choice" in space
    }
    for values in islice(product(*choices.values()), MOST_VARIANTS):
        yield as_entrant_sees(with_values(spec, dataset, dict(zip(choices, values, strict=True))))


def _floats_held(spec: RunSpec, settings: Settings, dataset: Dataset) -> float:
    size, members = _size(settings, dataset)
    if spec.optimizer is None:
        return TRAINERS[spec.entrant].floats_held(settings, size)
    optimizer = OPTIMIZERS[spec.optimizer]
    # Members keep their own state, but take turns with the working memory.
    state = optimizer.floats_held(settings, size._replace(n_rows=0))
    return optimizer.floats_held(settings, size) + (members - 1) * state


def seconds(spec: RunSpec, dataset: Dataset | None) -> float:
    if dataset is None:
        return 0.1
    settings = with_values(spec, dataset, {})
    size, members = _size(settings, dataset)
    per_row = SECONDS_PER_ROW + SECONDS_PER_WEIGHT_AND_ROW * size.n_parameters
    per_epoch = members * (SECONDS_PER_EPOCH + size.n_rows * per_row)
    budget = Budget.of(settings)

    def one_fit(epochs: float) -> float:
        return min(epochs * per_epoch, budget.seconds)

    trials = 0 if settings["search_once"] and spec.seed else count_trials(spec)
    folds = challenge_folds(_training_rows(settings, dataset) / FOLDS)
    whole_fits = 1 + 2 * len(folds) * (trials > 1)
    trial = one_fit(settings["search_epochs"] or budget.epochs)
    return whole_fits * one_fit(budget.epochs) + trials * trial


def _training_rows(settings: Settings, dataset: Dataset) -> float:
    return dataset.n_rows * (0.85 if isinstance(settings["split"], str) else settings["split"])


def _size(settings: Settings, dataset: Dataset) -> tuple[Size, int]:
    """One member's size, and how many members there are."""
    strategy, n_classes = settings.get("multiclass", "joint"), len(dataset.classes)
    n_outputs = max(1, n_classes) if strategy == "joint" else 2
    hidden = settings.get("hidden", [])
    n_rows = _training_rows(settings, dataset) * (2 / n_classes if strategy == "ovo" else 1)
    network = Network(dataset.n_features, hidden, n_outputs, settings.get("activation", "relu"))
    n_units = dataset.n_features + sum(hidden) + n_outputs
    size = Size(int(n_rows), n_outputs, network.n_parameters, n_units, network.shapes)
    return size, count_members(strategy, n_classes)
