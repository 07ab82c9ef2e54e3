"""Which columns a network learns from, which are left out, and which raise a question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from lmbench.data.read import leaks
from lmbench.data.read.cells import Cells, is_prose, read_categories, read_column
from lmbench.data.read.columns import Column, listed, typed
from lmbench.errors import InputError

AS_NAMES = "as names or free text"
QUESTIONS_SHOWN = 5  # more would bury the first


@dataclass
class Choice:
    features: list[Column] = field(default_factory=list)
    texts: list[Cells] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # each column's reason
    notes: list[str] = field(default_factory=list)
    unsettled: list[Column] = field(default_factory=list)  # features that the user hasn't named
    one_hot: list[str] = field(default_factory=list)  # the columns that spell the label too
    perhaps_ids: set[str] = field(default_factory=set)
    copies: list[str] = field(default_factory=list)  # of the target, under other names

    def add(self, column: Column, is_copy: bool) -> None:
        self.features.append(column)
        self.copies += [column.name] * is_copy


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
        if column is None or column.is_empty:
            choice.left_out[cells.name] = "as empty" if column else AS_NAMES
        elif is_kept or declared or cells.kind:
            choice.add(column, leaks.recodes_target(column, target))
        else:
            _judge(choice, column, target, has_names)
    if target.is_categorical and choice.unsettled:
        _leave_out_one_hot(choice, target, names)
    if not choice.features and not choice.texts:  # a table of texts and their labels
        choice.texts = [c for c in columns if choice.left_out[c.name] == AS_NAMES and is_prose(c)]
        for cells in choice.texts:
            del choice.left_out[cells.name]
    if telling := [name for name in choice.copies if name not in choice.left_out]:
        choice.notes.append(f"Kept, though it gives the target away: {listed(telling, None)}")
    return choice


def _judge(choice: Choice, column: Column, target: Column, has_names: bool) -> None:
    """Keep, leave out or doubt a column that nobody has spoken for."""
    is_copy = leaks.recodes_target(column, target)
    is_index = leaks.is_saved_index(column.name, lambda _: column, has_names)
    if is_copy and leaks.is_named_as_target(column.name, target.name):
        choice.left_out[column.name] = "as a copy of the target"
    elif is_id := is_index or leaks.is_row_id(column):
        choice.left_out[column.name] = "as row ids"
    else:
        choice.add(column, is_copy)
        choice.unsettled.append(column)
        if is_id is None:
            choice.perhaps_ids.add(column.name)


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
    is_only_hope = len(choice.features) == 1 and not choice.texts  # any answer but --keep fails
    for column in [] if is_only_hope else choice.unsettled:
        if column.name == time:
            continue
        if column.name in choice.perhaps_ids:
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
        raise InputError(" ".join(questions[:QUESTIONS_SHOWN]))
