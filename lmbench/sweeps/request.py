"""A sweep as the command line and the Python API ask for it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lmbench.options import value_text
from lmbench.results import DEFAULT_FOLDER


@dataclass(frozen=True)
class SweepRequest:
    plan: Path | None = None
    preset: str | None = None
    datasets: Sequence[str] = ()
    losses: Sequence[str] = ()
    optimizers: Sequence[str] = ()
    trainers: Sequence[str] = ()
    seeds: int | None = None
    tune: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    plugins: Sequence[Path] = ()
    baseline: str | None = None
    rerun: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    out: Path | None = None

    @property
    def folder(self) -> Path:
        return self.out.expanduser() if self.out else DEFAULT_FOLDER / (self.preset or "")

    @property
    def command(self) -> str:
        """The command that asks for the same runs, wherever they are computed and stored."""
        words = ["lmbench", "sweep", *([str(self.plan)] if self.plan else [])]
        options = {
            "--preset": self.preset,
            "--dataset": ",".join(self.datasets),
            "--loss": ",".join(self.losses),
            "--opt": ",".join(self.optimizers),
            "--trainer": ",".join(self.trainers),
            "--seeds": self.seeds,
            "--baseline": self.baseline,
        }
        for option, value in options.items():
            words += [option, str(value)] if value else []
        words += ["--tune"] if self.tune else []
        for name, setting in self.settings.items():
            words += ["--set", f"{name}={value_text(setting)}"]
        for plugin in self.plugins:
            words += ["--plugin", str(plugin)]
        return shlex.join(words)
