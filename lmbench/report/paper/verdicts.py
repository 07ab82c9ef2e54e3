"""How evidence becomes a verdict: holds, doesn't hold, or undecided."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lmbench.report.analysis.contests import lead_of, sampling_of
from lmbench.report.analysis.grouping import Cell, mean_of, numbers
from lmbench.report.analysis.ladders import Ladder
from lmbench.report.analysis.stats import ALPHA, Estimate, Sampling, estimate, holm
from lmbench.report.render.wording import NO_INTERVAL, count, significant

HOLDS, FAILS, UNDECIDED = "holds", "doesn't hold", "undecided"
# A record keeps five digits of a time.
TIME_STEP = 1e-4


class Verdict(NamedTuple):
    outcome: str
    evidence: str
    cells: Sequence[Cell] = ()


NO_RUNS = Verdict(UNDECIDED, "the runs that it needs are not here")


def all_positive(effects: Sequence[Estimate]) -> str:
    """Holds if each effect is clearly above zero; fails if any one is clearly below."""
    clear = [p < ALPHA for p in holm([effect.p for effect in effects])]
    if any(sure and effect.mean < 0 for effect, sure in zip(effects, clear, strict=True)):
        return FAILS
    return HOLDS if all(clear) else UNDECIDED


def _judge(
    orders: Sequence[tuple[Cell, Cell]],
    effect_of: Callable[[Cell, Cell], Estimate | None],
    describe: Callable[[str, str, Estimate], str],
) -> Verdict:
    effects = [effect for order in orders if (effect := effect_of(*order))]
    if len(effects) < len(orders):
        return NO_RUNS
    evidence = (
        describe(first.method.entrant, second.method.entrant, effect)
        for (first, second), effect in zip(orders, effects, strict=True)
    )
    cells = [cell for order in orders for cell in order]
    return Verdict(all_positive(effects), "; ".join(evidence), cells)


def more_accurate(orders: Sequence[tuple[Cell, Cell]]) -> Verdict:
    """Is the first of each two cells the more accurate?"""
    return _judge(orders, lead_of, _lead_text)


def _lead_text(first: str, second: str, lead: Estimate) -> str:
    interval = f"{100 * lead.low:+.2f} to {100 * lead.high:+.2f}" if lead.n > 1 else NO_INTERVAL
    return f"{first} − {second}: {100 * lead.mean:+z.2f} points ({interval})"


def faster(orders: Sequence[tuple[Cell, Cell]]) -> Verdict:
    """Does the first of each two cells take less CPU time?"""
    return _judge(orders, _log_time_ratio, _ratio_text)


def _log_time_ratio(quick: Cell, slow: Cell) -> Estimate | None:
    first, second = (
        {run["seed"]: math.log(max(run["cpu_seconds"] or 0, cell.tick)) for run in cell.timed}
        for cell in (quick, slow)
    )
    seeds = sorted(first.keys() & second.keys())
    ratios = [second[seed] - first[seed] for seed in seeds]
    return estimate(ratios, Sampling(step=TIME_STEP)) if ratios else None


def _ratio_text(quick: str, slow: str, log_ratio: Estimate) -> str:
    ends = (f"{math.exp(end):.3g}" for end in (log_ratio.low, log_ratio.high))
    interval = " to ".join(ends) if log_ratio.n > 1 else NO_INTERVAL
    return f"{slow} takes {significant(math.exp(log_ratio.mean))}× the time of {quick} ({interval})"


class Reach(NamedTuple):
    """What it took to reach the target: as measured, and as far as the intervals allow."""

    measured: float
    earliest: float
    latest: float

    def text(self, unit: str) -> str:
        measured, earliest, latest = (f"{v:.3g}" if v < math.inf else "never" for v in self)
        amount = unit.format(measured) if self.measured < math.inf else measured
        return amount if earliest == latest else f"{amount} ({earliest} to {latest})"


def reach(ladder: Ladder, target: float, field: str) -> Reach:
    """In `epochs` or `cpu_seconds`. A rung may meet the target if its interval reaches it, and
    surely does if all of its interval does."""
    earliest = latest = math.inf
    for rung in reversed(ladder.points):
        accuracy = estimate(list(rung.scores.values()), sampling_of(rung))
        cost = _cost(rung, field)
        if ladder.meets(accuracy.high, target):
            earliest = max(cost.low, 0)
        if ladder.meets(accuracy.low, target):
            latest = cost.high
    first = ladder.first_to(target)
    return Reach(_cost(first, field).mean if first else math.inf, earliest, latest)


def _cost(rung: Cell, field: str) -> Estimate:
    if field == "epochs":
        epochs = rung.settings["epochs"]
        return Estimate(epochs, epochs, epochs, 0.0, len(rung.timed))
    if rung.is_below_tick:
        return Estimate(rung.tick, 0, rung.tick, 0.0, len(rung.timed))
    return estimate(numbers(rung.timed, field))


def sooner(first: Ladder, second: Ladder, target: float, field: str) -> Verdict:
    """Does the first ladder reach the target before the second?"""
    rungs = [*first.rungs, *second.rungs]
    if not all(rung.timed or rung.gaps["diverged"] for rung in rungs):
        return NO_RUNS
    ours, theirs = reach(first, target, field), reach(second, target, field)
    if ours.latest < theirs.earliest:
        outcome = HOLDS
    else:
        outcome = FAILS if theirs.latest <= ours.earliest else UNDECIDED
    unit = "at epoch {}" if field == "epochs" else "in {} s"
    evidence = (
        f"to {100 * target:g}%: {first.method.entrant} {ours.text(unit)}, "
        f"{second.method.entrant} {theirs.text(unit)}"
    )
    return Verdict(outcome, evidence, rungs)


def solves_sooner(first: Cell, second: Cell) -> Verdict:
    """Does the first solve a problem in fewer iterations and in less time?"""
    steps = [mean_of(cell.trained, "epochs") for cell in (first, second)]
    if steps[0] is None or steps[1] is None:
        return NO_RUNS
    solved = [all(run["status"] == "converged" for run in c.trained) for c in (first, second)]
    time = faster([(first, second)])
    counts = [
        f"{cell.method.entrant} {'converges in' if done else 'has not converged after'} "
        f"{count(round(n or 0), 'iteration')}"
        for cell, n, done in zip((first, second), steps, solved, strict=True)
    ]
    if not solved[0]:
        outcome = FAILS if solved[1] else UNDECIDED
    elif solved[1]:
        outcome = time.outcome if steps[0] < steps[1] else FAILS
    else:
        # The second's iterations and time are only lower bounds, so they can't refute anything.
        outcome = HOLDS if time.outcome == HOLDS or not second.completed else UNDECIDED
    evidence = [*counts, time.evidence] if time.cells else counts
    return Verdict(outcome, "; ".join(evidence), (first, second))
