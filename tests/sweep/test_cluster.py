"""A real Dask scheduler and worker processes, on loopback, away from the sweep's files."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

import lmbench
from lmbench.runs.plugins import activate
from tests.cli.commands import (
    LMBENCH,
    invoke,
    no_worker_processes,
    numbers,
    records,
    started,
    wait_until,
    write_plugin,
)

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SWEEP = "sweep --dataset my.csv --loss mine --opt lm --epochs 2 --plugin my.py"
# Takes a while, and fails if another run of the same process is here at the same time.
ALONE = (
    "name = f'busy{os.getpid()}'; os.mkdir(name); __import__('time').sleep(0.03); os.rmdir(name)"
)


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        contact = folder / "scheduler.json"
        arguments = "scheduler", "--port", "0", "--scheduler-file", contact
        self.scheduler = self._start(*arguments, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0")
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, set_as_default=False))

    def add_workers(self, count, **environment):
        wanted = len(self.client.nthreads()) + count
        arguments = "worker", self.address, "--no-nanny", "--nthreads", "2"
        workers = [self._start(*arguments, **environment) for _ in range(count)]
        self.client.wait_for_workers(wanted, timeout=90)
        return workers

    def _start(self, program, *arguments, **environment):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *LOOPBACK]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = started(command, cwd=self.folder, env=os.environ | environment, **quiet)
        return self.stack.enter_context(process)


@pytest.fixture
def cluster(tmp_path):
    Path("my.csv").write_text("x,kind\n" + "".join(f"{i % 9}.5,{'ab'[i % 2]}\n" for i in range(50)))
    write_plugin("my.py", on_call=ALONE)
    with ExitStack() as stack:
        stack.callback(activate, [])
        yield Cluster(tmp_path, stack)


def test_a_sweep_survives_a_killed_worker_and_equals_a_local_one(cluster):
    victim, _ = cluster.add_workers(2)
    with started(
        [*LMBENCH, *SWEEP.split(), "--seeds", "12", "--scheduler", cluster.address]
    ) as sweep:
        wait_until(records)
        victim.kill()
        assert len(records()) < 12
        _, messages = sweep.communicate(timeout=90)
    assert (sweep.returncode, "Traceback" in messages) == (0, False), messages
    assert sorted(record["seed"] for record in records()) == list(range(12))
    with no_worker_processes():
        invoke(f"{SWEEP} --seeds 1 --out local")
    assert numbers(records("local")[0]) in map(numbers, records())


def test_only_the_run_that_crashes_or_takes_its_worker_down_fails(cluster):
    Path("plan.yaml").write_text(
        "datasets: my.csv\nsettings: {epochs: 1}\nplugins: my.py\n"
        "groups: [{pairs: mine/lm, seeds: 1}, {pairs: ce/lm, seeds: 6}]"
    )
    for misdeed, cause, workers in [
        ("os.abort()", "SIGABRT", 1),
        ("os.kill(os.getppid(), 9); os._exit(0)", "Dask workers died", 2),
    ]:
        write_plugin("my.py", on_call=misdeed)
        cluster.add_workers(workers)
        invoke(f"sweep plan.yaml --scheduler {cluster.address} --out {workers}")
        (failed,) = (run for run in records(str(workers)) if run["status"] == "failed")
        assert (failed["loss"], cause in failed["reason"]) == ("mine", True)
        assert len(records(str(workers))) == 7


def test_a_worker_with_other_code_is_refused_whenever_it_joins(cluster, tmp_path):
    copy = shutil.copytree(Path(lmbench.__file__).parent, tmp_path / "other" / "lmbench")
    with (copy / "runs" / "revisions.py").open("a") as file:
        file.write("\nREVISIONS.update({'optimizer gd': -1, 'network': -1})\n")
    command = f"{SWEEP} --scheduler {cluster.address}"
    with started([*LMBENCH, *command.split()]) as sweep:
        assert any("waiting" in line for line in sweep.stderr)
        cluster.add_workers(1, PYTHONPATH=str(copy.parent))
        assert "different code joined" in sweep.stderr.read()
        assert sweep.wait(timeout=60) == 2
    refused = invoke(command)
    (worker,) = cluster.client.nthreads()
    assert (refused.exit_code, f"Different code on {worker}" in refused.stderr) == (2, True)
    assert records() == []


def test_a_lost_scheduler_ends_the_sweep_and_keeps_its_finished_runs(cluster):
    cluster.add_workers(1)
    command = f"{SWEEP} --seeds 50 --scheduler {cluster.address}"
    with started([*LMBENCH, *command.split()]) as sweep:
        wait_until(records)
        cluster.client.close()
        cluster.scheduler.terminate()
        _, messages = sweep.communicate(timeout=90)
    assert (sweep.returncode, "Traceback" in messages) == (1, False), messages
    assert "Lost the scheduler" in messages
    assert {record["status"] for record in records()} == {"finished"}
