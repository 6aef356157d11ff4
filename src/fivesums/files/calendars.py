"""Dates and clock times in text, to nanoseconds since 1970."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fivesums.errors import InputError
from fivesums.files.table import Mask

SECOND = 10**9
Integers = NDArray[np.int64]

_MONTHS = "january february march april may june july august september october november december"
_ZONE = r"(?P<z>Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)"
_FIELDS = {
    "Y": r"(?P<Y>\d{4})",
    "y": r"(?P<Y>\d\d)",
    "m": r"(?P<m>\d\d?)",
    "b": r"(?P<b>[a-z]{3,9})\.?",
    "B": r"(?P<b>[a-z]{3,9})",
    "d": r"(?P<d>\d\d?)",
    "j": r"(?P<j>\d{1,3})",
    "a": r"[a-z]{3,9}",
    "A": r"[a-z]{3,9}",
    "H": r"(?P<H>\d\d?)",
    "I": r"(?P<H>\d\d?)",
    "M": r"(?P<M>\d\d?)",
    "S": r"(?P<S>\d\d?)",
    "f": r"(?P<f>\d{1,9})\d*",
    "p": r"(?P<p>[ap])\.?m\.?",
    "z": _ZONE,
    "Z": _ZONE,
    "%": "%",
}


def _expand(template: str) -> str:
    return re.sub("%(.)", lambda directive: _FIELDS[directive[1]], template)


_CLOCK = r"(?:(?:T|[ _,:-]+)%H(?:[:. ]%M(?:[:. ]%S(?:[.,]%f)?)?)?(?: *%p)?(?: *%z)?)?"
_ANY_YEAR = r"(?P<Y>\d{4}|\d\d)"


class Spelling(NamedTuple):
    """One way of writing a time."""

    pattern: str
    option: str
    """The --time-format that chooses it."""


def _dated(date: str, option: str = "") -> Spelling:
    return Spelling(_expand(date + _CLOCK), option)


YEAR_FIRST = _dated(r"%Y[-/. ]%m(?:[-/. ]%d)?", "ymd")
DAY_FIRST = _dated(rf"%d[-/. ]%m[-/. ]{_ANY_YEAR}", "dmy")
# Nobody writes the month first with points.
MONTH_FIRST = _dated(rf"%m[-/ ]%d[-/ ]{_ANY_YEAR}", "mdy")
SHORT_YEAR_FIRST = _dated(r"%y[-/ ]%m[-/ ]%d", "ymd")
COMPACT = Spelling(
    _expand(
        r"(?P<Y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)"
        r"(?:[T _]?(?P<H>\d\d):?(?:(?P<M>\d\d):?(?:(?P<S>\d\d)(?:\.%f)?)?)?%z?)?"
    ),
    "ymd",
)
SPELLINGS = (
    YEAR_FIRST,
    DAY_FIRST,
    MONTH_FIRST,
    SHORT_YEAR_FIRST,
    COMPACT,
    _dated(rf"(?:%a,? +)?%d[-/. ]*%b[-/, ]*{_ANY_YEAR}"),
    _dated(r"(?:%a,? +)?%b[- ]+%d,?[- ]+%Y"),
    _dated(r"%Y[-/ ]%b[-/ ]%d"),
    Spelling(_expand(r"%a +%b +%d +%H:%M:%S(?: +%z)? +%Y"), ""),
)


def spelling_of(time_format: str) -> Spelling:
    """The spelling that a strptime format describes."""
    time_format = time_format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S")

    def translate(piece: re.Match[str]) -> str:
        if piece[1] is None:
            return r"\s+" if piece[0].isspace() else rf"\x{{{ord(piece[0]):x}}}"
        if piece[1] not in _FIELDS:
            known = " ".join(f"%{letter}" for letter in _FIELDS)
            raise InputError(f"--time-format does not know %{piece[1]}; it knows {known}")
        return _FIELDS[piece[1]]

    pattern = re.sub(r"%(.)|\s+|.", translate, time_format)
    groups = re.findall(r"\?P<(.)>", pattern)
    if not groups or len(groups) != len(set(groups)):
        raise InputError(
            "--time-format must be dmy, mdy, ymd, s, ms, us, ns, excel, or a pattern such as "
            f"'%d/%m/%Y %H:%M' with each field once, not {time_format!r}"
        )
    return Spelling(pattern, time_format)


def offset_seconds(text: str) -> int | None:
    """The seconds east of UTC in +02:00, -0800, -8, 5.5, GMT+1 or Z; None for anything else."""
    text = re.sub("^(UTC|GMT|Z)|H$", "", text.strip().upper()).replace("−", "-") or "0"
    found = re.fullmatch(r"([-+]?)(\d\d?(?:\.\d+)?)(?::?([0-5]\d))?", text)
    if not found or float(found[2]) > 24:
        return None
    seconds = round(float(found[2]) * 3600) + int(found[3] or 0) * 60
    return -seconds if found[1] == "-" else seconds


def parse(cells: pa.Array, spelling: Spelling, utc_offset: int) -> tuple[Integers, Mask]:
    """Nanoseconds since 1970, and which cells are real times in this spelling."""
    groups = pc.extract_regex(cells, f"(?i)^{spelling.pattern}$")
    valid = groups.is_valid().to_numpy(zero_copy_only=False)
    found = {
        field.name: texts.fill_null("")
        for field, texts in zip(groups.type, groups.flatten(), strict=True)
    }

    def number(letter: str, default: int) -> Integers:
        if letter not in found:
            return np.full(len(cells), default)
        texts = pc.ascii_lpad(found[letter], 1, str(default))
        return np.asarray(texts.cast(pa.int64()))

    def looked_up(letter: str, meaning: Callable[[str], int]) -> Integers:
        if letter not in found:
            return np.full(len(cells), meaning(""))
        encoded = found[letter].dictionary_encode()
        meanings = np.array(
            [meaning(text.lower()) for text in encoded.dictionary.to_pylist()], np.int64
        )
        return np.asarray(meanings[np.asarray(encoded.indices)])

    year = number("Y", 0) if "Y" in found else number("Y", 1970)
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    month = looked_up("b", _month) if "b" in found else number("m", 1)
    day = number("d", 1)
    months = (year - 1970) * 12 + month - 1
    first, following = (
        each.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
        for each in (months, months + 1)
    )
    hour, minute, second = number("H", 0), number("M", 0), number("S", 0)
    afternoon = looked_up("p", lambda letter: {"a": 0, "p": 12}.get(letter, -1))
    day_of_year = number("j", 1)
    # Those years are the reach of 64 bits of nanoseconds. 24:00 and leap seconds do get logged.
    valid &= (year > 1677) & (year < 2262) & (month >= 1) & (month <= 12)
    valid &= (day >= 1) & (day <= following - first) & (day_of_year >= 1) & (day_of_year <= 366)
    valid &= (minute < 60) & (second <= 60) & (hour * 60 + minute <= 24 * 60)
    valid &= (afternoon < 0) | (hour <= 12)
    hour = np.where(afternoon < 0, hour, hour % 12 + afternoon)
    offset = looked_up("z", lambda zone: (offset_seconds(zone) or 0) if zone else utc_offset)
    days = first + day + day_of_year - 2
    nanoseconds = (((days * 24 + hour) * 60 + minute) * 60 + second - offset) * SECOND
    if "f" in found:
        nanoseconds += np.asarray(pc.ascii_rpad(found["f"], 9, "0").cast(pa.int64()))
    return nanoseconds, valid


def _month(word: str) -> int:
    numbered = enumerate(_MONTHS.split(), 1)
    return next((number for number, name in numbered if word and name.startswith(word)), 0)
