"""Tables across data sets: mean ranks, and the tests between every two entrants."""

from collections.abc import Sequence

from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Method
from lmbench.report.analysis.ranks import Margin, Ranking
from lmbench.report.render import fields, items, wording
from lmbench.report.render.exhibit import BEHIND, BLANK, NOTHING, CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.wording import count, gain_text, join

_RANKS_NOTE = (
    "On each data set the best mean test score has rank 1. The next four columns are against the "
    "baseline or, without one, the leader. Gain: the mean lead over it. W/T/L: wins, ties and "
    "losses. p: Wilcoxon's test, after Holm's correction for the baseline's rivals, or else for "
    "every two entrants. CPU s: the geometric mean over data sets."
)
# What a row's remarks count, and what each means.
_LACKS = {
    "flawed": (Ranking.broken, "it has a flawed or diverged run there"),
    "failed": (Ranking.failed, "it failed or was skipped there, and ranks as the trivial guess"),
    "overran": (Ranking.overran, "its score there is interpolated back to the budget"),
}
GROUPS_NOTE = "A bar joins entrants that can't be told apart (Wilcoxon's test, Holm's correction)."
_TESTS_NOTE = (
    "p-values of Wilcoxon's signed-rank test over data sets, after Holm's correction for every "
    "two entrants. The entrants are numbered by mean rank."
)


def stage_text(ranking: Ranking) -> str:
    if ranking.budget:
        return f"after {wording.budget_text(ranking.budget)}"
    return f"at {wording.rung_text(ranking.rung, ranking.rungs)}"


def caption_of(ranking: Ranking) -> str:
    title, datasets = wording.capital(ranking.metric.title), count(len(ranking.columns), "data set")
    return f"{title} on {datasets}, {stage_text(ranking)}"


def _rankings(tasks: Sequence[Findings]) -> list[tuple[Findings, Ranking]]:
    """Each task's main one first, and then by falling budget."""
    return [
        (findings, ranking)
        for findings in tasks
        for ranking in sorted(findings.rankings, key=lambda r: (r is not findings.ranking, -r.rung))
    ]


def ranks_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    grids, rows, notes = [], [], []
    for findings, ranking in _rankings(tasks):
        margins = {m: ranking.margin(m, ranking.reference) for m in ranking.against_reference}
        header = ["entrant", "mean rank", "gain", "95% interval", "W/T/L", "p", "CPU s"]
        lines = [_line(ranking, method, margins.get(method)) for method in ranking.mean_ranks]
        caption = f"{caption_of(ranking)} (Friedman's {wording.p_words(ranking.friedman.p)})"
        grids.append(Grid(header, lines, caption, is_detail=ranking is not findings.ranking))
        rows += [_row(ranking, method, margins.get(method)) for method in ranking.mean_ranks]
        notes += [
            _RANKS_NOTE,
            f"The gain in {ranking.metric.title} is {wording.gain_unit(ranking.metric)}.",
            *(
                f"{n}: {why}."
                for n, (on, why) in _LACKS.items()
                if any(on(ranking, m) for m in ranking.showings)
            ),
        ]
        if ranking.left_out:
            notes.append(f"Left out, for want of scores to compare: {join(ranking.left_out)}.")
    return Exhibit("ranks", "Ranks across data sets", grids, rows, notes) if rows else None


def _line(ranking: Ranking, method: Method, margin: Margin | None) -> Line:
    metric, leader, rank = ranking.metric, ranking.leader, ranking.mean_ranks[method]
    remarks = [f"{name} on {n}" for name, (on, _) in _LACKS.items() if (n := on(ranking, method))]
    remarks.append("no time budget" * ranking.is_outsider(method))
    is_behind = leader and rank > ranking.mean_ranks[leader] and ranking.differ(leader, method)
    marks = ranking.traits(method) | ({BEHIND} if is_behind else set())
    shown = [Item(f"{rank:.2f}", rank, join(remarks), marks, method == leader)]
    if margin:
        p = ranking.against_reference[method].p_holm
        shown += [
            Item(gain_text(metric, margin.mean), margin.mean),
            Item(
                f"{gain_text(metric, margin.low)} to {gain_text(metric, margin.high)}", margin.low
            ),
            Item(f"{margin.wins}/{margin.ties}/{margin.losses}", margin.wins - margin.losses),
            Item(wording.p_text(p), p),
        ]
    else:
        role = "baseline" if ranking.baseline else "leader" if leader else "first"
        shown += [Item(role, 0), BLANK, BLANK, BLANK]
    seconds = ranking.seconds(method)
    bound = "<= " * ranking.is_below_tick(method)
    shown.append(Item(bound + wording.significant(seconds), seconds) if seconds else NOTHING)
    return items.method_line(method, shown)


def _stage_fields(ranking: Ranking) -> fields.Fields:
    return {
        "task": ranking.metric.task,
        "metric": ranking.metric.name,
        "rung": ranking.rung,
        **fields.budget_fields(ranking.budget),
        "datasets": len(ranking.columns),
    }


def _row(ranking: Ranking, method: Method, margin: Margin | None) -> CsvRow:
    pairing = ranking.against_reference.get(method)
    names = ("gain", "gain_low", "gain_high", "wins", "ties", "losses", "time_ratio")
    return {
        "entrant": method.name,
        "mean_rank": ranking.mean_ranks[method],
        "loss": method.loss,
        "optimizer": method.optimizer,
        "label": method.label,
        **_stage_fields(ranking),
        "is_leader": method == ranking.leader,
        "against": ranking.reference.name,
        **dict(zip(names, margin or [None] * len(names), strict=True)),
        "p": pairing and pairing.test.p,
        "p_holm": pairing and pairing.p_holm,
        "cpu_seconds_geometric_mean": None
        if ranking.is_below_tick(method)
        else ranking.seconds(method),
        "flawed_or_diverged_on": ranking.broken(method),
        "failed_on": ranking.failed(method),
        "overran_on": ranking.overran(method),
        "friedman_statistic": ranking.friedman.statistic,
        "friedman_p": ranking.friedman.p,
    }


def rank_tests_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    rows = [
        {
            "first": first.name,
            "second": second.name,
            **_stage_fields(ranking),
            "statistic": pairing.test.statistic,
            "p": pairing.test.p,
            "p_holm": pairing.p_holm,
            "clear": ranking.differ(first, second),
        }
        for _, ranking in _rankings(tasks)
        for (first, second), pairing in ranking.pairings.items()
    ]
    grids = [_tests_grid(findings, ranking) for findings, ranking in _rankings(tasks)]
    return (
        Exhibit("rank-tests", "Tests across data sets", grids, rows, [_TESTS_NOTE])
        if rows
        else None
    )


def _tests_grid(findings: Findings, ranking: Ranking) -> Grid:
    order, lines = list(ranking.mean_ranks), []
    for place, method in enumerate(order):
        above = [ranking.pairing(other, method).p_holm for other in order[:place]]
        shown = [*(Item(wording.p_text(p), p) for p in above), NOTHING]
        shown += [BLANK] * (len(order) - len(shown))
        name = Item(method.name, method=method)
        lines.append(Line([Item(str(place + 1), place + 1), name, *shown], method))
    header = ["", "entrant", *(str(place + 1) for place in range(len(order)))]
    is_detail = ranking is not findings.ranking
    return Grid(header, lines, caption_of(ranking), keys=2, is_detail=is_detail)
