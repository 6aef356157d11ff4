"""A straight line at many points, in about twice a double's precision."""

import cython
from cython import address, declare
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.dispatch import load_loops
from cython.cimports.fivesums._kernels.native import BLOCK, Strip, f64, index
from cython.cimports.libc.math import fma, isfinite


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def sum_error(a: f64, b: f64) -> f64:
    part: f64 = (a + b) - a
    return (a - ((a + b) - part)) + (b - part)


def evaluate(column: Column, centre: tuple, slope: tuple, level: tuple, out: f64[::1]) -> None:
    """level + slope * (value - centre), each of the three given as a high and a low part."""
    centre_high: f64 = centre[0]
    centre_low: f64 = centre[1]
    slope_high: f64 = slope[0]
    slope_low: f64 = slope[1]
    level_high: f64 = level[0]
    level_low: f64 = level[1]
    scratch = declare(f64[1024])  # two blocks
    strip: Strip
    strip.scratch = scratch
    start: index = 0
    with cython.nogil:
        while start < column.size:
            size: index = min(BLOCK, column.size - start)
            load_loops.load_strip(address(column.source), start, size, address(strip))
            for i in range(size):
                step: f64 = strip.high[i] - centre_high
                step_low: f64 = sum_error(strip.high[i], -centre_high) - centre_low
                if strip.low:
                    step_low += sum_error(step, strip.low[i])
                    step += strip.low[i]
                step, step_low = step + step_low, sum_error(step, step_low)
                rise: f64 = slope_high * step
                low: f64 = fma(slope_high, step, -rise) + fma(
                    slope_high, step_low, slope_low * step
                )
                low += sum_error(level_high, rise) + level_low
                out[start + i] = (level_high + rise) + (low if isfinite(low) else 0)
            start += size
