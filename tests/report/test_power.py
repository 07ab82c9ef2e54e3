"""How often the tests within a data set name a winner, by simulation.

Run `python -m tests.report.test_power` for the figures in docs/statistics.md.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import ndtri

from lmbench.metrics import METRICS
from lmbench.report.analysis.contests import find_contests
from lmbench.report.analysis.grouping import Cell, Method
from tests.report.synthetic import run

ROWS, TESTED = 1000, 300


class World(NamedTuple):
    """An entrant gets a row right if the row's hardness for it lies below its own threshold.

    Hardness has a part that all entrants share, a part that differs by entrant, and a part that
    differs by run. Each run also gets a little better or worse as a whole.
    """

    accuracies: list[float]
    shared: float = 0.7
    by_run: float = 0.15
    wobble: float = 0.03
    seeds: int = 5
    diverged: bool = False  # the last entrant, on one seed
    fixed: bool = False


@cache
def blank_run(fixed):
    return run(settings={"split": "official" if fixed else 0.7}, trivial={"accuracy": 0.2})


def simulated_contest(world, rng):
    k, own = len(world.accuracies), 1 - world.shared - world.by_run
    lasting = world.shared**0.5 * rng.normal(size=ROWS) + own**0.5 * rng.normal(size=(k, ROWS))
    thresholds = ndtri(world.accuracies)[:, None]
    records = [[] for _ in range(k)]
    for seed in range(world.seeds):
        tested = np.arange(TESTED) if world.fixed else rng.permutation(ROWS)[:TESTED]
        hardness = lasting[:, tested] + world.by_run**0.5 * rng.normal(size=(k, TESTED))
        scores = (hardness < thresholds + world.wobble * rng.normal(size=(k, 1))).mean(axis=1)
        for own_records, score in zip(records, scores.tolist(), strict=True):
            own_records.append(
                {**blank_run(world.fixed), "seed": seed, "metrics": {"accuracy": score}}
            )
    if world.diverged:
        records[-1][0]["status"] = "diverged"
    cells = [
        Cell("d", "d", "d", Method(str(n), "ce", "o"), METRICS["accuracy"], {}, tuple(own), {})
        for n, own in enumerate(records)
    ]
    return find_contests(cells)[0]


def share_won(world, repeats):
    rng = np.random.default_rng(0)
    return sum(simulated_contest(world, rng).has_winner for _ in range(repeats)) / repeats


UNRELATED = {"shared": 0, "by_run": 0, "wobble": 0}
EQUALS = {
    "2 equal entrants": World([0.8] * 2),
    "2 whose errors are unrelated": World([0.8] * 2, **UNRELATED),
    "2 that vary much by seed, 3 seeds": World([0.8] * 2, wobble=0.4, seeds=3),
    "the same on a fixed split": World([0.8] * 2, wobble=0.4, seeds=3, fixed=True),
    "2, one with a diverged seed": World([0.8] * 2, diverged=True),
    "2 equal and 4 poorer": World([0.8] * 2 + [0.6] * 4),
}
GAPS = {
    "80% against 70%": World([0.8, 0.7]),
    "the rival has a diverged seed": World([0.8, 0.7], diverged=True),
    "unrelated errors, and a diverged seed": World([0.8, 0.7], diverged=True, **UNRELATED),
    "60% against 50%, and a diverged seed": World([0.6, 0.5], diverged=True),
    "9 rivals at 70%, one with a diverged seed": World([0.8] + [0.7] * 9, diverged=True),
}


@pytest.mark.parametrize("name", EQUALS)
def test_a_false_winner_is_named_at_most_one_time_in_twenty(name):
    assert share_won(EQUALS[name], 500) <= 0.05


@pytest.mark.parametrize("name", GAPS)
def test_a_gap_of_ten_points_is_found_nineteen_times_in_twenty(name):
    assert share_won(GAPS[name], 300) >= 0.95


if __name__ == "__main__":
    for name, world in (EQUALS | GAPS).items():
        print(f"| {name} | {share_won(world, 5000):.1%} |")
