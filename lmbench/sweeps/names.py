"""Checks the names in a plan or on the command line, and expands `all`, aliases and suites."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from lmbench.data import catalog, resolve_names
from lmbench.errors import DataUnavailable, InputError, unknown
from lmbench.model.losses import LOSSES
from lmbench.model.problems import PROBLEMS
from lmbench.optimizers import OPTIMIZERS

ALL = "all"


def registered(kind: str, names: Iterable[str], registry: Mapping[str, object]) -> list[str]:
    found: list[str] = []
    for name in names:
        if name != ALL and name not in registry:
            raise unknown(kind, name, [*registry, ALL])
        found += registry if name == ALL else [name]
    return list(dict.fromkeys(found))


def losses(names: Iterable[str]) -> list[str]:
    return registered("loss", names, LOSSES)


def optimizers(names: Iterable[str]) -> list[str]:
    return registered("optimizer", names, OPTIMIZERS)


def problems(names: Iterable[str]) -> list[str]:
    return registered("problem", names, PROBLEMS)


def pairs(names: Iterable[str]) -> list[tuple[str, str]]:
    found = []
    for name in names:
        loss, slash, optimizer = (part.strip() for part in name.partition("/"))
        if not slash:
            raise InputError(f"Write a pair as LOSS/OPTIMIZER, such as hinge/lm, not {name!r}.")
        found += [(a, b) for a in losses([loss]) for b in optimizers([optimizer])]
    return found


class UnlistedSuite(str):
    """Stands for a suite whose members can't be had, so that the other data sets still run."""

    error: DataUnavailable


def subjects(names: Iterable[str], folder: Path = Path()) -> list[str]:
    """Data sets and problems. Files are looked for from `folder`."""
    found: list[str] = []
    for name in names:
        if name == ALL:
            found += catalog()
        elif name in PROBLEMS:
            found.append(name)
        else:
            try:
                found += resolve_names([spelling(name, folder)])
            except DataUnavailable as error:
                suite = UnlistedSuite(name)
                suite.error = error
                found.append(suite)
    return list(dict.fromkeys(found))


def spelling(name: str, folder: Path = Path()) -> str:
    """One name for a file however it is typed: relative if it is below the working folder."""
    path = Path(os.path.abspath(folder / os.path.expanduser(name)))  # noqa: PTH100, PTH111
    if name in catalog() or not (path.suffix or os.path.isfile(path)):  # noqa: PTH113
        return name
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
