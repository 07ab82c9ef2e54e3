"""`lmbench sweep`"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lmbench.cli.options import asked_settings, shared_options
from lmbench.environment import use_thread_variables
from lmbench.sweeps.request import SweepRequest

if TYPE_CHECKING:
    from rich.console import Console

    from lmbench.sweeps.process import WorkerProcess
    from lmbench.sweeps.sweep import Preview, SweepResult

MAX_TROUBLES_SHOWN = 10


@click.command("sweep")
@click.argument("plan", metavar="[PLAN.yaml]", required=False, type=click.Path(path_type=Path))
@click.option("--preset", metavar="paper|fair|tables", help="A plan that comes with lmbench.")
@click.option(
    "--dataset",
    metavar="D,..",
    multiple=True,
    help="Names, files, openml:ID, openml-suite:ID or problems.  [default: the paper's seven, and "
    "those of your datasets.yaml]",
)
@click.option(
    "--loss", metavar="L,..", multiple=True, help="Or `all`.  [default: the paper's six, or mse]"
)
@click.option(
    "--opt", metavar="O,..", multiple=True, help="Or `all`, or `none`.  [default: the paper's four]"
)
@click.option(
    "--trainer",
    metavar="T,..",
    multiple=True,
    help="Whole trainers, such as linear and boosting, to run beside the pairs. Or `all`.",
)
@click.option("--seeds", metavar="N", type=int, help="Seeds 0 to N-1.  [default: 3]")
@shared_options
@click.option(
    "--baseline", metavar="ENTRANT", help="Compare each entrant with this one, as hinge/lm."
)
@click.option("--rerun", is_flag=True, help="Make every run again, even if the folder has it.")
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
    trainer: tuple[str, ...],
    seeds: int | None,
    tune: bool,
    assignments: tuple[str, ...],
    plugins: tuple[Path, ...],
    baseline: str | None,
    rerun: bool,
    jobs: int | None,
    scheduler: str | None,
    dry_run: bool,
    out: Path | None,
    **flags: Any,
) -> None:
    """Run many losses, optimizers and trainers, then report.

    The same command again resumes. With a plan or a preset, --dataset, --loss, --opt and
    --trainer narrow it, and the other flags override it.
    """
    from lmbench.sweeps.process import WorkerProcess

    use_thread_variables()
    first_worker = None
    if not (dry_run or scheduler):
        # It imports the numerical libraries while this process does.
        first_worker = click.get_current_context().with_resource(closing(WorkerProcess()))

    from lmbench.results.record import is_trouble
    from lmbench.sweeps.sweep import preview
    from lmbench.terminal import plain_console

    request = SweepRequest(
        plan=plan,
        preset=preset,
        datasets=_names("--dataset", dataset),
        losses=_names("--loss", loss),
        optimizers=_names("--opt", opt),
        trainers=_names("--trainer", trainer),
        seeds=seeds,
        tune=tune,
        settings=asked_settings(flags, assignments),
        plugins=plugins,
        baseline=baseline,
        rerun=rerun,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
    )
    messages, output = plain_console(stderr=True), plain_console()
    if dry_run:
        seen = preview(request, messages)
        _print_counts(seen, request.folder, output)
        sys.exit(1 if seen.left_out else 0)
    result = sweep_and_report(request, messages, output, first_worker)
    sys.exit(1 if result.left_out or any(map(is_trouble, result.records)) else 0)


def sweep_and_report(
    request: SweepRequest,
    messages: Console,
    output: Console,
    first_worker: WorkerProcess | None = None,
) -> SweepResult:
    """All that the command does, for `lmbench.sweep` too."""
    from lmbench.report import PAGE, report_names
    from lmbench.results.outputs import check_outputs
    from lmbench.sweeps.sweep import run_sweep

    check_outputs(request.folder, report_names())
    result = run_sweep(request, messages, first_worker)

    from lmbench.report import print_report, write_report  # slow to import

    report = write_report(request.folder)
    print_report(report, output)
    for line in _troubles(result, already_named=report.results.left_out):
        messages.print(line, style="yellow")
    output.print(f"\nThe page is {request.folder / PAGE}")
    return result


def _troubles(result: SweepResult, already_named: Container[str]) -> Iterator[str]:
    from lmbench.results.record import title

    alike = defaultdict(list)
    for record in result.records:
        if record["reason"] and record["status"] in ("diverged", "failed", "skipped"):
            alike[record["status"], record["dataset"], record["entrant"]].append(record)
    for first, *others in list(alike.values())[:MAX_TROUBLES_SHOWN]:
        more = f" (and {len(others):,} more like it)" if others else ""
        yield f"{title(first)}{more} {first['status']}: {first['reason']}"
    if len(alike) > MAX_TROUBLES_SHOWN:
        yield "The report lists the other runs that diverged, failed or were skipped."
    for name, reason in result.left_out.items():
        if name not in already_named:
            yield f"Left out {name}: {reason}"


def _names(flag: str, values: tuple[str, ...]) -> list[str]:
    from lmbench.sweeps.names import split_names

    names = [name for value in values for name in split_names(value)]
    if values and not names:  # an unset shell variable must not start the whole matrix
        raise click.BadParameter("it is empty.", param_hint=flag)
    return names


def _print_counts(seen: Preview, folder: Path, output: Console) -> None:
    from lmbench.sweeps.sweep import count_of_runs

    asked = Counter(job.spec.dataset for job in seen.workload.jobs)
    left = Counter(job.spec.dataset for job in seen.left)
    width = max(map(len, asked), default=0)
    for name, total in asked.items():
        output.print(f"{name:<{width}} {total - left[name]:>7,} done {left[name]:>7,} to run")
    done = asked.total() - left.total()
    output.print(
        f"{count_of_runs(asked.total())}: {done:,} already done in {folder}, "
        f"{left.total():,} to run."
    )
