"""What it takes to reproduce a report: commands, machines and settings."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from lmbench.report.analysis.cells import Cell, group_by, machine_of
from lmbench.report.analysis.naming import setting_text
from lmbench.report.analysis.results import Results
from lmbench.report.render.entries import method_entry, method_line
from lmbench.report.render.table import Entry, Grid, Line, Table, join


def commands(results: Results) -> list[str]:
    if any(manifest.runs for manifest in results.manifests):
        return list(dict.fromkeys(manifest.command for manifest in results.manifests))
    return [_run_command(cell, run["seed"]) for cell in results.cells for run in cell.runs]


def _run_command(cell: Cell, seed: int) -> str:
    loss = cell.method.loss
    words = ["--dataset", cell.dataset, "--loss", loss] if loss else ["--problem", cell.dataset]
    words += ["--opt", cell.method.optimizer, "--seed", str(seed)]
    for name, value in sorted(cell.settings.items()):
        # A search space follows from the number of trials.
        if value is not None and not isinstance(value, dict):
            words += ["--set", f"{name}={setting_text(value)}"]
    return shlex.join(["lmbench", "run", *words])


def machines_table(results: Results) -> Table:
    runs = {run["key"]: run for cell in results.cells for run in cell.trained}.values()
    counts = Counter(
        (*machine_of(run), join(map(" ".join, sorted(run["versions"].items()))), run["workers"])
        for run in runs
    )
    lines = [
        Line([*map(Entry, texts), Entry(str(workers), workers), Entry(f"{n:,}", n)])
        for (*texts, workers), n in sorted(counts.items())
    ]
    header = ["CPU", "BLAS", "versions", "workers", "runs"]
    return Table("machines", "Machines", [Grid(header, lines, keys=3)], [])


def settings_table(results: Results) -> Table:
    """For each data set, the settings that all its pairs share, and then each pair's own."""
    grids = []
    for column, cells in results.columns.items():
        shared = _shared(cells)
        lines = [Line([Entry("every pair"), Entry(_text(shared)), Entry(""), Entry("")])]
        lines += [_settings_line(cell, shared) for cell in cells]
        caption = f"{column}: data {cells[0].data_fingerprint or 'built in'}"
        grids.append(Grid(["pair", "asked for", "came to", "code"], lines, caption, column))
    note = "came to: what auto and searches chose, where all seeds agree."
    return Table("settings", "Settings", grids, [], [note])


def _shared(cells: Sequence[Cell]) -> dict[str, Any]:
    return _agreed([cell.settings for cell in cells])


def _agreed(mappings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    items = (item for mapping in mappings for item in mapping.items())
    return {
        name: same[0][1]
        for name, same in group_by(items, lambda item: item[0]).items()
        if len(same) == len(mappings) and all(item == same[0] for item in same)
    }


def _settings_line(cell: Cell, shared: Mapping[str, Any]) -> Line:
    own = {name: value for name, value in cell.settings.items() if name not in shared}
    agreed = _agreed([run["chosen"] for run in cell.trained])
    chosen = {name: value for name, value in agreed.items() if cell.settings.get(name) != value}
    code = cell.runs[0]["code_fingerprint"][:8] if cell.runs else ""
    shown = [
        method_entry(cell.method, cell.lm_kinds),
        *map(Entry, (_text(own), _text(chosen), code)),
    ]
    return method_line(cell.method, shown)


def _text(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{k}={setting_text(v)}" for k, v in sorted(settings.items()) if v is not None)
