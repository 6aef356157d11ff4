"""How much each row resembles the one before, and tests that allow for it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from fivesums._kernels.moments import Moments
from fivesums._kernels.ratio import Ratio, exact
from fivesums.inference import formulas
from fivesums.inference.agreement import Equivalence, bias_estimate, equivalence
from fivesums.inference.formulas import UNDEFINED
from fivesums.inference.line import Line
from fivesums.inference.points import above_zero
from fivesums.inference.result import Result
from fivesums.inference.ttest import Alternative, Estimate, TTest

_LARGEST_CORRELATION = 0.9999

Series = tuple[Ratio, Ratio, Ratio]  # (a, b, c) for a·x + b·y + c


class Neighbours(NamedTuple):
    """Unweighted sums. Products of column i with column j are at 2i + j."""

    n: int
    sums: Sequence[Ratio]
    products: Sequence[Ratio]
    lagged: Sequence[Ratio]  # with j from the next row
    first: Sequence[Ratio]
    last: Sequence[Ratio]

    def centred(self, a: int, b: int) -> Series:
        return exact(a), exact(b), -(self.sums[0] * a + self.sums[1] * b) / self.n

    def squares(self, series: Series) -> Ratio:
        level = series[2]
        return _quadratic(series, self.products) + level * (
            2 * _linear(series, self.sums) + level * self.n
        )

    def lagged_products(self, series: Series) -> Ratio:
        level = series[2]
        inner = (
            2 * _linear(series, self.sums)
            - _linear(series, self.first)
            - _linear(series, self.last)
        )
        return _quadratic(series, self.lagged) + level * (inner + level * (self.n - 1))

    def correlation(self, series: Series) -> float:
        """Σ zₜ·zₜ₊₁ / Σ zₜ², as NIST defines it."""
        return float(self.lagged_products(series) / self.squares(series))


def _linear(series: Series, pair: Sequence[Ratio]) -> Ratio:
    return series[0] * pair[0] + series[1] * pair[1]


def _quadratic(series: Series, products: Sequence[Ratio]) -> Ratio:
    return series[0] * _linear(series, products[:2]) + series[1] * _linear(series, products[2:])


class Autocorrelation(Result):
    """Lag-1 correlations of x, of y, and of the residuals of y on x.

    The tests shrink n to nₑ = n(1 − q)/(1 + q), where q is the residuals' correlation, times that
    of the predictor for a slope. They go by the residuals, not the raw differences, which trend in
    any file that is sorted by x. They are NaN where nₑ leaves no degrees of freedom.
    """

    __slots__ = ()
    _moments: Moments
    _details: Neighbours
    _fields = ("n", "x", "y", "residual", "durbin_watson", "effective_n")

    def _title(self) -> str:
        return "Lag-1 autocorrelation of {} and {}".format(*formulas.pair_names(self._moments))

    def _residuals(self) -> Series:
        return -Line(self._moments).slope, exact(1), -formulas.intercept(self._moments)

    @property
    def n(self) -> int:
        return self._moments.n

    @property
    def x(self) -> float:
        return self._details.correlation(self._details.centred(1, 0))

    @property
    def y(self) -> float:
        return self._details.correlation(self._details.centred(0, 1))

    @property
    def residual(self) -> float:
        return self._details.correlation(self._residuals())

    @property
    def durbin_watson(self) -> float:
        """Σ(eₜ₊₁ − eₜ)² / Σeₜ²: near 2 for independent rows, and near 0 for ones that persist."""
        rows, residuals = self._details, self._residuals()
        first, last = (_linear(residuals, row) + residuals[2] for row in (rows.first, rows.last))
        shared = first * first + last * last + 2 * rows.lagged_products(residuals)
        return float(2 - shared / rows.squares(residuals))

    def _persistence(self) -> float:
        """The residuals' correlation, less the bias that fitting a line to n rows gives it."""
        r = self.residual
        if math.isnan(r):
            return r
        return max(-_LARGEST_CORRELATION, min(r + (2 + 5 * r) / self.n, _LARGEST_CORRELATION))

    def _effective(self, q: float) -> float:
        return self.n * (1 - q) / (1 + q)

    @property
    def effective_n(self) -> float:
        """How many independent rows would pin down a mean, such as the bias, as well as these."""
        return self._effective(self._persistence())

    def _corrected(self, estimate: Estimate, parameters: int, predictor: float = 1) -> Estimate:
        if Line(self._moments).ss_residual.numerator == 0 and self._moments.sxx.sign:
            return estimate  # a perfect line has no residuals to persist
        df = self._effective(self._persistence() * predictor) - parameters
        if not df > 0:
            return estimate._replace(variance=UNDEFINED, df=math.nan)
        return estimate._replace(variance=estimate.variance * (self.n - parameters) / df, df=df)

    def _slope(self, moments: Moments, predictor: float) -> Estimate:
        line = Line(moments)
        return self._corrected(
            Estimate("slope", line.slope, line.slope_variance, line.df), 2, predictor
        )

    def _bias(self) -> Estimate:
        return self._corrected(bias_estimate(formulas.mean_and_difference(self._moments)), 1)

    def slope_test(self, null: object = 0, alternative: Alternative = "two-sided") -> TTest:
        """Of the slope of y on x."""
        return self._slope(self._moments, self.x).test(null, alternative)

    def bias_test(self, null: object = 0, alternative: Alternative = "two-sided") -> TTest:
        """Of the mean of x − y."""
        return self._bias().test(null, alternative)

    def trend_test(self, null: object = 0, alternative: Alternative = "two-sided") -> TTest:
        """Of the slope of x − y on the mean of the two."""
        level = self._details.correlation(self._details.centred(1, 1))
        return self._slope(formulas.mean_and_difference(self._moments), level).test(
            null, alternative
        )

    def equivalence(self, margin: float) -> Equivalence:
        """Is the mean of x − y within ±margin?"""
        return equivalence(self._bias(), above_zero(margin, "margin"))
