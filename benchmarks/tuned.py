"""tuned.json: the settings that tuning chose, by entrant and data set."""

import json
from pathlib import Path

from benchmarks.entrants import Entrant
from benchmarks.job import Settings
from lmbench.errors import InputError

PATH = Path(__file__).with_name("tuned.json")


def _read() -> dict[str, dict[str, Settings]]:
    return json.loads(PATH.read_text("utf-8"))


def tuned_settings(entrant: Entrant, dataset: str) -> Settings:
    if not entrant.moves:
        return entrant.starts[0]
    if settings := _read().get(entrant.name, {}).get(dataset):
        return settings
    raise InputError(f"{entrant.name} is not tuned on {dataset}: run with --tune {entrant.name}.")


def save_tuned(name: str, dataset: str, settings: Settings) -> None:
    tuned = _read()
    tuned.setdefault(name, {})[dataset] = settings
    PATH.write_text(json.dumps(tuned, indent=2, sort_keys=True) + "\n", "utf-8")
