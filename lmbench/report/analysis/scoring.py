"""What comparisons need to know of a metric, beyond its direction."""

import math
from collections.abc import Callable
from statistics import fmean

from lmbench.metrics import CLASSIFY, Metric
from lmbench.results.record import Record

# A target lies this far short of the best score.
SHARE_OF_ERROR, LEAST_MARGIN, ERROR_FACTOR = 0.06, 0.004, 1.05
# An error of zero has no logarithm.
_TINY = 1e-30


def is_bounded(metric: Metric) -> bool:
    """Whether its scores lie between 0 and 1, as accuracy's do."""
    return metric.task == CLASSIFY and metric.higher_is_better and metric.perfect == 1


def is_relative(metric: Metric) -> bool:
    """An error has each data set's own scale, so only its ratios compare across them."""
    return not metric.higher_is_better and metric.perfect == 0


def comparable(metric: Metric, score: float) -> float:
    """The score on a scale where higher is better, and differences compare across data sets."""
    return -math.log(max(score, _TINY)) if is_relative(metric) else metric.gain(score, 0)


def plain_gain(metric: Metric, difference: float) -> float:
    """A difference of comparable scores as a difference of scores, or as a share of the error."""
    return -math.expm1(min(-difference, 700)) if is_relative(metric) else difference


def target_near(metric: Metric, best: float, trivial: float | None) -> float:
    """A score that is nearly the best. One that the trivial guess meets would separate nobody."""
    error = metric.perfect - best
    if is_bounded(metric):
        target = best - max(SHARE_OF_ERROR * error, LEAST_MARGIN)
    else:
        # What R² lacks is a squared error.
        target = metric.perfect - error * ERROR_FACTOR ** (2 if metric.name == "r2" else 1)
    if trivial is not None and metric.gain(target, trivial) <= 0:
        return (best + trivial) / 2
    return target


def independent_rows(metric: Metric, run: Record) -> float | None:
    """An n for which the variance of the run's score s, over test rows, is at most s(1 − s)/n."""
    rule, split = _WORTH_OF_A_ROW.get(metric.name), run["split"]
    worth = rule(run) if rule else None
    # The rows of a group may all stand or fall together.
    units = (split and split["n_test_groups"]) or run["n_test"]
    return worth * units if worth and units else None


def _classes(run: Record) -> list[tuple[float, float]]:
    """Each tested class's share of the rows, and its recall, which is never taken as certain."""
    rows, classes = run["confusion"] or [], []
    total = sum(map(sum, rows))
    for own, row in enumerate(rows):
        if share := sum(row) / total:
            n = share * (run["n_test"] or 0)
            classes.append((share, (n * row[own] / sum(row) + 0.5) / (n + 1)))
    return classes


def _worth_in_a_mean_of_recalls(run: Record) -> float | None:
    if not (classes := _classes(run)):
        return None
    mean = fmean(recall for _, recall in classes)
    variance = fmean(recall * (1 - recall) / share for share, recall in classes) / len(classes)
    return mean * (1 - mean) / variance


_WORTH_OF_A_ROW: dict[str, Callable[[Record], float | None]] = {
    "accuracy": lambda run: 1,
    "balanced-accuracy": _worth_in_a_mean_of_recalls,
    "auc": lambda run: min((share for share, _ in _classes(run)), default=None),
}
