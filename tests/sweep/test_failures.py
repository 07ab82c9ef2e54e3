"""Real sweeps that are interrupted, killed or starved lose no finished run and repeat none."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.cli.commands import (
    LMBENCH,
    alive,
    invoke,
    no_worker_processes,
    records,
    started,
    wait_until,
)

RUNS = 8
# Bounded by CPU time, so that the sweep is still going when the test strikes, on any machine.
SWEEP = (
    f"sweep --dataset iris --loss hinge --opt sgd --seeds {RUNS} --jobs 2 "
    "--epochs unlimited --time-budget 0.1"
)
COMMAND = [*LMBENCH, *SWEEP.split()]


def workers_of(sweep):
    return [child for child in sweep.children() if "sweeps.process" in " ".join(child.cmdline())]


def assert_each_run_once():
    assert sorted(r["seed"] for r in records()) == list(range(RUNS))
    assert {r["status"] for r in records()} == {"out_of_time"}


@no_worker_processes()
def assert_resumes():
    before = records()
    assert 0 < len(before) < RUNS
    assert invoke(SWEEP).exit_code == 0
    assert records()[: len(before)] == before
    assert_each_run_once()


@pytest.mark.parametrize(
    ("send", "number", "exit_code"),
    [
        (os.killpg, signal.SIGINT, 130),  # a terminal sends Ctrl-C to the whole group
        (os.kill, signal.SIGTERM, 143),
        (os.kill, signal.SIGKILL, -9),
    ],
)
def test_a_stopped_sweep_leaves_no_worker_and_resumes(send, number, exit_code):
    with started(COMMAND) as sweep:
        wait_until(records)
        children = sweep.children(recursive=True)
        assert len(children) >= 2
        send(sweep.pid, number)
        _, messages = sweep.communicate(timeout=60)
        wait_until(lambda: not any(map(alive, children)))
    assert sweep.returncode == exit_code
    assert "Traceback" not in messages
    assert_resumes()


def test_ctrl_c_while_a_worker_starts_prints_no_traceback():
    with started(COMMAND) as sweep:
        wait_until(lambda: workers_of(sweep))
        time.sleep(0.03)  # far enough for Python to have taken over Ctrl-C
        os.killpg(sweep.pid, signal.SIGINT)
        _, messages = sweep.communicate(timeout=60)
    assert ("Stopped." in messages, "Traceback" in messages) == (True, False)
    # Interrupted in an import's exec(), `python -m` ends by the signal, which a shell shows as 130.
    assert sweep.returncode in (130, -signal.SIGINT)


def test_a_killed_workers_run_is_tried_again():
    with started(COMMAND) as sweep:
        wait_until(records)
        workers_of(sweep)[0].kill()
        _, messages = sweep.communicate(timeout=90)
    assert (sweep.returncode, "Traceback" in messages) == (0, False)
    assert_each_run_once()


def test_a_full_disk_keeps_even_the_run_that_did_not_fit():
    limit = 2**20
    Path("results").mkdir()
    Path("results/runs.jsonl").write_text(" " * (limit - 5000) + "\n")
    full = subprocess.run(
        COMMAND,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (full.returncode, "Traceback" in full.stderr) == (1, False)
    assert "Can't write to results/runs.jsonl" in full.stderr
    assert not Path("results/runs.jsonl").read_text().endswith("\n")  # a torn last line
    (spare,) = Path(os.environ["LMBENCH_CACHE_DIR"], "unsaved").iterdir()
    rescued = records(spare)
    assert_resumes()
    assert rescued
    assert all(record in records() for record in rescued)


def test_two_sweeps_in_one_folder_store_each_run_once():
    with started(COMMAND) as one, started(COMMAND) as other:
        one.communicate(timeout=90)
        other.communicate(timeout=90)
    assert (one.returncode, other.returncode) == (0, 0)
    assert_each_run_once()


@no_worker_processes()
def test_a_run_too_large_for_memory_is_skipped_and_stored_once():
    Path("plan.yaml").write_text(
        "datasets: iris\npairs: hinge/sgd\nseeds: 1\nsettings: {epochs: 1}\n"
        "grid: {hidden: [[4], [900000, 900000]]}"
    )
    for _ in range(2):
        result = invoke("sweep plan.yaml")
        assert (result.exit_code, "memory" in result.stderr) == (0, True)
        assert sorted(r["status"] for r in records()) == ["finished", "skipped"]
