"""Named settings: how each is parsed, its default, and the space that tuning searches."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Settings = Mapping[str, Any]
Space = dict[str, list[Any]]  # {"log": [low, high]} or {"choice": [...]}; stored in records as is


@dataclass(frozen=True)
class Kind:
    """The values that a setting accepts. `convert` raises ValueError for any other."""

    description: str
    convert: Callable[[Any], Any]

    def or_words(self, *words: str) -> "Kind":
        def convert(value: Any) -> Any:
            word = _as_word(value)
            return word if word in words else self.convert(value)

        return Kind(" or ".join([self.description, *map(repr, words)]), convert)


@dataclass(frozen=True)
class Option:
    default: Any
    kind: Kind
    help: str
    search: Space | None = None
    # Given the other settings: does this one do anything? If not, it isn't searched.
    applies: Callable[[Settings], bool] | None = None
    # False if "auto" stands for a method, such as a line search, and not for a number.
    scalable: bool = True


class TimesAuto(str):
    """A multiple of what "auto" comes to, as it is typed and stored: 0.3x."""

    @classmethod
    def of(cls, factor: float) -> "TimesAuto":
        return cls(f"{value_text(factor)}x")

    @property
    def factor(self) -> float:
        return float(self[:-1])


def resolve(asked: Any, automatic: Any) -> Any:
    """The value of a setting that may be "auto" or a multiple of that.

    A multiple carries over from the validation fit to the refit, and to each member of an
    ensemble, whose automatic values differ.
    """
    if isinstance(asked, TimesAuto):
        return rounded(automatic * asked.factor)
    return automatic if asked == "auto" else asked


def rounded(value: float) -> float:
    """Short enough to type, so that a tuned run can be repeated by hand."""
    return float(f"{value:.3g}")


def _as_word(value: Any) -> str:
    return str(value).strip().lower()


def number(description: str, accepts: Callable[[float], bool]) -> Kind:
    def convert(value: Any) -> float:
        parsed = float(str(value))
        if not (math.isfinite(parsed) and accepts(parsed)):
            raise ValueError(value)
        # 3, 3.0 and "3" must name the same run.
        return int(parsed) if parsed.is_integer() and abs(parsed) < 2**53 else parsed

    return Kind(description, convert)


def whole_number(low: int, high: int) -> Kind:
    return number(
        f"a whole number from {low} to {high:,}", lambda x: x.is_integer() and low <= x <= high
    )


def one_of(*words: str) -> Kind:
    def convert(value: Any) -> str:
        return words[words.index(_as_word(value))]

    return Kind("one of " + ", ".join(words), convert)


def _switch(value: Any) -> bool:
    return ["false", "no", "off", "0", "true", "yes", "on", "1"].index(_as_word(value)) >= 4


POSITIVE = number("a number above 0", lambda x: x > 0)
NON_NEGATIVE = number("a number, 0 or more", lambda x: x >= 0)
BELOW_ONE = number("a number from 0 up to but not including 1", lambda x: 0 <= x < 1)
SWITCH = Kind("true or false", _switch)


def value_text(value: object, digits: int | None = None) -> str:
    """A setting as `--set` takes it. A search space, which only a plan takes, is JSON."""
    match value:
        case None:
            return "none"
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.{digits}g}" if digits else str(value).removesuffix(".0")
        case list() | tuple():
            return ",".join(_quoted(value_text(part, digits)) for part in value) or "none"
        case {"times_auto": int() | float() as factor}:  # as searches of format 1 hold it
            return TimesAuto.of(factor)
        case dict():
            return json.dumps(value)
    return str(value)


def _quoted(part: str) -> str:
    plain = part == part.strip() and not {",", '"'} & set(part)
    return part if plain else '"' + part.replace('"', '""') + '"'
