"""The commands as functions. Settings are keywords: `epochs=5, hidden=[20], momentum=0.9`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from lmbench.errors import InputError
from lmbench.results.record import Record
from lmbench.results.store import Store
from lmbench.runs.single import RunRequest, run_single
from lmbench.sweeps.planfile import split_names
from lmbench.sweeps.progress import plain_console
from lmbench.sweeps.request import DEFAULT_FOLDER, SweepRequest
from lmbench.sweeps.sweep import preview, run_sweep

if TYPE_CHECKING:
    from pandas import DataFrame

File = str | PathLike[str]
Names = File | Iterable[File]


def run(
    dataset: File | DataFrame | None = None,
    loss: str | None = None,
    opt: str | None = None,
    *,
    problem: str | None = None,
    seed: int = 0,
    tune: bool = False,
    plugin: Names = (),
    out: File | None = DEFAULT_FOLDER,
    quiet: bool = False,
    **settings: object,
) -> Record:
    """Train once, as `lmbench run` does, and return the record. `out=None` saves nothing."""
    if isinstance(dataset, str | PathLike):
        name, frame = fspath(dataset), None
    else:
        name, frame = None if dataset is None else "dataframe", dataset
    request = RunRequest(
        dataset=name,
        frame=frame,
        problem=problem,
        loss=loss,
        optimizer=opt,
        seed=seed,
        tune=tune,
        settings=_given(settings),
        plugins=[Path(name) for name in _names(plugin)],
        out=None if out is None else Path(out),
    )
    return run_single(request, plain_console(stderr=True, quiet=quiet))


def sweep(
    plan: File | None = None,
    *,
    preset: str | None = None,
    dataset: Names = (),
    loss: Names = (),
    opt: Names = (),
    seeds: int | None = None,
    tune: bool = False,
    plugin: Names = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    out: File | None = None,
    quiet: bool = False,
    **settings: object,
) -> DataFrame:
    """Run or resume a sweep and write its report, as `lmbench sweep` does.

    Returns one row for each run that was asked for. With `dry_run`, nothing runs, and the column
    `done` says which runs the folder already has.
    """
    request = SweepRequest(
        plan=None if plan is None else Path(plan),
        preset=preset,
        datasets=_names(dataset),
        losses=_names(loss),
        optimizers=_names(opt),
        seeds=seeds,
        tune=tune,
        settings=_given(settings),
        plugins=[Path(name) for name in _names(plugin)],
        jobs=jobs,
        scheduler=scheduler,
        out=None if out is None else Path(out),
    )
    messages = plain_console(stderr=True, quiet=quiet)
    if dry_run:
        seen = preview(request, messages)
        left = {job.key for job in seen.left}
        asked = seen.workload.manifest.runs
        return _frame([{**vars(run), "done": run.key not in left} for run in asked])
    return _frame(run_sweep(request, messages, plain_console(quiet=quiet)).records)


def load_results(folder: File = DEFAULT_FOLDER) -> DataFrame:
    """Every run in a results folder, once: a row for each, with the record's fields as columns."""
    store = Store(Path(folder))
    if not store.read_new():
        raise InputError(f"There are no records in {store.path}.")
    return _frame(list(store.by_key.values()))


def _names(given: Names) -> list[str]:
    if isinstance(given, str | PathLike):
        return split_names(fspath(given))
    if hasattr(given, "columns"):  # iterating would take its columns for names
        raise InputError("A sweep reads files: save the DataFrame with .to_parquet(), and name it.")
    return [fspath(name) for name in given]


def _frame(rows: Sequence[object]) -> DataFrame:
    from pandas import DataFrame  # `run` needs no pandas

    return DataFrame(rows)


def _given(settings: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in settings.items() if value is not None}
