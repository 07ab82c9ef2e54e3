"""The plans ask for what their README says, and the micro-benchmarks run."""

import subprocess
import sys
from pathlib import Path

import pytest

from lmbench.runs.plugins import activate
from lmbench.sweeps.matrix import expand
from lmbench.sweeps.plan import preset_path
from lmbench.sweeps.planfile import read_plan
from lmbench.sweeps.request import SweepRequest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
PLANS = sorted(BENCHMARKS.glob("*.yaml"))


@pytest.fixture
def peers():
    for module in ("optax", "nlls_gram", "torch_levenberg_marquardt"):
        pytest.importorskip(module)
    yield
    activate([])


@pytest.mark.parametrize("path", PLANS, ids=lambda path: path.stem)
def test_a_plan_sets_default_lm_against_tuned_rivals_on_any_table(peers, path):
    matrix = expand(read_plan(path), SweepRequest(datasets=["vehicle"]))
    assert matrix.baseline in ("hinge/lm", "mse/lm")
    assert {planned.slot.subject for planned in matrix.runs} == {"vehicle"}
    assert {"defaults", "outside", "own"} <= {planned.label for planned in matrix.runs}
    for planned in matrix.runs:
        is_baseline = planned.slot.entrant == matrix.baseline
        assert bool(planned.spec.settings["trials"]) != is_baseline
        assert planned.spec.settings["time_budget"]


def test_the_two_plans_of_tables_share_out_the_suite(peers):
    large, small = (read_plan(BENCHMARKS / f"{size}-tables.yaml") for size in ("large", "small"))
    suite = read_plan(preset_path("tables")).top.subjects
    assert sorted(large.top.subjects + small.top.subjects) == sorted(suite)


def test_a_wait_is_measured_on_both_sides():
    command = [sys.executable, BENCHMARKS / "waits.py", "start-up"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    part, job, ours, peer, *_ = output.splitlines()[-1].strip("| ").split(" | ")
    assert (part, job) == ("start-up", "iris, hidden 50,35, 50 epochs")
    assert all(float(side.split()[-1].rstrip("%")) > 60 for side in (ours, peer))
