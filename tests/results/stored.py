"""Records and manifests for tests, without training."""

import shutil
from pathlib import Path

from lmbench.results.identity import with_key
from lmbench.results.manifest import Manifest, asked_run
from lmbench.results.store import read_records

# lmbench 0.1.0 wrote `results` there: a sweep of plan.yaml, one single run, and the report.
FORMAT_1 = Path(__file__).parent / "format1"
_MODEL = next(run for run in read_records(FORMAT_1 / "results") if run["entrant"] == "hinge/lm")


def copy_format_1():
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True)
    return Path("results")


def record(seed=0, **fields):
    return with_key({**_MODEL, "migrated": False, "seed": seed, **fields})


def revised(run, part, revision=2, **fields):
    return with_key({**run, "code": {**run["code"], part: revision}, **fields})


def manifest(records, label=None, command="lmbench sweep", **fields):
    runs = [asked_run(run, label) for run in records]
    usual = {"name": None, "written_at": "2030", "report": {}, "unavailable": {}}
    return Manifest(command=command, runs=runs, **usual | fields)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
