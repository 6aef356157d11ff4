"""Loops that bring a column of any numeric type into doubles. Built once for each CPU variant."""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    DIGIT_BITS,
    PIVOT,
    Kind,
    LoadLoops,
    Source,
    Strip,
    f64,
    i32,
    i64,
    index,
    u8,
    u64,
)
from cython.cimports.libc.math import NAN, fabs

Element = cython.fused_type(
    cython.double,
    cython.float,
    cython.int,
    cython.uint,
    cython.short,
    cython.ushort,
    cython.schar,
    cython.uchar,
)


@cfunc
@inline
@nogil
@exceptval(check=False)
def widen(first: pointer[Element], step: index, size: index, out: pointer[f64]) -> cython.void:
    if step == 1:
        for i in range(size):
            out[i] = first[i]
    else:
        for i in range(size):
            out[i] = first[i * step]


@cfunc
@inline
@nogil
@exceptval(check=False)
def small_to_double(value: i64) -> f64:
    """For sizes up to 2**51. Unlike a cast, this has a vector form on every CPU."""
    pivot: f64 = PIVOT
    bits: i64 = cast(pointer[i64], address(pivot))[0] + value
    return cast(pointer[f64], address(bits))[0] - pivot


@cfunc
@nogil
@exceptval(check=False)
def load_integers(
    values: pointer[u64], size: index, is_signed: cython.bint, strip: pointer[Strip]
) -> cython.void:
    """64-bit integers. Large ones split into a signed lowest digit and the rest."""
    high: pointer[f64] = strip.scratch
    offset: u64 = cast(u64, is_signed) << 50
    spread: u64 = 0
    for i in range(size):
        spread |= values[i] + offset
    if spread >> 51 == 0:
        for i in range(size):
            high[i] = small_to_double(values[i])
        return
    low: pointer[f64] = high + BLOCK  # may be `values` itself
    radix: i64 = 1 << DIGIT_BITS
    bias: u64 = cast(u64, is_signed) << 63  # makes the shift below an unsigned one
    for i in range(size):
        value: u64 = values[i] ^ bias
        rounds_up: i64 = (value >> (DIGIT_BITS - 1)) & 1
        upper: i64 = (value >> DIGIT_BITS) - (bias >> DIGIT_BITS) + rounds_up
        high[i] = small_to_double(upper) * radix
        low[i] = small_to_double((value & (radix - 1)) - (rounds_up << DIGIT_BITS))
    strip.low = low


@cfunc
@nogil
@exceptval(check=False)
def load_nearby_seconds(
    ticks: pointer[i64], size: index, per_second: i64, out: pointer[f64]
) -> cython.bint:
    """The two cases of `load_seconds` in vector form, for times within 2**50 ticks of the first."""
    magnitude: f64 = fabs(cast(f64, ticks[0]))
    is_small: cython.bint = magnitude <= 2.0**52
    if not is_small and not (2.0**54 <= magnitude <= 2.0**62 and per_second >= 10**6):
        return False
    whole: i64 = ticks[0] // per_second
    origin: i64 = whole * per_second
    spread: u64 = 0
    for i in range(size):
        spread |= ticks[i] - origin + (cast(i64, 1) << 50)
    if spread >> 51:
        return False
    if is_small:
        for i in range(size):
            out[i] = (small_to_double(ticks[i] - origin) + origin) / per_second
        return True
    inverse: f64 = 1.0 / per_second
    for i in range(size):
        rest: f64 = small_to_double(ticks[i] - origin)
        seconds: f64 = (rest * inverse + PIVOT) - PIVOT
        out[i] = (seconds + whole) + (rest - seconds * per_second) / per_second
    return True


@cfunc
@nogil
@exceptval(check=False)
def load_seconds(
    ticks: pointer[i64], size: index, per_second: i64, out: pointer[f64]
) -> cython.void:
    """The nearest double of seconds; NaT is NaN."""
    if size and load_nearby_seconds(ticks, size, per_second, out):
        return
    for i in range(size):
        value: i64 = ticks[i]
        if -(cast(i64, 1) << 53) <= value <= cast(i64, 1) << 53:
            out[i] = cast(f64, value) / per_second
        elif value == cast(i64, cast(u64, 1) << 63):
            out[i] = NAN
        else:
            # With at most 10**9 ticks a second, a sum that is not a tie lies at least 2**-51
            # from one, and the fraction's own rounding moves it by 2**-54 at most.
            out[i] = value // per_second + cast(f64, value % per_second) / per_second


@cfunc
@nogil
@exceptval(check=False)
def load_strip(
    source: pointer[Source], start: index, size: index, strip: pointer[Strip]
) -> cython.void:
    """Rows of a column as exact doubles, with NaN for a null."""
    if source.order != cython.NULL:
        gather_strip(source, source.order + start, size, strip)
        return
    first: cython.p_char = source.data + start * source.step * source.item_size
    step: index = source.step
    out: pointer[f64] = strip.scratch
    strip.high = out
    strip.low = cython.NULL
    kind: Kind = source.kind
    if kind == Kind.FLOAT64:
        if step == 1 and source.valid == cython.NULL:
            strip.high = cast(pointer[f64], first)
        else:
            widen(cast(cython.p_double, first), step, size, out)
    elif kind == Kind.FLOAT32:
        widen(cast(cython.p_float, first), step, size, out)
    elif kind == Kind.INT32:
        widen(cast(cython.p_int, first), step, size, out)
    elif kind == Kind.UINT32:
        widen(cast(cython.p_uint, first), step, size, out)
    elif kind == Kind.INT16:
        widen(cast(cython.p_short, first), step, size, out)
    elif kind == Kind.UINT16:
        widen(cast(cython.p_ushort, first), step, size, out)
    elif kind == Kind.INT8:
        widen(cast(cython.p_schar, first), step, size, out)
    elif kind == Kind.UINT8:
        widen(cast(cython.p_uchar, first), step, size, out)
    elif kind == Kind.BOOL:
        for i in range(size):
            out[i] = first[i * step] != 0
    else:
        words: pointer[i64] = cast(pointer[i64], first)
        if step != 1:
            words = cast(pointer[i64], out + BLOCK)
            for i in range(size):
                words[i] = cast(pointer[i64], first)[i * step]
        if kind == Kind.TICKS:
            load_seconds(words, size, source.ticks_per_second, out)
        else:
            load_integers(cast(pointer[u64], words), size, kind == Kind.INT64, strip)
    if source.valid != cython.NULL:
        blank_nulls(source.valid, source.valid_offset + start, size, out)


@cfunc
@inline
@nogil
@exceptval(check=False)
def gather(
    first: pointer[Element], step: index, rows: pointer[i32], size: index, out: pointer[Element]
) -> cython.void:
    if step == 1:
        for i in range(size):
            out[i] = first[rows[i]]
    else:
        for i in range(size):
            out[i] = first[rows[i] * step]


@cfunc
@nogil
@exceptval(check=False)
def gather_strip(
    source: pointer[Source], rows: pointer[i32], size: index, strip: pointer[Strip]
) -> cython.void:
    items = declare(f64[BLOCK])
    gathered: Source = source[0]
    gathered.data = cast(cython.p_char, strip.scratch if source.kind == Kind.FLOAT64 else items)
    gathered.step = 1
    gathered.valid = cython.NULL
    gathered.order = cython.NULL
    data: cython.p_char = source.data
    out: cython.p_char = gathered.data
    if source.item_size == 8:
        gather(cast(cython.p_double, data), source.step, rows, size, cast(cython.p_double, out))
    elif source.item_size == 4:
        gather(cast(cython.p_int, data), source.step, rows, size, cast(cython.p_int, out))
    elif source.item_size == 2:
        gather(cast(cython.p_short, data), source.step, rows, size, cast(cython.p_short, out))
    else:
        gather(cast(cython.p_schar, data), source.step, rows, size, cast(cython.p_schar, out))
    load_strip(address(gathered), 0, size, strip)
    if source.valid != cython.NULL:
        for i in range(size):
            blank_nulls(source.valid, source.valid_offset + rows[i], 1, strip.high + i)


@cfunc
@nogil
@exceptval(check=False)
def blank_nulls(valid: pointer[u8], offset: index, size: index, out: pointer[f64]) -> cython.void:
    words: pointer[i64] = cast(pointer[i64], out)
    i: index = 0
    while i < size:
        bit: index = offset + i
        if bit & 7 == 0 and i + 8 <= size:
            byte: i64 = valid[bit >> 3]
            for j in range(8):
                words[i + j] |= ((byte >> j) & 1) - 1  # all ones is a NaN
            i += 8
        else:
            words[i] |= cast(i64, (valid[bit >> 3] >> (bit & 7)) & 1) - 1
            i += 1


@cfunc
@nogil
@exceptval(check=False)
def all_positive(values: pointer[f64], size: index) -> cython.bint:
    """Whether every value is finite and above zero."""
    words: pointer[i64] = cast(pointer[i64], values)
    signs: i64 = 0
    for i in range(size):
        signs |= words[i] | (words[i] - 1) | (words[i] + (cast(i64, 1) << 52))
    return signs >= 0


@cfunc
@nogil
@exceptval(check=False)
def mark_finite(values: pointer[f64], size: index, keep: pointer[i64]) -> cython.void:
    """Clear `keep`, which holds ones, for each NaN or infinity."""
    words: pointer[u64] = cast(pointer[u64], values)
    for i in range(size):
        keep[i] &= 1 - ((((words[i] >> 52) & 0x7FF) + 1) >> 11)


def install(table: cython.size_t) -> None:
    """Put these loops in the LoadLoops at that address."""
    loops: pointer[LoadLoops] = cast(pointer[LoadLoops], table)
    loops.load_strip = load_strip
    loops.all_positive = all_positive
    loops.mark_finite = mark_finite
