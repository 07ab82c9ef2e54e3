"""The list of runs that a sweep asked for, by which a report knows missing and stray ones."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmbench.errors import InputError
from lmbench.results.record import FORMAT
from lmbench.results.store import Store, check_format

MANIFESTS_FOLDER = "sweeps"


@dataclass(frozen=True)
class AskedRun:
    key: str
    dataset: str
    loss: str | None
    optimizer: str
    seed: int
    settings: dict[str, Any]
    label: str | None
    data_fingerprint: str | None
    code_fingerprint: str


@dataclass(frozen=True)
class Manifest:
    name: str | None
    command: str
    written_at: str  # ISO 8601, UTC
    report: dict[str, Any]  # the plan's `report:` mapping
    unavailable: dict[str, str]  # data set -> why it can't be had
    runs: list[AskedRun]


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write it whole or not at all, over any earlier one that asked for the same runs."""
    asked = sorted({(run.key, run.label or "") for run in manifest.runs})
    digest = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]
    path = folder / MANIFESTS_FOLDER / f"{digest}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"format": FORMAT, **vars(manifest)}, default=vars, allow_nan=False)
    with Store(folder).lock:
        draft = path.with_suffix(".draft")
        draft.write_text(text + "\n", encoding="utf-8")
        draft.replace(path)


def read_manifests(folder: Path) -> list[Manifest]:
    """The folder's sweeps, oldest first."""
    manifests = [_read(path) for path in sorted((folder / MANIFESTS_FOLDER).glob("*.json"))]
    return sorted(manifests, key=lambda manifest: manifest.written_at)


def _read(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged. Delete it and run its sweep again.") from error
    check_format(content, str(path))
    del content["format"]
    return Manifest(**{**content, "runs": [AskedRun(**run) for run in content["runs"]]})
