"""The table of each data set's leader, with the command that trains and saves it."""

from collections.abc import Sequence
from typing import NamedTuple

from lmbench.report.analysis.contests import Contest
from lmbench.report.analysis.grouping import group_by
from lmbench.report.render import fields, items, wording
from lmbench.report.render.commands import model_name, save_command
from lmbench.report.render.exhibit import BLANK, CsvRow, Exhibit, Grid, Item, Line

_NOTE = (
    "The leader has the best mean test score of those without a diverged or flawed run. Level: "
    "the gap to these entrants could be luck."
)


class SavedModel(NamedTuple):
    entrant: str
    command: str


def saved_models(contests: Sequence[Contest]) -> dict[str, SavedModel]:
    """For each data set, its best sound entrant that can be saved. No two share a file."""
    models = {}
    for alike in group_by(contests, lambda one: model_name(one.cells[0].dataset).lower()).values():
        for contest in alike:
            data = contest.cells[0]
            name = model_name(data.dataset) + (
                f"-{data.data_fingerprint!s:.8}" if alike[1:] else ""
            )
            for cell in contest.candidates:
                if command := save_command(cell.completed[0], name, contest.metric.name):
                    models[contest.column] = SavedModel(cell.method.unbudgeted.name, command)
                    break
    return models


def leaders_exhibit(contests: Sequence[Contest]) -> Exhibit | None:
    if not contests:
        return None
    header = ["data set", "leader", "metric", "score", "trivial guess", "CPU s", "its lead"]
    grid, models = Grid(header, list(map(_line, contests))), saved_models(contests)
    rows = [_row(contest, models.get(contest.column)) for contest in contests]
    commands = [model.command for model in models.values()]
    notes = [_NOTE, *stand_ins(contests)]
    return Exhibit("leaders", "Leaders", [grid], rows, notes, commands=commands)


def stand_ins(contests: Sequence[Contest]) -> list[str]:
    """A sentence for each leader whose place in a command another entrant takes."""
    models = saved_models(contests)
    leaders = {one.column: one.leader.method.unbudgeted.name for one in contests if one.leader}
    passed_over = (leaders[c] for c in models if models[c].entrant != leaders[c])
    return [
        f"{name} can't be saved: where it leads, the command is for the best entrant that can."
        for name in dict.fromkeys(passed_over)
    ]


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


def _row(contest: Contest, model: SavedModel | None) -> CsvRow:
    cell = contest.leader
    return {
        "dataset": contest.column,
        "leader": cell and cell.method.unbudgeted.name,
        **fields.budget_fields(contest.budget),
        "metric": contest.metric.name,
        "score_mean": cell and cell.score,
        "trivial_score": cell.trivial if cell else items.trivial_item(contest.cells).number,
        "cpu_seconds_mean": cell.seconds if cell and not cell.is_below_tick else None,
        "wins": contest.has_winner,
        "level_with": "; ".join(_level(contest)),
        "saved_entrant": model and model.entrant,
        "command": model and model.command,
    }
