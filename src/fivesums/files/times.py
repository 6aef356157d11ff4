"""Cells to times: choosing how a column spells them, and reading it that way."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fivesums.errors import InputError
from fivesums.files import calendars
from fivesums.files.calendars import SECOND, Spelling
from fivesums.files.cells import NUMBER, commonest_kind, kinds_of, quoted
from fivesums.files.numerals import (
    Notation,
    NumberReader,
    as_doubles,
    parse_number,
    without_missing_words,
)
from fivesums.files.table import BadCells, Mask, Settings

Times = NDArray[np.datetime64]

_DAY = 86_400 * SECOND
_UNITS = {"s": SECOND, "ms": 10**6, "us": 10**3, "ns": 1, "excel": _DAY}
_EXCEL_DAYS_BEFORE_1970 = 25_569
_NO_TIME = np.iinfo(np.int64).min


class Clock(Protocol):
    """Reads the times of one file."""

    def read(self, cells: pa.Array) -> Times: ...


@dataclass(frozen=True)
class _Stamps:
    """A column that its format already holds as dates or times."""

    utc_offset: int

    def read(self, cells: pa.Array) -> Times:
        if pa.types.is_duration(cells.type):
            return _as_times(cells.cast(pa.duration("ns")))
        zone = getattr(cells.type, "tz", None)
        try:
            times = _as_times(cells.cast(pa.timestamp("ns", zone)))
        except pa.ArrowInvalid:
            years = pc.year(cells).to_numpy(zero_copy_only=False)
            raise BadCells((years < 1678) | (years > 2261), "a date outside 1678 to 2261") from None
        return times if zone else times - np.timedelta64(self.utc_offset, "s")


@dataclass(frozen=True)
class _Counts:
    """Numbers of seconds or the like."""

    unit: str
    utc_offset: int

    def read(self, cells: pa.Array) -> Times:
        values = NumberReader(Notation(), Notation()).read(cells)
        doubles, step = as_doubles(values), _UNITS[self.unit]
        if self.unit == "excel":
            doubles = doubles - _EXCEL_DAYS_BEFORE_1970
        absent = ~np.isfinite(doubles)
        doubles = np.where(absent, 0, doubles)
        if (beyond := np.abs(doubles) > 9.2e18 / step).any():
            raise BadCells(
                beyond,
                f"{doubles[beyond.argmax()]:.0f} is out of range as a time in {self.unit}; "
                "name the unit with --time-format s, ms, us or ns",
            )
        whole = np.floor(doubles)
        # A double holds today's date to under a microsecond in seconds, and less well in days.
        grain = 10**6 if self.unit == "excel" else np.where(np.abs(whole) > 1e6, min(step, 1000), 1)
        fraction = np.round((doubles - whole) * step / grain).astype(np.int64) * grain
        whole = whole if values.dtype == np.float64 else np.ma.filled(values, 0)
        counts = whole.astype(np.int64) * step + fraction
        if self.unit == "excel":
            counts -= self.utc_offset * SECOND
        return np.where(absent, _NO_TIME, counts).view("datetime64[ns]")


@dataclass(frozen=True)
class _Dates:
    """Dates in text."""

    spelling: Spelling
    utc_offset: int

    def read(self, cells: pa.Array) -> Times:
        cells = cells.cast(pa.string())
        if self.spelling is calendars.YEAR_FIRST:
            for zone in (None, "UTC"):
                try:
                    return _Stamps(self.utc_offset).read(cells.cast(pa.timestamp("ns", zone)))
                except pa.ArrowInvalid:
                    continue
        cells = _trimmed(cells)
        nanoseconds, valid = calendars.parse(cells, self.spelling, self.utc_offset)
        if (bad := ~valid & _present(cells)).any():
            raise BadCells(
                bad,
                f"{quoted(cells[int(bad.argmax())].as_py())} is not a time in the form of the "
                "others; give the form with --time-format, such as '%d/%m/%Y %H:%M'",
            )
        return np.where(valid, nanoseconds, _NO_TIME).view("datetime64[ns]")


def joined(columns: Sequence[pa.Array]) -> pa.Array:
    """One column of times, from a date and a time of day that may stand apart."""
    if len(columns) == 1:
        return columns[0]
    return pc.binary_join_element_wise(*(_trimmed(each.cast(pa.string())) for each in columns), " ")


def as_seconds(times: Times) -> NDArray[np.float64]:
    """Times as values: seconds since 1970, with NaN for none."""
    whole, fraction = np.divmod(times.view(np.int64), SECOND)
    return np.where(np.isnat(times), np.nan, whole + fraction / SECOND)


def choose_clock(
    looks: Iterable[tuple[pa.Array, Sequence[int]]], settings: Settings, place: str
) -> Clock:
    """The clock for a column, from as few of its blocks (cells and lines) as leave no doubt."""
    stated, offset = settings.time_format, settings.utc_offset or 0
    candidates = _candidates(stated)
    doubt = ""
    for cells, lines in looks:
        if pa.types.is_temporal(cells.type):
            return _Stamps(offset)
        if stated in _UNITS:
            return _Counts(stated, offset)
        cells = _trimmed(cells.cast(pa.string()))
        if not (present := _present(cells)).any():
            continue
        first = int(present.argmax())
        example = f"{place} {lines[first]}: {quoted(cells[first].as_py())}"
        if not stated and (unit := _unit(cells.drop_null()[:200].to_pylist(), example)):
            return _Counts(unit, offset)
        readings = {each: calendars.parse(cells, each, offset) for each in candidates}
        candidates = _survivors(readings, example)
        if len(candidates) == 1:
            break
        doubt = doubt or example
    if len(candidates) > 1 and doubt:
        words = {"dmy": "day", "mdy": "month", "ymd": "year"}
        ways = [f"--time-format {each.option} for the {words[each.option]}" for each in candidates]
        raise InputError(
            f"{doubt} is ambiguous, and no date that follows settles whether the day or the month "
            f"comes first; add {' or '.join(ways)} first"
        )
    if not doubt and len(candidates) == len(calendars.SPELLINGS):
        return _Counts("s", offset)  # No time has been seen, so there is nothing to misread yet.
    return _Dates(candidates[0], offset)


def _candidates(stated: str | None) -> list[Spelling]:
    if not stated or stated in _UNITS:
        return list(calendars.SPELLINGS)
    orders = [each for each in calendars.SPELLINGS if each.option == stated]
    return orders or [calendars.spelling_of(stated)]


def _survivors(
    readings: dict[Spelling, tuple[calendars.Integers, Mask]], example: str
) -> list[Spelling]:
    """The spellings that read the most cells."""
    counts = {spelling: int(valid.sum()) for spelling, (_, valid) in readings.items()}
    most = max(counts.values())
    if not most:
        is_clock = re.search(r"'\d\d?[:.]\d\d[^-/]*'$", example)
        cure = (
            "has no date; add a second --time for the date column, or"
            if is_clock
            else "is not a time;"
        )
        raise InputError(
            f"{example} {cure} give its form with --time-format, such as '%d/%m/%Y %H:%M'"
        )
    best = [spelling for spelling, count in counts.items() if count == most]
    if calendars.SHORT_YEAR_FIRST in best and len(best) > 1:
        # In 13/01/17, 14/01/17 it is the day that changes, and not the year.
        years = {each: _count_years(*readings[each]) for each in best}
        best = [each for each in best if years[each] == 1 or min(years.values()) > 1]
    return best


def _count_years(nanoseconds: calendars.Integers, valid: Mask) -> int:
    return len(np.unique(nanoseconds[valid].view("datetime64[ns]").astype("datetime64[Y]")))


def _unit(texts: list[str], example: str) -> str | None:
    """The unit of a column of numbers. None for anything else, dates like 20240301 included."""
    if commonest_kind(kinds_of(texts)) != NUMBER:
        return None
    sizes = sorted(abs(number) for number in map(parse_number, texts) if number is not None)
    middle = sizes[len(sizes) // 2]
    if calendars.parse(pa.array(texts), calendars.COMPACT, 0)[1].all():
        if 1e9 < middle < 1e10:
            raise InputError(
                f"{example} could be a date and hour (add --time-format %Y%m%d%H) "
                "or seconds since 1970 (add --time-format s)"
            )
        return None
    if sizes[0] > 30_000 and sizes[-1] < 60_000:
        raise InputError(
            f"{example} could be a spreadsheet's serial date (add --time-format excel) "
            "or seconds (add --time-format s)"
        )
    # Seconds reach 1e11 in the year 5138, and milliseconds passed it in 1973.
    limits = {"s": 1e11, "ms": 1e14, "us": 1e17}
    return next((unit for unit, limit in limits.items() if middle < limit), "ns")


def _trimmed(cells: pa.Array) -> pa.Array:
    return without_missing_words(pc.replace_substring(cells, "\u202f", " "))


def _present(cells: pa.Array) -> Mask:
    return np.asarray(cells.is_valid().to_numpy(zero_copy_only=False))


def _as_times(cells: pa.Array) -> Times:
    return np.asarray(cells.to_numpy(zero_copy_only=False)).view("datetime64[ns]")
