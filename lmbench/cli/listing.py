"""`lmbench list`"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from lmbench.cli.options import plugin_option
from lmbench.options import Option, value_text


@click.command("list")
@plugin_option
def list_command(plugins: tuple[Path, ...]) -> None:
    """Show every name that the other commands take."""
    from lmbench.data.entries import catalog, on_request
    from lmbench.metrics import METRICS
    from lmbench.model.losses import LOSSES
    from lmbench.model.problems import PROBLEMS
    from lmbench.optimizers import OPTIMIZERS
    from lmbench.runs.plugins import activate, read_plugin
    from lmbench.runs.settings import SEARCH
    from lmbench.sweeps.plan import presets
    from lmbench.terminal import plain_console, printable
    from lmbench.trainers import TRAINERS

    activate([read_plugin(path) for path in plugins])
    definitions: list[tuple[str, Any]] = [*LOSSES.items(), *OPTIMIZERS.items(), *TRAINERS.items()]
    searches = {name: option for name, option in SEARCH.items() if name != "metric"}
    sections = {
        "Data sets (--dataset)": _data_lines(catalog()),
        "Tables that are used only when named (--dataset)": _data_lines(on_request()),
        "Losses (--loss)": _summaries(LOSSES),
        "Optimizers (--opt)": _summaries(OPTIMIZERS),
        "Trainers (--trainer)": _summaries(TRAINERS),
        "Metrics (--metric)": [(name, _metric_line(metric)) for name, metric in METRICS.items()],
        "Problems (--problem)": _summaries(PROBLEMS),
        "Settings (--set NAME=VALUE)": _options(
            [*((name, one.options) for name, one in definitions), ("all", searches)]
        ),
    }
    page = click.HelpFormatter(max_width=100)
    for heading, rows in sections.items():
        with page.section(heading):
            page.write_dl([(printable(name), printable(text)) for name, text in rows])
    console = plain_console()
    console.print(page.getvalue())
    console.print("Presets (--preset). Copy one to start a plan of your own:")
    for name, path in presets().items():
        console.print(f"  {name:<6} {path}")  # never wrapped, so that it can be copied


def _data_lines(entries: Mapping[str, Any]) -> list[tuple[str, str]]:
    lines = []
    for name, entry in entries.items():
        sizes = {"rows": entry.rows, "features": entry.features, "classes": entry.classes}
        parts = [f"{size:,} {unit}" for unit, size in sizes.items() if size]
        lines.append((name, ", ".join([*parts, "bundled"] if entry.bundled else parts)))
    return lines


def _metric_line(metric: Any) -> str:
    direction = "higher" if metric.higher_is_better else "lower"
    return f"{metric.title}, for --task {metric.task}; {direction} is better"


def _summaries(registry: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(name, definition.summary) for name, definition in registry.items()]


def _options(offers: Iterable[tuple[str, Mapping[str, Option]]]) -> list[tuple[str, str]]:
    owners: dict[tuple[str, str], list[str]] = {}
    for owner, options in offers:
        for name, option in options.items():
            shown = name if option.default is None else f"{name}={value_text(option.default)}"
            owners.setdefault((shown, option.help), []).append(owner)
    return sorted((name, f"{text} ({', '.join(who)})") for (name, text), who in owners.items())
