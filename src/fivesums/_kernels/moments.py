"""What an accumulator hands to inference: its size, means and centred sums.

Both kinds have the same fields and the same ways to divide and to finish a formula.
"""

from __future__ import annotations

import cython
from cython import address, cclass, cfunc, pointer
from cython.cimports.fivesums._kernels.native import f64, i64
from cython.cimports.fivesums._kernels.ratio import Ratio, exact, from_double
from cython.cimports.fivesums._kernels.running import Running, readable_sums
from cython.cimports.libc.math import NAN, copysign, isfinite, sqrt


@cython.final
@cython.no_gc
@cython.freelist(8)
@cclass
class Moments:
    """In exact Ratios. Each finish is correctly rounded."""

    def __init__(
        self,
        n: i64,
        weight: Ratio,
        mean_x: Ratio,
        mean_y: Ratio,
        sxx: Ratio,
        sxy: Ratio,
        syy: Ratio,
        names: object = None,
        decay: object = None,
    ) -> None:
        self.n = n
        self.weight = weight
        self.mean_x = mean_x
        self.mean_y = mean_y
        self.sxx = sxx
        self.sxy = sxy
        self.syy = syy
        self.names = names
        self.decay = decay

    @property
    def exact(self) -> Moments:
        return self

    def value(self, a: Ratio) -> float:
        return a.rounded()

    def fraction(self, a: object, b: object) -> Ratio:
        """a / b, not yet finished."""
        return exact(a).over(exact(b))

    def positive(self, a: object) -> Ratio:
        """a, or NaN unless it is above zero."""
        value: Ratio = exact(a)
        return value if value.numerator > 0 else from_double(NAN)

    def quotient(self, a: object, b: object) -> float:
        return exact(a).over(exact(b)).rounded()

    def root(self, a: object, b: object) -> float:
        """√(a / b)."""
        return exact(a).over(exact(b)).sqrt()

    def cosine(self, ab: Ratio, aa: Ratio, bb: Ratio) -> float:
        """ab / √(aa·bb)."""
        size: f64 = ab.over(aa).times(ab.over(bb)).sqrt()
        return -size if ab.numerator < 0 else size

    def __reduce__(self) -> tuple:
        sums = self.weight, self.mean_x, self.mean_y, self.sxx, self.sxy, self.syy
        return Moments, (self.n, *sums, self.names, self.decay)


@cython.final
@cython.no_gc
@cython.freelist(8)
@cclass
class FloatMoments:
    """In floats, for the formulas that cannot cancel. A finish that overflows is NaN."""

    @property
    def exact(self) -> Moments:
        """The same state in Ratios, with both parts of each mean, for all other formulas."""
        if self.widened is None:
            sxx: Ratio = from_double(self.sxx)
            sxy: Ratio = from_double(self.sxy)
            syy: Ratio = from_double(self.syy)
            if self.sxx > 0 and isfinite(self.sxy):
                syy = sxy.times(sxy).over(sxx).plus(from_double(self.residual), False)
            self.widened = Moments(
                self.n,
                from_double(finite_or_nan(self.weight)),
                from_double(self.mean_x).plus(from_double(self.running.mean_x_low), False),
                from_double(self.mean_y).plus(from_double(self.running.mean_y_low), False),
                sxx,
                sxy,
                syy,
                self.names,
            )
        return self.widened

    def value(self, a: f64) -> float:
        return a

    def fraction(self, a: f64, b: f64) -> float:
        return a / b

    def quotient(self, a: f64, b: f64) -> float:
        return finite_or_nan(a / finite_or_nan(b))

    def root(self, a: f64, b: f64) -> float:
        return finite_or_nan(sqrt(a / finite_or_nan(b)))

    def cosine(self, ab: f64, aa: f64, bb: f64) -> float:
        # In this order the product cannot overflow, and it is bb itself for a perfect line.
        return copysign(sqrt(ab * (ab / aa) / bb), ab)

    def __reduce__(self) -> tuple:
        return unpickle_float_moments, (self.running, self.n, self.names)


def unpickle_float_moments(running: Running, n: i64, names: object) -> FloatMoments:
    return float_moments(address(running), n, names)


@cfunc
@cython.inline
@cython.exceptval(check=False)
def finite_or_nan(value: f64) -> f64:
    return value if isfinite(value) else NAN


@cfunc
def float_moments(running: pointer[Running], n: i64, names: object) -> FloatMoments:
    moments: FloatMoments = FloatMoments.__new__(FloatMoments)
    moments.n = n
    moments.names = names
    moments.running = running[0]
    moments.weight = running.weight
    has_mean: cython.bint = running.weight > 0 and isfinite(running.weight)
    moments.mean_x = finite_or_nan(running.mean_x) if has_mean else NAN
    moments.mean_y = finite_or_nan(running.mean_y) if has_mean else NAN
    readable_sums(
        running,
        address(moments.sxx),
        address(moments.sxy),
        address(moments.syy),
        address(moments.residual),
    )
    return moments
