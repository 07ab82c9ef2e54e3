"""Checks the names in a plan or on the command line, and expands `all`, aliases and suites."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from lmbench.data import catalog, resolve_names
from lmbench.errors import DataUnavailable, InputError, unknown
from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs.spec import dataset_spelling
from lmbench.trainers import TRAINERS

ALL = "all"


def split_names(text: str, folder: Path = Path()) -> list[str]:
    """The names in `a, b`. A file's name may itself hold a comma."""
    if os.path.isfile(folder / text):  # noqa: PTH113 (Path.is_file raises on a long list of names)
        return [text]
    return [name.strip() for name in text.split(",") if name.strip()]


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _registered(kind: str, names: Iterable[str], registry: Mapping[str, object]) -> list[str]:
    found: list[str] = []
    for name in names:
        if name != ALL and name not in registry:
            raise unknown(kind, name, [*registry, ALL])
        found += registry if name == ALL else [name]
    return distinct(found)


def losses(names: Iterable[str]) -> list[str]:
    return _registered("loss", names, LOSSES)


def optimizers(names: Iterable[str]) -> list[str]:
    return _registered("optimizer", names, OPTIMIZERS)


def trainers(names: Iterable[str]) -> list[str]:
    return _registered("trainer", names, TRAINERS)


def problems(names: Iterable[str]) -> list[str]:
    return _registered("problem", names, PROBLEMS)


def pairs(names: Iterable[str]) -> list[tuple[str, str]]:
    found = []
    for name in names:
        loss, slash, optimizer = (part.strip() for part in name.partition("/"))
        if not slash:
            hint = f" {name} belongs under `trainers:`." if name in TRAINERS else ""
            raise InputError(
                f"Write a pair as LOSS/OPTIMIZER, such as hinge/lm, not {name!r}.{hint}"
            )
        found += [(a, b) for a in losses([loss]) for b in optimizers([optimizer])]
    return found


class Unresolved(str):
    """A name that leads to no data. It is reported, and the other data sets still run."""

    error: InputError | DataUnavailable


def subjects(names: Iterable[str], folder: Path = Path()) -> list[str]:
    """Data sets and problems. Files are looked for from `folder`."""
    found: list[str] = []
    for name in names:
        if name == ALL:
            found += catalog()
        elif name in PROBLEMS:
            found.append(name)
        else:
            found += _resolved(dataset_spelling(name, folder))
    return distinct(found)


def _resolved(name: str) -> list[str]:
    try:
        return resolve_names([name])
    except (InputError, DataUnavailable) as error:
        unresolved = Unresolved(name)
        unresolved.error = error
        return [unresolved]
