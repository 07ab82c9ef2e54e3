"""The CSV columns that several tables share."""

import math
from collections.abc import Collection, Sequence
from statistics import fmean

from lmbench.metrics import METRICS
from lmbench.report.analysis.grouping import (
    FULL_BATCH,
    MINI_BATCH,
    OLDER,
    Allowance,
    Cell,
    Method,
    is_number,
)
from lmbench.report.analysis.stats import spread

Fields = dict[str, object]

GAPS = ("diverged", "skipped", "failed", "missing", "outdated", "on another machine", "flawed")
# These stand last in a table of cells. Programs may read the columns before them by position.
_LAST = (
    *("entrant", "older_versions", "metric", "score_mean", "score_std", "trivial_score"),
    *("validation_score", "below_clock_tick", "flawed"),
)


def in_csv_order(names: Collection[str]) -> list[str]:
    return sorted(names, key=lambda name: "older_versions" in names and name in _LAST)


def lm_kind(traits: frozenset[str]) -> str:
    return " and ".join(sorted(traits & {FULL_BATCH, MINI_BATCH}))


def method_fields(column: str, method: Method, traits: frozenset[str]) -> Fields:
    """The CSV columns that say what a row is about."""
    return {
        "dataset": column,
        "loss": method.loss,
        "optimizer": method.optimizer,
        "label": method.label,
        "variant": method.variant_text,
        "lm_kind": lm_kind(traits),
        "entrant": method.entrant,
        "older_versions": OLDER in traits,
    }


def cell_fields(cell: Cell) -> Fields:
    return method_fields(cell.column, cell.method, cell.traits)


def setting_fields(cell: Cell, taken: Fields) -> Fields:
    """A numeric column for each setting in the row's name."""
    named = (name for name, _ in cell.method.variant if is_number(cell.settings[name]))
    return {f"{'setting_' * (name in taken)}{name}": cell.settings[name] for name in named}


def summary_fields(name: str, values: Sequence[float]) -> Fields:
    return {f"{name}_mean": fmean(values) if values else None, f"{name}_std": spread(values)}


def time_fields(name: str, values: Sequence[float], tick: float) -> Fields:
    is_below = bool(values) and fmean(values) < tick
    return {**summary_fields(name, [] if is_below else values), "below_clock_tick": is_below}


def gap_fields(cell: Cell) -> Fields:
    return {cause.replace(" ", "_"): cell.gaps[cause] for cause in GAPS}


def score_fields(cell: Cell) -> Fields:
    accuracy = cell.under(METRICS["accuracy"])
    return {
        "seeds": len(cell.scores),
        **summary_fields("accuracy", list(accuracy.scores.values())),
        "majority_accuracy": accuracy.trivial,
        "metric": cell.metric and cell.metric.name,
        **summary_fields("score", list(cell.scores.values())),
        "trivial_score": cell.trivial,
        "validation_score": cell.validation_score,
    }


def budget_fields(budget: Allowance | None) -> Fields:
    if budget is None:
        return {"time_budget": None, "epochs": None}
    seconds, epochs = (limit if limit < math.inf else None for limit in budget)
    return {"time_budget": seconds, "epochs": epochs or "unlimited"}
