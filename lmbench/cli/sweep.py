"""`lmbench sweep`"""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lmbench.cli.options import asked_settings, shared_options
from lmbench.sweeps.request import SweepRequest

if TYPE_CHECKING:
    from lmbench.sweeps.sweep import Preview


@click.command("sweep")
@click.argument("plan", metavar="[PLAN.yaml]", required=False, type=click.Path(path_type=Path))
@click.option("--preset", metavar="paper|fair", help="A plan that comes with lmbench.")
@click.option(
    "--dataset",
    metavar="D,..",
    multiple=True,
    help="Names, files, openml:ID, openml-suite:ID or problems.  [default: every named set]",
)
@click.option("--loss", metavar="L,..", multiple=True, help="Or `all`.  [default: the paper's six]")
@click.option("--opt", metavar="O,..", multiple=True, help="Or `all`.  [default: the paper's four]")
@click.option("--seeds", metavar="N", type=int, help="Seeds 0 to N-1.  [default: 3]")
@shared_options
@click.option("--jobs", metavar="N", type=int, help="Workers.  [default: by cores and memory]")
@click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
@click.option("--dry-run", is_flag=True, help="Count what would run and what is already done.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Folder for records and report.  [default: results, or results/PRESET]",
)
def sweep_command(
    *,
    plan: Path | None,
    preset: str | None,
    dataset: tuple[str, ...],
    loss: tuple[str, ...],
    opt: tuple[str, ...],
    seeds: int | None,
    tune: bool,
    assignments: tuple[str, ...],
    plugins: tuple[Path, ...],
    jobs: int | None,
    scheduler: str | None,
    dry_run: bool,
    out: Path | None,
    **flags: Any,
) -> None:
    """Run many losses and optimizers, then report.

    The same command again resumes. With a plan or a preset, --dataset, --loss and --opt narrow
    it, and the other flags override it.
    """
    from lmbench.sweeps.process import early_process

    context = click.get_current_context()
    first_worker = None if dry_run or scheduler else context.with_resource(early_process())

    from lmbench.sweeps.progress import is_trouble, plain_console
    from lmbench.sweeps.sweep import preview, run_sweep

    request = SweepRequest(
        plan=plan,
        preset=preset,
        datasets=_names("--dataset", dataset),
        losses=_names("--loss", loss),
        optimizers=_names("--opt", opt),
        seeds=seeds,
        tune=tune,
        settings=asked_settings(flags, assignments),
        plugins=plugins,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
    )
    messages = plain_console(stderr=True)
    if dry_run:
        seen = preview(request, messages)
        _print_counts(seen, request.folder)
        sys.exit(1 if seen.workload.manifest.unavailable else 0)
    result = run_sweep(request, messages, plain_console(), first_worker)
    sys.exit(1 if result.unavailable or any(map(is_trouble, result.records)) else 0)


def _names(flag: str, values: tuple[str, ...]) -> list[str]:
    from lmbench.sweeps.planfile import split_names

    names = [name for value in values for name in split_names(value)]
    if values and not names:  # an unset shell variable must not start the whole matrix
        raise click.BadParameter("it is empty.", param_hint=flag)
    return names


def _print_counts(seen: Preview, folder: Path) -> None:
    asked = Counter(job.spec.dataset for job in seen.workload.jobs)
    left = Counter(job.spec.dataset for job in seen.left)
    width = max(map(len, asked), default=0)
    for name, total in asked.items():
        click.echo(f"{name:<{width}} {total - left[name]:>7,} done {left[name]:>7,} to run")
    done = asked.total() - left.total()
    click.echo(
        f"{asked.total():,} runs: {done:,} already done in {folder}, {left.total():,} to run."
    )
