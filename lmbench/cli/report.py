"""`lmbench report`"""

from pathlib import Path

import click

from lmbench.results import DEFAULT_FOLDER


@click.command("report")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=DEFAULT_FOLDER)
@click.option("--format", "formats", metavar="md,csv,tex,html", help="[default: all four]")
@click.option("--metric", metavar="M", help="What to compare by.  [default: the last sweep's]")
@click.option(
    "--baseline",
    metavar="ENTRANT",
    help="Test this one, such as hinge/lm, against each other.  [default: the last sweep's]",
)
@click.option(
    "--target-accuracy",
    metavar="X",
    type=float,
    help="Between 0 and 1, for time to a target.  [default: the plan's, or near the best score]",
)
@click.option(
    "--plugin",
    "plugins",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A Python file that defines a metric of these runs.",
)
def report_command(
    *,
    folder: Path,
    formats: str | None,
    metric: str | None,
    baseline: str | None,
    target_accuracy: float | None,
    plugins: tuple[Path, ...],
) -> None:
    """Write tables, figures and a page from stored records.

    They go into DIR, which is `results` by default. Nothing is trained.
    """
    from lmbench.report import FORMATS, PAGE, print_report, write_report
    from lmbench.terminal import plain_console

    if plugins:  # they need the numerical libraries, and a report doesn't
        from lmbench.runs.plugins import activate, read_plugin

        activate(map(read_plugin, plugins))
    chosen = [name.strip().lower() for name in formats.split(",")] if formats else FORMATS
    report = write_report(
        folder.expanduser(), chosen, target_accuracy, metric and metric.lower(), baseline
    )
    print_report(report, plain_console())
    if "html" in chosen:
        plain_console(stderr=True).print(f"The page is {folder / PAGE}")
