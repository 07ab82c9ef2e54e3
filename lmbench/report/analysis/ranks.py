"""Who is best across the data sets of one task, at each budget."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from lmbench.metrics import Metric
from lmbench.report.analysis.grouping import OLDER, Allowance, Cell, Method, traits_of
from lmbench.report.analysis.rank_tests import Array, Test, friedman, least_p, ranks_of, wilcoxon
from lmbench.report.analysis.scoring import comparable, plain_gain
from lmbench.report.analysis.stats import ALPHA, DIGITS, estimate, geometric_mean, holm


class Showing(NamedTuple):
    """How one method did on one data set."""

    cell: Cell
    score: float
    seconds: float | None
    is_outsider: bool


class Margin(NamedTuple):
    """One method's gain over another: its mean and 95% interval, and on how many data sets."""

    mean: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int
    time_ratio: float | None  # the geometric mean of its time over the other's


class Pairing(NamedTuple):
    test: Test
    p_holm: float
    side: int  # 1 if the signed ranks favour the first of the two, and -1 if the second


@dataclass(frozen=True, eq=False)
class Ranking:
    metric: Metric
    budget: Allowance | None  # None if the data sets have budgets of their own
    rung: int  # from 1
    rungs: int
    columns: Sequence[str]
    showings: Mapping[Method, Sequence[Showing]]
    left_out: Sequence[str]  # methods and data sets that would leave holes
    baseline: Method | None

    @cached_property
    def merits(self) -> dict[Method, Array]:
        return {
            method: np.array([comparable(self.metric, one.score) for one in own])
            for method, own in self.showings.items()
        }

    @cached_property
    def _ranks(self) -> Array:
        return np.array([ranks_of(-row) for row in np.column_stack(list(self.merits.values()))])

    @cached_property
    def mean_ranks(self) -> dict[Method, float]:
        """The best first."""
        means = zip(self.showings, self._ranks.mean(axis=0).tolist(), strict=True)
        return dict(sorted(means, key=lambda item: (item[1], -fmean(self.merits[item[0]]))))

    @cached_property
    def friedman(self) -> Test:
        return friedman(self._ranks)

    def broken(self, method: Method) -> int:
        """On how many data sets it has a diverged or flawed run."""
        return sum(bool(one.cell.broken_seeds) for one in self.showings[method])

    def failed(self, method: Method) -> int:
        return sum(not one.cell.scores for one in self.showings[method])

    def overran(self, method: Method) -> int:
        return sum(one.cell.overran for one in self.showings[method])

    def is_outsider(self, method: Method) -> bool:
        return any(one.is_outsider for one in self.showings[method])

    def seconds(self, method: Method) -> float | None:
        return geometric_mean([one.seconds for one in self.showings[method] if one.seconds])

    def is_below_tick(self, method: Method) -> bool:
        """On any data set. Its mean time is then an upper bound."""
        return any(one.cell.is_below_tick for one in self.showings[method])

    def traits(self, method: Method) -> frozenset[str]:
        return traits_of(one.cell for one in self.showings[method]) & {OLDER}

    @cached_property
    def leader(self) -> Method | None:
        """The best of those that had the budget, and are sound on most data sets."""
        sound = (m for m in self.mean_ranks if 2 * self.broken(m) < len(self.columns))
        return next((method for method in sound if not self.is_outsider(method)), None)

    @property
    def reference(self) -> Method:
        return self.baseline or self.leader or next(iter(self.mean_ranks))

    def margin(self, method: Method, over: Method) -> Margin:
        gains = self.merits[method] - self.merits[over]
        signs, mean = np.sign(gains.round(DIGITS)), estimate(gains.tolist())
        both = zip(self.showings[method], self.showings[over], strict=True)
        timed = ((a, b) for a, b in both if not (a.cell.is_below_tick or b.cell.is_below_tick))
        ratios = [a.seconds / b.seconds for a, b in timed if a.seconds and b.seconds]
        middle, low, high = (plain_gain(self.metric, v) for v in (mean.mean, mean.low, mean.high))
        wins, ties, losses = (int((signs == sign).sum()) for sign in (1, 0, -1))
        return Margin(middle, low, high, wins, ties, losses, geometric_mean(ratios))

    def _family(self, pairs: Sequence[tuple[Method, Method]]) -> list[Pairing]:
        gains = [(self.merits[a] - self.merits[b]).round(DIGITS) for a, b in pairs]
        tests = list(map(wilcoxon, gains))
        sides = [int(np.sign(np.sign(own) @ ranks_of(abs(own)))) for own in gains]
        return list(map(Pairing, tests, holm([test.p for test in tests]), sides))

    @cached_property
    def pairings(self) -> dict[tuple[Method, Method], Pairing]:
        """Every two methods, the better ranked first, as one family of tests."""
        pairs = list(combinations(self.mean_ranks, 2))
        return dict(zip(pairs, self._family(pairs), strict=True))

    def pairing(self, first: Method, second: Method) -> Pairing:
        return self.pairings.get((first, second)) or self.pairings[second, first]

    def differ(self, first: Method, second: Method) -> bool:
        """Clearly, and as their mean ranks say. Of three or more, Friedman's test comes first."""
        some_do, pairing = (
            len(self.showings) == 2 or self.friedman.p < ALPHA,
            self.pairing(first, second),
        )
        return some_do and pairing.p_holm < ALPHA and pairing.side > 0

    @cached_property
    def against_reference(self) -> dict[Method, Pairing]:
        """A baseline was named beforehand, so its tests are a family of their own."""
        others = [method for method in self.mean_ranks if method != self.reference]
        if not self.baseline:
            return {method: self.pairing(self.reference, method) for method in others}
        return dict(zip(others, self._family([(self.baseline, m) for m in others]), strict=True))

    def datasets_needed(self, n_tests: int) -> int:
        """The fewest on which any test of such a family could come out clear."""
        return next(n for n in range(1, 100) if n_tests * least_p(n) < ALPHA)

    @property
    def can_decide(self) -> bool:
        """On fewer data sets, not even an entrant that always wins is clearly ahead."""
        return len(self.columns) >= self.datasets_needed(1)

    @cached_property
    def groups(self) -> list[range]:
        """The longest stretches of the order within which no two methods differ clearly."""
        order, groups, end = list(self.mean_ranks), [range(0)], 0
        for start in range(len(order)):
            while end < len(order) and not any(
                self.differ(m, order[end]) for m in order[start:end]
            ):
                end += 1
            if end > groups[-1].stop and end - start > 1:
                groups.append(range(start, end))
        return groups[1:]


def main_ranking(rankings: Sequence[Ranking]) -> Ranking:
    """The fullest and, of equal ones, that with the largest budget."""
    return max(reversed(rankings), key=lambda one: len(one.showings) * len(one.columns))


def shortfalls(rankings: Sequence[Ranking]) -> dict[Method, list[tuple[float, float]]]:
    """At each budget: the time, and the mean gap to each data set's best score of all."""
    main = main_ranking(rankings)
    stages = [one for one in rankings if one.columns == main.columns]
    best = np.max([merits for one in stages for merits in one.merits.values()], axis=0)
    curves: dict[Method, list[tuple[float, float]]] = {method: [] for method in main.showings}
    for one in stages:
        for method, merits in one.merits.items():
            times = [showing.seconds or math.inf for showing in one.showings[method]]
            if (seconds := geometric_mean(times)) and seconds < math.inf:
                gap = -plain_gain(one.metric, fmean((merits - best).tolist()))
                curves.setdefault(method, []).append((seconds, gap))
    return {method: list(dict.fromkeys(points)) for method, points in curves.items() if points}
