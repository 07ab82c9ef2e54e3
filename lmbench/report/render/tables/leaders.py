"""The table of each data set's leader, with the command that trains and saves it."""

from collections.abc import Sequence

from lmbench.report.analysis.contests import Contest
from lmbench.report.render import items, wording
from lmbench.report.render.commands import save_command
from lmbench.report.render.exhibit import BLANK, CsvRow, Exhibit, Grid, Item, Line

_NOTE = (
    "The leader has the best mean test score of those without a diverged or flawed run. Level: "
    "the gap to these entrants could be luck."
)


def model_of(contest: Contest) -> tuple[str, str] | None:
    """The name of the best sound entrant that can be saved, and the command for it."""
    sound = (c for c in contest.field if not (c.broken_seeds or contest.is_outsider(c)))
    commands = ((cell.method.unbudgeted.name, save_command(cell.completed[0])) for cell in sound)
    return next(((name, command) for name, command in commands if command), None)


def leaders_exhibit(contests: Sequence[Contest]) -> Exhibit | None:
    header = ["data set", "leader", "metric", "score", "trivial guess", "CPU seconds", "its lead"]
    models = [model[1] for contest in contests if (model := model_of(contest))]
    grids, rows = [Grid(header, list(map(_line, contests)))], list(map(_row, contests))
    return Exhibit("leaders", "Leaders", grids, rows, [_NOTE], commands=models) if rows else None


def _level(contest: Contest) -> list[str]:
    return [duel.rival.method.unbudgeted.name for duel in contest.duels if not duel.is_clear]


def _line(contest: Contest) -> Line:
    cell, metric = contest.leader, Item(wording.heading(contest.metric))
    trivial = items.trivial_item(contest.cells)
    if not cell:
        return Line([Item(contest.column), Item("none"), metric, BLANK, trivial, BLANK, BLANK])
    method, level = cell.method.unbudgeted, len(_level(contest))
    lead = "clear" if contest.has_winner else f"level with {level}" if level else "–"
    shown = [Item(contest.column), Item(method.name, method=method), metric, items.score_item(cell)]
    return Line([*shown, trivial, items.bare_time_item(cell), Item(lead)])


def _row(contest: Contest) -> CsvRow:
    cell, model = contest.leader, model_of(contest)
    return {
        "dataset": contest.column,
        "leader": cell and cell.method.unbudgeted.name,
        **items.budget_fields(contest.budget),
        "metric": contest.metric.name,
        "score_mean": cell and cell.score,
        "trivial_score": cell.trivial if cell else items.trivial_item(contest.cells).number,
        "cpu_seconds_mean": cell.seconds if cell and not cell.is_below_tick else None,
        "wins": contest.has_winner,
        "level_with": "; ".join(_level(contest)),
        "saved_entrant": model and model[0],
        "command": model and model[1],
    }
