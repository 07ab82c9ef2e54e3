"""`lmbench report`"""

from pathlib import Path

import click

from lmbench.errors import InputError, unknown
from lmbench.sweeps.request import DEFAULT_FOLDER


@click.command("report")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=DEFAULT_FOLDER)
@click.option("--format", "formats", metavar="md,csv,tex,html", help="[default: all four]")
@click.option(
    "--target-accuracy",
    metavar="X",
    type=float,
    help="Between 0 and 1, for time to accuracy.  [default: from the plan or validation rows]",
)
def report_command(folder: Path, formats: str | None, target_accuracy: float | None) -> None:
    """Write tables, figures and a page from stored records.

    They go into DIR, which is `results` by default. Nothing is trained.
    """
    from lmbench.report import FORMATS, print_report, write_report
    from lmbench.sweeps.progress import plain_console

    chosen = [name.strip() for name in formats.split(",")] if formats else FORMATS
    for name in chosen:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    if target_accuracy is not None and not 0 < target_accuracy <= 1:
        raise InputError(
            f"--target-accuracy is between 0 and 1, such as 0.95, not {target_accuracy:g}."
        )
    print_report(write_report(folder, chosen, target_accuracy), plain_console())
