"""Loads a sweep's data, and finds out which of its runs are left to do."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from lmbench.data import Dataset, load_dataset
from lmbench.errors import DataUnavailable, InputError
from lmbench.results.manifest import AskedRun, Manifest
from lmbench.results.record import Record, is_done
from lmbench.runs import cost
from lmbench.runs.plugins import Plugin, activate, read_plugin
from lmbench.runs.provenance import identify
from lmbench.runs.spec import RunSpec, check_spec
from lmbench.sweeps.job import Job
from lmbench.sweeps.matrix import expand
from lmbench.sweeps.names import UnlistedSuite
from lmbench.sweeps.plan import Plan, preset_path, read_plan
from lmbench.sweeps.request import SweepRequest


@dataclass(frozen=True)
class Workload:
    manifest: Manifest
    jobs: list[Job]  # one for each distinct key
    datasets: list[Dataset]
    plugins: tuple[Plugin, ...]

    def left(self, records: Mapping[str, Record]) -> list[Job]:
        """The jobs without a result, each with its shared search if a finished run has that."""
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
    planned = expand(plan, request)
    sources = _Sources()
    jobs: dict[str, Job] = {}
    asked: dict[tuple[str, str | None], AskedRun] = {}
    for run in planned:
        spec, dataset = run.spec, None
        if not spec.is_problem:
            if (dataset := sources.load(spec)) is None:
                continue
            check_spec(spec, dataset)
        identity = identify(spec, dataset)
        jobs.setdefault(identity.key, Job(identity.key, spec, dataset, cost.seconds(spec, dataset)))
        asked[identity.key, run.label] = replace(identity, label=run.label)
    manifest = Manifest(
        name=plan.name,
        command=request.command,
        written_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        report={"paper": plan.paper_report, "targets": plan.targets},
        unavailable=sources.unavailable,
        runs=list(asked.values()),
    )
    return Workload(manifest, list(jobs.values()), list(sources.loaded.values()), plan.plugins)


def _plan(request: SweepRequest) -> Plan:
    if request.plan and request.preset:
        raise InputError("Give either a plan or a preset, not both.")
    plugins = tuple(read_plugin(path) for path in request.plugins)
    if path := preset_path(request.preset) if request.preset else request.plan:
        return read_plan(path, plugins)
    activate(plugins)
    return Plan(plugins=plugins)


class _Sources:
    """Loads each data set once, and remembers why one can't be had."""

    def __init__(self) -> None:
        self.loaded: dict[tuple[str, str | None], Dataset] = {}
        self.unavailable: dict[str, str] = {}

    def load(self, spec: RunSpec) -> Dataset | None:
        name = spec.dataset
        source = name, spec.settings["target"]
        if source not in self.loaded and name not in self.unavailable:
            try:
                if isinstance(name, UnlistedSuite):
                    raise name.error
                self.loaded[source] = load_dataset(*source)
            except DataUnavailable as error:
                self.unavailable[name] = str(error).removeprefix(f"{name}: ")
        return self.loaded.get(source)
