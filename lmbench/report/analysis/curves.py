"""Curves with bands, averaged over seeds. The page and the figures draw the same ones."""

from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmbench.report.analysis.cells import Cell, Method, machine_of
from lmbench.report.analysis.ladders import Arrival, Ladder, performance_ratios, share_within
from lmbench.report.analysis.stats import spread
from lmbench.results.record import Record

Array = NDArray[np.float64]

MOST_POINTS = 51
_FIELDS = ("epoch", "cpu_seconds", "train_loss", "test_accuracy")
_EPOCH, _SECONDS, _LOSS, _ACCURACY = range(4)


class Band(NamedTuple):
    middle: Array
    low: Array
    high: Array


class Learning(NamedTuple):
    epochs: Array
    seconds: Array
    loss: Band  # median and range, which suit a logarithmic axis
    accuracy: Band  # mean ± standard deviation, in %


def learning_curve(cell: Cell) -> Learning | None:
    """A run that stopped early keeps its final values; a diverged one is at the majority rate."""
    histories = [_history(run) for run in cell.completed if run["history"]]
    if not histories:
        return None
    clock = _EPOCH if cell.time_budget is None else _SECONDS
    grid = max((history[clock] for history in histories), key=lambda times: times[-1])
    grid = grid[np.unique(np.linspace(0, len(grid) - 1, MOST_POINTS).round().astype(int))]
    runs = np.array([_at(grid, history, clock) for history in histories])

    loss = runs[:, _LOSS]
    diverged = [run["seed"] for run in cell.trained if run["status"] == "diverged"]
    floors = [np.full(len(grid), cell.accuracies.get(seed, np.nan)) for seed in diverged]
    accuracy = 100 * np.vstack([runs[:, _ACCURACY], *floors])
    deviation = accuracy.std(axis=0, ddof=min(1, len(accuracy) - 1))
    timed = [machine_of(run) == cell.machine for run in cell.completed if run["history"]]
    return Learning(
        epochs=runs[:, _EPOCH].max(axis=0) if clock == _EPOCH else runs[:, _EPOCH].mean(axis=0),
        seconds=runs[timed, _SECONDS].mean(axis=0) if any(timed) else np.full(len(grid), np.nan),
        loss=Band(np.median(loss, axis=0), loss.min(axis=0), loss.max(axis=0)),
        accuracy=_around(accuracy.mean(axis=0), deviation),
    )


def _history(run: Record) -> Array:
    """One row for each field; a null becomes NaN."""
    values = chain.from_iterable(map(itemgetter(*_FIELDS), run["history"]))
    return np.fromiter(values, np.float64).reshape(-1, len(_FIELDS)).T


def _at(grid: Array, history: Array, clock: int) -> Array:
    if np.array_equal(grid, history[clock]):
        return history
    return np.array([np.interp(grid, history[clock], values) for values in history])


def _around(accuracy: Array, deviation: Array) -> Band:
    return Band(
        accuracy, np.maximum(accuracy - deviation, 0), np.minimum(accuracy + deviation, 100)
    )


def ladder_curve(ladder: Ladder) -> tuple[Array, Band]:
    """Final accuracy in % by the CPU time that each budget really took."""
    rungs = ladder.points
    means = np.array([rung.accuracy for rung in rungs], dtype=np.float64)
    deviations = np.array([spread(list(rung.accuracies.values())) or 0.0 for rung in rungs])
    seconds = np.array([rung.seconds for rung in rungs], dtype=np.float64)
    return seconds, _around(100 * means, 100 * deviations)


def profile_curves(arrivals: Sequence[Arrival]) -> dict[Method, tuple[Array, Array]]:
    """Each profile as the corners of its steps: factors of the best time, and % of data sets."""
    ratios = performance_ratios(arrivals)
    finite = {ratio for own in ratios.values() for ratio in own if ratio < np.inf}
    end = 1.5 * max(finite | {2.0})
    curves = {}
    for method, own in ratios.items():
        factors = np.array(sorted({1.0, end} | finite.intersection(own)))
        shares = np.array([100 * share_within(own, factor) for factor in factors])
        curves[method] = factors.repeat(2)[1:], shares.repeat(2)[:-1]
    return curves
