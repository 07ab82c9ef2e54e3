"""Numbers and dates as people write them."""

import re
import warnings
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmbench.data.read.table import to_numpy

MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"])
# These can be the names of categories, but among numbers they are gaps.
MISSING_NUMBER = MISSING | {
    *("-", "--", "–", "—", ".", "none", "missing", "unknown", "n.a.", "nat"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}


def _spelling(mark: str, groups: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{groups} '’]\d{{3}})+)"
    return rf"^[-+]?({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?$|^[-+]?inf(inity)?$"


SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_UNIT = r"^[-+]?[\d.,]*\d ?(?P<unit>[^\d.,)\-][^\d]{0,7})$"
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}"
    r"|[a-z]{3,9} \d\d?,? \d{4})([ t]\d\d?:.*)?$"
)
_TIME = r"^\d\d?:\d\d(:\d\d)?$"
SAMPLE_CELLS = 1000  # enough to see that a column is not of some kind, before a slow pass over it


def plain_spelling(label: str) -> str:
    """What is left of a category without its letter case, a full stop, or the .0 of 1.0."""
    key = re.sub(r"^(-?\d+)[.,]00?$", r"\1", label).rstrip(".")
    # In short codes, such as the genotypes Aa and AA, case has a meaning.
    return key.casefold() if len(key) > 2 or key.casefold() == "no" else key


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_NUMBER


def decimal_mark(cells: Iterable[str], default: str | None) -> str | None:
    """The mark of most cells that can be read in one way only, or else `default`."""
    point, comma = (re.compile(SPELLINGS[mark], re.I).match for mark in ".,")
    lead = sum(bool(point(cell)) - bool(comma(cell)) for cell in cells)
    return default if lead == 0 else "." if lead > 0 else ","


def plain_numbers(
    cells: pa.ChunkedArray, decimal: str | None, gaps: frozenset[str]
) -> np.ndarray | None:
    """The fast path: a column of nothing but plain numbers and gaps, or None."""
    if decimal != "." and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    if decimal == ",":
        cells = pc.replace_substring(cells, ",", ".")
    numbers = _cast(cells)
    if numbers is None:
        cells = pc.ascii_trim_whitespace(cells)
        is_gap = pc.is_in(pc.ascii_lower(cells), pa.array(gaps))
        numbers = None if pc.all(is_gap).as_py() else _cast(pc.if_else(is_gap, "nan", cells))
    return numbers


def _cast(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        if len(cells) > SAMPLE_CELLS:  # Arrow is slow to fail on many words, so the top goes first
            pc.cast(cells.slice(0, 100), pa.float64())
        return to_numpy(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        return None


def read_numbers(cells: pa.Array, mark: str) -> np.ndarray:
    """The values of lower-case cells under one decimal mark; NaN for what is no number."""
    cells = pc.replace_substring_regex(cells, r" ?[$€£¥%] ?", "")
    cells = pc.replace_substring_regex(cells, r"^(?:[−–](.+)|\((.+)\)|([\d., ]+)-)$", r"-\1\2\3")
    units = pc.unique(pc.struct_field(pc.extract_regex(cells, _UNIT), "unit"))
    if len(units) == 1 and units[0].is_valid:
        cells = pc.utf8_slice_codeunits(cells, 0, -len(units[0].as_py()))
        cells = pc.utf8_rtrim_whitespace(cells)
    cells = pc.if_else(pc.match_substring_regex(cells, SPELLINGS[mark]), cells, "nan")
    cells = pc.replace_substring_regex(cells, "[, '’]" if mark == "." else "[. '’]", "")
    return pc.cast(pc.replace_substring(cells, ",", "."), pa.float64()).to_numpy()


def read_dates(cells: pa.Array) -> dict[bool | None, np.ndarray]:
    """Seconds since 1970, by whether the day is read first (None: plain); NaN for no date."""
    if not pc.any(pc.match_substring_regex(cells[:SAMPLE_CELLS], rf"{_DATE}|{_TIME}")).as_py():
        return {}
    if pc.any(pc.match_substring_regex(cells[:SAMPLE_CELLS], _TIME)).as_py():
        cells = pc.replace_substring_regex(cells, _TIME, r"1970-01-01 \0")
    alike = cells.filter(pc.match_substring_regex(cells, _DATE))
    if 2 * len(alike) <= len(cells):
        return {}
    import pandas as pd

    texts, readings = pc.utf8_upper(cells).to_pandas(), {}
    for pattern in _date_formats(alike[0].as_py().upper()):
        dates = pd.to_datetime(texts, format=pattern, errors="coerce", utc=True, cache=False)
        seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
        readings[{"%d": True, "%m": False}.get(pattern[:2])] = seconds
    return readings


def _date_formats(example: str) -> list[str]:
    """The formats that a column with this date may have, month first before day first."""
    from pandas.tseries.api import guess_datetime_format

    if re.match(r"\d{4}-", example):
        return ["ISO8601"]
    if re.match(r"\d{4}|.*[A-Z]{3}.*\d", example):  # the order of its parts is plain
        return ["mixed"]
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d", example):  # pandas guesses no %y
        formats = [short[1].join(order) for order in (("%m", "%d", "%y"), ("%d", "%m", "%y"))]
    else:
        with warnings.catch_warnings(action="ignore"):  # of an order other than the one asked
            guesses = [guess_datetime_format(example, dayfirst=first) for first in (False, True)]
        formats = [guess for guess in guesses if guess]
    return formats[-1:] if re.match(r"\d\d?\.", example) else formats  # 1.2.2024 is in February
