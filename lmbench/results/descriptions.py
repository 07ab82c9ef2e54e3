"""What was understood of each data set, stored once under its fingerprint."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lmbench.files import write_file
from lmbench.results.formats import format_of, read_json
from lmbench.results.record import FORMAT

DESCRIPTIONS_FOLDER = "descriptions"


def write_description(folder: Path, fingerprint: str, description: Mapping[str, Any]) -> None:
    path = _path(folder, fingerprint)
    if not os.path.lexists(path):
        text = json.dumps({"format": FORMAT, **description}, indent=1, allow_nan=False)
        write_file(path, text.encode() + b"\n")


def read_descriptions(folder: Path, fingerprints: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Format 1 stored none."""
    descriptions = {}
    for fingerprint in sorted(fingerprints):
        if (path := _path(folder, fingerprint)).is_file():
            descriptions[fingerprint] = content = read_json(path)
            format_of(content, str(path))
            del content["format"]
    return descriptions


def _path(folder: Path, fingerprint: str) -> Path:
    return folder / DESCRIPTIONS_FOLDER / f"{fingerprint}.json"
