"""The line between two instruments that both have error."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from fivesums._kernels.ratio import Ratio, ratio
from fivesums.inference import formulas
from fivesums.inference.formulas import UNDEFINED, ZERO
from fivesums.inference.points import point
from fivesums.inference.result import Result
from fivesums.inference.ttest import Alternative, Estimate, TTest

if TYPE_CHECKING:
    from fivesums._kernels.moments import AnyMoments


class Deming(Result):
    """y = intercept + slope·x, given the ratio of the two errors. Equal errors fit orthogonally.

    var(b) = b²(1 − r²) / (r²(n − 2)), and the variance of the line at x is s²/n + (x − x̄)²·var(b).

    >>> from fivesums import FiveSums
    >>> FiveSums.of([1, 2, 3, 4], [1, 3, 2, 4]).deming().slope
    1.0
    """

    __slots__ = ()
    _moments: AnyMoments[float]
    _details: Ratio  # the variance of y's error over that of x's
    _fields = ("n", "df", "slope", "intercept", "stderr", "intercept_stderr")

    def _title(self) -> str:
        return "Deming fit of {1} on {0}".format(*formulas.pair_names(self._moments))

    def _slope(self) -> Estimate:
        m, delta = self._moments.exact, self._details
        gap = delta * m.sxx - m.syy
        # The slope over Sxy, which stays finite as Sxy goes to zero.
        gain = 2 * delta / m.positive(gap + _long_root(gap * gap + 4 * delta * m.sxy * m.sxy))
        variance = gain * gain * (m.sxx * m.syy - m.sxy * m.sxy) / m.positive(self.df)
        return Estimate("slope", gain * m.sxy, variance, self.df)

    def _line_at(self, x: Ratio) -> Estimate:
        m, slope = self._moments.exact, self._slope()
        b, distance = slope.value, x - m.mean_x
        scatter = (m.syy - 2 * b * m.sxy + b * b * m.sxx) / m.positive(self.df)
        variance = scatter / m.weight + distance * distance * slope.variance
        return Estimate("intercept", m.mean_y + b * distance, variance, self.df)

    @property
    def n(self) -> int:
        return int(self._moments.n)

    @property
    def df(self) -> float:
        return formulas.degrees_of_freedom(self._moments, 2)

    @property
    def slope(self) -> float:
        return float(self._slope().value)

    @property
    def intercept(self) -> float:
        return float(self._line_at(ZERO).value)

    @property
    def stderr(self) -> float:
        return self._slope().variance.sqrt()

    @property
    def intercept_stderr(self) -> float:
        return self._line_at(ZERO).variance.sqrt()

    def slope_test(self, null: object = 1, alternative: Alternative = "two-sided") -> TTest:
        """Against 1 by default: is there a proportional bias?"""
        return self._slope().test(null, alternative)

    def intercept_test(self, null: object = 0, alternative: Alternative = "two-sided") -> TTest:
        """Is there a constant bias?"""
        return self._line_at(ZERO).test(null, alternative)

    def bias_at(self, level: object) -> float:
        """The expected x − y where x reads `level`, in the direction of `Agreement.bias`."""
        return self.bias_test(level).estimate

    def bias_test(self, level: object, alternative: Alternative = "two-sided") -> TTest:
        """`bias_at` with its standard error and interval."""
        x = point(level, "level")
        line = self._line_at(x)
        name = "{} − {}".format(*formulas.pair_names(self._moments)) + f" at {float(x):.6g}"
        return line._replace(name=name, value=x - line.value).test(0, alternative)


def _long_root(value: Ratio) -> Ratio:
    """Exact if it is rational; else with more bits than any cancellation in the formulas takes."""
    if not value.denominator:
        return UNDEFINED
    square = value.numerator * value.denominator << (value.exponent & 1)
    bits = square.bit_length() + 256
    return ratio(math.isqrt(square << 2 * bits), value.denominator, (value.exponent >> 1) - bits)
