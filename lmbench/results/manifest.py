"""The list of runs that a sweep asked for, by which a report knows missing and stray ones."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from lmbench.files import write_file
from lmbench.results.format1 import migrate_manifest
from lmbench.results.formats import ARCHIVES, format_of, naming_damage, read_json
from lmbench.results.identity import digest
from lmbench.results.record import FORMAT, Code, Task

MANIFESTS_FOLDER = "sweeps"
_NAMES = "[0-9a-f]" * 16 + ".json"  # the folder may be the user's too


@dataclass(frozen=True)
class AskedRun:
    """But for `label` and `rung`, these are fields of the run's record."""

    key: str
    dataset: str
    loss: str | None
    optimizer: str | None
    trainer: str | None
    entrant: str
    task: Task
    seed: int
    settings: dict[str, Any]
    given: dict[str, Any]
    data_fingerprint: str | None
    code_fingerprint: str
    code: Code
    label: str | None = None
    rung: float | None = None  # its budget over its data set's unit, on a self-scaling ladder


@dataclass(frozen=True)
class Manifest:
    name: str | None
    command: str
    written_at: str  # ISO 8601, UTC
    report: dict[str, Any]  # the plan's `report:` mapping
    unavailable: dict[str, str]  # data set -> why it can't be had
    runs: list[AskedRun]
    refused: dict[str, str] = field(default_factory=dict)  # data set -> what is wrong with it
    metric: str | None = None
    baseline: str | None = None
    plugins: list[str] = field(default_factory=list)  # their paths
    plan_file: str | None = None
    plan_text: str | None = None
    ladder_units: dict[str, float] = field(default_factory=dict)  # data fingerprint -> seconds


def asked_run(record: Mapping[str, Any], label: str | None = None) -> AskedRun:
    names = AskedRun.__dataclass_fields__.keys() - {"label", "rung"}
    return AskedRun(label=label, **{name: record[name] for name in names})


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write it over any earlier one that asked for the same runs."""
    asked = sorted({(run.key, run.label or "") for run in manifest.runs})
    path = folder / MANIFESTS_FOLDER / f"{digest(asked)}.json"
    if path.exists() or path.is_symlink():
        _read(path)  # refuses what is not a manifest
    text = json.dumps({"format": FORMAT, **vars(manifest)}, default=vars, allow_nan=False)
    write_file(path, text.encode() + b"\n")


def read_manifests(folder: Path) -> list[Manifest]:
    """The folder's sweeps, oldest first. A plain manifest replaces a compressed one."""
    paths = {
        path.name.removesuffix(suffix): path
        for suffix in (*ARCHIVES, "")
        for path in (folder / MANIFESTS_FOLDER).glob(_NAMES + suffix)
    }
    manifests = [_read(paths[name]) for name in sorted(paths)]
    return sorted(manifests, key=lambda manifest: manifest.written_at)


def _read(path: Path) -> Manifest:
    content = read_json(path)
    is_format_1 = format_of(content, str(path)) == 1
    with naming_damage(content, str(path)):
        return msgspec.convert(migrate_manifest(content) if is_format_1 else content, Manifest)
