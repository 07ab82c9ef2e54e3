"""Choosing settings on validation rows: the paper's grid for the L2 weight, and tuning."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lmbench.data import Dataset, Split, prepare
from lmbench.experiment.record import Search
from lmbench.experiment.settings import options_of
from lmbench.experiment.spec import RunSpec
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import Settings, Space
from lmbench.training.fit import Fit

# Multiples of the default weight.
L2_GRID = (1, 0.01, 0.1, 0.3, 3)


def hidden_sizes(settings: Settings, dataset: Dataset) -> list[int]:
    return list(dataset.hidden) if settings["hidden"] == "auto" else settings["hidden"]


def start_fit(
    spec: RunSpec, dataset: Dataset, values: Settings, seed: int, validation: bool = False
) -> tuple[Fit, Split]:
    """An untrained fit of the run, with `values` in place of its own settings."""
    assert spec.loss is not None
    settings = {**spec.settings, **values}
    settings["hidden"] = hidden_sizes(settings, dataset)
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
    trials: list[tuple[tuple[float, float], dict[str, Any]]] = []
    cpu_seconds = 0.0

    def run_trial(values: dict[str, Any]) -> Fit:
        nonlocal cpu_seconds
        fit, rows = start_fit(spec, dataset, {**values, **shorter}, seed, validation=True)
        fit.training.finish()
        cpu_seconds += fit.training.cpu_seconds
        trials.append((_merit(fit, rows), values))
        return fit

    spaces = {name: value for name, value in settings.items() if isinstance(value, dict)}
    options = options_of(spec.loss, spec.optimizer)
    searched = spaces if settings["trials"] else ["l2"]
    automatic = run_trial({name: options[name].default for name in searched}).chosen()
    if settings["trials"]:
        candidates = _quasi_random(spaces, automatic, settings["trials"] - 1, seed)
    else:
        candidates = ({"l2": _rounded(automatic["l2"] * factor)} for factor in L2_GRID[1:])
    for values in candidates:
        run_trial(values)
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


def _quasi_random(
    spaces: dict[str, Space], automatic: Settings, count: int, seed: int
) -> Iterator[dict[str, Any]]:
    from scipy.stats import qmc  # half a second to import

    names = sorted(spaces)
    for point in qmc.Halton(len(names), rng=seed).random(count):
        yield {
            n: _value_at(spaces[n], u, automatic.get(n)) for n, u in zip(names, point, strict=True)
        }


def _value_at(space: Space, position: float, automatic: Any) -> Any:
    """The value that lies `position` (0 to 1) of the way through the space."""
    [(shape, values)] = space.items()
    if shape == "choice":
        return values[int(position * len(values))]
    low, high = values
    value = low * (high / low) ** position
    return _rounded(value * automatic if shape == "times_auto" else value)


def _rounded(value: float) -> float:
    """Short enough to type, so that a tuned run can be repeated by hand."""
    return float(f"{value:.3g}")
