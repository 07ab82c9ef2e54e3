"""What users wait for, beside a peer: `python benchmarks/waits.py [PART ...] [--scale 0.1]`.

Each side is a fresh process, timed by the wall clock. This script imports no numerical library,
because a child's peak memory starts from its parent's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
LMBENCH = ("-m", "lmbench")
PEER = HERE / "sklearn_jobs.py"
HINGE_LM = ("--loss", "hinge", "--opt", "lm")
# The peer's steps: its Jacobian and factorisation cost the same at every one.
FULL_BATCH_STEPS = {"iris": 50, "glass": 50, "vehicle": 10, "pendigits": 1}


class Outcome(NamedTuple):
    seconds: float
    megabytes: float
    accuracy: float | None
    step_seconds: float | None

    def __str__(self) -> str:
        score = "" if self.accuracy is None else f", {self.accuracy:.2%}"
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB{score}"


Comparison = tuple[str, Outcome, Outcome]  # what was done, by lmbench and by the peer


def python(*arguments: object, threads: int = 1) -> Outcome:
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    command, started = [sys.executable, *map(str, arguments)], perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | limits
        )
        with child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        seconds = perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read()}")
    record = json.loads(output) if output.startswith("{") else {}
    step = record["cpu_seconds"] / record["epochs"] if "cpu_seconds" in record else None
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Outcome(seconds, megabytes, record.get("test_accuracy"), step)


def scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))


def run(dataset: str, *options: object, threads: int = 1) -> Outcome:
    command = "run", "--json", "--dataset", dataset, "--threads", threads
    return python(*LMBENCH, *command, *options, threads=threads)


def made_up(n_rows: int, n_classes: int, scale: float) -> str:
    file = f"made-up-{n_classes}.parquet"
    python(PEER, "make", file, max(20 * n_classes, scaled(n_rows, scale)), n_classes)
    return file


def training(
    scale: float, data: str | tuple[int, int], hidden: str, epochs: int, threads: int = 1
) -> Iterator[Comparison]:
    dataset = data if isinstance(data, str) else made_up(*data, scale)
    split, epochs = "official" if dataset == "mnist" else 0.7, scaled(epochs, scale)
    python(PEER, "prepare", dataset, split)
    options = "--split", split, "--hidden", hidden, "--epochs", epochs
    ours = run(dataset, *HINGE_LM, *options, threads=threads)
    peer = python(PEER, "fit", hidden, epochs, threads=threads)
    yield f"{dataset}, hidden {hidden}, {epochs} epochs", ours, peer


def predicting(scale: float) -> Iterator[Comparison]:
    file = made_up(1_000_000, 10, scale)
    run(file, *HINGE_LM, "--epochs", 1, "--save", "saved.model")
    python(PEER, "prepare", file, 0.7)
    python(PEER, "fit", "50,35", 1)
    ours = python(*LMBENCH, "predict", "saved.model", file, "--out", "ours.csv")
    yield file, ours, python(PEER, "predict", file)


def full_batch_step(scale: float) -> Iterator[Comparison]:
    """Unlike the other parts' times, these are the CPU seconds of a mean step."""
    plugin = "--plugin", HERE / "peers" / "torch_lm_peers.py", "--trainer", "torch-lm-full"
    for dataset, steps in list(FULL_BATCH_STEPS.items())[: scaled(len(FULL_BATCH_STEPS), scale)]:
        ours = run(dataset, *HINGE_LM, "--batch-size", "full", "--epochs", scaled(50, scale))
        peer = run(dataset, *plugin, "--epochs", scaled(steps, scale))
        sides = (side._replace(seconds=side.step_seconds, accuracy=None) for side in (ours, peer))
        yield dataset, *sides


PARTS = {
    "start-up": partial(training, data="iris", hidden="50,35", epochs=50),
    "mnist": partial(training, data="mnist", hidden="200,70", epochs=50),
    "rows": partial(training, data=(1_000_000, 10), hidden="50,35", epochs=10),
    "classes": partial(training, data=(20_000, 100), hidden="200", epochs=50),
    "wide": partial(training, data="pendigits", hidden="512,512", epochs=50),
    "threads": partial(training, data="pendigits", hidden="512,512", epochs=50, threads=2),
    "predict": predicting,
    "step": full_batch_step,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="factor on the rows and epochs")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}")
    print("| part | job | lmbench | peer | speed | memory |\n|---|---|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run("iris", *HINGE_LM, "--epochs", 1)  # compiles the kernels, if they aren't cached
        for part in asked.parts or PARTS:
            for job, ours, peer in PARTS[part](asked.scale):
                speed, memory = peer.seconds / ours.seconds, ours.megabytes / peer.megabytes
                cells = part, job, ours, peer, f"{speed:.3g}×", f"{memory:.2f}×"
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
