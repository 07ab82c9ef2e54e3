"""Fill the page's template. Jinja escapes every name, and the script sets text, never markup."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from lmbench.report.analysis.grouping import group_by
from lmbench.report.render.exhibit import Exhibit, Grid
from lmbench.report.render.page import origins
from lmbench.report.render.page.chart_data import chart_data, filter_keys
from lmbench.report.render.tables import leaders, ranks, scores
from lmbench.report.report import Report

# These stand with the overall answer. The other tables that span data sets have their own view.
OVERALL = ("paper-claims", "ranks", "speed", "fastest-rivals", "leaders", "test-problems")
# Reference material starts folded.
FOLDED = ("paper-evidence", "paper-table-1", "rank-tests", "tuning-cost", "settings")
# In characters of a printed table: across an A4 page, and the least that a column of text needs.
PAPER_WIDTH, TEXT_WIDTH = 108, 30


class DatasetView(NamedTuple):
    name: str
    sentences: Sequence[str]
    model: leaders.SavedModel | None
    scores: Sequence[Exhibit]  # above the charts
    exhibits: Sequence[Exhibit]


def to_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("lmbench.report.render.page", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": True}
    results, exhibits = report.results, list(report.exhibits.values())
    spanning = [e for e in exhibits if (e.csv_rows or e.name == "gaps") and not _by_dataset([e])]
    side_by_side = _by_dataset([scores.all_metrics_exhibit(list(report.contests.values()))])
    own = _by_dataset([*exhibits, origins.settings_exhibit(results)])
    models = leaders.saved_models(list(report.contests.values()))
    keys = [filter_keys(cell.method) for cell in results.cells]
    return environment.get_template("page.html").render(
        report=report,
        title=next((m.name for m in reversed(results.tally.manifests) if m.name), None),
        runs=len({run["key"] for cell in results.cells for run in cell.runs}),
        diagrams=[
            (ranks.caption_of(one.ranking), one.ranking) for one in report.tasks if one.ranking
        ],
        groups_note=ranks.GROUPS_NOTE,
        overall=[exhibit for exhibit in spanning if exhibit.name in OVERALL],
        spanning=[exhibit for exhibit in spanning if exhibit.name not in OVERALL],
        views=[
            DatasetView(name, sentences, models.get(name), side_by_side.get(name, []), own[name])
            for name, sentences in report.answers.items()
        ],
        links={name: f"#data-{number}" for number, name in enumerate(report.answers, start=1)},
        folded=FOLDED,
        machines=origins.machines_exhibit(results),
        commands=origins.commands(results),
        plans=origins.plans(results),
        filters={name: list(dict.fromkeys(own[name] for own in keys)) for name in keys[0]},
        filter_keys=filter_keys,
        paper_parts=_paper_parts,
        charts=chart_data(report),
    )


def _by_dataset(exhibits: Iterable[Exhibit]) -> dict[str | None, list[Exhibit]]:
    """For each data set, the exhibits cut down to the grids that are about it alone."""
    parts: dict[str | None, list[Exhibit]] = {}
    for exhibit in exhibits:
        own = (grid for grid in exhibit.grids if grid.dataset is not None)
        for name, grids in group_by(own, lambda grid: grid.dataset).items():
            parts.setdefault(name, []).append(replace(exhibit, grids=grids))
    return parts


def _paper_parts(grid: Grid) -> list[list[int]] | None:
    """The columns of each table that a grid too wide for paper is printed as."""
    parts = grid.split(PAPER_WIDTH, partial(grid.width, most=TEXT_WIDTH))
    return parts if len(parts) > 1 else None
