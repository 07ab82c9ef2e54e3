"""Ways for tests to call the command: in this process, or as a real one."""

import json
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
from click.testing import CliRunner

from lmbench.cli import main
from lmbench.sweeps import local, process, worker

LMBENCH = [sys.executable, "-m", "lmbench"]


def invoke(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


class _WorkerHere:
    turn = threading.Lock()

    def perform(self, order, dataset):
        with self.turn:
            return worker.perform(*pickle.loads(pickle.dumps((order, dataset))), lambda: None)

    def close(self):
        pass


@contextmanager
def no_worker_processes():
    """Sweeps make their runs in this process, which saves each worker's second of imports."""
    with (
        patch.object(local, "WorkerProcess", _WorkerHere),
        patch.object(process, "WorkerProcess", _WorkerHere),
    ):
        yield


def records(folder="results"):
    """The whole lines of runs.jsonl, read without the product's help."""
    path = Path(folder, "runs.jsonl")
    found = []
    for line in path.read_text().splitlines() if path.exists() else []:
        with suppress(ValueError):
            found.append(json.loads(line))
    return found


def numbers(record):
    """All that must repeat to the bit."""
    curve = [(p["epoch"], p["train_loss"], p["test_accuracy"]) for p in record["history"]]
    return record["key"], record["test_accuracy"], record["train_loss"], record["chosen"], curve


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return value


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def started(arguments, **options):
    """A process in a group of its own. It and its children end with the test."""
    # A test run in the background would pass on that it ignores Ctrl-C.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen(arguments, text=True, start_new_session=True, **pipes | options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    member.kill()


def call(command):
    """For commands that must not share this process, as with a plugin."""
    return subprocess.run([*LMBENCH, *command.split()], capture_output=True, text=True, timeout=120)


def write_plugin(path, margin=1.0, slope="minus_signs", on_call="pass"):
    """A plugin with the loss `mine`. `on_call` runs whenever it is computed in float32."""
    Path(path).write_text(f"""
import os
import numpy as np
from lmbench.model.losses import Residuals, SumOfSquares, by_class, register_loss

@register_loss("mine")
class Mine(SumOfSquares):
    def residuals(self, scores, labels):
        if scores.dtype == np.float32:  # training, not the check of derivatives
            {on_call}
        minus_signs = by_class(scores, labels, -1.0, 1.0)
        return Residuals(np.maximum({margin} + minus_signs * scores, 0), {slope})
""")
