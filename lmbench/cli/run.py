"""`lmbench run`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from lmbench.cli.options import asked_settings, shared_options
from lmbench.environment import quick_imports, use_thread_variables
from lmbench.results import DEFAULT_FOLDER


@click.command("run")
@click.option("--dataset", metavar="D", help="A name from `lmbench list`, a file, or openml:ID.")
@click.option("--problem", metavar="P", help="bowl, rosenbrock ..., in place of a data set.")
@click.option("--loss", metavar="L", help="hinge, ce, mse ...; `lmbench list` shows all.")
@click.option("--opt", metavar="O", help="lm, sgd, cg, lbfgs, adam ...; `lmbench list` shows all.")
@click.option(
    "--trainer", metavar="T", help="linear, boosting or sklearn-mlp, in place of --loss and --opt."
)
@click.option(
    "--seed", type=int, default=0, show_default=True, help="Fixes the split, weights and shuffling."
)
@shared_options
@click.option(
    "--save",
    metavar="MODEL",
    type=click.Path(path_type=Path),
    help="Write the trained model to this file, for `lmbench predict`.",
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default=DEFAULT_FOLDER,
    show_default=True,
    help="The record is added to DIR/runs.jsonl.",
)
@click.option(
    "--describe", is_flag=True, help="Print all that was understood of the data; train nothing."
)
@click.option("--json", "as_json", is_flag=True, help="Print the record in place of the summary.")
def run_command(
    *,
    dataset: str | None,
    problem: str | None,
    loss: str | None,
    opt: str | None,
    trainer: str | None,
    seed: int,
    tune: bool,
    assignments: tuple[str, ...],
    plugins: tuple[Path, ...],
    save: Path | None,
    out: Path,
    describe: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Train one model, with a loss and an optimizer or with a trainer."""
    settings = asked_settings(flags, assignments)
    use_thread_variables(settings.get("threads", 1))

    with quick_imports():
        from lmbench.cli.summary import print_description, print_summary
        from lmbench.results.record import is_trouble
        from lmbench.runs.single import RunRequest, run_single, saving_notice, understand
        from lmbench.terminal import plain_console

    request = RunRequest(
        dataset=dataset,
        problem=problem,
        loss=loss,
        optimizer=opt,
        trainer=trainer,
        seed=seed,
        tune=tune,
        settings=settings,
        plugins=plugins,
        out=out,
        save=save,
    )
    if describe:
        data, split = understand(request)
        if as_json:
            click.echo(json.dumps({**data.description, "split": split.facts}))
        else:
            print_description(data, split, plain_console())
        return
    messages = plain_console(stderr=True)
    result = run_single(request, messages)
    record = result.record
    if as_json:
        click.echo(json.dumps(record))
        if record["reason"]:
            messages.print(f"{record['status']}: {record['reason']}")
        if record["flaw"]:
            messages.print(f"Warning: this run {record['flaw']}.")
    else:
        print_summary(result, out, plain_console())
    if save:
        messages.print(saving_notice(save, result))
    sys.exit(1 if is_trouble(record) or (save and not result.trainer) else 0)
