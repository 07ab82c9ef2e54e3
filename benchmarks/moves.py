"""The steps that tuning may take from one choice of settings to the next."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.job import Settings

# Settings that change what an epoch costs.
COSTLY = ("skip", "batch_size", "cg_steps", "loss", "optimizer")


@dataclass(frozen=True)
class Scale:
    """Multiply some settings together, either way, with no limit: there is no grid's edge."""

    factors: dict[str, float]

    def paths(self, settings: Settings) -> list[Iterator[Settings]]:
        return [self._path(settings, 1), self._path(settings, -1)]

    def _path(self, settings: Settings, sign: int) -> Iterator[Settings]:
        while True:
            moved = {name: _times(settings[name], by**sign) for name, by in self.factors.items()}
            if not all(moved.values()):
                return
            yield (settings := {**settings, **moved})


@dataclass(frozen=True)
class Choose:
    name: str
    values: tuple[str, ...]

    def paths(self, settings: Settings) -> list[Iterator[Settings]]:
        others = [value for value in self.values if value != settings[self.name]]
        return [iter([{**settings, self.name: value}]) for value in others]


Move = Scale | Choose


def _times(value: float, factor: float) -> float:
    return round(value * factor) if isinstance(value, int) else float(f"{value * factor:.3g}")
