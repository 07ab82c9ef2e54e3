"""How a table's columns were read, as a value that reads other tables in the same way."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from lmbench.data.values import Values

Kind = Literal["numeric", "date", "categorical", "text"]
LabelType = Literal["text", "number", "boolean"]


@dataclass(frozen=True)
class Field:
    """One column. Saved models hold these, so a new attribute needs a default."""

    name: str
    kind: Kind = "numeric"
    levels: tuple[str | None, ...] = ()  # a category's code is its place here; None is a gap
    decimal: str | None = None  # the mark, if the numbers were text
    words_are_gaps: bool = False
    day_first: bool | None = None  # if the dates were text that leaves it open
    tick: int = 10**9  # the nanoseconds in one unit of a date's number
    offset: int = 0  # taken from whole numbers that float64 would round


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]  # the features
    columns: tuple[str, ...]  # all of the training file's, in its order
    label: Field | None = None  # the target; its levels are the classes
    label_type: LabelType = "number"  # what its cells were
    one_hot: tuple[str, ...] = ()  # a column for each class, if the target came as such
    has_names: bool = True
    decimal: str | None = None  # the mark that the training file showed

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.fields)

    @property
    def target(self) -> str | None:
        return self.label.name if self.label else None

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(str, self.label.levels)) if self.label else ()

    def read(self, table: Any) -> Values:
        """The features of a Table, DataFrame or matrix, or of any run of its rows."""
        from lmbench.data.read.conform import conform

        return conform(self, table)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        import msgspec

        return msgspec.convert(saved, cls)
