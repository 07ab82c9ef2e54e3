"""Commands that repeat a run, or train its model again and save it."""

import re
import shlex
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from lmbench.metrics import DEFAULT_METRIC
from lmbench.options import value_text
from lmbench.report.analysis.naming import is_space
from lmbench.results.record import Record

# The settings that have a flag of their own, and read better with it.
_FLAGS = (
    *("target", "task", "drop", "keep", "encoding", "split", "group", "test", "metric"),
    *("epochs", "time_budget", "hidden", "activation", "class_weight", "trials", "lr", "l2"),
    *("batch_size", "multiclass", "dtype", "threads"),
)
_OF_A_SEARCH = ("trials", "search_once", "search_epochs")


def repeat_command(run: Record) -> str:
    # A search space follows from the number of trials.
    given = {name: value for name, value in run["given"].items() if not isinstance(value, dict)}
    return _command(run, given)


def model_name(dataset: str) -> str:
    return re.sub(r"\W+", "-", PurePath(dataset).name.partition(".")[0]).strip("-") or "leader"


def save_command(run: Record, model: str, metric: str) -> str | None:
    """With what the run's search chose, so that nothing is searched again."""
    if not run["savable"] or run["dataset"] == "dataframe":
        return None
    given = run["given"].items()
    fixed = {
        name: value for name, value in given if name not in _OF_A_SEARCH and not is_space(value)
    }
    found = run["search"]["values"] if run["search"] else {}
    tuned = {name: value for name, value in found.items() if value != "auto"}
    if metric != DEFAULT_METRIC[run["task"]]:
        fixed["metric"] = metric
    return _command(run, fixed | tuned, "--save", f"{model}.model")


def _command(run: Record, settings: Mapping[str, Any], *more: str) -> str:
    words = ["--problem" if run["task"] == "problem" else "--dataset", run["dataset"]]
    entrant = {"--loss": run["loss"], "--opt": run["optimizer"], "--trainer": run["trainer"]}
    words += [word for flag, name in entrant.items() if name for word in (flag, name)]
    words += [word for path in run["plugins"] for word in ("--plugin", path)]
    words += ["--seed", str(run["seed"])] if run["seed"] else []
    for name, value in sorted(settings.items()):
        if value is not None:
            flag, text = f"--{name.replace('_', '-')}", value_text(value)
            words += [flag, text] if name in _FLAGS else ["--set", f"{name}={text}"]
    return shlex.join(["lmbench", "run", *words, *more])
