"""Arrange the records that count as cells, by method and data set."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lmbench.metrics import METRICS, TASKS, Metric, metric_for
from lmbench.report.analysis.grouping import Cell, Machine, Method, group_by, machine_of
from lmbench.report.analysis.naming import named
from lmbench.results.manifest import AskedRun, Manifest
from lmbench.results.record import Record
from lmbench.results.tally import Series, Tally


@dataclass(frozen=True)
class Results:
    tally: Tally
    cells: list[Cell]  # in the order of a table's rows
    columns: dict[str, list[Cell]]  # the same cells by data set, in the order asked for
    metrics: list[Metric]  # the one to compare by, for each task that is here
    mixed: list[str]  # the libraries and parts of the code that the runs had in several versions

    def scored_by(self, metric: Metric) -> list[Cell]:
        """The cells of the metric's task."""
        return [c.under(metric) for c in self.cells if c.metric and c.metric.task == metric.task]

    @cached_property
    def machines(self) -> list[Machine]:
        return sorted({machine_of(run) for cell in self.cells for run in cell.trained})

    @property
    def is_paper(self) -> bool:
        return any(manifest.report.get("paper") for manifest in self.tally.manifests)

    def planned_targets(self, metric: Metric) -> dict[str, float]:
        """A plan states its targets in its own metric."""
        own = (m for m in self.tally.manifests if _metric_named(m.metric, metric.task) == metric)
        plans = (manifest.report.get("targets") or {} for manifest in own)
        return {dataset: target for plan in plans for dataset, target in plan.items()}

    @cached_property
    def left_out(self) -> dict[str, tuple[str, str]]:
        """Each data set that was asked for in vain: `unavailable` or `refused`, and why."""
        present = {cell.dataset for cell in self.cells}
        return {
            dataset: (state, reason)
            for manifest in self.tally.last_attempts
            for state, reasons in (
                ("unavailable", manifest.unavailable),
                ("refused", manifest.refused),
            )
            for dataset, reason in reasons.items()
            if dataset not in present
        }


def method_of(run: AskedRun) -> Method:
    return Method(run.entrant, run.loss, run.optimizer, run.label)


def arrange(tally: Tally, metric: str | None = None) -> Results:
    """`metric` holds for the data sets of its task; the others have the one last asked for."""
    tasks = [task for task in TASKS if any(one.asked.task == task for one in tally.series)]
    metrics = {task: _metric_of(task, metric, tally) for task in tasks}
    runs = sorted((run for one in tally.series for run in one.runs), key=lambda r: r["finished_at"])
    latest = {name: version for run in runs for name, version in run["versions"].items()}
    older = [_older(series, tally, latest) for series in tally.series]
    cells = [
        _cell(series, metrics.get(series.asked.task), bool(parts))
        for series, parts in zip(tally.series, older, strict=True)
    ]
    order = {name: place for place, name in enumerate(dict.fromkeys(c.dataset for c in cells))}
    cells = _on_one_machine(named(cells))
    by_dataset = sorted(cells, key=lambda cell: (order[cell.dataset], cell.column))
    columns = group_by(by_dataset, lambda cell: cell.column)
    return Results(tally, cells, columns, list(metrics.values()), sorted(set().union(*older)))


def last_sweep(tally: Tally, task: str) -> Manifest | None:
    asked = (m for m in reversed(tally.manifests) if any(run.task == task for run in m.runs))
    return next(asked, None)


def _metric_of(task: str, given: str | None, tally: Tally) -> Metric:
    if given and METRICS[given].task == task:
        return METRICS[given]
    if sweep := last_sweep(tally, task):
        return _metric_named(sweep.metric, task)
    runs = (run for one in tally.series for run in one.runs if run["task"] == task)
    newest = max(runs, key=lambda run: (run["finished_at"], run["key"]), default=None)
    return _metric_named(newest["settings"].get("metric") if newest else None, task)


def _metric_named(name: str | None, task: str) -> Metric:
    """A folder may name a metric that only another installation has."""
    return metric_for(name if name in METRICS else None, task)


def _older(series: Series, tally: Tally, latest: Mapping[str, str]) -> set[str]:
    libraries = (item for run in series.runs for item in run["versions"].items())
    parts = (part for run in series.runs[:1] for part in tally.older_parts(run))
    return {*parts, *(name for name, version in libraries if version != latest[name])}


def _cell(series: Series, metric: Metric | None, is_older: bool) -> Cell:
    asked = series.asked
    return Cell(
        dataset=asked.dataset,
        data_fingerprint=asked.data_fingerprint,
        column=asked.dataset,
        method=method_of(asked)._replace(label=series.label),
        metric=metric,
        settings=asked.settings,
        runs=series.runs,
        absent=series.absent,
        is_older=is_older,
    )


def _on_one_machine(cells: Sequence[Cell]) -> list[Cell]:
    """Give each data set the machine that ran most of it."""
    machines = {
        column: _commonest_machine([run for cell in group for run in cell.trained])
        for column, group in group_by(cells, lambda cell: cell.column).items()
    }
    return [_timed_on(cell, machines[cell.column]) for cell in cells]


def _commonest_machine(runs: Sequence[Record]) -> Machine | None:
    counts = Counter(map(machine_of, runs))
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _timed_on(cell: Cell, machine: Machine | None) -> Cell:
    """Under a time budget even the score depends on the machine, so others' runs can't count."""
    foreign = {
        run["seed"]: "on another machine"
        for run in cell.trained
        if cell.time_budget is not None and machine_of(run) != machine
    }
    runs = tuple(run for run in cell.runs if run["seed"] not in foreign)
    return replace(cell, machine=machine, runs=runs, absent={**cell.absent, **foreign})
