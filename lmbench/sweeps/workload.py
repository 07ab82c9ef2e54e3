"""Loads a sweep's data, and turns what is planned into jobs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from lmbench.data import Dataset, Reading, load_dataset
from lmbench.errors import DataUnavailable, InputError
from lmbench.metrics import metric_for
from lmbench.results.manifest import AskedRun, Manifest, read_manifests
from lmbench.results.record import Record, is_done
from lmbench.runs import cost
from lmbench.runs.plugins import Plugin, activate, plugin_parts, read_plugin
from lmbench.runs.provenance import identify
from lmbench.runs.settings import reading_of
from lmbench.runs.spec import bind
from lmbench.sweeps import suiting
from lmbench.sweeps.job import Job
from lmbench.sweeps.ladder import measure_unit
from lmbench.sweeps.matrix import Matrix, PlannedRuns, expand
from lmbench.sweeps.plan import Plan, preset_path
from lmbench.sweeps.planfile import read_plan
from lmbench.sweeps.request import SweepRequest
from lmbench.sweeps.watchdog import Limits, limits_for


@dataclass(frozen=True)
class Workload:
    manifest: Manifest
    jobs: list[Job]  # one for each distinct key
    datasets: list[Dataset]
    plugins: tuple[Plugin, ...]
    notes: list[str]
    rerun: bool

    @property
    def left_out(self) -> dict[str, str]:
        """Each data set that was refused or can't be had, and why."""
        return self.manifest.refused | self.manifest.unavailable

    def left(self, records: Mapping[str, Record]) -> list[Job]:
        """The jobs without a result, each with its shared search if a finished run has that."""
        if self.rerun:
            return self.jobs
        searches = {
            job.spec.shared_search: records[job.key]["search"]
            for job in self.jobs
            if job.spec.shared_search and job.key in records and records[job.key]["search"]
        }
        return [
            replace(job, search=searches.get(job.spec.shared_search or ""))
            for job in self.jobs
            if not is_done(records.get(job.key))
        ]


def gather(request: SweepRequest) -> Workload:
    """Check everything that can be checked, cheapest first, before any training."""
    plan = _plan(request)
    matrix = expand(plan, request)
    gathered = _Gathering(request, matrix)
    if not (jobs := list(gathered.jobs.values())):
        raise _error_of_all(gathered.errors)
    _check_targets(plan.targets, jobs)
    manifest = Manifest(
        name=plan.name,
        command=request.command,
        written_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        report={"paper": plan.paper_report, "targets": plan.targets},
        unavailable=_reasons(gathered.errors, DataUnavailable),
        refused=_reasons(gathered.errors, InputError),
        runs=list(gathered.asked.values()),
        metric=matrix.metric,
        baseline=matrix.baseline,
        plugins=[plugin.path for plugin in plan.plugins],
        plan_file=request.preset or (str(request.plan) if request.plan else None),
        plan_text=plan.text,
        ladder_units=gathered.units,
    )
    datasets = list(dict.fromkeys(job.dataset for job in jobs if job.dataset))
    rerun = request.rerun or plan.rerun
    return Workload(manifest, jobs, datasets, plan.plugins, gathered.notes, rerun)


def _plan(request: SweepRequest) -> Plan:
    if request.plan and request.preset:
        raise InputError("Give either a plan or a preset, not both.")
    plugins = tuple(read_plugin(path) for path in request.plugins)
    if path := preset_path(request.preset) if request.preset else request.plan:
        return read_plan(path, plugins)
    activate(plugins)
    return Plan(plugins=plugins)


_DataError = InputError | DataUnavailable


class _Gathering:
    """What is wrong with one data set is noted, and leaves the others alone."""

    def __init__(self, request: SweepRequest, matrix: Matrix) -> None:
        self.errors: dict[str, _DataError] = {str(name): name.error for name in matrix.unresolved}
        self.jobs: dict[str, Job] = {}
        self.asked: dict[tuple[str, str | None], AskedRun] = {}
        self.units: dict[str, float] = {}
        self.notes: list[str] = []
        self._stored_units = {
            fingerprint: unit
            for manifest in reversed(read_manifests(request.folder))
            for fingerprint, unit in manifest.ladder_units.items()
        }
        self._plugged = plugin_parts().keys()
        by_data = self._loaded(matrix.runs)
        # A flag that suits no data set is a mistake. One that suits some is meant for those.
        is_mixed = self.errors or len({dataset.task for dataset in by_data if dataset}) > 1
        insisted = SweepRequest() if is_mixed else request
        for dataset, runs in by_data.items():
            for planned in self._suited(runs, dataset, insisted) if dataset else runs:
                try:
                    self._add(planned, dataset)
                except InputError as error:
                    self.errors.setdefault(planned.slot.subject, error)

    def _loaded(self, runs: list[PlannedRuns]) -> dict[Dataset | None, list[PlannedRuns]]:
        by_source: dict[tuple[str, Reading | None], list[PlannedRuns]] = defaultdict(list)
        for planned in runs:
            spec = planned.spec
            reading = None if spec.is_problem else reading_of(spec.settings)
            by_source[spec.dataset, reading].append(planned)
        by_data: dict[Dataset | None, list[PlannedRuns]] = defaultdict(list)
        for (name, reading), own in by_source.items():
            try:
                dataset = None if reading is None else load_dataset(name, reading)
            except (InputError, DataUnavailable) as error:
                self.errors.setdefault(name, error)
            else:
                by_data[dataset] += own
        return by_data

    def _suited(
        self, runs: list[PlannedRuns], dataset: Dataset, insisted: SweepRequest
    ) -> list[PlannedRuns]:
        """What doesn't suit but can't be mended is kept, for `bind` to refuse in its own words."""
        if suiting.lacks_a_loss(runs, dataset.task):
            if insisted.losses:
                return runs
            runs = suiting.with_default_losses(runs, dataset.task)
            losses = ", ".join(suiting.DEFAULT_LOSSES[dataset.task])
            self.notes.append(f"{dataset.name} is trained with {losses}, to suit its task.")
        return suiting.suited(runs, dataset.task, insisted.settings) or runs

    def _add(self, planned: PlannedRuns, dataset: Dataset | None) -> None:
        first = bind(planned.spec, dataset)
        if planned.rung and dataset:
            budget = float(f"{planned.rung * self._unit(dataset):.4g}")
            asked = {"epochs": "unlimited", **planned.asked, "time_budget": budget}
            first = bind(replace(planned, asked=asked).spec, dataset)
        for spec in (replace(first, seed=seed) for seed in range(planned.seeds)):
            run = replace(identify(spec, dataset), label=planned.label, rung=planned.rung)
            self.asked[run.key, run.label] = run
            limits = self._limits(run, dataset)
            self.jobs[run.key] = Job(run.key, spec, dataset, cost.seconds(spec, dataset), limits)

    def _unit(self, dataset: Dataset) -> float:
        """A folder keeps the first that was measured, so that resuming asks for the same runs."""
        name = dataset.fingerprint
        if name not in self.units:
            self.units[name] = self._stored_units.get(name) or measure_unit(dataset)
        return self.units[name]

    def _limits(self, run: AskedRun, dataset: Dataset | None) -> Limits | None:
        """lmbench's own code is left to finish: one sound step of it may outlast any budget."""
        budget = run.settings["time_budget"]
        if budget and self._plugged & run.code.keys():
            return limits_for(budget, dataset.nbytes if dataset else 0)
        return None


def _reasons(errors: Mapping[str, _DataError], kind: type[Exception]) -> dict[str, str]:
    return {
        name: str(error).removeprefix(f"{name}: ")
        for name, error in errors.items()
        if isinstance(error, kind)
    }


def _error_of_all(errors: Mapping[str, _DataError]) -> _DataError:
    first, *others = errors.values()
    if not others:
        return first
    kind = InputError if _reasons(errors, InputError) else DataUnavailable
    reasons = [f"  {name}: {reason}" for name, reason in _reasons(errors, Exception).items()]
    return kind("\n".join(["None of this sweep's data sets can be used.", *reasons]))


def _check_targets(targets: Mapping[str, float], jobs: list[Job]) -> None:
    for spec in {job.spec.dataset: job.spec for job in jobs if job.dataset}.values():
        metric, target = metric_for(spec.metric, spec.settings["task"]), targets.get(spec.dataset)
        if target is not None and metric.gain(target, metric.perfect) > 0:
            raise InputError(
                f"The plan's target for {spec.dataset} is {target:g}, but the best {metric.title} "
                f"is {metric.perfect:g}."
            )
