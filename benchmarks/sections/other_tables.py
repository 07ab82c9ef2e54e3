"""Default hinge + LM against scikit-learn's default Adam, on tables outside the catalog."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.job import Outcome, dataset, over_seeds
from benchmarks.markdown import duration, percent, table, verdict
from benchmarks.trainers import own, scikit
from lmbench.runs.settings import DEFAULT_EPOCHS

SCIKIT_EPOCHS = 200  # its default limit
LARGE_ROWS = 5000
MOST_POINTS_BEHIND = 1


@dataclass(frozen=True)
class Comparison:
    path: Path
    n_seeds: int
    ours: Outcome
    peer: Outcome

    @property
    def points_ahead(self) -> float:
        return 100 * (self.ours.accuracy - self.peer.accuracy)


def measure(folder: Path) -> str:
    comparisons = [_compare(path) for path in sorted(folder.glob("*.csv"))]
    mean = fmean(comparison.points_ahead for comparison in comparisons)
    header = ["table", "rows", "classes", "seeds", "hinge + LM", "time", "scikit-learn", "time"]
    header += ["points ahead", "within one point"]
    return (
        f"Both at their defaults, on the same network. Hinge + LM is {mean:+.2f} points ahead on "
        f"average; the goal is to be ahead: {verdict(mean > 0)}.\n\n"
        + table(header, map(_row, comparisons))
    )


def _compare(path: Path) -> Comparison:
    name = str(path)
    n_seeds = 3 if dataset(name).n_rows > LARGE_ROWS else 10
    ours = over_seeds(own.train, name, own.HINGE_LM, DEFAULT_EPOCHS, n_seeds)
    peer = over_seeds(scikit.train_as_shipped, name, {}, SCIKIT_EPOCHS, n_seeds)
    return Comparison(path, n_seeds, ours, peer)


def _row(comparison: Comparison) -> list[object]:
    data = dataset(str(comparison.path))
    ours, peer, ahead = comparison.ours, comparison.peer, comparison.points_ahead
    return [
        *(comparison.path.stem, f"{data.n_rows:,}", len(data.classes), comparison.n_seeds),
        *(percent(ours.accuracy), duration(ours.seconds)),
        *(percent(peer.accuracy), duration(peer.seconds)),
        *(f"{ahead:+.2f}", verdict(ahead >= -MOST_POINTS_BEHIND)),
    ]
