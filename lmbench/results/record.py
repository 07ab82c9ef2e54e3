"""The record of a run. docs/records.md describes each field."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal, NotRequired, TypedDict

FORMAT = 2

Status = Literal["finished", "converged", "stalled", "out_of_time", "diverged", "skipped", "failed"]
Task = Literal["classify", "regress", "problem"]
UNTRAINED = ("skipped", "failed")

# Each part that a run used, to its revision, its version or a hash of its source.
Code = dict[str, int | str]


class HistoryPoint(TypedDict):
    epoch: float
    cpu_seconds: float
    train_loss: float | None
    test_accuracy: float | None
    data_loss: NotRequired[float | None]
    test_rmse: NotRequired[float | None]


class Trial(TypedDict):
    values: dict[str, Any]
    score: float | None
    status: str


class Challenge(TypedDict):
    values: dict[str, Any]
    gain: float | None
    noise: float | None
    rows: int
    outcome: Literal["won", "lost", "withdrawn"]


class Search1(TypedDict):
    """A search's fields in format 1."""

    values: dict[str, Any]
    validation_accuracy: float | None
    trials: int
    cpu_seconds: float


class Search(Search1):
    metric: str
    validation_score: float | None
    scores: list[Trial] | None
    challenge: NotRequired[Challenge | None]


class SplitFacts(TypedDict):
    name: str
    text: str
    repeated_share: float | None
    n_validation: int
    n_test_groups: int | None
    fixed: bool


class CommonFields(TypedDict):
    """The fields that are the same in formats 1 and 2."""

    format: int
    key: str
    dataset: str
    loss: str | None
    optimizer: str | None
    seed: int
    status: Status
    reason: str | None
    test_accuracy: float | None
    majority_accuracy: float | None
    train_loss: float | None
    cpu_seconds: float | None
    wall_seconds: float | None
    epochs: float | None
    n_train: int | None
    n_test: int | None
    n_features: int | None
    n_classes: int | None
    n_parameters: int | None
    settings: dict[str, Any]
    chosen: dict[str, Any]
    history: list[HistoryPoint]
    data_fingerprint: str | None
    code_fingerprint: str
    versions: dict[str, str]
    cpu: str
    blas: str
    threads: int
    workers: int
    finished_at: str


class Record(CommonFields):
    trainer: str | None
    entrant: str
    task: Task
    given: dict[str, Any]
    metrics: dict[str, float | None]
    trivial: dict[str, float | None]
    confusion: list[list[float]] | None
    flaw: str | None
    split: SplitFacts | None
    search: Search | None
    clock_tick: float | None
    code: Code
    plugins: list[str]
    savable: bool
    migrated: bool


def is_done(record: Record | None) -> bool:
    """A failed run is tried again. So is a skipped one: this machine may have the memory."""
    return record is not None and record["status"] not in UNTRAINED


def is_trouble(record: Record) -> bool:
    """Whether the run makes its command exit with 1."""
    return record["status"] in ("diverged", "failed")


def title(run: Mapping[str, Any]) -> str:
    return f"{run['entrant']} on {run['dataset']}, seed {run['seed']}"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
