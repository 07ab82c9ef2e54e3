"""Numbers and dates as people write them."""

import re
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
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    rf"|\d\d?[-/ ]?{_MONTH}[-/ ]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})((,? |t)\d\d?:.*)?$"
)
_TIME = r"^\d\d?:\d\d(:\d\d)?( ?[ap]m)?$"
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? "
_DAY = r"^(\d\d?)[-/.](\d\d?)[-/.]"  # and the month, in either order
_TO_FLOAT = pc.CastOptions.safe(pa.float64())  # made once: a table may have 100,000 columns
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
        return to_numpy(pc.call_function("cast", [cells], _TO_FLOAT))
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
    top = pc.replace_substring_regex(cells[:SAMPLE_CELLS], _WEEKDAY, "")
    if not pc.any(pc.match_substring_regex(top, rf"{_DATE}|{_TIME}")).as_py():
        return {}
    cells = pc.replace_substring_regex(cells, _WEEKDAY, "")
    cells = pc.replace_substring_regex(cells, _TIME, r"1970-01-01 \0")
    alike = cells.filter(pc.match_substring_regex(cells, _DATE))
    if 2 * len(alike) <= len(cells):
        return {}
    example = alike[0].as_py()
    if re.search(_MONTH, example):
        return {None: _seconds(cells, "mixed")}
    if re.match(r"\d{4}", example):
        return {None: _iso_seconds(cells)}
    for years, century in ((r"69|[7-9]\d", "19"), (r"\d\d", "20")):  # as POSIX reads two digits
        cells = pc.replace_substring_regex(cells, rf"{_DAY}({years})\b", rf"\1/\2/{century}\3")
    orders = {False: r"\3-\1-\2", True: r"\3-\2-\1"}
    if re.match(r"\d\d?\.", example):  # 1.2.2024 is in February
        del orders[False]
    return {
        day_first: _iso_seconds(pc.replace_substring_regex(cells, rf"{_DAY}(\d{{4}})", order))
        for day_first, order in orders.items()
    }


def _iso_seconds(cells: pa.Array) -> np.ndarray:
    """Dates that start with the year. Each may have a time or none, on either kind of clock."""

    def have(pattern: str) -> np.ndarray:
        return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)

    if not have("[mu,]").any():  # nothing to rewrite
        return _seconds(cells, "ISO8601")
    half_days = have(r"[ t](0?\d|1[01]):[\d:.]+ ?pm").astype(int) - have(r"[ t]12:[\d:.]+ ?am")
    plain = pc.replace_substring_regex(cells, ",( )| ?(?:[ap]m|utc|gmt)", r"\1")
    return _seconds(plain, "ISO8601") + 43_200 * half_days


def _seconds(cells: pa.Array, pattern: str) -> np.ndarray:
    import pandas as pd

    texts = pc.utf8_upper(cells).to_pandas()
    dates = pd.to_datetime(texts, format=pattern, errors="coerce", utc=True, cache=False)
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
