"""A polynomial at every value of a column."""

import cython
from cython import address, cast, declare, pointer
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.dispatch import horner_loops, load_loops
from cython.cimports.fivesums._kernels.native import BLOCK, Long, Strip, f64, index
from cython.cimports.libc.string import memcpy


def add_polynomial(column: Column, parts: f64[::1], high: f64[::1], low: f64[::1]) -> None:
    """Add a polynomial in (value - centre) to high + low; if `low` is empty, write it to `high`.

    `parts` holds the centre, then the coefficients from the highest power's, each as two doubles.
    """
    centre: pointer[Long] = cast(pointer[Long], address(parts[0]))
    count: index = parts.shape[0] // 2 - 1
    adds: cython.bint = low.shape[0] != 0
    scratch = declare(f64[1024])  # two blocks
    values = declare(f64[1024])
    strip: Strip
    strip.scratch = scratch
    start: index = 0
    with cython.nogil:
        while start < column.size:
            size: index = min(BLOCK, column.size - start)
            load_loops.load_strip(address(column.source), start, size, address(strip))
            horner_loops.evaluate(address(strip), size, centre[0], centre + 1, count, values)
            if adds:
                horner_loops.add(values, size, address(high[start]), address(low[start]))
            else:
                memcpy(address(high[start]), values, size * 8)
            start += size
