"""Times as integer nanoseconds since 1970 UTC."""

from datetime import UTC, datetime

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.datetime import (
    import_datetime,
    timedelta_days,
    timedelta_microseconds,
    timedelta_seconds,
)
from cython.cimports.fivesums._kernels.column import Column, as_double
from cython.cimports.fivesums._kernels.dispatch import load_loops
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    NO_TIME,
    TOO_NEW,
    TOO_OLD,
    Strip,
    f64,
    i64,
    i128,
    index,
)
from cython.cimports.libc.math import copysign, fabs, isfinite
from cython.cimports.posix.time import CLOCK_REALTIME, clock_gettime, timespec

import_datetime()

SECOND = declare(i64, 1_000_000_000)
# As seconds this is past the year 5000; as milliseconds it is 1973.
LARGEST_SECONDS = declare(f64, 1e11)
DATETIME = declare(object, datetime)
EPOCH = declare(object, datetime(1970, 1, 1, tzinfo=UTC))
NAIVE_EPOCH = declare(object, datetime(1970, 1, 1))
last_reading = declare(i64, 0)


@cfunc
@nogil
@exceptval(check=False)
def clamped(nanoseconds: i128) -> i64:
    return cast(i64, max(cast(i128, TOO_OLD), min(nanoseconds, cast(i128, TOO_NEW))))


@cfunc
@cython.inline
@nogil
@exceptval(check=False)
def from_seconds(seconds: f64, out: pointer[i64]) -> cython.bint:
    """False for a number too large to be seconds."""
    if not fabs(seconds) < LARGEST_SECONDS:
        out[0] = NO_TIME
        return not isfinite(seconds)
    whole: i64 = cast(i64, seconds)
    fraction: f64 = (seconds - whole) * SECOND
    ticks: i64 = cast(i64, fraction + copysign(0.5, seconds))
    if fabs(seconds) < 9e9:  # far quicker, and nearly always so
        out[0] = whole * SECOND + ticks
    else:
        out[0] = clamped(cast(i128, whole) * SECOND + ticks)
    return True


@cfunc
@exceptval(-1, check=False)
def as_time(value: object, out: pointer[i64]) -> cython.bint:
    """Plain seconds or a datetime; False for anything else."""
    seconds: f64 = 0
    if as_double(value, address(seconds)):
        return from_seconds(seconds, out)
    if type(value) is not DATETIME:
        return False
    elapsed = value - (NAIVE_EPOCH if value.tzinfo is None else EPOCH)
    whole: i128 = cast(i64, timedelta_days(elapsed)) * 86400 + timedelta_seconds(elapsed)
    out[0] = clamped(whole * SECOND + timedelta_microseconds(elapsed) * 1000)
    return True


def plain_time(value: object) -> object:
    """Nanoseconds for plain seconds or a datetime; None for anything else."""
    time: i64 = 0
    return time if as_time(value, address(time)) else None


def convert_values(values: list, convert: object, out: i64[::1]) -> None:
    for i in range(len(values)):
        if not as_time(values[i], address(out[i])):
            out[i] = convert(values[i])


def convert_seconds(column: Column, out: i64[::1]) -> int:
    """Returns the first row that is too large to be seconds, or -1."""
    scratch = declare(f64[1024])  # two blocks
    strip: Strip
    strip.scratch = scratch
    start: index = 0
    too_large: index = -1
    with cython.nogil:
        while start < column.size and too_large < 0:
            size: index = min(BLOCK, column.size - start)
            load_loops.load_strip(address(column.source), start, size, address(strip))
            for i in range(size):
                seconds: f64 = strip.high[i] + (strip.low[i] if strip.low else 0)
                if not from_seconds(seconds, address(out[start + i])):
                    too_large = start + i
                    break
            start += size
    return too_large


def convert_ticks(ticks: cython.const[i64][:], tick: i64, out: i64[::1]) -> None:
    """From ticks of `tick` nanoseconds, among which NaT is the lowest integer."""
    limit: i64 = TOO_NEW // tick
    with cython.nogil:
        for i in range(ticks.shape[0]):
            value: i64 = ticks[i]
            if -limit <= value <= limit:
                out[i] = value * tick
            else:
                out[i] = NO_TIME if value == NO_TIME else TOO_OLD if value < 0 else TOO_NEW


@cfunc
@nogil
@exceptval(check=False)
def is_early(time: i64, max_ahead: i64) -> cython.bint:
    """The clock is read only when its last reading does not settle the matter."""
    global last_reading
    if time <= known_not_early(max_ahead):
        return False
    now: timespec
    clock_gettime(CLOCK_REALTIME, address(now))
    last_reading = now.tv_sec * SECOND + now.tv_nsec
    return time > known_not_early(max_ahead)


@cfunc
@nogil
@exceptval(check=False)
def known_not_early(max_ahead: i64) -> i64:
    """The latest time that the clock's last reading allows."""
    return min(clamped(cast(i128, last_reading) + max_ahead), TOO_NEW - 1)
