"""Measure lmbench beside its peers, and write the results as Markdown.

NAMES are sections or, with --tune, entrants; all of them by default.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import click

from benchmarks.entrants import ENTRANTS, Entrant, Group
from benchmarks.job import MNIST
from benchmarks.markdown import describe, write_section
from benchmarks.sections import (
    epoch_cost,
    full_batch_step,
    long_run,
    other_tables,
    peak_share,
    scaling,
    time_to_accuracy,
)
from benchmarks.tables import FOLDER, HALVES
from benchmarks.tasks import TASKS
from benchmarks.tuned import save_tuned
from benchmarks.tuning import Tuner
from lmbench.errors import DataUnavailable, InputError, unknown

TITLES = {
    "time": "Time to accuracy",
    "step": "A full-batch LM step",
    "long": "MNIST after 50 epochs",
    "epoch": "An epoch of sgd and adam, and a step of lbfgs",
    "scaling": "Ten times the rows",
    "peak": "Share of the matrix-product peak",
    "development": "Other tables: the development half",
    "held-out": "Other tables: the held-out half",
}
TUNABLE = {one.name: one for one in (*ENTRANTS, long_run.PEER) if one.moves}
OWN = "own"  # stands for all of lmbench's tuned entrants


def _measurers(tables: Path) -> dict[str, Callable[[], str]]:
    return {
        "time": time_to_accuracy.measure,
        "step": full_batch_step.measure,
        "long": long_run.measure,
        "epoch": epoch_cost.measure,
        "scaling": scaling.measure,
        "peak": peak_share.measure,
        **{half: partial(other_tables.measure, tables / half) for half in HALVES},
    }


def _check_names(kind: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(kind, name, known)


def _measure(names: tuple[str, ...], tables: Path, out: Path) -> None:
    _check_names("section", names, list(TITLES))
    for half in HALVES.keys() & names:
        if not any((tables / half).glob("*.csv")):
            raise InputError(f"No tables in {tables / half}: run `python -m benchmarks.tables`.")
    for name in names:
        click.echo(TITLES[name], err=True)
        body = _measurers(tables)[name]()
        write_section(out, TITLES[name], body)
        click.echo(body + "\n")


def _tune(names: tuple[str, ...]) -> None:
    _check_names("entrant", names, [OWN, *TUNABLE])
    for entrant in TUNABLE.values():
        if entrant.name in names or (OWN in names and entrant.group is Group.OWN):
            _tune_entrant(entrant)


def _tune_entrant(entrant: Entrant) -> None:
    searches = {task.dataset: Tuner(entrant, task).tune for task in TASKS}
    for name, search in ({MNIST: long_run.tune} if entrant is long_run.PEER else searches).items():
        settings = search()
        save_tuned(entrant.name, name, settings)
        click.echo(f"{entrant.name} on {name}: {describe(settings)}")


@click.command(
    help=__doc__,
    epilog=f"Sections: {', '.join(TITLES)}.\n\nEntrants: {', '.join(TUNABLE)}; "
    f"'{OWN}' is all of lmbench's.",
)
@click.argument("names", nargs=-1)
@click.option("--tune", is_flag=True, help="Choose settings on validation rows, for tuned.json.")
@click.option(
    "--tables",
    type=click.Path(file_okay=False, path_type=Path),
    default=FOLDER,
    help="The folder that `python -m benchmarks.tables` wrote.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default=Path(__file__).parents[1] / "docs" / "speed.md",
    help="The file whose sections are replaced; docs/speed.md by default.",
)
def main(names: tuple[str, ...], tune: bool, tables: Path, out: Path) -> None:
    try:
        if tune:
            _tune(names or tuple(TUNABLE))
        else:
            _measure(names or tuple(TITLES), tables, out)
    except InputError as error:
        raise click.UsageError(str(error)) from None
    except DataUnavailable as error:
        raise click.ClickException(str(error)) from None


main(prog_name="python -m benchmarks")
