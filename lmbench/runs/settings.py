"""The settings of a run: which there are for an entrant, and how what a user typed becomes them."""

import codecs
import csv
import os
from collections.abc import Mapping, Sequence
from typing import Any

from lmbench.data import SPLITTERS, Reading
from lmbench.errors import InputError, choices, unknown
from lmbench.metrics import CLASSIFY, METRICS, TASKS
from lmbench.model.activations import ACTIVATIONS
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import (
    POSITIVE,
    SWITCH,
    Kind,
    Option,
    Settings,
    Space,
    TimesAuto,
    number,
    one_of,
    whole_number,
)
from lmbench.trainers import TRAINERS, NetworkTrainer
from lmbench.trainers.multiclass import STRATEGIES

PAPER_LOSSES = ("hinge", "ce", "opt1", "opt2", "opt3", "opt4")
PAPER_OPTIMIZERS = ("lm", "sgd", "cg", "lbfgs")
DEFAULT_TRIALS = 16


def _layer_sizes(value: Any) -> list[int]:
    if isinstance(value, str):
        value = [] if value.strip().lower() == "none" else value.strip("[]() ").split(",")
    sizes = value if isinstance(value, list | tuple) else [value]
    if len(sizes) > 100:
        raise ValueError(value)
    return [int(whole_number(1, 10**7).convert(size)) for size in sizes]


def _column_names(value: Any) -> list[str]:
    if isinstance(value, str):
        value = next(csv.reader([value], skipinitialspace=True), [])
    names = value if isinstance(value, list | tuple | set) else [value]
    return sorted({str(name) for name in names} - {""})


def _split(value: Any) -> float | str:
    rule, colon, column = str(value).strip().partition(":")
    if colon and rule.lower() == "time" and column:
        return f"time:{column}"
    by_name = SPLITTERS.keys() - {"random", "group", "time"}  # those take a share or a column
    return _SHARE.or_words("auto", *by_name).convert(value)


def _metric(value: Any) -> str:
    if (name := str(value).strip().lower()) not in METRICS:  # a plug-in may have added one
        raise unknown("metric", value, METRICS)
    return name


def _encoding(value: Any) -> str:
    try:
        "".encode(str(value))
        return codecs.lookup(str(value)).name
    except LookupError:
        raise ValueError(value) from None


_EPOCHS = number("a number above 0, up to 10,000,000", lambda x: 0 < x <= 1e7)
_HIDDEN = Kind("up to 100 layer sizes such as 50,35, or 'none'", _layer_sizes)
_SHARE = number("a training share between 0 and 1", lambda x: 0 < x < 1)
_SPLIT = Kind(f"{_SHARE.description}, 'official' or time:COLUMN", _split)
_COLUMN = Kind("a column's name or number", str)
_COLUMNS = Kind("columns' names or numbers, with commas between them", _column_names)
# Far above any weight that leaves a network alive, and far below float32's range.
_L2 = number("a number from 0 to 1,000,000", lambda x: 0 <= x <= 1e6)
_FACTOR = number("a number above 0, up to 1,000,000", lambda x: 0 < x <= 1e6)

BUDGET = {
    "epochs": Option("auto", _EPOCHS.or_words("auto", "unlimited"), "most epochs"),
    "time_budget": Option(None, POSITIVE, "most CPU seconds"),
    "threads": Option(1, whole_number(1, 256), "BLAS and OpenMP threads"),
}
READING = {
    "target": Option(None, _COLUMN, "the column to predict"),
    "drop": Option([], _COLUMNS, "columns to leave out"),
    "keep": Option([], _COLUMNS, "columns that are features, whatever they look like"),
    "encoding": Option(None, Kind("an encoding such as cp1252", _encoding), "of a text file"),
    "task": Option(None, one_of(*TASKS), "whether the target holds classes or amounts"),
    "group": Option(None, _COLUMN, "rows that share this column stay on one side of the split"),
    "test": Option(None, Kind("a file", os.fspath), "a file of test rows"),
}
PROTOCOL = {
    "split": Option("auto", _SPLIT, "which rows train"),
    "dtype": Option("float32", one_of("float32", "float64"), "precision"),
    "class_weight": Option("none", one_of("none", "balanced"), "weights of the classes"),
    "trials": Option(0, whole_number(0, 10_000), "tuning trials"),
}
SEARCH = {
    "metric": Option(None, Kind("a metric", _metric), "what a search selects by"),
    "search_once": Option(False, SWITCH, "search on seed 0 alone, for all seeds"),
    "search_epochs": Option(None, whole_number(1, 10**7), "shorter epochs for a search's trials"),
}
# What entrants are compared at: every run on a data set has these, and none can be searched.
COMMON = BUDGET | READING | PROTOCOL | SEARCH
NETWORK = {
    "hidden": Option("auto", _HIDDEN.or_words("auto"), "hidden layer sizes"),
    "activation": Option("relu", one_of(*ACTIVATIONS), "of the hidden layers"),
}
PAIR = {
    "l2": Option("auto", _L2.or_words("auto", "search"), "L2 weight", {"times_auto": [0.03, 3]}),
    "multiclass": Option("joint", one_of(*STRATEGIES), "one network, or an ensemble"),
}
OWN = "own."
TASK_ONLY = {"multiclass": CLASSIFY, "class_weight": CLASSIFY}


def options_of(
    loss: str | None, optimizer: str | None, problem: bool = False, trainer: str | None = None
) -> dict[str, Option]:
    if trainer is not None:
        if trainer not in TRAINERS:
            raise unknown("trainer", trainer, TRAINERS)
        network = NETWORK if issubclass(TRAINERS[trainer], NetworkTrainer) else {}
        return COMMON | network | _apart(TRAINERS[trainer].options)
    if optimizer is None or optimizer not in OPTIMIZERS:
        raise unknown("optimizer", optimizer, OPTIMIZERS)
    if problem:
        return BUDGET | OPTIMIZERS[optimizer].options
    if loss is None or loss not in LOSSES:
        raise unknown("loss", loss, LOSSES)
    return COMMON | NETWORK | PAIR | _apart(LOSSES[loss].options | OPTIMIZERS[optimizer].options)


def _apart(own: dict[str, Option]) -> dict[str, Option]:
    """A plug-in may call a setting `keep` or `metric`, and mean something else by it."""
    return {
        OWN + name if name in COMMON.keys() - BUDGET else name: option
        for name, option in own.items()
    }


def as_entrant_sees(settings: Settings) -> dict[str, Any]:
    """With each of a plug-in's settings under the name that it gave it."""
    own = {name.removeprefix(OWN): v for name, v in settings.items() if name.startswith(OWN)}
    return {**settings, **own}


def setting_names(
    loss: str | None, optimizer: str | None, problem: bool = False, trainer: str | None = None
) -> set[str]:
    return set(options_of(loss, optimizer, problem, trainer))


def reading_of(settings: Settings) -> Reading:
    """How a run with these settings reads its data."""
    rule, _, column = str(settings["split"]).partition(":")
    given = {name: settings[name] for name in READING}
    given.update(drop=tuple(given["drop"]), keep=tuple(given["keep"]))
    return Reading(**given, time=column if rule == "time" else None)


def parse_settings(
    options: Mapping[str, Option], asked: Mapping[str, object], owner: str
) -> dict[str, Any]:
    """Every setting, with defaults filled in and, if there are trials, search spaces."""
    given = {}
    for typed, value in asked.items():
        name = OWN + typed if OWN + typed in options and OWN + typed not in asked else typed
        if name not in options:
            raise InputError(f"{owner} has no setting {name!r}. {choices(name, sorted(options))}")
        if value is not None:
            given[name] = parse_value(name, options[name], value)
    settings = {name: given.get(name, option.default) for name, option in options.items()}
    if settings.get("trials"):
        for name, option in options.items():
            if option.search and given.get(name, "search") == "search":
                settings[name] = option.search
    elif spaces := [name for name, value in settings.items() if isinstance(value, dict)]:
        raise InputError(f"{spaces[0]} is a search space, which needs --tune or --trials.")
    return settings


def parse_value(name: str, option: Option, value: Any) -> Any:
    if isinstance(value, Mapping):
        return _parse_space(name, option, value)
    scalable = _is_scalable(name, option)
    try:
        if scalable and (text := str(value).strip().lower()).endswith("x"):
            return TimesAuto.of(_FACTOR.convert(text[:-1]))
        return option.kind.convert(value)
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError):
        expected = option.kind.description + " or a multiple of auto such as 0.3x" * scalable
        raise InputError(f"{name} must be {expected}, not {value!r}.") from None


def _parse_space(name: str, option: Option, space: Mapping[str, Any]) -> Space:
    if name in COMMON or name == "multiclass":
        raise InputError(f"{name} can't be searched: it is part of what runs are compared at.")
    match list(space.items()):
        case [("choice", [_, *_] as values)]:
            return {"choice": [parse_value(name, option, value) for value in values]}
        case [("times_auto", [_, _] as ends)] if _is_scalable(name, option):
            return {"times_auto": _parse_range(name, Option(1, _FACTOR, "a multiple"), ends)}
        case [("times_auto", [_, _])]:
            raise InputError(
                f"{name} has no automatic number to multiply: search {{log: [LOW, HIGH]}}."
            )
        case [("log", [_, _] as ends)] if _is_real(option):
            return {"log": _parse_range(name, option, ends)}
    raise InputError(
        f"The search space of {name} must be {{choice: [A, B, ...]}} or, for a setting that takes "
        "fractions, {log: [LOW, HIGH]}."
    )


def _is_scalable(name: str, option: Option) -> bool:
    return option.default == "auto" and option.scalable and name not in COMMON and _is_real(option)


def _is_real(option: Option) -> bool:
    try:
        return option.kind.convert(0.5) == 0.5
    except ValueError:
        return False


def _parse_range(name: str, option: Option, ends: Sequence[object]) -> list[float]:
    positive = Option(1, POSITIVE, "an end of a range")
    return sorted(parse_value(name, option, parse_value(name, positive, end)) for end in ends)
