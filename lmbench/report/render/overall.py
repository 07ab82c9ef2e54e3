"""The answer across the data sets of one task, in plain words."""

from collections.abc import Iterator

from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Method
from lmbench.report.analysis.ranks import Margin, Ranking
from lmbench.report.analysis.scoring import is_relative
from lmbench.report.analysis.stats import ALPHA, DIGITS
from lmbench.report.render import wording
from lmbench.report.render.tables.ranks import stage_text
from lmbench.report.render.wording import count, gain_text, listed, times_text

# Of those that are level, where that is everyone.
_MOST_NAMES = 4


def overall_answer(findings: Findings) -> list[str]:
    if not (ranking := findings.ranking):
        return []
    where = (
        f"By {ranking.metric.title} on {count(len(ranking.columns), 'data set')}, "
        f"{stage_text(ranking)},"
    )
    if not (leader := ranking.leader):
        return [f"{where} nobody leads: every entrant diverged or is flawed on half or more."]
    rank = ranking.mean_ranks[leader]
    trailing = _trailing(ranking)
    equals = [method.name for method in trailing if ranking.mean_ranks[method] == rank]
    verb = f"shares the lead with {listed(equals)}, at" if equals else "leads with"
    return [
        f"{where} {leader.name} {verb} a mean rank of {rank:.2f} among {len(ranking.showings)}.",
        *(_lead(findings, ranking, leader, trailing) if trailing else []),
        *_passed_over(ranking, leader),
        *_other_budgets(findings, ranking),
        *_against_baseline(findings, ranking),
    ]


def _trailing(ranking: Ranking) -> list[Method]:
    """The leader's rivals on this budget that don't rank better, in order."""
    if not (leader := ranking.leader):
        return []
    return [
        method
        for method, rank in ranking.mean_ranks.items()
        if method != leader
        and not ranking.is_outsider(method)
        and rank >= ranking.mean_ranks[leader]
    ]


def _level_and_beaten(ranking: Ranking) -> tuple[list[str], int]:
    """The names of those that are level with the leader, and how many are clearly behind."""
    leader, trailing = ranking.leader, _trailing(ranking)
    level = [one.name for one in trailing if leader and not ranking.differ(leader, one)]
    return level, len(trailing) - len(level)


def _margin_words(ranking: Ranking, margin: Margin, other: str) -> str:
    metric = ranking.metric
    size = gain_text(metric, abs(margin.mean), "")
    if not round(margin.mean, DIGITS):
        lead = f"is equal to {other}"
    elif is_relative(metric):
        lead = f"has {size}% {'less' if margin.mean >= 0 else 'more'} {metric.title} than {other}"
    else:
        side = "ahead of" if margin.mean >= 0 else "behind"
        lead = f"is {size}{' points' * metric.is_share} {side} {other}"
    interval = f"95% interval {gain_text(metric, margin.low)} to {gain_text(metric, margin.high)}; "
    counts = f"better on {margin.wins}, equal on {margin.ties}, worse on {margin.losses}"
    cost = wording.cost_words(margin.time_ratio) if margin.time_ratio else ""
    return f"{lead} on average ({interval if ranking.can_decide else ''}{counts}){cost}"


def _lead(
    findings: Findings, ranking: Ranking, leader: Method, trailing: list[Method]
) -> Iterator[str]:
    second, paces = trailing[0], findings.paces
    margin = _margin_words(ranking, ranking.margin(leader, second), f"the next, {second.name},")
    yield f"It {margin}."
    level, beaten = _level_and_beaten(ranking)
    if len(ranking.columns) < (needed := ranking.datasets_needed(len(ranking.pairings))):
        yield (
            f"That could be luck: it takes at least {needed} data sets to tell "
            f"{len(ranking.showings)} entrants apart."
        )
    elif not beaten and len(level) > _MOST_NAMES:
        yield f"That could be luck: it is level with all {len(level)} of its rivals."
    else:
        yield wording.luck_words(level, beaten)
    if (
        leader in paces
        and second in paces
        and (speed := paces[leader].speed_against(paces[second]))
    ):
        yield f"It meets the targets at {times_text(speed)} the speed of {second.name}."


def _passed_over(ranking: Ranking, leader: Method) -> Iterator[str]:
    if own := ranking.broken(leader):
        yield f"It has diverged or flawed runs on {count(own, 'data set')}."
    for method, rank in ranking.mean_ranks.items():
        if ranking.is_outsider(method):
            luck = "is more than luck" if ranking.differ(method, leader) else "could be luck"
            margin = _margin_words(ranking, ranking.margin(method, leader), leader.name)
            yield f"Without a time budget, {method.name} {margin}. That gap {luck}."
        elif rank < ranking.mean_ranks[leader]:
            broken = count(ranking.broken(method), "data set")
            yield f"{method.name} ranks better, but diverged or is flawed on {broken}."


def _other_budgets(findings: Findings, main: Ranking) -> Iterator[str]:
    others = [
        f"{one.leader.name} {stage_text(one)}"
        for one in findings.rankings
        if one.leader and one.leader != main.leader and main.leader in one.showings
    ]
    if others:
        yield f"The best mean rank is instead that of {listed(others)}."
    sharpest = max([main, *findings.rankings], key=lambda one: _level_and_beaten(one)[1])
    if sharpest is not main and sharpest.leader:
        level, beaten = _level_and_beaten(sharpest)
        yield (
            f"The entrants differ most {stage_text(sharpest)}: there {sharpest.leader.name} is "
            f"clearly ahead of {count(beaten, 'other')}"
            + (f", and level with {listed(level)}." if level else ".")
        )


def _against_baseline(findings: Findings, ranking: Ranking) -> Iterator[str]:
    if not (baseline := ranking.baseline):
        return
    sides = {
        method.name: pairing.side if pairing.p_holm < ALPHA else 0
        for method, pairing in ranking.against_reference.items()
    }
    ahead, level, behind = ([n for n in sides if sides[n] == side] for side in (1, 0, -1))
    subject = f"The baseline {baseline.name}"
    yield wording.standing_words(subject, ahead_of=ahead, level_with=level, behind=behind)
    if len(ranking.columns) < (needed := ranking.datasets_needed(len(sides))):
        yield f"It takes at least {needed} data sets to tell it from {count(len(sides), 'rival')}."
    fastest = findings.fastest_other
    if fastest and (speed := findings.paces[baseline].speed_against(fastest)):
        yield f"It meets the targets at {times_text(speed)} the speed of each one's fastest rival."
