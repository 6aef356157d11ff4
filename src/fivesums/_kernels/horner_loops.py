"""Horner's rule in about twice a double's precision. Built once for each CPU variant."""

import cython
from cython import cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.fivesums._kernels.native import BLOCK, HornerLoops, Long, Strip, f64, index
from cython.cimports.libc.math import fma

ZEROS = declare(f64[BLOCK])


@cfunc
@inline
@nogil
@exceptval(check=False)
def two_sum(a: f64, b: f64) -> Long:
    part: f64 = (a + b) - a
    return Long(a + b, (a - ((a + b) - part)) + (b - part))


@cfunc
@inline
@nogil
@exceptval(check=False)
def plus(a: Long, b: Long) -> Long:
    total: Long = two_sum(a.high, b.high)
    rest: f64 = total.low + (a.low + b.low)
    is_finite: cython.bint = total.high - total.high == 0
    total = two_sum(total.high, rest if is_finite else 0)
    return Long(total.high, total.low if is_finite else 0)


@cfunc
@inline
@nogil
@exceptval(check=False)
def times(a: Long, b: Long) -> Long:
    high: f64 = a.high * b.high
    return Long(high, fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high))


@cfunc
@nogil
@exceptval(check=False)
def evaluate(
    strip: pointer[Strip],
    size: index,
    centre: Long,
    terms: pointer[Long],
    count: index,
    out: pointer[f64],
) -> cython.void:
    """A polynomial in (value - centre), highest power first, as BLOCK highs and then the lows."""
    steps = declare(f64[BLOCK])
    step_lows = declare(f64[BLOCK])
    highs: pointer[f64] = strip.high
    lows: pointer[f64] = strip.low if strip.low else cast(pointer[f64], ZEROS)
    value: Long
    for i in range(size):
        value = plus(Long(highs[i], lows[i]), Long(-centre.high, -centre.low))
        steps[i], step_lows[i] = value.high, value.low
    term: Long = terms[0]
    for i in range(size):
        out[i], out[BLOCK + i] = term.high, term.low
    for k in range(1, count):
        term = terms[k]
        for i in range(size):
            value = plus(times(Long(out[i], out[BLOCK + i]), Long(steps[i], step_lows[i])), term)
            out[i], out[BLOCK + i] = value.high, value.low


@cfunc
@nogil
@exceptval(check=False)
def add(values: pointer[f64], size: index, high: pointer[f64], low: pointer[f64]) -> cython.void:
    """Add what `evaluate` gave to high + low."""
    for i in range(size):
        total: Long = plus(Long(values[i], values[BLOCK + i]), Long(high[i], low[i]))
        high[i], low[i] = total.high, total.low


def install(table: cython.size_t) -> None:
    """Put these loops in the HornerLoops at that address."""
    loops: pointer[HornerLoops] = cast(pointer[HornerLoops], table)
    loops.evaluate = evaluate
    loops.add = add
