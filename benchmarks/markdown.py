"""The page of results: one part for each section, so that a section can be measured again alone."""

import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import lmbench
from benchmarks.job import Settings
from lmbench.runs.provenance import cpu_name
from lmbench.trainers.threads import blas_kernel

PACKAGES = (
    "numpy",
    "scipy",
    "torch",
    "torch-levenberg-marquardt",
    "jax",
    "nlls-gram",
    "scikit-learn",
)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"


def ratio(value: float) -> str:
    return f"{value:,.0f}×" if value >= 100 else f"{value:.3g}×"


def describe(settings: Settings) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items())


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def machine() -> str:
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    return (
        f"Measured on {cpu_name()} with {blas_kernel()}; Python {platform.python_version()}, "
        f"lmbench {lmbench.__version__}, {versions}."
    )


def write_section(path: Path, title: str, body: str) -> None:
    """Replace one section, or add it at the end. The rest of the page stays."""
    text = path.read_text("utf-8") if path.exists() else "# Speed"
    preamble, *parts = re.split(r"^## (.*)\n", text, flags=re.MULTILINE)
    bodies = dict(zip(parts[::2], parts[1::2], strict=True))
    bodies[title] = f"{body}\n\n<sub>{machine()}</sub>"
    sections = [f"## {name}\n\n{content.strip()}" for name, content in bodies.items()]
    path.write_text("\n\n".join([preamble.strip(), *sections]) + "\n", "utf-8")
