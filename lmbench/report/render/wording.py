"""How numbers, budgets and lists read."""

import math
from collections.abc import Iterable, Mapping, Sequence

from lmbench.metrics import Metric
from lmbench.options import value_text
from lmbench.report.analysis.grouping import Allowance
from lmbench.report.analysis.scoring import is_relative

NO_INTERVAL = "one seed, no interval"


def join(parts: Iterable[str]) -> str:
    return ", ".join(filter(None, parts))


def listed(names: Iterable[str], most: int | None = None) -> str:
    shown = list(names)
    if most and len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most} more"]
    return f"{join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else shown[0]


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def gaps_text(gaps: Mapping[str, int]) -> str:
    return join(f"{n} {cause}" for cause, n in gaps.items())


def pattern_for(value: float, digits: int = 3) -> str:
    """A format that shows this many significant digits of the value."""
    power = math.floor(math.log10(abs(value))) if 0 < abs(value) < math.inf else digits - 1
    return f".{max(0, digits - 1 - power)}f" if -7 < power < 9 else f".{digits - 1}e"


def significant(value: float, digits: int = 3) -> str:
    return format(value, pattern_for(value, digits))


def plus_minus(mean: float, deviation: float | None, pattern: str) -> str:
    return format(mean, pattern) + ("" if deviation is None else f" ± {deviation:{pattern}}")


def unit(metric: Metric) -> float:
    """What a table multiplies a score by."""
    return 100 if metric.is_share else 1


def score_pattern(metric: Metric, score: float) -> str:
    """Without a % sign, and with trailing zeros, so that a column lines up."""
    return (
        pattern_for(score, 4) if metric.pattern.endswith("g") else metric.pattern.replace("%", "f")
    )


def score_text(metric: Metric, score: float) -> str:
    return format(unit(metric) * score, score_pattern(metric, score))


def score_words(metric: Metric, score: float) -> str:
    return score_text(metric, score) + "%" * metric.is_share


def heading(metric: Metric) -> str:
    return metric.title + ", %" * metric.is_share


def gap_text(metric: Metric, gap: float, like: float, sign: str = "") -> str:
    """A difference between scores of about the size of `like`."""
    return format(unit(metric) * gap, f"{sign}z{score_pattern(metric, like)}")


def gap_words(metric: Metric, gap: float, like: float) -> str:
    return gap_text(metric, abs(gap), like) + " points" * metric.is_share


def gain_text(metric: Metric, gain: float, sign: str = "+") -> str:
    """A mean gain over data sets, in the unit that `gain_unit` names."""
    return f"{100 * gain:{sign}z.1f}" if is_relative(metric) else gap_text(metric, gain, 1, sign)


def gain_unit(metric: Metric) -> str:
    if is_relative(metric):
        return "a reduction, in %"
    return "in points" if metric.is_share else "a plain difference"


def p_text(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def p_words(p: float) -> str:
    return f"p = {p:.3f}" if p >= 0.001 else "p < 0.001"


def times_text(ratio: float) -> str:
    return f"{significant(float(f'{ratio:.2g}'), 2)}×"


def cost_words(ratio: float) -> str:
    """The end of a sentence that compares two scores."""
    return (
        ", in the same time"
        if times_text(ratio) == "1.0×"
        else f", in {times_text(ratio)} the time"
    )


def luck_words(level: Sequence[str], won: int, most: int | None = None) -> str:
    """Of a leader that is level with some rivals, and clearly ahead of `won` others."""
    if level:
        rest = f"; it is clearly ahead of {count(won, 'other')}" if won else ""
        return f"That could be luck: it is level with {listed(level, most)}{rest}."
    if won > 1:
        return f"That is more than luck: it is clearly ahead of all {won} others."
    return "That is more than luck."


def standing_words(
    subject: str, ahead_of: Sequence[str], level_with: Sequence[str], behind: Sequence[str]
) -> str:
    groups = {"clearly ahead of": ahead_of, "level with": level_with, "clearly behind": behind}
    return (
        f"{subject} is {'; '.join(f'{how} {listed(who)}' for how, who in groups.items() if who)}."
    )


def budget_text(budget: Allowance) -> str:
    seconds, epochs = map(value_text, budget)
    limits = [f"{seconds} s"] if budget.seconds < math.inf else []
    if budget.epochs < math.inf:
        limits.append(f"{epochs} epoch{'' if budget.epochs == 1 else 's'}")
    return " or ".join(limits) or "training"


def rung_text(rung: int, rungs: int) -> str:
    if rungs == 1:
        return "each data set's own budget"
    return {1: "the smallest budget", rungs: "the largest budget"}.get(
        rung, f"budget {rung} of {rungs}"
    )
