"""One run, as it was asked for."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lmbench.data import Dataset
from lmbench.errors import InputError, unknown
from lmbench.model.problems import PROBLEMS
from lmbench.runs.settings import DEFAULT_EPOCHS, options_of, parse_settings

MOST_SEED = 2**32 - 1


@dataclass(frozen=True)
class RunSpec:
    dataset: str  # or the problem's name
    loss: str | None  # None for a problem
    optimizer: str
    seed: int
    settings: dict[str, Any]

    @property
    def is_problem(self) -> bool:
        return self.loss is None

    @property
    def shared_search(self) -> str | None:
        """The same for all runs that share one search."""
        if not self.settings.get("search_once"):
            return None
        return json.dumps([self.dataset, self.loss, self.optimizer, self.settings], sort_keys=True)


def make_spec(
    dataset: str,
    loss: str | None,
    optimizer: str,
    seed: int,
    asked: Mapping[str, object],
    *,
    problem: bool = False,
) -> RunSpec:
    """Refuses whatever is wrong that can be seen without the data."""
    if problem and dataset not in PROBLEMS:
        raise unknown("problem", dataset, PROBLEMS)
    if not 0 <= seed <= MOST_SEED:
        raise InputError(f"The seed must be from 0 to {MOST_SEED:,}, not {seed}.")
    owner = f"{dataset if problem else loss} × {optimizer}"
    settings = parse_settings(options_of(loss, optimizer, problem), asked, owner)
    if settings["epochs"] == "auto":
        settings["epochs"] = PROBLEMS[dataset].iterations if problem else DEFAULT_EPOCHS
    _check_combination(optimizer, settings)
    return RunSpec(dataset, None if problem else loss, optimizer, int(seed), settings)


def _check_combination(optimizer: str, settings: Mapping[str, Any]) -> None:
    epochs = settings["epochs"]
    if epochs == "unlimited" and not settings["time_budget"]:
        raise InputError("Unlimited epochs need a --time-budget.")
    if isinstance(epochs, float) and settings.get("batch_size", "full") == "full":
        raise InputError(
            f"An epoch of full-batch {optimizer} is one step, so epochs must be a whole number, "
            f"not {epochs}."
        )
    if settings.get("search_once") and settings["split"] != "official":
        raise InputError(
            "search_once needs --split official: with random splits, the rows of seed 0's search "
            "would be test rows of the other seeds."
        )


def check_spec(spec: RunSpec, dataset: Dataset | None) -> None:
    """Refuses what only the data shows."""
    if dataset and spec.settings["split"] == "official" and not dataset.has_official_split:
        raise InputError(f"{dataset.name} has no official split: give a share, as in --split 0.7.")
