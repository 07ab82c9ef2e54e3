"""The options that `run` and `sweep` share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from lmbench.errors import InputError

# Passed on as text: runs.settings parses them, as it does a plan's values.
SETTINGS = [
    ("--epochs", "N", "Passes over the data, or steps of a full-batch method.  [default: 50]"),
    ("--time-budget", "SECONDS", "Stop after this much CPU time."),
    ("--batch-size", "N|full", "Examples in a step.  [default: by optimizer and data]"),
    ("--hidden", "50,35|none", "Sizes of the hidden layers.  [default: the data set's]"),
    ("--activation", "relu|tanh", "Of the hidden layers.  [default: relu]"),
    ("--l2", "X|search", "Weight of the L2 term.  [default: by loss and data]"),
    ("--lr", "X", "Learning rate, for the entrants that have one."),
    ("--multiclass", "joint|ova|ovo", "One network, one a class, or one a pair.  [default: joint]"),
    ("--class-weight", "balanced", "Give every class the same weight in training."),
    ("--target", "NAME|NUMBER", "The column to predict. Columns count from 1."),
    ("--task", "classify|regress", "Whether the target holds classes or amounts."),
    ("--drop", "COLUMN,..", "Columns to leave out."),
    ("--keep", "COLUMN,..", "Columns that are features, though they look like ids."),
    ("--encoding", "NAME", "Of a text file.  [default: detected]"),
    (
        "--split",
        "0.7|official|time:COLUMN",
        "A share of the rows to train on, the data's own split, or the latest rows for testing."
        "  [default: 0.7, or the split that you declared]",
    ),
    ("--group", "COLUMN", "Keep rows that share this column on one side of the split."),
    ("--test", "FILE", "Test on this file's rows."),
    (
        "--metric",
        "M",
        "What to tune and compare by; `lmbench list` shows all.  [default: accuracy, or rmse]",
    ),
    ("--dtype", "float32|float64", "Precision.  [default: float32]"),
    ("--threads", "N", "Threads of a run.  [default: 1]"),
    ("--trials", "N", "Tune with this many trials."),
]

plugin_option = click.option(
    "--plugin",
    "plugins",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A Python file that adds a loss, an optimizer or a trainer. May be repeated.",
)


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        *(
            click.option(flag, metavar=shape, help=text, multiple=shape.endswith(",.."))
            for flag, shape, text in SETTINGS
        ),
        click.option("--tune", is_flag=True, help="Search the settings on validation rows."),
        click.option(
            "--set",
            "assignments",
            metavar="NAME=VALUE",
            multiple=True,
            help="Any other setting; `lmbench list` shows them. May be repeated.",
        ),
        plugin_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def asked_settings(flags: Mapping[str, Any], assignments: Iterable[str]) -> dict[str, object]:
    """Only what the user gave, from the settings' own flags and from `--set`."""
    asked: dict[str, object] = {
        name: ",".join(value) if isinstance(value, tuple) else value
        for name, value in flags.items()
        if value not in (None, ())
    }
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        name = name.replace("-", "_")
        if not equals or not name:
            raise InputError(f"--set takes NAME=VALUE, such as momentum=0.9, not {assignment!r}.")
        if asked.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as {asked[name]!r} and as {value!r}.")
    return asked
