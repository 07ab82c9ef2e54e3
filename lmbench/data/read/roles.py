"""The parts that the user and the catalog give to columns, by the columns' own names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from lmbench.data.dataset import Reading
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.columns import find_column
from lmbench.errors import InputError


@dataclass(frozen=True)
class Roles:
    target: tuple[str, ...]  # several if they are one-hot; none if nobody has named it
    task: str | None
    n_classes: int | None  # as the catalog states
    drop: tuple[str, ...]
    keep: tuple[str, ...]
    kinds: dict[str, Literal["numeric", "categorical"]]
    group: str | None
    time: str | None
    split: str | None


def settle_roles(names: Sequence[str], entry: CatalogEntry, reading: Reading) -> Roles:
    """An option overrides the catalog, and two options may not contradict each other."""

    def find(*wanted: str | None) -> tuple[str, ...]:
        return tuple(find_column(str(name), names) for name in wanted if name not in (None, ""))

    def one(wanted: str | None) -> str | None:
        return next(iter(find(wanted)), None)

    asked = {
        "--target": _targets(reading.target, names),
        "--drop": find(*_rejoined(reading.drop, names)),
        "--keep": find(*_rejoined(reading.keep, names)),
        "--group": find(reading.group),
    }
    for option, other in product(("--target", "--keep"), ("--drop", "--group")):
        if both := set(asked[option]) & set(asked[other]):
            raise InputError(f"Column {min(both)!r} is named in both {option} and {other}.")
    listed_target = _targets(entry.target, names)
    target = asked["--target"] or listed_target
    as_listed = listed_target in ((), target)  # what the catalog says of its target holds
    listed_task = entry.task or ("classify" if entry.classes else None)
    task = reading.task or (listed_task if as_listed else None)
    group, time = one(reading.group or entry.group), one(reading.time)
    if time and (reading.test or entry.test):
        raise InputError(f"Split either by the test file or by the time {time!r}, not both.")
    listed_drop = [name for name in find(*entry.drop) if name not in asked["--keep"]]
    kinds: dict[str, Literal["numeric", "categorical"]] = {}
    kinds.update(dict.fromkeys(find(*entry.numeric), "numeric"))
    kinds.update(dict.fromkeys(find(*entry.categorical), "categorical"))
    return Roles(
        target=target,
        task=task,
        n_classes=entry.classes if as_listed and task == "classify" else None,
        drop=tuple(dict.fromkeys([*listed_drop, *asked["--drop"]])),
        keep=(*asked["--keep"], *find(*entry.keep)),
        kinds=kinds,
        group=group,
        time=time,
        split=one(entry.split_column),
    )


def _rejoined(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    """An option's list is cut at its commas, and so is a name such as `weight, kg`."""
    given = {str(name).strip().casefold() for name in wanted}
    strays = given - {name.casefold() for name in names}
    cut = {name: {*map(str.strip, name.casefold().split(","))} for name in names if "," in name}
    whole = [name for name, parts in cut.items() if parts <= given and parts & strays]
    used = {part for name in whole for part in cut[name]}
    return [*whole, *(name for name in wanted if str(name).strip().casefold() not in used)]


def _targets(wanted: str | None, names: Sequence[str]) -> tuple[str, ...]:
    if wanted in (None, ""):
        return ()
    try:
        return (find_column(str(wanted), names),)
    except InputError:
        if "," not in str(wanted):
            raise
    return tuple(dict.fromkeys(find_column(name, names) for name in str(wanted).split(",")))
