"""Choosing settings on validation rows.

The best of many scores on a few rows is mostly luck. So the trials only nominate a challenger,
which then meets the defaults on rows that had no part in its nomination.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmbench.data import Dataset
from lmbench.errors import InputError
from lmbench.metrics import Array, Metric, Predictions, metric_for
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import Settings
from lmbench.results.record import Challenge, Search, Trial
from lmbench.runs.candidates import candidates
from lmbench.runs.entrant import predictions_of, ready_trainer, split_of, with_values
from lmbench.runs.spec import RunSpec

FOLDS = 5  # the splitters hold out a fifth
NOMINATING_FOLDS = range(1)
# The challenge takes the next folds until it has this many rows, or there are no more.
CHALLENGE_ROWS = 2000
NOISE_BLOCKS = 20


def challenge_folds(n_validation: float) -> range:
    return range(1, min(1 + math.ceil(CHALLENGE_ROWS / n_validation), FOLDS))


class CannotSearch(Exception):
    """The run is skipped, with this reason."""


@dataclass(frozen=True)
class Attempt:
    status: str
    predictions: Predictions | None = None  # None if a fit diverged or failed
    blocks: Array | None = None  # for each row, its block of the jackknife

    def score(self, metric: Metric) -> float | None:
        if self.predictions is None:
            return None
        if (score := metric(self.predictions)) is None:
            raise CannotSearch(
                f"a search can't select by {metric.name}, which is not defined for this entrant's "
                "scores on the validation rows"
            )
        return score


class Validation:
    """Trains on parts of a run's training rows, and predicts the other parts."""

    def __init__(self, spec: RunSpec, dataset: Dataset, on_fit: Callable[[], None]) -> None:
        self._spec, self._dataset, self._on_fit = spec, dataset, on_fit
        self.seed = 0 if spec.settings["search_once"] else spec.seed
        self.cpu_seconds = 0.0
        cut = split_of(spec, dataset, self.seed, fold=0)
        self.n_validation = len(cut.y_test)
        self._n_refit = len(cut.y_train) + len(cut.y_test)

    def settings(self, values: Settings) -> Settings:
        """A trial must use the same kind of method as the refit, which has more rows."""
        settings = with_values(self._spec, self._dataset, values)
        if self._spec.optimizer is None or settings["multiclass"] == "ovo":
            return settings
        return {**settings, **OPTIMIZERS[self._spec.optimizer].settle(settings, self._n_refit)}

    def effective(self, values: Settings) -> dict[str, Any]:
        """Without the settings that do nothing beside the others."""
        settings, options = self.settings(values), self._spec.options
        return {
            name: value
            for name, value in values.items()
            if (applies := options[name].applies) is None or applies(settings)
        }

    def attempt(self, values: Settings, folds: range, epochs: int | None = None) -> Attempt:
        settings = {**self.settings(values), **({"epochs": epochs} if epochs else {})}
        parts, rows = [], []
        for fold in folds:
            split = split_of(self._spec, self._dataset, self.seed, fold)
            self._on_fit()
            try:
                trainer = ready_trainer(self._spec, settings, split, self.seed + fold)
                trainer.finish()
                self.cpu_seconds += trainer.cpu_seconds
                if trainer.status == "diverged":
                    return Attempt("diverged")
                parts.append(predictions_of(trainer, split))
                rows.append(split.test_rows)
            except InputError:
                raise
            except Exception as error:  # if the defaults fail too, the refit will say why
                return Attempt("diverged" if isinstance(error, FloatingPointError) else "failed")
        return Attempt(
            trainer.status, Predictions.joined(parts), self._blocks(np.concatenate(rows))
        )

    def _blocks(self, rows: Array) -> Array:
        """Rows of one subject, or of one stretch of time, err together, so they share a block."""
        groups = self._dataset.groups
        units = (
            np.unique(groups[rows], return_inverse=True)[1]
            if groups is not None
            else np.arange(len(rows))
        )
        return units * NOISE_BLOCKS // (units.max() + 1)


def run_search(spec: RunSpec, dataset: Dataset, on_fit: Callable[[], None]) -> Search:
    metric = metric_for(spec.settings["metric"], dataset.task)
    validation = Validation(spec, dataset, on_fit)
    trials: list[Trial] = []
    for candidate in candidates(spec, validation.seed):
        values = validation.effective(candidate)
        tried = validation.attempt(values, NOMINATING_FOLDS, spec.settings["search_epochs"])
        trials.append(Trial(values=values, score=tried.score(metric), status=tried.status))
    scores = {i: trial["score"] for i, trial in enumerate(trials) if trial["score"] is not None}
    best = max(scores, key=lambda i: metric.gain(scores[i], 0), default=0)
    challenge = None
    if best:
        # At the run's own length: what suits a shortened trial, such as less L2, may not suit it.
        folds = challenge_folds(validation.n_validation)
        new, old = (validation.attempt(trials[i]["values"], folds) for i in (best, 0))
        challenge = _challenge(trials[best]["values"], new, old, metric)
    winner = trials[best if challenge and challenge["outcome"] == "won" else 0]
    return _search(winner, trials, challenge, metric.name, validation.cpu_seconds)


def withdrawn(search: Search, lost_seconds: float) -> Search:
    """The search with the first trial in place of a winner whose refit broke down."""
    trials, challenge = search["scores"], search["challenge"]
    assert trials and challenge
    seconds = search["cpu_seconds"] + lost_seconds
    return _search(
        trials[0], trials, {**challenge, "outcome": "withdrawn"}, search["metric"], seconds
    )


def _search(
    winner: Trial, trials: list[Trial], challenge: Challenge | None, metric: str, seconds: float
) -> Search:
    return Search(
        values=winner["values"],
        metric=metric,
        validation_score=winner["score"],
        validation_accuracy=winner["score"] if metric == "accuracy" else None,
        trials=len(trials),
        scores=trials,
        challenge=challenge,
        cpu_seconds=seconds,
    )


def _challenge(values: dict[str, Any], new: Attempt, old: Attempt, metric: Metric) -> Challenge:
    gain = noise = None
    if new.predictions and old.predictions and new.blocks is not None:
        gain, noise = paired_gain(new.predictions, old.predictions, metric, new.blocks)
        won = gain is not None and noise is not None and gain > noise
    else:
        won = new.predictions is not None
    rows = max(len(one.predictions.truth) if one.predictions else 0 for one in (new, old))
    return Challenge(
        values=values, gain=gain, noise=noise, rows=rows, outcome="won" if won else "lost"
    )


def paired_gain(
    new: Predictions, old: Predictions, metric: Metric, blocks: Array
) -> tuple[float | None, float | None]:
    """The gain on the same rows, and its standard error by a jackknife, which suits any metric."""

    def gain(rows: Array | slice) -> float | None:
        one, other = metric(new.take(rows)), metric(old.take(rows))
        return None if one is None or other is None else metric.gain(one, other)

    numbers = np.unique(blocks)
    without = [gain(blocks != block) for block in numbers] if len(numbers) > 1 else [None]
    noise = (
        None if None in without else float(np.std(np.array(without)) * (len(numbers) - 1) ** 0.5)
    )
    return gain(slice(None)), noise
