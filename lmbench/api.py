"""The commands as functions. Settings are keywords: `epochs=5, hidden=[20], momentum=0.9`."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from lmbench.errors import InputError
from lmbench.metrics import METRICS
from lmbench.results import DEFAULT_FOLDER
from lmbench.results.record import Record
from lmbench.results.tally import read_tally
from lmbench.runs.single import RunRequest, run_single, saving_notice, understand
from lmbench.terminal import plain_console

File = str | PathLike[str]
Names = File | Iterable[File]

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pandas import DataFrame

    Data: TypeAlias = File | DataFrame | tuple[ArrayLike, ArrayLike]


def run(
    dataset: Data | None = None,
    loss: str | None = None,
    opt: str | None = None,
    *,
    trainer: str | None = None,
    problem: str | None = None,
    seed: int = 0,
    tune: bool = False,
    plugin: Names = (),
    save: File | None = None,
    out: File | None = DEFAULT_FOLDER,
    quiet: bool = False,
    **settings: object,
) -> Record:
    """Train once, as `lmbench run` does, and return the record. `out=None` stores no record."""
    request = replace(
        _request(dataset, seed, settings),
        problem=problem,
        loss=loss,
        optimizer=opt,
        trainer=trainer,
        tune=tune,
        plugins=_paths(plugin),
        save=None if save is None else Path(save),
        out=None if out is None else Path(out),
    )
    messages = plain_console(stderr=True, quiet=quiet)
    result = run_single(request, messages)
    if request.save:
        messages.print(saving_notice(request.save, result))
    return result.record


def describe(dataset: Data, *, seed: int = 0, **settings: object) -> dict[str, Any]:
    """What is understood of the data and its split, as `lmbench run --describe --json` prints."""
    data, split = understand(_request(dataset, seed, settings))
    return {**data.description, "split": split.facts}


def _request(dataset: Data | None, seed: int, settings: dict[str, object]) -> RunRequest:
    given = _given(settings)
    if dataset is None or isinstance(dataset, str | PathLike):
        return RunRequest(None if dataset is None else fspath(dataset), seed=seed, settings=given)
    if isinstance(dataset, tuple) and len(dataset) == 2:
        if "target" in given:
            raise InputError("The target of (X, y) is y: leave out `target`.")
        frame = _joined(*dataset)
        given["target"] = frame.columns[-1]
        is_array = not hasattr(dataset[0], "columns")
        return RunRequest("arrays", frame, all_features=is_array, seed=seed, settings=given)
    if not hasattr(dataset, "iloc") or not hasattr(dataset, "columns"):
        raise InputError(
            "The data set must be a name, a file, a pandas DataFrame or a tuple (X, y), "
            f"not {type(dataset).__name__}."
        )
    return RunRequest("dataframe", dataset, seed=seed, settings=given)


def _joined(x: Any, y: Any) -> DataFrame:
    """One table, by position, with y as its last column."""
    import numpy as np
    from pandas import DataFrame, Series

    if hasattr(x, "toarray"):
        raise InputError("X is sparse: give X.toarray(), or use LMClassifier or LMRegressor.")
    try:
        frame = DataFrame(x).reset_index(drop=True)
        target = Series(y if isinstance(y, Series) else np.squeeze(y)).reset_index(drop=True)
    except (ValueError, TypeError) as error:
        raise InputError(f"X must be a table and y one column: {error}") from None
    if len(frame) != len(target):
        raise InputError(f"X has {len(frame):,} rows, but y has {len(target):,}.")
    if not isinstance(x, DataFrame):
        frame.columns = [f"x{number}" for number in range(1, frame.shape[1] + 1)]
    name = "y"
    while name in frame.columns:
        name += "_"
    return frame.assign(**{name: target})


def sweep(
    plan: File | None = None,
    *,
    preset: str | None = None,
    dataset: Names = (),
    loss: Names = (),
    opt: Names = (),
    trainer: Names = (),
    baseline: str | None = None,
    rerun: bool = False,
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
    `done` says which runs the folder already has. `attrs["left_out"]` names the data sets that
    could not be used.
    """
    from lmbench.cli.sweep import sweep_and_report
    from lmbench.sweeps.request import SweepRequest
    from lmbench.sweeps.sweep import preview

    request = SweepRequest(
        plan=None if plan is None else Path(plan),
        preset=preset,
        datasets=_names(dataset),
        losses=_names(loss),
        optimizers=_names(opt),
        trainers=_names(trainer),
        baseline=baseline,
        rerun=rerun,
        seeds=seeds,
        tune=tune,
        settings=_given(settings),
        plugins=_paths(plugin),
        jobs=jobs,
        scheduler=scheduler,
        out=None if out is None else Path(out),
    )
    messages = plain_console(stderr=True, quiet=quiet)
    if dry_run:
        seen = preview(request, messages)
        left = {job.key for job in seen.left}
        asked = seen.workload.manifest.runs
        frame = _frame([{**vars(run), "done": run.key not in left} for run in asked])
        left_out = seen.left_out
    else:
        result = sweep_and_report(request, messages, plain_console(quiet=quiet))
        frame, left_out = _records_frame(result.records), result.left_out
    frame.attrs["left_out"] = dict(left_out)
    for name, why in left_out.items():
        warnings.warn(f"Left out {name}: {why}", stacklevel=2)
    return frame


def load_results(folder: File = DEFAULT_FOLDER) -> DataFrame:
    """Every run in a results folder, once: a row for each, with the record's fields as columns."""
    return _records_frame(read_tally(Path(folder).expanduser()).by_key.values())


def _paths(given: Names) -> list[Path]:
    return [Path(name) for name in _names(given)] if given else []


def _names(given: Names) -> list[str]:
    from lmbench.sweeps.names import split_names

    if isinstance(given, str | PathLike):
        return split_names(fspath(given))
    if hasattr(given, "columns"):  # iterating would take its columns for names
        raise InputError("A sweep reads files: save the DataFrame with .to_parquet(), and name it.")
    return [fspath(name) for name in given]


def _records_frame(records: Iterable[Record]) -> DataFrame:
    """Each metric has a column too, named as `test_accuracy` is."""
    columns = {name: f"test_{name.replace('-', '_')}" for name in METRICS}
    return _frame(
        [
            {**record, **{column: record["metrics"].get(name) for name, column in columns.items()}}
            for record in records
        ]
    )


def _frame(rows: Sequence[object]) -> DataFrame:
    from pandas import DataFrame  # `run` needs no pandas

    return DataFrame(rows)


def _given(settings: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in settings.items() if value is not None}
