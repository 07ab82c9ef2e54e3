"""Which columns a network learns from, which are left out, and which raise a question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from lmbench.data.read import leaks
from lmbench.data.read.cells import Cells, is_prose, read_categories, read_column
from lmbench.data.read.columns import Column, listed, typed
from lmbench.errors import InputError

AS_NAMES = "as names or free text"


@dataclass
class Choice:
    features: list[Column] = field(default_factory=list)
    texts: list[Cells] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # each column's reason
    notes: list[str] = field(default_factory=list)
    unsettled: list[Column] = field(default_factory=list)  # features that the user hasn't named
    one_hot: list[str] = field(default_factory=list)  # the columns that spell the label too


def choose_features(
    columns: list[Cells],
    target: Column,
    names: Sequence[str],
    keep: Sequence[str] = (),
    declared: bool = False,
    has_names: bool = True,
    read: Callable[[Cells], Column | None] = read_column,
) -> Choice:
    """Nothing is guessed of a column in `keep`, of a stated kind, or of a `declared` table."""
    choice = Choice()
    for cells in columns:
        column, is_kept = read(cells), cells.name in keep
        if column is None and is_kept and is_prose(cells):
            choice.texts.append(cells)
            continue
        if column is None and is_kept:
            column = read_categories(cells)
        is_settled = is_kept or declared or cells.kind is not None
        if why := _reason_to_leave_out(column, target, is_settled, has_names):
            choice.left_out[cells.name] = why
        elif column:
            choice.features.append(column)
            choice.unsettled += [] if is_settled else [column]
    if target.is_categorical and choice.unsettled:
        _leave_out_one_hot(choice, target, names)
    if not choice.features and not choice.texts:  # a table of texts and their labels
        choice.texts = [c for c in columns if choice.left_out[c.name] == AS_NAMES and is_prose(c)]
        for cells in choice.texts:
            del choice.left_out[cells.name]
    if telling := [c.name for c in choice.features if leaks.recodes_target(c, target)]:
        choice.notes.append(f"Kept, though it gives the target away: {listed(telling, None)}")
    return choice


def _reason_to_leave_out(
    column: Column | None, target: Column, is_settled: bool, has_names: bool
) -> str | None:
    if column is None:
        return AS_NAMES
    if column.missing.all():
        return "as empty"
    if is_settled:
        return None
    if leaks.is_named_as_target(column.name, target.name) and leaks.recodes_target(column, target):
        return "as a copy of the target"
    is_index = leaks.is_saved_index(column.name, lambda _: column, has_names)
    return "as row ids" if is_index or leaks.is_row_id(column) else None


def _leave_out_one_hot(choice: Choice, target: Column, names: Sequence[str]) -> None:
    place = {name: index for index, name in enumerate(names)}
    in_order = sorted([*choice.unsettled, target], key=lambda c: place.get(c.name, len(place)))
    choice.one_hot = leaks.one_hot_labels(in_order, target)
    choice.left_out |= dict.fromkeys(choice.one_hot, "as one-hot columns of the label")
    choice.features = [c for c in choice.features if c.name not in choice.left_out]
    choice.unsettled = [c for c in choice.unsettled if c.name not in choice.left_out]


def ask_about_leaks(
    choice: Choice, target: Column, names: Sequence[str], group: str | None, time: str | None
) -> None:
    """Raise all the questions at once, so that one more try settles them."""
    questions = []
    is_only_hope = len(choice.features) == 1 and not choice.texts
    for column in [] if is_only_hope else choice.unsettled:
        if column.name == time:
            continue
        if leaks.is_row_id(column) is None:
            name = typed(column.name, names)
            questions.append(
                f"Is {column.name!r} an id? Its whole numbers hardly ever repeat. "
                f"Add --drop {name} if so, or --keep {name} if it is a feature."
            )
        elif not group and leaks.is_subject(column, target, choice.features):
            name = typed(column.name, names)
            questions.append(
                f"What is {column.name!r}? Its values repeat, and each fixes {target.name!r}, so a "
                f"network could learn them by heart. Add --group {name} if they are subjects, "
                f"--keep {name} if it is a feature, or --drop {name}."
            )
    if questions:
        raise InputError(" ".join(questions[:5]))
