"""Pearson's correlation."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from fivesums.inference import formulas
from fivesums.inference.distributions import each_tail, normal_quantile
from fivesums.inference.line import Line
from fivesums.inference.result import Interval
from fivesums.inference.ttest import Estimate, Tested

if TYPE_CHECKING:
    from fivesums._kernels.moments import AnyMoments

_COHEN = ((0.5, "large"), (0.3, "medium"), (0.1, "small"), (0.0, "negligible"))


class Correlation(Tested):
    """r and its t test, which is that of the slope. r is NaN if either column is constant.

    >>> from fivesums import FiveSums
    >>> correlation = FiveSums.of([0, 2, 3, 4, 6], [3, 2, 4, 0, 6]).correlation()
    >>> correlation.population_covariance, correlation.rvalue, correlation.strength
    (1.4, 0.35, 'medium')
    """

    __slots__ = ()
    _moments: AnyMoments[float]
    _fields = (
        "n", "covariance", "population_covariance", "rvalue", "tvalue", "df", "pvalue", "strength",
    )  # fmt: skip
    _intervals = ("confidence_interval",)

    def _title(self) -> str:
        return "Correlation of {} and {}".format(*formulas.pair_names(self._moments))

    def _estimate(self) -> Estimate:
        line = Line(self._moments.exact)
        return Estimate("slope", line.slope, line.slope_variance, line.df)

    @property
    def n(self) -> int:
        return int(self._moments.n)

    @property
    def covariance(self) -> float:
        m = self._moments
        return formulas.covariance(m, m.sxy)

    @property
    def population_covariance(self) -> float:
        m = self._moments
        return m.quotient(m.sxy, m.weight)

    @property
    def rvalue(self) -> float:
        return formulas.rvalue(self._moments)

    @property
    def strength(self) -> str | None:
        """Cohen's label for the size of r; None where r is undefined."""
        size = abs(self.rvalue)
        return next((label for least, label in _COHEN if size >= least), None)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[float]:
        """Fisher's: tanh(atanh(r) ± z / √(n − 3))."""
        z = normal_quantile(each_tail(confidence_level))
        r, df = self.rvalue, self.df
        if math.isnan(r) or not df > 0:
            return Interval(math.nan, math.nan)
        if df <= 1:
            return Interval(-1.0, 1.0)
        if abs(r) >= 1:
            return Interval(r, r)
        margin = z / math.sqrt(df - 1)
        return Interval(math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin))
