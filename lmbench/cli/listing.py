"""`lmbench list`"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from lmbench.cli.options import plugin_option


@click.command("list")
@plugin_option
def list_command(plugins: tuple[Path, ...]) -> None:
    """Show data sets, losses, optimizers, settings and presets."""
    from lmbench.data import catalog
    from lmbench.model.losses import LOSSES
    from lmbench.model.problems import PROBLEMS
    from lmbench.optimizers import OPTIMIZERS
    from lmbench.runs.plugins import activate, read_plugin
    from lmbench.sweeps.plan import presets

    activate([read_plugin(path) for path in plugins])
    page = click.HelpFormatter(max_width=100)
    sections = {
        "Data sets (--dataset)": [(name, _data_line(entry)) for name, entry in catalog().items()],
        "Losses (--loss)": _summaries(LOSSES),
        "Optimizers (--opt)": _summaries(OPTIMIZERS),
        "Problems (--problem)": _summaries(PROBLEMS),
        "Settings (--set NAME=VALUE)": _options([*LOSSES.items(), *OPTIMIZERS.items()]),
    }
    for heading, rows in sections.items():
        with page.section(heading):
            page.write_dl(rows)
    click.echo(page.getvalue())
    click.echo("Presets (--preset). Copy one to start a plan of your own:")
    for name, path in presets().items():
        click.echo(f"  {name:<6} {path}")  # never wrapped, so that it can be copied


def _data_line(entry: Any) -> str:
    sizes = {"rows": entry.rows, "features": entry.features, "classes": entry.classes}
    parts = [f"{size:,} {unit}" for unit, size in sizes.items() if size]
    return ", ".join([*parts, "bundled"] if entry.bundled else parts)


def _summaries(registry: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(name, definition.summary) for name, definition in registry.items()]


def _options(definitions: Iterable[tuple[str, Any]]) -> list[tuple[str, str]]:
    from lmbench.cli.summary import value_text

    owners: dict[tuple[str, str], list[str]] = {}
    for owner, definition in definitions:
        for name, option in definition.options.items():
            owners.setdefault((f"{name}={value_text(option.default)}", option.help), []).append(
                owner
            )
    return sorted((name, f"{text} ({', '.join(who)})") for (name, text), who in owners.items())
