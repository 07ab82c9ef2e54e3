"""Plug-ins that exit, crash or hang fail alone, with their cause."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from lmbench import terminal
from lmbench.runs.plugins import activate
from lmbench.sweeps import dispatch, watchdog
from lmbench.sweeps.request import SweepRequest
from lmbench.sweeps.sweep import run_sweep
from lmbench.sweeps.watchdog import Limits, Watchdog
from tests.cli.commands import alive, started, wait_until

PLUGIN = """
import ctypes, os, subprocess, sys, time
from lmbench.plugin import FirstOrder, register_optimizer

@register_optimizer("unruly")
class Unruly(FirstOrder):
    def start(self):
        super().start()
        {}

    def direction(self, gradient):
        return gradient
"""


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setenv("LMBENCH_PATIENCE", "0.3")
    monkeypatch.setattr(watchdog, "POLL_SECONDS", 0.02)
    yield
    activate([])


def sweep(misdeed, seeds=1, rerun=False, **settings):
    Path("my.py").write_text(PLUGIN.format(misdeed))
    request = SweepRequest(
        datasets=["iris"],
        losses=["ce"],
        optimizers=["unruly"],
        seeds=seeds,
        settings={"epochs": 1, "time_budget": 0.001, **settings},
        plugins=[Path("my.py")],
        jobs=1,
        rerun=rerun,
    )
    return run_sweep(request, terminal.plain_console(stderr=True)).records


@pytest.mark.parametrize(
    ("misdeed", "cause"),
    [
        ("os._exit(3)", "exit code 3"),
        ("ctypes.string_at(0)", "SIGSEGV"),
        ("ctypes.PyDLL(None).pause()", "did nothing"),  # holds the interpreter's lock
        ("while True: pass", "computed for"),
    ],
)
def test_the_cause_is_named(misdeed, cause):
    (record,) = sweep(misdeed)
    assert (record["status"], cause in record["reason"]) == ("failed", True), record["reason"]


def test_a_hung_run_is_named_and_ended_with_its_children_and_the_next_runs(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "LOG_SECONDS", 0)
    monkeypatch.setattr(dispatch, "TICK_SECONDS", 0.05)
    hang = "subprocess.run('echo $$ > child; exec sleep 100', shell=True)"
    runs = sweep(f"os.path.exists('child') or {hang}", seeds=2)
    sound, hung = sorted(runs, key=lambda record: record["status"] == "failed")
    assert (hung["reason"].startswith("It hung"), sound["reason"]) == (True, None)
    assert f"Running ce/unruly on iris, seed {hung['seed']}" in capsys.readouterr().err
    child = int(Path("child").read_text())
    wait_until(lambda: not psutil.pid_exists(child) or not alive(psutil.Process(child)))


def test_a_rerun_that_fails_is_told_although_the_earlier_result_stays():
    misdeed = "os.path.exists('exit') and sys.exit(0)"
    assert sweep(misdeed)[0]["reason"] is None
    Path("exit").touch()
    (record,) = sweep(misdeed, rerun=True)
    assert (record["status"], "exit" in record["reason"].lower()) == ("failed", True)


def test_each_trial_has_its_own_allowance(monkeypatch):
    monkeypatch.setenv("LMBENCH_PATIENCE", "1")
    (record,) = sweep("time.sleep(0.2); print('noise'); os.write(1, b'noise')", trials=4)
    assert (record["reason"], record["search"]["trials"]) == (None, 4)


def test_a_process_that_is_kept_from_running_has_not_hung():
    sleeper = [sys.executable, "-c", "import time; time.sleep(100)"]
    with started(sleeper, stdout=subprocess.DEVNULL) as process:
        process.suspend()
        wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
        with Watchdog(process.pid, Limits(0, asleep=0.05, computing=50), process.kill) as watching:
            watching.new_fit()
            time.sleep(0.4)
            assert watching.verdict is None
            process.resume()
            assert process.wait(timeout=60) == -signal.SIGKILL
