"""The settings of a run: which there are for a pair, and how what a user typed becomes them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lmbench.errors import InputError, choices, unknown
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import (
    NON_NEGATIVE,
    POSITIVE,
    SWITCH,
    Kind,
    Option,
    Space,
    number,
    one_of,
    whole_number,
)
from lmbench.trainers.multiclass import STRATEGIES

PAPER_LOSSES = ("hinge", "ce", "opt1", "opt2", "opt3", "opt4")
PAPER_OPTIMIZERS = ("lm", "sgd", "cg", "lbfgs")
DEFAULT_EPOCHS = 50
DEFAULT_TRIALS = 16


def _layer_sizes(value: Any) -> list[int]:
    if isinstance(value, str):
        value = [] if value.strip().lower() == "none" else value.strip("[]() ").split(",")
    sizes = value if isinstance(value, list | tuple) else [value]
    if len(sizes) > 100:
        raise ValueError(value)
    return [int(whole_number(1, 10**7).convert(size)) for size in sizes]


_EPOCHS = number("a number above 0, up to 10,000,000", lambda x: 0 < x <= 1e7)
_HIDDEN = Kind("up to 100 layer sizes such as 50,35, or 'none'", _layer_sizes)
_SHARE = number("a training share between 0 and 1", lambda x: 0 < x < 1)

BUDGET = {
    "epochs": Option("auto", _EPOCHS.or_words("auto", "unlimited"), "most epochs"),
    "time_budget": Option(None, POSITIVE, "most CPU seconds"),
    "threads": Option(1, whole_number(1, 256), "BLAS threads"),
}
NETWORK = {
    "hidden": Option("auto", _HIDDEN.or_words("auto"), "hidden layer sizes"),
    "l2": Option(
        "auto", NON_NEGATIVE.or_words("auto", "search"), "L2 weight", {"times_auto": [0.03, 3]}
    ),
    "multiclass": Option("joint", one_of(*STRATEGIES), "one network, or an ensemble"),
    "split": Option(0.7, _SHARE.or_words("official"), "which rows train"),
    "target": Option(None, Kind("a column name", str), "the column that holds the class"),
    "dtype": Option("float32", one_of("float32", "float64"), "precision"),
    "trials": Option(0, whole_number(0, 10_000), "tuning trials"),
}
SEARCH = {
    "search_once": Option(False, SWITCH, "search on seed 0 alone, for all seeds"),
    "search_epochs": Option(None, whole_number(1, 10**7), "shorter epochs for a search's trials"),
}


def options_of(loss: str | None, optimizer: str, problem: bool = False) -> dict[str, Option]:
    if optimizer not in OPTIMIZERS:
        raise unknown("optimizer", optimizer, OPTIMIZERS)
    if problem:
        return {**BUDGET, **OPTIMIZERS[optimizer].options}
    if loss not in LOSSES:
        raise unknown("loss", loss, LOSSES)
    return {**BUDGET, **NETWORK, **SEARCH, **LOSSES[loss].options, **OPTIMIZERS[optimizer].options}


def setting_names(loss: str | None, optimizer: str, problem: bool = False) -> set[str]:
    return set(options_of(loss, optimizer, problem))


def parse_settings(
    options: Mapping[str, Option], asked: Mapping[str, object], owner: str
) -> dict[str, Any]:
    """Every setting, with defaults filled in and, if there are trials, search spaces."""
    given = {}
    for name, value in asked.items():
        if name not in options:
            raise InputError(f"{owner} has no setting {name!r}. {choices(name, sorted(options))}")
        if value is not None:
            given[name] = _parse(name, options[name], value)
    settings = {name: given.get(name, option.default) for name, option in options.items()}
    if settings.get("trials"):
        for name, option in options.items():
            if option.search and given.get(name, "search") == "search":
                settings[name] = option.search
    elif spaces := [name for name, value in settings.items() if isinstance(value, dict)]:
        raise InputError(f"{spaces[0]} is a search space, which needs --tune or --trials.")
    if not is_searched(settings):
        # They change nothing, so they must not make it another run.
        settings.update({name: SEARCH[name].default for name in SEARCH if name in settings})
    return settings


def is_searched(settings: Mapping[str, Any]) -> bool:
    return bool(settings.get("trials")) or settings.get("l2") == "search"


def _parse(name: str, option: Option, value: Any) -> Any:
    if isinstance(value, Mapping):
        return _parse_space(name, option, value)
    try:
        return option.kind.convert(value)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"{name} must be {option.kind.description}, not {value!r}.") from None


def _parse_space(name: str, option: Option, space: Mapping[str, Any]) -> Space:
    if name in (BUDGET | NETWORK | SEARCH).keys() - {"l2", "hidden"}:
        raise InputError(f"{name} can't be searched: it is part of what runs are compared at.")
    match list(space.items()):
        case [("choice", [_, *_] as values)]:
            return {"choice": [_parse(name, option, value) for value in values]}
        case [("times_auto", [_, _] as ends)] if option.default == "auto" and _is_real(option):
            return {"times_auto": _parse_range(name, replace(option, kind=POSITIVE), ends)}
        case [("log", [_, _] as ends)] if _is_real(option):
            return {"log": _parse_range(name, option, ends)}
    raise InputError(
        f"The search space of {name} must be {{choice: [A, B, ...]}} or, for a setting that takes "
        "fractions, {log: [LOW, HIGH]}."
    )


def _is_real(option: Option) -> bool:
    try:
        return option.kind.convert(0.5) == 0.5
    except ValueError:
        return False


def _parse_range(name: str, option: Option, ends: Sequence[object]) -> list[float]:
    positive = replace(option, kind=POSITIVE)
    return sorted(_parse(name, option, _parse(name, positive, end)) for end in ends)
