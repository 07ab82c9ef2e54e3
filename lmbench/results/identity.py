"""What a run is known by: what was asked, its seed, its data and the code that computes it.

Only the settings that differ from their defaults count as asked, so that a new setting leaves
stored runs current. A default belongs to the code: to change one is to revise its part.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from lmbench.results.record import Code


class Question(NamedTuple):
    """What a run was asked to do, whatever its seed and the revision of its code."""

    dataset: str
    entrant: str
    given: str
    data_fingerprint: str | None


def question_of(run: Mapping[str, Any]) -> Question:
    given = json.dumps(run["given"], sort_keys=True)
    return Question(run["dataset"], run["entrant"], given, run["data_fingerprint"])


def with_key(run: Mapping[str, Any]) -> dict[str, Any]:
    """The run, with the `key` and the `code_fingerprint` that follow from its other fields."""
    code = digest(run["code"])
    return {**run, "key": digest([question_of(run), run["seed"], code]), "code_fingerprint": code}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def given_settings(settings: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that have no default, or another value."""
    return {n: value for n, value in settings.items() if n not in defaults or value != defaults[n]}


def parts_of(run: Mapping[str, Any], splitter: str | None) -> list[str]:
    """The parts of the code that a run's numbers pass through."""
    settings = run["settings"]
    if run["task"] == "problem":
        return [f"problem {run['dataset']}", f"optimizer {run['optimizer']}"]
    parts = ["preparation", f"splitter {splitter}"]
    if run["trainer"]:
        parts.append(f"trainer {run['trainer']}")
    else:
        parts += ["network", f"loss {run['loss']}", f"optimizer {run['optimizer']}"]
    if settings.get("multiclass", "joint") != "joint":
        parts.append("ensembles")
    if is_searched(settings):
        parts.append("search")
    return parts


def is_searched(settings: Mapping[str, Any]) -> bool:
    return bool(settings.get("trials")) or settings.get("l2") == "search"


def revised_parts(one: Code, other: Code) -> list[str]:
    """The parts that both runs used, but not in the same revision."""
    return [part for part, revision in one.items() if other.get(part, revision) != revision]
