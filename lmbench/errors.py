"""The two errors that a user sees as one line, without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Wrong usage or input: exit code 2."""


class DataUnavailable(RuntimeError):
    """A data set that exists but can't be had here: exit code 1."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a misspelt name."""
    return InputError(f"Unknown {kind} {name!r}. {choices(name, valid)}")


def choices(name: object, valid: Iterable[str]) -> str:
    """The nearest valid name, and all of them."""
    names = list(valid)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{hint}Valid choices: {', '.join(names)}."
