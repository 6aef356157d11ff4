"""A polynomial at many points, in about twice a double's precision."""

import cython
from cython import address, cfunc, declare, exceptval, inline, nogil
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.dispatch import load_loops
from cython.cimports.fivesums._kernels.native import BLOCK, Strip, f64, index
from cython.cimports.libc.math import fma, isfinite

Long = cython.struct(high=f64, low=f64)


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
    if not isfinite(total.high):
        return Long(total.high, 0)
    return two_sum(total.high, total.low + (a.low + b.low))


@cfunc
@inline
@nogil
@exceptval(check=False)
def times(a: Long, b: Long) -> Long:
    high: f64 = a.high * b.high
    return Long(high, fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high))


def add_polynomial(
    column: Column, centre: tuple, coefficients: f64[:, ::1], high: f64[::1], low: f64[::1]
) -> None:
    """Add a polynomial in (value - centre) to high + low.

    The centre and each coefficient, the highest power's first, are a high and a low part.
    """
    shift: Long = Long(-centre[0], -centre[1])
    scratch = declare(f64[1024])  # two blocks
    strip: Strip
    strip.scratch = scratch
    start: index = 0
    with cython.nogil:
        while start < column.size:
            size: index = min(BLOCK, column.size - start)
            load_loops.load_strip(address(column.source), start, size, address(strip))
            for i in range(size):
                step: Long = plus(Long(strip.high[i], strip.low[i] if strip.low else 0), shift)
                value: Long = Long(coefficients[0, 0], coefficients[0, 1])
                for k in range(1, coefficients.shape[0]):
                    value = plus(times(value, step), Long(coefficients[k, 0], coefficients[k, 1]))
                value = plus(value, Long(high[start + i], low[start + i]))
                high[start + i] = value.high
                low[start + i] = value.low
            start += size
