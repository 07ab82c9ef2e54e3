"""The record of a run. docs/records.md describes each field."""

from datetime import UTC, datetime
from typing import Any, TypedDict

from lmbench.data import Dataset
from lmbench.runs.provenance import cpu_name, identify, versions
from lmbench.runs.spec import RunSpec
from lmbench.trainers.threads import blas_kernel

FORMAT = 1


class HistoryPoint(TypedDict):
    epoch: float
    cpu_seconds: float
    train_loss: float
    test_accuracy: float | None


class Search(TypedDict):
    values: dict[str, Any]
    validation_accuracy: float
    trials: int
    cpu_seconds: float


class Record(TypedDict):
    format: int
    key: str
    dataset: str
    loss: str | None
    optimizer: str
    seed: int
    status: str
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
    search: Search | None
    history: list[HistoryPoint]
    data_fingerprint: str | None
    code_fingerprint: str
    versions: dict[str, str]
    cpu: str
    blas: str
    threads: int
    workers: int
    finished_at: str


def unfinished(
    spec: RunSpec, dataset: Dataset | None, status: str, reason: str | None, workers: int = 1
) -> Record:
    """A record with no results in it."""
    identity = identify(spec, dataset)
    return Record(
        format=FORMAT,
        key=identity.key,
        dataset=spec.dataset,
        loss=spec.loss,
        optimizer=spec.optimizer,
        seed=spec.seed,
        status=status,
        reason=reason,
        test_accuracy=None,
        majority_accuracy=None,
        train_loss=None,
        cpu_seconds=None,
        wall_seconds=None,
        epochs=None,
        n_train=None,
        n_test=None,
        n_features=None,
        n_classes=None,
        n_parameters=None,
        settings=spec.settings,
        chosen={},
        search=None,
        history=[],
        data_fingerprint=identity.data_fingerprint,
        code_fingerprint=identity.code_fingerprint,
        versions=versions(),
        cpu=cpu_name(),
        blas=blas_kernel(),
        threads=spec.settings["threads"],
        workers=workers,
        finished_at=now(),
    )


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
