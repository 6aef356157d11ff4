"""Exact rational arithmetic that rounds once, at the end."""

from __future__ import annotations

import cython
from cython import address, cast, ccall, cclass, cfunc, declare, exceptval, pointer
from cython.cimports.cpython.long import PyLong_AsUnsignedLongLongMask
from cython.cimports.fivesums._kernels.native import (
    bit_length,
    f64,
    i64,
    leading_zeros,
    trailing_zeros,
    u64,
    u128,
)
from cython.cimports.libc.math import INFINITY, NAN, isfinite, sqrt

ONE = declare(object, 1)


@cython.final
@cython.no_gc
@cython.freelist(32)
@cclass
class Ratio:
    """numerator / denominator * 2**exponent, never reduced: a gcd costs more than it saves.

    As in floats, x / 0 is infinite and 0 / 0 is NaN, so a statistic that the data leave undefined
    comes out as NaN with no special case. Both spread through later arithmetic.
    """

    @cfunc
    def plus(self, other: Ratio, subtract: cython.bint) -> Ratio:
        left = self.numerator
        right = other.numerator
        denominator = self.denominator
        if denominator != other.denominator or not denominator:
            left = left * other.denominator
            right = right * denominator
            denominator = denominator * other.denominator
        if self.exponent > other.exponent:
            left = left << (self.exponent - other.exponent)
        elif self.exponent < other.exponent:
            right = right << (other.exponent - self.exponent)
        total = left - right if subtract else left + right
        return make_ratio(total, denominator, min(self.exponent, other.exponent))

    @cfunc
    def times(self, other: Ratio) -> Ratio:
        return make_ratio(
            self.numerator * other.numerator,
            self.denominator * other.denominator,
            self.exponent + other.exponent,
        )

    @cfunc
    def over(self, other: Ratio) -> Ratio:
        numerator = self.numerator
        denominator = other.numerator
        if self.denominator is not other.denominator or not self.denominator:
            numerator = numerator * other.denominator
            denominator = denominator * self.denominator
        if other.numerator < 0:
            numerator = -numerator
            denominator = -denominator
        return make_ratio(numerator, denominator, self.exponent - other.exponent)

    @cfunc
    @exceptval(-1, check=True)
    def rounded(self) -> f64:
        if not self.numerator or not self.denominator:
            return degenerate(self)
        negative: cython.bint = self.numerator < 0
        magnitude = -self.numerator if negative else self.numerator
        shift: i64 = 56 - bit_length(magnitude) + bit_length(self.denominator)
        quotient, remainder = shifted_divmod(magnitude, self.denominator, shift)
        size: f64 = nearest_double(quotient, bool(remainder), self.exponent - shift)
        return -size if negative else size

    @ccall
    @exceptval(-1, check=True)
    def sqrt(self) -> f64:
        """The correctly rounded square root; NaN for a negative value."""
        if self.numerator < 0:
            return NAN
        if not self.numerator or not self.denominator:
            return degenerate(self)
        shift: i64 = 112 - bit_length(self.numerator)
        shift += bit_length(self.denominator)
        shift += (self.exponent - shift) & 1
        quotient, remainder = shifted_divmod(self.numerator, self.denominator, shift)
        square: u128 = cast(u128, cast(u64, quotient >> 64)) << 64
        square |= PyLong_AsUnsignedLongLongMask(quotient)
        # From a guess good to 52 bits, one Newton step is the integer root or one above it.
        root: u64 = cast(u64, sqrt(cast(f64, square)))
        root = (root + cast(u64, square // root)) >> 1
        root -= cast(u128, root) * root > square
        inexact: cython.bint = bool(remainder) or cast(u128, root) * root != square
        return nearest_double(root, inexact, (self.exponent - shift) >> 1)

    @property
    def sign(self) -> int:
        """-1, 1, or 0 for zero and NaN."""
        return (self.numerator > 0) - (self.numerator < 0)

    def __float__(self) -> float:
        return self.rounded()

    def __neg__(self) -> Ratio:
        return make_ratio(-self.numerator, self.denominator, self.exponent)

    def __add__(self, other: object) -> Ratio:
        return self.plus(exact(other), False)

    def __radd__(self, other: object) -> Ratio:
        return self.plus(exact(other), False)

    def __sub__(self, other: object) -> Ratio:
        return self.plus(exact(other), True)

    def __rsub__(self, other: object) -> Ratio:
        return exact(other).plus(self, True)

    def __mul__(self, other: object) -> Ratio:
        return self.times(exact(other))

    def __rmul__(self, other: object) -> Ratio:
        return self.times(exact(other))

    def __truediv__(self, other: object) -> Ratio:
        return self.over(exact(other))

    def __rtruediv__(self, other: object) -> Ratio:
        return exact(other).over(self)

    def __reduce__(self) -> tuple:
        return ratio, (self.numerator, self.denominator, self.exponent)

    def __repr__(self) -> str:
        return f"Ratio({self.rounded()!r})"


@cfunc
def make_ratio(numerator: object, denominator: object, exponent: i64) -> Ratio:
    result: Ratio = Ratio.__new__(Ratio)
    result.numerator = numerator
    result.denominator = denominator
    result.exponent = exponent
    return result


def ratio(numerator: object, denominator: object = 1, exponent: i64 = 0) -> Ratio:
    """From ints; the denominator is not negative."""
    return make_ratio(numerator, denominator, exponent)


@cfunc
def from_double(value: f64) -> Ratio:
    if not isfinite(value):
        return make_ratio((value > 0) - (value < 0), 0, 0)
    bits: u64 = cast(pointer[u64], address(value))[0]
    field: i64 = (bits >> 52) & 0x7FF
    mantissa: i64 = (bits << 12 >> 12) | (cast(u64, field != 0) << 52)
    if mantissa == 0:
        return make_ratio(0, ONE, 0)
    zeros: i64 = trailing_zeros(mantissa)
    mantissa >>= zeros
    return make_ratio(-mantissa if bits >> 63 else mantissa, ONE, max(field, 1) - 1075 + zeros)


@ccall
def exact(value: object) -> Ratio:
    """A Ratio, int or float as a Ratio."""
    if type(value) is Ratio:
        return value
    if isinstance(value, int):
        return make_ratio(value, ONE, 0)
    return from_double(value)


@cfunc
def shifted_divmod(numerator: object, denominator: object, shift: i64) -> tuple:
    if shift >= 0:
        return divmod(numerator << shift, denominator)
    return divmod(numerator, denominator << -shift)


@cfunc
@exceptval(-1, check=True)
def degenerate(value: Ratio) -> f64:
    if value.denominator:
        return 0.0
    if not value.numerator:
        return NAN
    return INFINITY if value.numerator > 0 else -INFINITY


@cfunc
@exceptval(check=False)
def nearest_double(mantissa: u64, inexact: cython.bint, exponent: i64) -> f64:
    """Round mantissa * 2**exponent, plus a little if inexact. The mantissa has 55 to 58 bits.

    The double is put together from integers, so no floating-point flag can change it.
    """
    dropped: i64 = max(64 - leading_zeros(mantissa) - 53, -1074 - exponent)
    if dropped > 60:
        return 0.0
    kept: u64 = mantissa >> dropped
    rest: u64 = mantissa - (kept << dropped)
    half: u64 = cast(u64, 1) << (dropped - 1)
    kept += rest > half or (rest == half and (inexact or kept & 1 == 1))
    field: i64 = exponent + dropped + 1074  # the leading bit of `kept` adds one to it
    if field >= 2046:
        return INFINITY
    bits: u64 = (cast(u64, field) << 52) + kept
    return cast(pointer[f64], address(bits))[0]
