"""What it takes to reproduce a report: commands, machines and settings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from lmbench.options import value_text
from lmbench.report.analysis.arrange import Results
from lmbench.report.analysis.grouping import Cell, group_by, machine_of
from lmbench.report.render.commands import repeat_command
from lmbench.report.render.exhibit import BLANK, Exhibit, Grid, Item, Line
from lmbench.report.render.items import method_line, pinned
from lmbench.report.render.wording import join


def commands(results: Results) -> list[str]:
    if any(manifest.runs for manifest in results.tally.manifests):
        return list(dict.fromkeys(manifest.command for manifest in results.tally.manifests))
    return [repeat_command(run) for cell in results.cells for run in cell.runs]


def plans(results: Results) -> list[tuple[str, str]]:
    """Each plan's file name and text."""
    planned = ((m.plan_file or "plan", m.plan_text) for m in results.tally.manifests)
    return list(dict.fromkeys((name, text) for name, text in planned if text))


def machines_exhibit(results: Results) -> Exhibit:
    runs = {run["key"]: run for cell in results.cells for run in cell.trained}.values()
    counts = Counter(
        (*machine_of(run), join(map(" ".join, sorted(run["versions"].items()))), run["workers"])
        for run in runs
    )
    lines = [
        Line([*map(Item, texts), Item(str(workers), workers), Item(f"{n:,}", n)])
        for (*texts, workers), n in sorted(counts.items())
    ]
    header = ["CPU", "BLAS", "versions", "workers", "runs"]
    return Exhibit("machines", "Machines", [Grid(header, lines, keys=3)], [])


def settings_exhibit(results: Results) -> Exhibit:
    """For each data set, the settings that all its entrants share, and then each one's own."""
    grids = []
    for column, cells in results.columns.items():
        shared = _agreed([cell.settings for cell in cells])
        lines = [pinned("every entrant", [Item(_text(shared)), BLANK, BLANK])]
        lines += [_settings_line(cell, shared) for cell in cells]
        caption = f"Data {cells[0].data_fingerprint or 'built in'}"
        grids.append(Grid(["entrant", "asked for", "came to", "code"], lines, caption, column))
    note = "came to: what auto and searches chose, where all seeds agree."
    return Exhibit("settings", "Settings", grids, [], [note])


def _agreed(mappings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    pairs = (pair for mapping in mappings for pair in mapping.items())
    return {
        name: same[0][1]
        for name, same in group_by(pairs, lambda pair: pair[0]).items()
        if len(same) == len(mappings) and all(pair == same[0] for pair in same)
    }


def _settings_line(cell: Cell, shared: Mapping[str, Any]) -> Line:
    own = {name: value for name, value in cell.settings.items() if name not in shared}
    agreed = _agreed([run["chosen"] for run in cell.trained])
    chosen = {name: value for name, value in agreed.items() if cell.settings.get(name) != value}
    code = cell.runs[0]["code_fingerprint"][:8] if cell.runs else ""
    return method_line(cell.method, map(Item, (_text(own), _text(chosen), code)))


def _text(settings: Mapping[str, Any]) -> str:
    return " ".join(
        f"{k}={value_text(v)}" for k, v in sorted(settings.items()) if v not in (None, [])
    )
