"""Reading the values of options."""

import io
import math
import re
from argparse import ArgumentTypeError
from datetime import timedelta
from pathlib import Path

_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_PART = r"(\d+(?:\.\d+)?|\.\d+) ?(ms|sec|s|min|m|h|H|d|D|w|W)"
_LONGEST = timedelta(days=36_525)
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def duration(text: str) -> timedelta:
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ArgumentTypeError(f"{text!r} is not a length of time such as 30s, 10m, 1h, 1d or 1w")
    seconds = sum(float(size) * _SECONDS[unit.lower()] for size, unit in re.findall(_PART, text))
    if not 1e-6 <= seconds <= _LONGEST.total_seconds():
        raise ArgumentTypeError(f"{text!r} must be between a microsecond and a hundred years")
    return timedelta(seconds=seconds)


def interval(text: str) -> timedelta:
    """A length of time, in seconds if it has no unit."""
    return duration(text + "s" if text[-1:].isdigit() else text)


def window(text: str) -> timedelta | int:
    """A length of time, or a number of rows."""
    return count(text) if text.isdecimal() else duration(text)


def count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 12 and int(text) > 0):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def positive(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a positive number")
    return number


def encoding(text: str) -> str:
    try:
        # Unlike codecs.lookup, this also refuses codecs that do not give text, such as base64.
        io.TextIOWrapper(io.BytesIO(), text)
    except (LookupError, ValueError):
        raise ArgumentTypeError(
            f"{text!r} is not a known encoding; try latin-1, cp1252 or utf-16"
        ) from None
    return text


def delimiter(text: str) -> str:
    mark = _DELIMITERS.get(text.lower(), text)
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n':
        raise ArgumentTypeError(f"{text!r} is not one punctuation mark, tab or space")
    return mark


def decimal(text: str) -> str:
    marks = {"point": ".", ".": ".", "comma": ",", ",": ","}
    if text not in marks:
        raise ArgumentTypeError(f"{text!r} is neither point nor comma")
    return marks[text]


def names(text: str) -> list[str]:
    return text.split(",")


def utc_offset(text: str) -> int:
    from fivesums.files.calendars import offset_seconds

    seconds = offset_seconds(text)
    if seconds is None:
        raise ArgumentTypeError(f"{text!r} is not an offset from UTC such as +02:00 or -8")
    return seconds


def picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ArgumentTypeError(f"{text!r} must end in .png, .svg or .pdf")
    return Path(text)
