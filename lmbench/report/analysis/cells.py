"""A cell: the runs of one pair with one set of settings, data and code, one run for each seed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, Protocol, TypeVar

from lmbench.results.record import Record

T = TypeVar("T")
K = TypeVar("K")

UNTRAINED = ("skipped", "failed")
# A run stops after the step that crosses its time budget; past this factor that is an overrun.
OVERRUN = 1.2


class Machine(NamedTuple):
    cpu: str
    blas: str


def machine_of(run: Record) -> Machine:
    return Machine(run["cpu"], run["blas"])


def commonest_machine(runs: Iterable[Record]) -> Machine | None:
    counts = Counter(machine_of(run) for run in runs if run["status"] not in UNTRAINED)
    return max(sorted(counts), key=counts.__getitem__, default=None)


def numbers(runs: Iterable[Mapping[str, Any]], field: str) -> list[float]:
    """The field's values in the runs that have one."""
    return [run[field] for run in runs if run[field] is not None]


def mean_of(runs: Iterable[Mapping[str, Any]], field: str) -> float | None:
    values = numbers(runs, field)
    return fmean(values) if values else None


class Method(NamedTuple):
    """A table's row: a pair, its group's label, and the settings that tell it from its like."""

    loss: str | None
    optimizer: str
    label: str | None
    variant: tuple[tuple[str, str], ...] = ()

    @property
    def pair(self) -> str:
        return f"{self.loss}/{self.optimizer}" if self.loss else self.optimizer

    @property
    def variant_text(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.variant)

    @property
    def name(self) -> str:
        parts = [self.pair, f"({self.label})" if self.label else "", self.variant_text]
        return " ".join(filter(None, parts))

    def without(self, setting: str) -> "Method":
        return self._replace(variant=tuple(item for item in self.variant if item[0] != setting))


@dataclass(frozen=True, eq=False)
class Cell:
    dataset: str
    data_fingerprint: str | None
    column: str  # the data set's name, with its fingerprint if the folder holds two versions
    method: Method
    settings: Mapping[str, Any]
    runs: tuple[Record, ...]  # by seed
    absent: Mapping[int, str]  # seed -> why it has no run that counts
    machine: Machine | None = None  # the one whose times are compared on this data set

    @property
    def is_problem(self) -> bool:
        return self.method.loss is None

    @property
    def time_budget(self) -> float | None:
        return self.settings.get("time_budget")

    @cached_property
    def trained(self) -> list[Record]:
        return [run for run in self.runs if run["status"] not in UNTRAINED]

    @cached_property
    def completed(self) -> list[Record]:
        return [run for run in self.trained if run["status"] != "diverged"]

    @cached_property
    def accuracies(self) -> dict[int, float]:
        """Final test accuracy by seed. A diverged run counts at the majority rate."""
        scores = {
            run["seed"]: run["majority_accuracy"]
            if run["status"] == "diverged"
            else run["test_accuracy"]
            for run in self.trained
        }
        return {seed: score for seed, score in scores.items() if score is not None}

    @cached_property
    def accuracy(self) -> float | None:
        return fmean(self.accuracies.values()) if self.accuracies else None

    @property
    def majority(self) -> float | None:
        return mean_of(self.trained, "majority_accuracy")

    def completed_on(self, machine: Machine | None) -> list[Record]:
        """The runs whose times count: a diverged run's early end is no speed."""
        return [run for run in self.completed if machine_of(run) == machine]

    @cached_property
    def timed(self) -> list[Record]:
        return self.completed_on(self.machine)

    @cached_property
    def seconds(self) -> float | None:
        return mean_of(self.timed, "cpu_seconds")

    @property
    def overran(self) -> bool:
        return self.time_budget is not None and (self.seconds or 0) > OVERRUN * self.time_budget

    @cached_property
    def searches(self) -> list[Mapping[str, Any]]:
        """One for each seed, or the one that all seeds share."""
        runs = (run for run in self.trained if machine_of(run) == self.machine)
        searches: list[Mapping[str, Any]] = [search for run in runs if (search := run["search"])]
        return searches[:1] if self.settings.get("search_once") else searches

    @property
    def validation_accuracy(self) -> float | None:
        return mean_of(self.searches, "validation_accuracy")

    @property
    def official_split(self) -> bool:
        return self.settings.get("split") == "official"

    @property
    def overlap(self) -> float:
        """Nadeau and Bengio's term for training sets that overlap from seed to seed."""
        if self.official_split:
            return 0.0
        return sum(numbers(self.trained, "n_test")) / sum(numbers(self.trained, "n_train"))

    @property
    def accuracy_step(self) -> float:
        return 1 / max(numbers(self.trained, "n_test"))

    @cached_property
    def lm_kinds(self) -> frozenset[str]:
        if self.method.optimizer != "lm":
            return frozenset()
        sizes = ((run["chosen"] or {}).get("batch_size", "full") for run in self.trained)
        return frozenset("full-batch" if size == "full" else "mini-batch" for size in sizes)

    @cached_property
    def gaps(self) -> Counter[str]:
        """How many seeds gave no ordinary result, by cause."""
        statuses = (run["status"] for run in self.runs)
        bad = [status for status in statuses if status in ("diverged", *UNTRAINED)]
        return Counter(sorted([*bad, *self.absent.values()]))


class _RanLM(Protocol):
    @property
    def lm_kinds(self) -> frozenset[str]: ...


def lm_kinds_of(items: Iterable[_RanLM]) -> frozenset[str]:
    return frozenset(kind for item in items for kind in item.lm_kinds)


def group_by(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Groups in the order of their first members."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
