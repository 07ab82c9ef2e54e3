"""A cell: the runs of one entrant with one set of settings, data and code, one for each seed."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from lmbench.metrics import DEFAULT_METRIC, Metric
from lmbench.report.analysis.stats import DIGITS
from lmbench.results.record import UNTRAINED, Record

T = TypeVar("T")
K = TypeVar("K")

# No step can be cut short, so a budget is kept only to within this factor.
OVERRUN = 1.05
# What a cell's runs came to, that its name and settings don't tell.
FULL_BATCH, MINI_BATCH, OLDER = "full-batch", "mini-batch", "older"


class Machine(NamedTuple):
    cpu: str
    blas: str


def machine_of(run: Record) -> Machine:
    return Machine(run["cpu"], run["blas"])


def numbers(runs: Iterable[Mapping[str, Any]], name: str) -> list[float]:
    """The field's values in the runs that have one."""
    return [value for run in runs if (value := run.get(name)) is not None]


def mean_of(runs: Iterable[Mapping[str, Any]], name: str) -> float | None:
    values = numbers(runs, name)
    return fmean(values) if values else None


def is_number(value: object) -> bool:
    return type(value) in (int, float)


class Method(NamedTuple):
    """A table's row: an entrant, its group's label, and the settings that tell it from its like."""

    entrant: str
    loss: str | None
    optimizer: str | None  # None for a whole trainer
    label: str | None = None
    variant: tuple[tuple[str, str], ...] = ()

    @property
    def trainer(self) -> str | None:
        return None if self.optimizer else self.entrant

    @property
    def variant_text(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.variant)

    @property
    def name(self) -> str:
        parts = [self.entrant, f"({self.label})" if self.label else "", self.variant_text]
        return " ".join(filter(None, parts))

    def without(self, *settings: str) -> "Method":
        return self._replace(variant=tuple(one for one in self.variant if one[0] not in settings))

    @property
    def unbudgeted(self) -> "Method":
        return self.without("time_budget", "epochs")


class Allowance(NamedTuple):
    """A budget. What has no limit is infinite."""

    seconds: float
    epochs: float


@dataclass(frozen=True, eq=False)
class Cell:
    dataset: str
    data_fingerprint: str | None
    column: str  # the data set's name, with more if the folder holds two of that name
    method: Method
    metric: Metric | None  # None for a test problem
    settings: Mapping[str, Any]
    runs: tuple[Record, ...]  # by seed
    absent: Mapping[int, str]  # seed -> why it has no run that counts
    machine: Machine | None = None  # the one whose times are compared on this data set
    is_older: bool = False  # than the folder's latest code or libraries
    _views: dict[str, "Cell"] = field(default_factory=dict, init=False, repr=False)

    def under(self, metric: Metric) -> "Cell":
        """The same runs, scored by another metric."""
        if metric.name not in self._views:
            same = metric == self.metric
            self._views[metric.name] = self if same else replace(self, metric=metric)
        return self._views[metric.name]

    @property
    def is_problem(self) -> bool:
        return self.metric is None

    @property
    def time_budget(self) -> float | None:
        return self.settings.get("time_budget")

    @property
    def budget(self) -> Allowance:
        epochs = self.settings.get("epochs", math.inf)
        return Allowance(self.time_budget or math.inf, epochs if is_number(epochs) else math.inf)

    @cached_property
    def trained(self) -> list[Record]:
        return [run for run in self.runs if run["status"] not in UNTRAINED]

    @cached_property
    def completed(self) -> list[Record]:
        return [run for run in self.trained if run["status"] != "diverged"]

    def _by_seed(self, runs: Iterable[Any], scores: str) -> dict[int, float]:
        name = self.metric.name if self.metric else ""
        return {run["seed"]: s for run in runs if (s := run[scores].get(name)) is not None}

    @cached_property
    def trivial_scores(self) -> dict[int, float]:
        return self._by_seed(self.trained, "trivial")

    @cached_property
    def scores(self) -> dict[int, float]:
        """The final test score by seed. A diverged run counts as the trivial guess."""
        scores = self._by_seed(self.completed, "metrics")
        if self.completed and not scores:
            return {}
        diverged = (run for run in self.trained if run["status"] == "diverged")
        return dict(sorted((scores | self._by_seed(diverged, "trivial")).items()))

    @cached_property
    def score(self) -> float | None:
        return fmean(self.scores.values()) if self.scores else None

    @property
    def merit(self) -> float:
        """Higher is better, whatever the metric."""
        if self.metric is None or self.score is None:
            return -math.inf
        return round(self.metric.gain(self.score, 0), DIGITS)

    @property
    def trivial(self) -> float | None:
        return fmean(self.trivial_scores.values()) if self.trivial_scores else None

    @cached_property
    def flaws(self) -> dict[int, str]:
        """By seed, what is wrong with a run that ended normally."""
        return {run["seed"]: flaw for run in self.completed if (flaw := self._flaw(run))}

    def _flaw(self, run: Record) -> str | None:
        """A record compares with the trivial guess by its own metric, which may not be this one."""
        score, trivial = self.scores.get(run["seed"]), self.trivial_scores.get(run["seed"])
        if not self.metric or score is None or trivial is None:
            return run["flaw"]
        is_own = self.metric.name == (run["settings"].get("metric") or DEFAULT_METRIC[run["task"]])
        if run["flaw"] and (is_own or "trivial guess" not in run["flaw"]):
            return run["flaw"]
        beats = round(self.metric.gain(score, trivial), DIGITS) > 0
        return None if beats else f"doesn't beat the trivial guess in {self.metric.title}"

    @cached_property
    def broken_seeds(self) -> set[int]:
        """Those that diverged or are flawed."""
        return {run["seed"] for run in self.trained if run["status"] == "diverged"} | {*self.flaws}

    @cached_property
    def unscored(self) -> list[Record]:
        """The runs that ended normally, but lack the metric."""
        return [run for run in self.completed if self.metric and run["seed"] not in self.scores]

    def completed_on(self, machine: Machine | None) -> list[Record]:
        """The runs whose times count: a diverged run's early end is no speed."""
        return [run for run in self.completed if machine_of(run) == machine]

    @cached_property
    def timed(self) -> list[Record]:
        return self.completed_on(self.machine)

    @cached_property
    def tick(self) -> float:
        """The least time that its clock resolves."""
        return max([1e-9, *numbers(self.completed, "clock_tick")])

    @cached_property
    def seconds(self) -> float | None:
        """The mean time. All times below the tick count as the tick, so they rank as level."""
        mean = mean_of(self.timed, "cpu_seconds")
        return None if mean is None else max(mean, self.tick)

    @property
    def is_below_tick(self) -> bool:
        return self.seconds == self.tick

    def exceeds(self, seconds: float) -> bool:
        return (self.seconds or 0) > OVERRUN * seconds + self.tick

    @property
    def overran(self) -> bool:
        return self.exceeds(self.budget.seconds)

    @cached_property
    def searches(self) -> list[Mapping[str, Any]]:
        """One for each seed, or the one that all seeds share."""
        runs = (run for run in self.trained if machine_of(run) == self.machine)
        searches: list[Mapping[str, Any]] = [search for run in runs if (search := run["search"])]
        return searches[:1] if self.settings.get("search_once") else searches

    @property
    def validation_score(self) -> float | None:
        own = (one for one in self.searches if self.metric and one["metric"] == self.metric.name)
        return mean_of(own, "validation_score")

    @property
    def split(self) -> tuple[Any, Any]:
        """The same for cells whose seeds have the same test rows."""
        return self.settings.get("split"), self.settings.get("group")

    @property
    def has_fixed_split(self) -> bool:
        return any(run["split"] and run["split"]["fixed"] for run in self.trained)

    @cached_property
    def traits(self) -> frozenset[str]:
        runs = self.trained if self.method.optimizer == "lm" else []
        sizes = (run["chosen"].get("batch_size", "full") for run in runs)
        kinds = {FULL_BATCH if size == "full" else MINI_BATCH for size in sizes}
        return frozenset(kinds | {OLDER} if self.is_older else kinds)

    @cached_property
    def gaps(self) -> Counter[str]:
        """How many seeds gave no ordinary result, by cause."""
        statuses = (run["status"] for run in self.runs)
        bad = [status for status in statuses if status in ("diverged", *UNTRAINED)]
        return Counter(sorted([*bad, *["flawed"] * len(self.flaws), *self.absent.values()]))


def traits_of(cells: Iterable[Cell]) -> frozenset[str]:
    return frozenset(trait for cell in cells for trait in cell.traits)


def group_by(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Groups in the order of their first members."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
