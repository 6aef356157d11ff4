"""Sums and moments that were computed elsewhere, and so may have been rounded."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from fivesums._kernels.state import INTEGER_BITS_LIMIT, ROW_LIMIT
from fivesums.columns.scalars import number, row_count
from fivesums.errors import InputError

_EPSILON = Fraction(1, 2**53)
_FEWEST_DIGITS = 6
_LARGEST_REPAIR = Fraction(1, 1000)  # of r², whatever rounding might explain
_KEPT_BITS = 128  # of a value that is not a binary fraction, such as the decimal 0.1


class Centred(NamedTuple):
    n: int
    mean_x: Fraction
    mean_y: Fraction
    sxx: Fraction
    sxy: Fraction
    syy: Fraction

    def raw(self) -> tuple[Fraction, ...]:
        """In the order of the layout: weight, x, xx, y, xy, yy."""
        n, x, y = Fraction(self.n), self.mean_x, self.mean_y
        return n, n * x, self.sxx + n * x * x, n * y, self.sxy + n * x * y, self.syy + n * y * y

    @property
    def slack(self) -> Fraction:
        """Sxx·Syy·(1 − r²), which real rows never make negative."""
        return self.sxx * self.syy - self.sxy**2

    def on_its_line(self) -> "Centred":
        """The nearest moments with |r| = 1 whose sums are binary fractions."""
        mean_x, mean_y, sxx = map(_binary, self[1:4])
        if not sxx:
            return Centred(self.n, mean_x, mean_y, sxx, sxx, _binary(self.syy))
        slope = _binary(self.sxy / self.sxx)
        return Centred(self.n, mean_x, mean_y, sxx, slope * sxx, slope * slope * sxx)

    def fields(self) -> list[Any]:
        """The state's fields, as docs/format.md lists them."""
        moments = self
        if not all(map(_is_binary, self.raw())):
            moments = Centred(self.n, *map(_binary, self[1:]))
            if self.slack == 0 or moments.slack < 0:
                moments = self.on_its_line()
        fields: list[Any] = [self.n, 0]
        for total in moments.raw():
            zeros = (total.numerator & -total.numerator).bit_length() - 1 if total else 0
            mantissa = total.numerator >> zeros
            size = mantissa.bit_length() // 8 + 1 if mantissa else 0
            exponent = zeros + 1 - total.denominator.bit_length()
            fields += mantissa.to_bytes(size, "little", signed=True), exponent
        return fields


def centre_sums(n: object, *sums: Any) -> Centred:
    rows = _rows(n, sums)
    if rows == 0:
        return Centred(0, *[Fraction(0)] * 5)
    x, y, xx, xy, yy = map(_fraction, sums, ("x", "y", "xx", "xy", "yy"))
    moments = Centred(
        rows, x / rows, y / rows, xx - x * x / rows, xy - x * y / rows, yy - y * y / rows
    )
    rounding = max(map(_rounding, sums))
    errors = [rounding * (rows + 16) * abs(total) for total in (xx, yy)]
    for name, centred, total, error, own in (
        ("Sxx", moments.sxx, xx, errors[0], (sums[0], sums[2])),
        ("Syy", moments.syy, yy, errors[1], (sums[1], sums[4])),
    ):
        least = max(map(_rounding, own)) * 10**_FEWEST_DIGITS * total
        if rows > 1 and -error <= centred < least:
            raise InputError(
                f"cancellation has left {name} with under {_FEWEST_DIGITS} good digits in these "
                "float sums: give centred sums to from_moments, or exact ones as ints or Fractions"
            )
    has_no_spread = abs(moments.sxx) <= errors[0] and abs(moments.syy) <= errors[1]
    if rows == 1 and has_no_spread and moments.sxy**2 <= errors[0] * errors[1]:
        return Centred(1, x, y, *[Fraction(0)] * 3)
    spreads = zip(errors, (moments.sxx, moments.syy), strict=True)
    return _repaired(moments, 4 * sum(error / spread for error, spread in spreads if spread > 0))


def check_moments(n: object, *values: Any) -> Centred:
    rows = _rows(n, values)
    if rows == 0:
        return Centred(0, *[Fraction(0)] * 5)
    moments = Centred(rows, *map(_fraction, values, Centred._fields[1:]))
    # An engine's centred sums lose a digit for each digit that the mean stands above the spread.
    condition = 1 + sum(
        math.isqrt(int(rows * mean * mean / spread))
        for mean, spread in ((moments.mean_x, moments.sxx), (moments.mean_y, moments.syy))
        if spread > 0
    )
    return _repaired(moments, 4 * max(map(_rounding, values)) * (rows + 16) * condition)


def _repaired(moments: Centred, tolerance: Fraction | int) -> Centred:
    """Put r back on ±1 where rounding has moved it; refuse what rounding cannot explain."""
    if moments.sxx < 0 or moments.syy < 0:
        raise InputError("no rows have these sums: a variance would be negative")
    if moments.n == 1 and (moments.sxx or moments.syy):
        raise InputError("no rows have these sums: one row has no spread")
    if moments.slack == 0 or (moments.slack > 0 and moments.n > 2):
        return moments
    if abs(moments.slack) > min(tolerance, _LARGEST_REPAIR) * moments.sxx * moments.syy:
        cause = "|r| would be above 1" if moments.slack < 0 else "two rows always lie on a line"
        raise InputError(f"no rows have these sums: {cause}")
    return moments.on_its_line()


def _rows(n: object, values: tuple[Any, ...]) -> int:
    rows = row_count(n)
    if rows is None or rows > ROW_LIMIT:
        raise InputError(f"n must be a whole number from 0 to {ROW_LIMIT}, not {n!r}")
    if rows == 0 and any(abs(number(value, "a sum")) > 0 for value in values):  # SQL gives NULLs
        raise InputError("no rows have these sums: n is 0 and they are not")
    return rows


def _fraction(value: Any, name: str) -> Fraction:
    if isinstance(value, Decimal) and value.is_finite():
        if abs(value.adjusted()) > INTEGER_BITS_LIMIT:
            raise InputError(f"{name} is too large or too small to have come from doubles")
        return Fraction(value)
    if isinstance(value, Fraction | int):
        return Fraction(value)
    plain = number(value, name)
    if isinstance(plain, float) and not math.isfinite(plain):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return Fraction(plain)


def _rounding(value: Any) -> Fraction:
    """The relative error of one rounding to the value's type."""
    if isinstance(value, Fraction | Decimal | int) or isinstance(number(value, "a sum"), int):
        return Fraction(0)
    return {2: Fraction(1, 2**11), 4: Fraction(1, 2**24)}.get(
        getattr(value, "itemsize", 8), _EPSILON
    )


def _is_binary(value: Fraction) -> bool:
    return value.denominator.bit_count() == 1


def _binary(value: Fraction) -> Fraction:
    if _is_binary(value):
        return value
    size = value.numerator.bit_length() - value.denominator.bit_length()
    unit = Fraction(2) ** (size - _KEPT_BITS)
    return round(value / unit) * unit
