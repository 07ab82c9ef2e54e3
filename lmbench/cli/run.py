"""`lmbench run`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from lmbench.cli.options import asked_settings, shared_options
from lmbench.sweeps.request import DEFAULT_FOLDER


@click.command("run")
@click.option("--dataset", metavar="D", help="A name from `lmbench list`, a file, or openml:ID.")
@click.option(
    "--problem", metavar="P", help="line-fit, bowl or rosenbrock, in place of a data set."
)
@click.option("--loss", metavar="L", help="hinge, ce, opt1 ...; `lmbench list` shows all.")
@click.option("--opt", metavar="O", help="lm, sgd, cg, lbfgs, adam ...; `lmbench list` shows all.")
@click.option(
    "--seed", type=int, default=0, show_default=True, help="Fixes the split, weights and shuffling."
)
@shared_options
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default=DEFAULT_FOLDER,
    show_default=True,
    help="The record is added to DIR/runs.jsonl.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the record in place of the summary.")
def run_command(
    *,
    dataset: str | None,
    problem: str | None,
    loss: str | None,
    opt: str | None,
    seed: int,
    tune: bool,
    assignments: tuple[str, ...],
    plugins: tuple[Path, ...],
    out: Path,
    as_json: bool,
    **flags: Any,
) -> None:
    """Train one network with one loss and one optimizer."""
    from lmbench.cli.summary import print_summary
    from lmbench.runs.single import RunRequest, run_single
    from lmbench.sweeps.progress import is_trouble, plain_console

    request = RunRequest(
        dataset=dataset,
        problem=problem,
        loss=loss,
        optimizer=opt,
        seed=seed,
        tune=tune,
        settings=asked_settings(flags, assignments),
        plugins=plugins,
        out=out,
    )
    messages = plain_console(stderr=True)
    record = run_single(request, messages)
    if as_json:
        click.echo(json.dumps(record))
        if record["reason"]:
            messages.print(f"{record['status']}: {record['reason']}")
    else:
        print_summary(record, out, plain_console())
    sys.exit(1 if is_trouble(record) else 0)
