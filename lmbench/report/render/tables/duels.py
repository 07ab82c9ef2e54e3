"""Tables of paired tests on each data set: against its leader, and against the baseline."""

from collections.abc import Sequence

from lmbench.report.analysis.contests import Contest, Duel, main_contest
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import Cell
from lmbench.report.render import fields, items, wording
from lmbench.report.render.exhibit import BLANK, CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.wording import count, join, listed

_SEEDS_ALONE = "seeds"
_NOTE = (
    "How far each entrant is behind the {}, paired by seed. The 95% intervals allow for the "
    "limited number of rows, and each stands by itself. p is after Holm's correction; a gap is "
    "clear below 0.05. capped: where the one that trails has a few diverged or flawed runs, "
    "their gaps count as no wider than that of its worst sound run."
)

Family = tuple[Contest, Cell, Sequence[Duel]]


def differences_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    contests = (one for findings in tasks for own in findings.contests.values() for one in own)
    families = [(one, one.leader, one.duels) for one in contests if one.leader and one.duels]
    return _exhibit("paired-differences", "Paired differences", "leader", families, tasks)


def baseline_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    families = [(one, *own) for findings in tasks for one, own in findings.baseline_duels.items()]
    return _exhibit("baseline", "Against the baseline", "baseline", families, tasks)


def _exhibit(
    name: str, title: str, role: str, families: Sequence[Family], tasks: Sequence[Findings]
) -> Exhibit | None:
    if not families:
        return None
    main = {main_contest(own) for findings in tasks for own in findings.contests.values()}
    grids = [_grid(*family, role, family[0] not in main) for family in families]
    rows = [_row(contest, cell, duel, role) for contest, cell, duels in families for duel in duels]
    notes = [_NOTE.format(role)]
    if alone := {str(r["dataset"]): None for r in rows if r["interval_covers"] == _SEEDS_ALONE}:
        notes.append(
            f"On {listed(alone)}, all seeds share the test rows, and the interval covers seeds "
            "alone, not the choice of those rows."
        )
    return Exhibit(name, title, grids, rows, notes)


def covers(cell: Cell, duel: Duel) -> str:
    if not cell.has_fixed_split:
        return "splits and seeds"
    return _SEEDS_ALONE if duel.lead.sampling.row_variance is None else "test rows and seeds"


def covers_seeds_alone(cell: Cell, duels: Sequence[Duel]) -> bool:
    return any(covers(cell, duel) == _SEEDS_ALONE for duel in duels)


def _grid(contest: Contest, cell: Cell, duels: Sequence[Duel], role: str, is_detail: bool) -> Grid:
    metric, like = contest.metric, cell.score or 0
    lines = [_line(contest, cell, [BLANK, BLANK, BLANK, Item(role)])]
    for duel in duels:
        lead = duel.lead
        ends = (wording.gap_text(metric, end, like, "+") for end in (lead.low, lead.high))
        capped = f"{count(duel.capped, 'seed')} capped" if duel.capped else ""
        shown = [
            Item(wording.gap_text(metric, lead.mean, like), lead.mean, capped),
            Item(" to ".join(ends) if lead.n > 1 else wording.NO_INTERVAL, lead.low),
            Item(wording.p_text(duel.p_holm), duel.p_holm),
            _outcome(contest, duel),
        ]
        lines.append(_line(contest, duel.rival, shown))
    budget = wording.budget_text(contest.budget)
    caption = f"{contest.column}, after {budget} ({items.trivial_words(contest.field)})"
    header = ["entrant", wording.heading(metric), "behind by", "95% interval", "p", "result"]
    return Grid(header, lines, caption, contest.column, is_detail=is_detail)


def _outcome(contest: Contest, duel: Duel) -> Item:
    outside = "no time budget" if contest.is_outsider(duel.rival) else ""
    if duel.is_clear:
        return Item("clearly behind" if duel.won else "clearly ahead", None, outside)
    needed = f"about {duel.seeds_needed}" if duel.seeds_needed else "no number of"
    advice = f"{needed} seeds would settle it" if duel.lead.n > 1 else ""
    return Item("level", None, join([advice, outside]))


def _line(contest: Contest, cell: Cell, rest: Sequence[Item]) -> Line:
    return items.method_line(cell.method.unbudgeted, [items.score_item(cell, contest), *rest])


def _row(contest: Contest, cell: Cell, duel: Duel, role: str) -> CsvRow:
    lead = duel.lead
    return {
        **fields.method_fields(contest.column, duel.rival.method.unbudgeted, duel.rival.traits),
        **fields.budget_fields(contest.budget),
        role: cell.method.unbudgeted.name,
        f"{role}_lm_kind": fields.lm_kind(cell.traits),
        **({"leader_wins": contest.has_winner} if role == "leader" else {}),
        "seeds": lead.n,
        "behind_by": lead.mean,
        "low": lead.low,
        "high": lead.high,
        "p": lead.p,
        "p_holm": duel.p_holm,
        "interval_covers": covers(cell, duel),
        "metric": contest.metric.name,
        "seeds_capped": duel.capped,
        "seeds_needed": duel.seeds_needed,
    }
