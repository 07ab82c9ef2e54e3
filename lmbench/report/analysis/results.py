"""Read a results folder, and sort its records into cells, outdated runs and strays."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from lmbench.errors import InputError
from lmbench.report.analysis.cells import (
    UNTRAINED,
    Cell,
    Machine,
    Method,
    commonest_machine,
    group_by,
    machine_of,
)
from lmbench.report.analysis.naming import named
from lmbench.results.manifest import AskedRun, Manifest, read_manifests
from lmbench.results.record import Record
from lmbench.results.store import read_records

_Version = tuple[str | None, str]  # the fingerprints of data and code


@dataclass(frozen=True)
class Results:
    cells: list[Cell]  # in the order of a table's rows
    columns: dict[str, list[Cell]]  # the same cells by data set, in the order asked for
    strays: list[Record]  # no sweep asked for them
    manifests: list[Manifest]

    @property
    def machines(self) -> list[Machine]:
        return sorted({machine_of(run) for cell in self.cells for run in cell.trained})

    @property
    def is_paper(self) -> bool:
        return any(manifest.report.get("paper") for manifest in self.manifests)

    @property
    def planned_targets(self) -> dict[str, float]:
        plans = (manifest.report.get("targets") or {} for manifest in self.manifests)
        return {dataset: target for plan in plans for dataset, target in plan.items()}

    @property
    def unavailable(self) -> dict[str, str]:
        present = {cell.dataset for cell in self.cells}
        reasons = (item for manifest in self.manifests for item in manifest.unavailable.items())
        return {dataset: reason for dataset, reason in reasons if dataset not in present}


class _Job(NamedTuple):
    """What a run was asked to do, whatever its seed and the version of its data and code."""

    dataset: str
    loss: str
    optimizer: str
    settings: str


def _job(run: Mapping[str, Any]) -> _Job:
    settings = json.dumps(run["settings"], sort_keys=True)
    return _Job(run["dataset"], run["loss"] or "", run["optimizer"], settings)


@dataclass
class _Request:
    """All that was asked of one job. Only the newest version's keys count."""

    newest: AskedRun
    keys_by_version: dict[_Version, dict[int, str]] = field(default_factory=dict)
    seeds_by_label: dict[str | None, set[int]] = field(default_factory=dict)

    def add(self, run: AskedRun) -> None:
        self.newest = run
        self.keys_by_version.setdefault(_version(run), {})[run.seed] = run.key
        self.seeds_by_label.setdefault(run.label, set()).add(run.seed)

    @property
    def keys(self) -> dict[int, str]:
        return self.keys_by_version[_version(self.newest)]


def _version(run: AskedRun) -> _Version:
    return run.data_fingerprint, run.code_fingerprint


def load_results(folder: Path) -> Results:
    records = read_records(folder)
    if not records:
        raise InputError(
            f"There are no runs to report in {folder}. Name the folder that a run or a sweep "
            "wrote to: it holds runs.jsonl."
        )
    return sort_records(records, read_manifests(folder))


def sort_records(records: Iterable[Record], manifests: list[Manifest]) -> Results:
    by_key = {record["key"]: record for record in sorted(records, key=_precedence)}
    asked = [run for manifest in manifests for run in manifest.runs]
    requests = _requests(asked or map(_as_asked, sorted(by_key.values(), key=_age)))
    if not asked:
        requests = dict(sorted(requests.items()))

    counted = {key for request in requests.values() for key in request.keys.values()}
    left_over = group_by(
        (record for key, record in by_key.items() if key not in counted),
        lambda record: (_job(record), record["seed"]),
    )
    cells = [
        _cell(request, label, by_key, {seed for seed in seeds if (job, seed) in left_over})
        for job, request in requests.items()
        for label, seeds in request.seeds_by_label.items()
    ]
    strays = [
        record
        for (job, seed), group in sorted(left_over.items())
        if job not in requests or not any(seed in s for s in requests[job].seeds_by_label.values())
        for record in group
    ]
    order = list(dict.fromkeys(cell.dataset for cell in cells))
    cells = _on_one_machine(named(cells))
    by_dataset = sorted(cells, key=lambda cell: (order.index(cell.dataset), cell.column))
    return Results(cells, group_by(by_dataset, lambda cell: cell.column), strays, manifests)


def _precedence(record: Record) -> tuple[bool, bool, str, float, str]:
    """Of two records of one run the later counts, unless only the earlier one trained."""
    status = record["status"]
    ties = (record["cpu_seconds"] or 0.0, record["reason"] or "")
    return (status not in UNTRAINED, status != "failed", record["finished_at"], *ties)


def _age(record: Record) -> tuple[str, str]:
    return record["finished_at"], record["key"]


def _as_asked(record: Mapping[str, Any]) -> AskedRun:
    """In a folder of single runs, each record asked for itself."""
    names = AskedRun.__dataclass_fields__.keys() - {"label"}
    return AskedRun(label=None, **{name: record[name] for name in names})


def _requests(oldest_first: Iterable[AskedRun]) -> dict[_Job, _Request]:
    requests: dict[_Job, _Request] = {}
    for run in oldest_first:
        requests.setdefault(_job(vars(run)), _Request(run)).add(run)
    return requests


def _cell(
    request: _Request, label: str | None, by_key: Mapping[str, Record], outdated: set[int]
) -> Cell:
    runs, absent = [], {}
    for seed in sorted(request.seeds_by_label[label]):
        if (key := request.keys.get(seed, "")) in by_key:
            runs.append(by_key[key])
        else:
            absent[seed] = "outdated" if seed in outdated else "missing"
    asked = request.newest
    return Cell(
        dataset=asked.dataset,
        data_fingerprint=asked.data_fingerprint,
        column=asked.dataset,
        method=Method(asked.loss, asked.optimizer, label),
        settings=asked.settings,
        runs=tuple(runs),
        absent=absent,
    )


def _on_one_machine(cells: Sequence[Cell]) -> list[Cell]:
    """Give each data set the machine that ran most of it."""
    machines = {
        column: commonest_machine(run for cell in group for run in cell.runs)
        for column, group in group_by(cells, lambda cell: cell.column).items()
    }
    return [_timed_on(cell, machines[cell.column]) for cell in cells]


def _timed_on(cell: Cell, machine: Machine | None) -> Cell:
    """Under a time budget even the accuracy depends on the machine, so others' runs can't count."""
    foreign = {
        run["seed"]: "on another machine"
        for run in cell.trained
        if cell.time_budget is not None and machine_of(run) != machine
    }
    runs = tuple(run for run in cell.runs if run["seed"] not in foreign)
    return replace(cell, machine=machine, runs=runs, absent={**cell.absent, **foreign})
