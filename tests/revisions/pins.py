"""The numbers that each probe gave under each revision of its parts."""

import json
import math
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.revisions.probes import numbers_of

FILE = Path(__file__).with_name("pins.jsonl")
# BLAS kernels round differently, by up to 1e-10 in float64 and 1e-7 in float32 on these runs.
TOLERANCE = {"float64": 1e-6, "float32": 1e-4}


def pin_of(name, record):
    numbers = json.loads(
        json.dumps(numbers_of(record)), parse_float=lambda x: float(f"{float(x):.9g}")
    )
    return {"probe": name, "code": record["code"], "numbers": numbers}


def read_pins(file=FILE):
    """The file's pins and all that git ever held in it, so that rewriting one doesn't undo it."""
    lines = file.read_text("utf-8").splitlines() if file.exists() else []
    with suppress(FileNotFoundError):  # without git, the file is all that there is
        command = ["git", "log", "--patch", "--format=", "--no-color", "--", file.name]
        log = subprocess.run(command, cwd=file.parent, capture_output=True, encoding="utf-8").stdout
        lines += [line[1:] for line in log.splitlines() if line.startswith("+{")]
    return [json.loads(line) for line in dict.fromkeys(lines)]


def pins_for(new, pins):
    """Those of runs that a results folder would take for the new one."""
    return [pin for pin in pins if (pin["probe"], pin["code"]) == (new["probe"], new["code"])]


def differences(new, pins):
    """A number that only one side has is a new field or setting, which changes no result."""
    now = new["numbers"]
    tolerance = TOLERANCE[now.get("setting dtype", "float64")]
    return [
        f"{name}: {then} -> {now[name]}"
        for pin in pins_for(new, pins)
        for name, then in pin["numbers"].items()
        if name in now and not _agree(then, now[name], tolerance)
    ]


def _agree(a, b, tolerance):
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(_agree(*two, tolerance) for two in zip(a, b, strict=True))
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-12)
    return a == b


def revisions_of(pin):
    """Its built-in parts, without the versions of libraries and plug-ins."""
    return {part: revision for part, revision in pin["code"].items() if isinstance(revision, int)}
