"""A sweep as the command line and the Python API ask for it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_FOLDER = Path("results")


@dataclass(frozen=True)
class SweepRequest:
    plan: Path | None = None
    preset: str | None = None
    datasets: Sequence[str] = ()
    losses: Sequence[str] = ()
    optimizers: Sequence[str] = ()
    seeds: int | None = None
    tune: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    plugins: Sequence[Path] = ()
    jobs: int | None = None
    scheduler: str | None = None
    out: Path | None = None

    @property
    def folder(self) -> Path:
        return self.out or DEFAULT_FOLDER / (self.preset or "")

    @property
    def command(self) -> str:
        """The command that asks for the same runs, wherever they are computed and stored."""
        words = ["lmbench", "sweep", *([str(self.plan)] if self.plan else [])]
        options = {
            "--preset": self.preset,
            "--dataset": ",".join(self.datasets),
            "--loss": ",".join(self.losses),
            "--opt": ",".join(self.optimizers),
            "--seeds": self.seeds,
        }
        for option, value in options.items():
            words += [option, str(value)] if value else []
        words += ["--tune"] if self.tune else []
        for name, setting in self.settings.items():
            parts = setting if isinstance(setting, list | tuple) else [setting]
            words += ["--set", f"{name}={','.join(map(str, parts)) or 'none'}"]
        for plugin in self.plugins:
            words += ["--plugin", str(plugin)]
        return shlex.join(words)
