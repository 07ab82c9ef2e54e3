"""Rough forecasts of a run's memory and time, for scheduling. No result depends on them."""

from typing import Any

import numpy as np

from lmbench.data import Dataset
from lmbench.model.network import Network
from lmbench.optimizers import OPTIMIZERS
from lmbench.optimizers.base import Size
from lmbench.runs.search import L2_GRID, hidden_sizes
from lmbench.runs.settings import is_searched, options_of
from lmbench.runs.spec import RunSpec
from lmbench.trainers.multiclass import count_members

INTERPRETER_BYTES = 120_000_000
TEXT_FEATURE_BYTES_PER_CHARACTER = 30
SECONDS_PER_WEIGHT_AND_ROW = 1e-10
SECONDS_PER_ROW = 1e-6
SECONDS_PER_EPOCH = 3e-4


def memory_bytes(spec: RunSpec, dataset: Dataset | None) -> int:
    if dataset is None:
        return INTERPRETER_BYTES
    settings, size, members = _shape(spec, dataset)
    optimizer = OPTIMIZERS[spec.optimizer]
    # Members keep their own state, but take turns with the working memory.
    state = optimizer.floats_held(settings, size._replace(n_rows=0))
    floats = optimizer.floats_held(settings, size) + (members - 1) * state
    floats += dataset.n_rows * (dataset.n_features * (1 + is_searched(settings)) + size.n_outputs)
    text = TEXT_FEATURE_BYTES_PER_CHARACTER * dataset.nbytes if dataset.scaling == "text" else 0
    held = floats * np.dtype(settings["dtype"]).itemsize
    return int(INTERPRETER_BYTES + dataset.nbytes + text + held)


def seconds(spec: RunSpec, dataset: Dataset | None) -> float:
    if dataset is None:
        return 0.1
    settings, size, members = _shape(spec, dataset)
    per_row = SECONDS_PER_ROW + SECONDS_PER_WEIGHT_AND_ROW * size.n_parameters
    per_epoch = members * (SECONDS_PER_EPOCH + size.n_rows * per_row)

    def one_fit(epochs: Any) -> float:
        unlimited = np.inf if epochs == "unlimited" else epochs * per_epoch
        return min(unlimited, settings["time_budget"] or np.inf)

    trials = settings["trials"] or len(L2_GRID) * is_searched(settings)
    if settings["search_once"] and spec.seed:
        trials = 0
    return one_fit(settings["epochs"]) + trials * one_fit(
        settings["search_epochs"] or settings["epochs"]
    )


def _shape(spec: RunSpec, dataset: Dataset) -> tuple[dict[str, Any], Size, int]:
    """The settings with defaults for search spaces, one member's size, and how many there are."""
    options = options_of(spec.loss, spec.optimizer)
    settings = {
        k: options[k].default if isinstance(v, dict) else v for k, v in spec.settings.items()
    }
    strategy, n_classes = settings["multiclass"], len(dataset.classes)
    n_outputs = n_classes if strategy == "joint" else 2
    hidden = hidden_sizes(settings, dataset)
    n_rows = dataset.n_rows * (0.85 if isinstance(settings["split"], str) else settings["split"])
    if strategy == "ovo":
        n_rows *= 2 / n_classes
    n_parameters = Network(dataset.n_features, hidden, n_outputs).n_parameters
    size = Size(int(n_rows), n_outputs, n_parameters, dataset.n_features + sum(hidden) + n_outputs)
    return settings, size, count_members(strategy, n_classes)
