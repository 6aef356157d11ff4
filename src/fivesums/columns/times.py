"""Times and spans as integer nanoseconds."""

import math
from datetime import date, timedelta
from typing import Any

from fivesums._kernels.clock import convert_seconds, convert_ticks, convert_values, plain_time
from fivesums.columns.holders import Piece
from fivesums.columns.numeric import numbers
from fivesums.columns.scalars import exact_seconds, in_fixed_unit, is_from, number, unwrap
from fivesums.errors import InputError

SECOND = 10**9
NO_TIME = -(2**63)
LONGEST_SPAN = 2**62

Span = float | timedelta | Any


def nanoseconds(value: Any) -> int:
    """Since 1970 UTC; NO_TIME if missing. Dates outside 1677 to 2262 become the nearer end."""
    time = plain_time(value)
    if time is not None:
        return time
    if isinstance(value, str | bytes):
        raise InputError(f"a time must be seconds or a datetime, not text: {value!r:.60}")
    value = value if isinstance(value, date | timedelta) else unwrap(value)
    if seconds := exact_seconds(value, "a time"):
        ticks, per_second = seconds
        if not per_second:
            return NO_TIME
        return max(NO_TIME + 1, min(ticks * SECOND // per_second, -NO_TIME - 1))
    plain = number(value, "a time")
    time = plain_time(plain)
    if time is None:
        raise _not_seconds(plain)
    return time


def known_time(value: Any, name: str) -> int:
    time = nanoseconds(value)
    if time == NO_TIME:
        raise InputError(f"{name} must be a time, not {value!r}")
    return time


def _not_seconds(value: float) -> InputError:
    for unit, power in ("milliseconds", 3), ("microseconds", 6), ("nanoseconds", 9):
        if abs(value) < 10 ** (11 + power):
            return InputError(
                f"the time {value!r} is too large for seconds since 1970 and looks like {unit}: "
                f"divide it by 10**{power}, or pass a datetime"
            )
    return InputError(f"the time {value!r:.40} is too large for seconds since 1970")


def duration(value: Span, name: str) -> int:
    """Seconds or a timedelta, of either sign."""
    if isinstance(value, date | str) or is_from(value, "numpy", "datetime64"):
        raise InputError(f"{name} must be seconds or a timedelta, not {value!r}")
    seconds = exact_seconds(value, name)
    if seconds is None:
        plain = number(value, name)
        seconds = plain.as_integer_ratio() if abs(plain) < math.inf else (0, 0)
    ticks, per_second = seconds
    if not per_second or abs(ticks) * SECOND > LONGEST_SPAN * per_second:
        raise InputError(f"{name} must be a length of time of at most 146 years, not {value!r}")
    return (2 * ticks * SECOND + per_second) // (2 * per_second)


def positive_duration(value: Span, name: str) -> int:
    length = duration(value, name)
    if length <= 0:
        raise InputError(f"{name} must be at least a nanosecond, not {value!r}")
    return length


def as_seconds(time: int) -> float:
    """An int where that is exact."""
    return time / SECOND if time % SECOND else time // SECOND


def time_array(piece: Piece) -> Any:
    """A contiguous int64 array of nanoseconds."""
    import numpy as np

    if is_from(piece, "pyarrow", "Array") and str(piece.type).startswith(
        ("timestamp", "date", "duration")
    ):
        piece = _arrow_times(piece)
    if is_from(piece, "numpy", "ndarray") and piece.dtype.kind in "mM":
        if is_from(piece, "numpy.ma", "MaskedArray"):
            piece = piece.filled(np.array("NaT", piece.dtype))
        ticks, per_second = in_fixed_unit(piece, "times")
        if per_second >= SECOND:
            return np.require(
                ticks.astype(f"{ticks.dtype.kind}8[ns]", copy=False).view("i8"), None, ["C", "A"]
            )
        times = np.empty(len(piece), "i8")
        convert_ticks(np.require(ticks.view("i8"), None, "A"), SECOND // per_second, times)
        return times
    times = np.empty(len(piece), "i8")
    if is_from(piece, "numpy", "ndarray") and piece.dtype.kind == "O":
        piece = piece.tolist()
    if is_from(piece, "pyarrow", "DictionaryArray"):
        return time_array(piece.dictionary_decode())
    column = piece if isinstance(piece, list) else numbers(piece, "times")
    if isinstance(column, list):
        convert_values(column, nanoseconds, times)
    elif (row := convert_seconds(column, times)) >= 0:
        raise _not_seconds(number(piece[row], "a time"))
    return times


def _arrow_times(array: Any) -> Any:
    import numpy as np
    import pyarrow as pa

    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("ms"))
    ticks = np.frombuffer(array.buffers()[1], "i8", array.offset + len(array))[array.offset :]
    if array.null_count:
        ticks = np.where(array.is_null().to_numpy(zero_copy_only=False), NO_TIME, ticks)
    return ticks.view(f"M8[{array.type.unit}]")
