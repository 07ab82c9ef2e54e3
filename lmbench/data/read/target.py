"""Which column is the target, where that is plain, and whether it holds classes or amounts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from lmbench.data import limits
from lmbench.data.read import leaks
from lmbench.data.read.columns import Column, as_categorical, listed, typed
from lmbench.data.read.leaks import MAX_PLAIN_CLASSES
from lmbench.data.read.roles import Roles
from lmbench.errors import InputError

# Past MAX_PLAIN_CLASSES, consecutive numbers are codes if the rarest is nearly as common as the
# commonest, as collected classes are and counts are not. A far weaker likeness raises a question.
EVEN, FAIRLY_EVEN = 0.8, 0.2
MAX_GAPS = 0.1  # of a target that is taken by its place; a row or two may be totals
_CLASS_NAME = re.compile(
    r"(class|label)(e?s)?|(class|target)[\W_]?(label|class|id)|label[\W_]?id", re.I
)
_TARGET_NAME = re.compile(rf"{_CLASS_NAME.pattern}|targets?([\W_]?variable)?|outcome", re.I)
_ONE_HOT_NAME = re.compile(r"(class|label|target|y)([\W_].+|\d+)", re.I)
_PERIOD_NAME = re.compile(r"year|month|week|date|time|fold", re.I)
# Never taken unasked; but beside one of these, `class` is more likely a class of travel.
_OUTCOME_NAME = re.compile(r"survived|churn|diagnosis|satisfaction|price|species", re.I)

Peek = Callable[[str], Column | None]


def guess_target(names: list[str], free: list[str], peek: Peek, roles: Roles) -> tuple[str, ...]:
    """The columns that are named like a target, or else () if the last is plainly one."""
    called = _named_like_a_target(free, peek)
    one_hot = [name for name in free if _ONE_HOT_NAME.fullmatch(name)]
    is_alone = not called and not any(map(_OUTCOME_NAME.fullmatch, free))
    if is_alone and len(one_hot) > 1 and leaks.are_one_hot([peek(name) for name in one_hot]):
        return tuple(one_hot)
    if len(called) == 1:
        return (called[0],)
    last = peek(free[-1])
    if called:
        why = f"Several are named like one: {listed(called)}."
    elif not last or not could_be_classes(last):
        why = f"None is named like one, and the last, {free[-1]!r}, {_nature(last)}."
    elif last.name in roles.keep:
        why = f"None is named like one, and the last, {last.name!r}, is kept as a feature."
    elif last.name == roles.time or _PERIOD_NAME.fullmatch(last.name) or leaks.is_key(last):
        why = f"None is named like one, and the last, {last.name!r}, looks like an id or a time."
    elif last.n_missing > max(MAX_GAPS * len(last.values), 2):
        why = f"None is named like one, and the last, {last.name!r}, has many gaps."
    elif roles.task == "regress":
        why = "None is named like one, and a target to regress is never guessed."
    elif first := _rival(names[: names.index(last.name)], free, last, peek, roles):
        why = f"Both {first!r}, at the start, and {last.name!r}, at the end, could be."
    else:
        return ()
    raise _question(why, names, free, peek, roles.task)


def _named_like_a_target(free: list[str], peek: Peek) -> list[str]:
    called = list(filter(_TARGET_NAME.fullmatch, free))
    if [name.lower() for name in called] == ["class"] and called[0] != free[-1]:
        called += filter(_OUTCOME_NAME.fullmatch, free)
    lower = {name.lower(): name for name in free}
    if called or not (y := lower.get("y")):
        return called
    # Beside an x and more, y is a coordinate, unless it comes last and holds classes.
    is_plain = "x" not in lower or len(free) == 2 or (y == free[-1] and could_be_classes(peek(y)))
    return [y] if is_plain else []


def _rival(
    before: list[str], free: list[str], last: Column, peek: Peek, roles: Roles
) -> str | None:
    """The first column, ids aside, if it could hold the classes."""
    subject = None
    for name in before:
        if not (column := peek(name)) or leaks.is_row_id(column) is not False:
            continue
        if name == roles.group or leaks.is_key(column) or leaks.is_subject(column, last):
            subject = column
        elif name in free and not (subject and leaks.counts_visits(column, subject)):
            settled = name in (*roles.keep, roles.time) or _is_coded_feature(column, last)
            return name if not settled and could_be_classes(column, FAIRLY_EVEN) else None
    return None


def _is_coded_feature(column: Column, last: Column) -> bool:
    """Numbers that the file marks as categories, such as zones, beside classes in words.

    Two such numbers may well be a yes and a no.
    """
    is_coded = len(column.levels) > 2 and all(map(str.isdecimal, column.levels))
    return is_coded and any(not level.isdecimal() for level in last.levels)


def could_be_classes(column: Column | None, evenness: float = EVEN) -> bool:
    if not column or not (column.is_categorical or column.is_whole):
        return False
    distinct, counts = np.unique(column.known, return_counts=True)
    if not 2 <= len(counts) <= limits.MAX_CLASSES or _mostly_single(counts):
        return False
    if column.is_categorical:
        return not {"train", "test"} <= {level.lower() for level in column.levels}
    are_codes = distinct[0] in (0, 1) and np.ptp(distinct) == len(counts) - 1
    is_even = counts.min() >= evenness * counts.max()
    is_ragged = np.count_nonzero(counts == 1) > 3  # a few classes may be rare; more are a tail
    return bool((len(counts) <= MAX_PLAIN_CLASSES and not is_ragged) or (are_codes and is_even))


def _mostly_single(counts: np.ndarray) -> bool:
    """Under two rows a class; a table of a few rows may still have five classes."""
    return bool(len(counts) > max(counts.sum() / 2, 5) or counts.max() == 1)


def _nature(column: Column | None) -> str:
    if not column:
        return "looks like names or free text"
    if column.field.kind == "date":
        return "holds dates"
    if (n_values := column.n_distinct) < 2:
        return "has a single value" if n_values else "is empty"
    kind = "values" if column.is_categorical else "whole numbers" if column.is_whole else "numbers"
    return f"has {n_values:,} different {kind} in {len(column.values):,} rows"


def _question(
    why: str, names: Sequence[str], free: list[str], peek: Peek, task: str | None
) -> InputError:
    columns = [column for name in free if (column := peek(name))]
    classes = [c for c in columns if task != "regress" and could_be_classes(c, FAIRLY_EVEN)]
    numeric = [c for c in columns if c.field.kind == "numeric" and leaks.is_row_id(c) is not True]
    amounts = [
        c
        for c in numeric
        if not (classes and could_be_classes(c, FAIRLY_EVEN)) and c.n_distinct > 1
    ]
    text = f"Which column is the target? {why}"
    if classes:
        shown = [f"{c.name} ({c.n_distinct} values)" for c in classes]
        likely = next((c for c in classes if _OUTCOME_NAME.fullmatch(c.name)), classes[0])
        text += f" These could hold classes: {listed(shown, 12)}."
        text += f" Add the one you mean, as in --target {typed(likely.name, names)}."
    if amounts and (not classes or amounts[-1].name == free[-1]):
        text += f" These hold amounts: {listed([c.name for c in amounts])}. To predict one, add"
        text += f" its name and the task, as in --target {typed(amounts[-1].name, names)}"
        text += " --task regress."
    return InputError(text if classes or amounts else f"{text} Name it with --target.")


def settle_task(target: Column, task: str | None) -> Column:
    """The target as classes, or as float64 numbers to regress on."""
    counts = np.unique(target.values, return_counts=True)[1]
    about, advice = f"The target {target.name!r}", "Name another with --target."
    if len(counts) == 1:
        only = as_categorical(target).levels[0]
        kind = "value" if task == "regress" else "class"
        raise InputError(f"{about} has a single {kind}, {only!r}. {advice}")
    if target.field.kind == "date" or (task == "regress" and target.is_categorical):
        held = "words" if target.is_categorical else "dates"
        raise InputError(
            f"{about} holds {held}, not numbers{'' if task else ' or classes'}. {advice}"
        )
    if (task or _plain_task(target, counts)) == "regress":
        return replace(target, values=target.values.astype(np.float64))
    if not target.is_categorical:
        advice = "To predict the number, give --task regress."
    if _mostly_single(counts):
        kind = "like names, not classes" if target.is_categorical else "continuous"
        raise InputError(f"{about} looks {kind}: it {_nature(target)}. {advice}")
    if len(counts) > limits.MAX_CLASSES:
        past = f"past the limit of {limits.MAX_CLASSES:,}"
        raise InputError(f"{about} has {len(counts):,} classes, {past}. {advice}")
    return as_categorical(target)


def _plain_task(target: Column, counts: np.ndarray) -> str:
    if target.is_categorical or len(counts) == 2 or could_be_classes(target):
        return "classify"
    # Weka calls any target `class`, so the name counts only if at most a tenth come just once.
    repeat = np.mean(counts == 1) <= 0.1 and (target.is_whole or len(counts) <= MAX_PLAIN_CLASSES)
    if _CLASS_NAME.fullmatch(target.name) and repeat:
        return "classify"
    if not target.is_whole:
        return "regress"
    raise InputError(
        f"The target {target.name!r} {_nature(target)}. Are they amounts or classes? "
        "Add --task regress or --task classify."
    )
