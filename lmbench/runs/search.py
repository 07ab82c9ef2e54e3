"""Choosing settings on validation rows: the paper's grid for the L2 weight, and tuning."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lmbench.data import Dataset, Split, prepare
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import Settings, Space, TimesAuto, rounded
from lmbench.results.record import Search
from lmbench.runs.settings import options_of
from lmbench.runs.spec import RunSpec
from lmbench.trainers.fit import Fit

L2_GRID = ("auto", *({"times_auto": factor} for factor in (0.01, 0.1, 0.3, 3)))


def hidden_sizes(settings: Settings, dataset: Dataset) -> list[int]:
    return list(dataset.hidden) if settings["hidden"] == "auto" else settings["hidden"]


def start_fit(
    spec: RunSpec, dataset: Dataset, values: Settings, seed: int, validation: bool = False
) -> tuple[Fit, Split]:
    """An untrained fit of the run, with `values` in place of its own settings."""
    assert spec.loss is not None
    settings = {**spec.settings, **values}
    for name, value in values.items():
        if isinstance(value, dict):
            settings[name] = TimesAuto.of(value["times_auto"])
    settings["hidden"] = hidden_sizes(settings, dataset)
    if settings["split"] == "auto":
        settings["split"] = 0.7
    rows = prepare(
        dataset, split=settings["split"], seed=seed, dtype=settings["dtype"], validation=validation
    )
    loss, optimizer = LOSSES[spec.loss], OPTIMIZERS[spec.optimizer]
    return Fit(loss, optimizer, settings, seed, rows.x_train, rows.y_train, rows.n_classes), rows


def run_search(spec: RunSpec, dataset: Dataset) -> Search:
    """The first trial is the defaults. Accuracy decides, and the validation loss breaks ties."""
    settings = spec.settings
    seed = 0 if settings["search_once"] else spec.seed
    shorter = {"epochs": settings["search_epochs"]} if settings["search_epochs"] else {}
    trials, cpu_seconds = [], 0.0
    for values in _candidates(spec, seed):
        fit, rows = start_fit(spec, dataset, {**values, **shorter}, seed, validation=True)
        fit.training.finish()
        cpu_seconds += fit.training.cpu_seconds
        trials.append((_merit(fit, rows), values))
    (accuracy, _), best = max(trials, key=lambda trial: trial[0])
    return Search(
        values=best, validation_accuracy=accuracy, trials=len(trials), cpu_seconds=cpu_seconds
    )


def _merit(fit: Fit, rows: Split) -> tuple[float, float]:
    if fit.training.status == "diverged":
        return 0.0, -np.inf
    classifier = fit.classifier()
    accuracy = classifier.accuracy(rows.x_test, rows.y_test)
    if classifier.is_ensemble:  # its scores are votes, which have no loss
        return accuracy, 0.0
    return accuracy, -float(
        fit.loss.evaluate(classifier.scores(rows.x_test), rows.y_test)[0].mean()
    )


def _candidates(spec: RunSpec, seed: int) -> Iterator[dict[str, Any]]:
    if not spec.settings["trials"]:
        yield from ({"l2": value} for value in L2_GRID)
        return
    from scipy.stats import qmc  # half a second to import

    spaces = sorted(item for item in spec.settings.items() if isinstance(item[1], dict))
    options = options_of(spec.loss, spec.optimizer)
    yield {name: options[name].default for name, _ in spaces}
    if spaces:
        for point in qmc.Halton(len(spaces), rng=seed).random(spec.settings["trials"] - 1):
            yield {n: _value_at(space, u) for (n, space), u in zip(spaces, point, strict=True)}


def _value_at(space: Space, position: float) -> Any:
    """The value that lies `position` (0 to 1) of the way through the space."""
    [(shape, values)] = space.items()
    if shape == "choice":
        return values[int(position * len(values))]
    low, high = values
    value = rounded(low * (high / low) ** position)
    return {shape: value} if shape == "times_auto" else value
