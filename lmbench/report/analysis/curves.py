"""Curves with bands, averaged over seeds. The page and the figures draw the same ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmbench.metrics import DEFAULT_METRIC, METRICS, Metric
from lmbench.report.analysis.grouping import Cell, Method, machine_of
from lmbench.report.analysis.ladders import Arrival, performance_ratios, share_within
from lmbench.report.analysis.stats import spread
from lmbench.results.record import Record

Array = NDArray[np.float64]

MOST_POINTS = 51
_EPOCH, _SECONDS, _LOSS, _SCORE = range(4)


class Band(NamedTuple):
    middle: Array
    low: Array
    high: Array


class Learning(NamedTuple):
    epochs: Array
    seconds: Array  # NaN below the clock's tick
    loss: Band  # median and range, which suit a logarithmic axis
    score: Band  # mean ± standard deviation


def history_metric(metric: Metric) -> Metric:
    """A history has only its task's default metric."""
    return METRICS[DEFAULT_METRIC[metric.task]]


def loss_field(cells: Sequence[Cell]) -> str:
    """The loss without its L2 term, unless a record of format 1 lacks that."""
    runs = (run for cell in cells for run in cell.completed)
    return "train_loss" if any(run["migrated"] for run in runs) else "data_loss"


def learning_curve(cell: Cell, loss: str) -> Learning | None:
    """A run that stopped early keeps its final values; a diverged one is the trivial guess."""
    runs = [run for run in cell.completed if run["history"]]
    if not (runs and cell.metric):
        return None
    metric = history_metric(cell.metric)
    histories = [_history(run, loss, f"test_{metric.name}") for run in runs]
    clock = _EPOCH if cell.time_budget is None else _SECONDS
    grid = max((history[clock] for history in histories), key=lambda times: times[-1])
    grid = grid[np.unique(np.linspace(0, len(grid) - 1, MOST_POINTS).round().astype(int))]
    values = np.array([_at(grid, history, clock) for history in histories])

    diverged = (run for run in cell.trained if run["status"] == "diverged")
    floors = [np.full(len(grid), run["trivial"].get(metric.name), float) for run in diverged]
    scores, losses = np.vstack([values[:, _SCORE], *floors]), values[:, _LOSS]
    mean, deviation = scores.mean(axis=0), scores.std(axis=0, ddof=min(1, len(scores) - 1))
    timed = [machine_of(run) == cell.machine for run in runs]
    seconds = values[timed, _SECONDS].mean(axis=0) if any(timed) else np.zeros(len(grid))
    epochs = values[:, _EPOCH]
    return Learning(
        epochs=epochs.max(axis=0) if clock == _EPOCH else epochs.mean(axis=0),
        seconds=np.where(seconds < cell.tick, np.nan, seconds),
        loss=Band(np.median(losses, axis=0), losses.min(axis=0), losses.max(axis=0)),
        score=Band(mean, mean - deviation, mean + deviation),
    )


def _history(run: Record, loss: str, score: str) -> Array:
    """One row for each field; a null becomes NaN."""
    fields = ("epoch", "cpu_seconds", loss, score)
    return np.array([[point.get(name) for point in run["history"]] for name in fields], float)


def _at(grid: Array, history: Array, clock: int) -> Array:
    if np.array_equal(grid, history[clock]):
        return history
    return np.array([np.interp(grid, history[clock], values) for values in history])


def score_band(cells: Sequence[Cell]) -> Band:
    """Each cell's mean ± standard deviation."""
    means = np.array([cell.score for cell in cells], float)
    deviations = np.array([spread(list(cell.scores.values())) or 0.0 for cell in cells])
    return Band(means, means - deviations, means + deviations)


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
