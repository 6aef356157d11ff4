"""Exact sums of x, y and their relative difference, which is rounded to a double row by row."""

import cython
from cython import address, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.fivesums._kernels.batch import Batch
from cython.cimports.fivesums._kernels.exact import ExactState, add_finite_doubles
from cython.cimports.fivesums._kernels.native import Strip, f64, i32, i64
from cython.cimports.fivesums._kernels.welford import split
from cython.cimports.libc.math import NAN, fabs, fma, frexp, isfinite

# ln 2, as 32 bits that any exponent multiplies exactly, and the rest.
LN2_HIGH = declare(f64, 0.6931471803691238)
LN2_LOW = declare(f64, 1.9082149292705877e-10)


@cython.no_gc
@cclass
class DifferencesState(ExactState):
    @cfunc
    @nogil
    @exceptval(check=False)
    def difference(self, x: f64, x_low: f64, y: f64, y_low: f64) -> f64:
        """Not finite where it is undefined. Each low part is what rounding to a double has left."""
        if self._form.is_logarithmic:
            return log_ratio(x, y) + (x_low / x - y_low / y if x_low or y_low else 0)
        return percent(x, x_low, y, y_low)

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_doubles(self, row: pointer[f64], sign: i32) -> cython.void:
        values = declare(f64[3])
        values[0] = row[0]
        values[1] = row[1]
        values[2] = self.difference(row[0], 0, row[1], 0)
        if isfinite(values[2]):
            add_finite_doubles(self, values, sign)
        else:
            self.skipped += sign

    @cfunc
    def add_exact(self, values: tuple, count: i64, weight: object, sign: i32) -> cython.void:
        parts = declare(f64[4])
        split(values[0], parts)
        split(values[1], parts + 2)
        difference: f64 = self.difference(parts[0], parts[1], parts[2], parts[3])
        if isfinite(difference):
            ExactState.add_exact(self, (*values, difference), count, weight, sign)
        else:
            self.skipped += sign * count

    @cfunc
    @nogil
    @exceptval(check=False)
    def derive(self, batch: Batch) -> cython.void:
        strips: pointer[Strip] = batch.block.strips
        strips[2].high = strips[2].scratch
        strips[2].low = cython.NULL
        if not (self._form.is_logarithmic or strips[0].low or strips[1].low):
            for i in range(batch.block.size):  # this loop has a vector form
                strips[2].high[i] = percent(strips[0].high[i], 0, strips[1].high[i], 0)
            return
        parts = declare(f64[4])
        for i in range(batch.block.size):
            for column in range(2):
                high: f64 = strips[column].high[i]
                low: f64 = strips[column].low[i] if strips[column].low else 0
                parts[2 * column] = high + low
                parts[2 * column + 1] = low - (parts[2 * column] - high) if low else 0
            strips[2].high[i] = self.difference(parts[0], parts[1], parts[2], parts[3])


@cfunc
@cython.inline
@nogil
@exceptval(check=False)
def percent(x: f64, x_low: f64, y: f64, y_low: f64) -> f64:
    size: f64 = max(fabs(x), fabs(y))
    scale: f64 = 2.0**-10 if size > 1e300 else 2.0**100 if size < 1e-290 else 1
    x, x_low, y, y_low = x * scale, x_low * scale, y * scale, y_low * scale
    return 100 * ((x - y) + (x_low - y_low)) / (((x + y) + (x_low + y_low)) / 2)


@cfunc
@nogil
@exceptval(check=False)
def log_ratio(x: f64, y: f64) -> f64:
    if not (x > 0 and y > 0 and isfinite(x) and isfinite(y)):
        return NAN
    ratio: f64 = x / y
    return log(ratio) if 1e-300 < ratio < 1e300 else log(x) - log(y)


@cfunc
@nogil
@exceptval(check=False)
def log(value: f64) -> f64:
    """To 0.55 of the last place. The C library's last bit depends on the CPU, and so would bytes.

    With value = m·2**e and s = (m − 1)/(m + 1), this is e·ln 2 + 2(s + s³/3 + s⁵/5 + …).
    """
    exponent: cython.int = 0
    m: f64 = frexp(value, address(exponent))
    if m < 0.7071067811865476:
        m *= 2
        exponent -= 1
    above: f64 = m - 1
    total: f64 = above + 2
    s: f64 = above / total
    s_low: f64 = (fma(-s, total, above) - s * (above - (total - 2))) / total
    square: f64 = s * s
    series: f64 = 0
    for k in range(12):
        series = (series + 1.0 / (25 - 2 * k)) * square
    high: f64 = exponent * LN2_HIGH + 2 * s
    low: f64 = (exponent * LN2_HIGH - high) + 2 * s
    return high + (low + (2 * (s_low + s_low * square + s * series) + exponent * LN2_LOW))
