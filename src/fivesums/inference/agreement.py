"""Do two instruments agree? Bland and Altman's analysis of the differences."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from fivesums._kernels.moments import Moments
from fivesums._kernels.ratio import Ratio, exact
from fivesums.errors import InputError
from fivesums.inference import formulas
from fivesums.inference.distributions import each_tail, normal_quantile, t_quantile
from fivesums.inference.fit import Fit
from fivesums.inference.points import above_zero
from fivesums.inference.result import Interval
from fivesums.inference.ttest import Estimate, Tested, TTest, around

if TYPE_CHECKING:
    from fivesums._kernels.moments import AnyMoments


class Scaled(NamedTuple):
    """Differences that were taken row by row, on another scale than the readings'."""

    moments: Moments  # of the mean of the readings, and the difference
    is_logarithmic: bool


def scaled_differences(
    readings: Moments, with_x: Moments, with_y: Moments, is_logarithmic: bool
) -> Scaled:
    """From the moments of (x, y), and of each with the difference."""
    plain = formulas.mean_and_difference(readings)
    x, y = formulas.pair_names(readings)
    names = (
        formulas.pair_names(plain)[0],
        f"log({x} / {y})" if is_logarithmic else f"{x} − {y} in percent",
    )
    sums = plain.sxx, (with_x.sxy + with_y.sxy) / 2, with_x.syy
    moments = Moments(plain.n, plain.weight, plain.mean_x, with_x.mean_y, *sums, names)
    return Scaled(moments, is_logarithmic)


class Agreement(Tested):
    """The differences x − y. `tvalue` and `pvalue` are the paired t test of the bias.

    On the ratio scale, the bias, limits and intervals are ratios x / y, while `std`, `rmse` and
    `trend` describe log(x / y).

    >>> from fivesums import FiveSums
    >>> agreement = FiveSums.of([10, 12, 15], [11, 12, 17]).agreement()
    >>> agreement.bias, agreement.std
    (-1.0, 1.0)
    """

    __slots__ = ()
    _moments: AnyMoments[float]
    _details: Scaled | None
    _fields = ("n", "bias", "std", "rmse", "tvalue", "df", "pvalue", "concordance", "trend")
    _intervals = ("confidence_interval", "limits", "limit_intervals")

    def _title(self) -> str:
        if self._is_ratio:
            return "Agreement, {} / {}".format(*formulas.pair_names(self._moments))
        return f"Agreement, {formulas.pair_names(self._differences())[1]}"

    @property
    def _is_ratio(self) -> bool:
        return self._details is not None and self._details.is_logarithmic

    def _differences(self) -> Moments:
        if self._details is not None:
            return self._details.moments
        return formulas.mean_and_difference(self._moments.exact)

    def _estimate(self) -> Estimate:
        return bias_estimate(self._differences())

    def _reported(self, value: Any) -> Any:
        if not self._is_ratio:
            return value
        if isinstance(value, Interval):
            return Interval(*map(self._reported, value))
        return math.inf if value > _LARGEST_LOG else math.exp(value)

    @property
    def n(self) -> int:
        return int(self._moments.n)

    @property
    def bias(self) -> float:
        """The mean difference."""
        return float(self._reported(float(self._differences().mean_y)))

    @property
    def std(self) -> float:
        d = self._differences()
        return formulas.deviation(d, d.syy)

    @property
    def rmse(self) -> float:
        """The root of the mean squared difference, bias included."""
        d = self._differences()
        return (d.syy / d.weight + d.mean_y * d.mean_y).sqrt()

    @property
    def trend(self) -> Fit:
        """The fit of the difference on the mean of the two: does it depend on the level?"""
        return Fit(self._differences())

    @property
    def concordance(self) -> float:
        """Lin's 2·Sxy / (Sxx + Syy + n·(x̄ − ȳ)²), which is 1 only on the line y = x."""
        m = self._moments.exact
        gap = m.mean_x - m.mean_y
        return float(2 * m.sxy / (m.sxx + m.syy + m.weight * gap * gap)) if m.n > 1 else math.nan

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[float]:
        """Of the bias."""
        return Interval(
            *self._reported(self._estimate().test().confidence_interval(confidence_level))
        )

    def limits(self, coverage: float = 0.95) -> Interval[float]:
        """bias ± z·std, between which that share of normal differences falls."""
        margin = normal_quantile(each_tail(coverage, "coverage")) * self.std
        return Interval(*self._reported(around(self._differences().mean_y, margin)))

    def limit_intervals(
        self, coverage: float = 0.95, confidence_level: float = 0.95
    ) -> Interval[Interval[float]]:
        """The intervals of the two limits, each of variance std²·(1/n + z² / (2(n − 1)))."""
        z = normal_quantile(each_tail(coverage, "coverage"))
        bias, std = self._estimate(), self.std
        t = t_quantile(each_tail(confidence_level), bias.df)
        spread_error = z * std / math.sqrt(2 * bias.df) if bias.df > 0 else math.nan
        margin = t * math.hypot(bias.variance.sqrt(), spread_error)
        limits = bias.value - z * std, bias.value + z * std
        return Interval(*(self._reported(around(limit, margin)) for limit in limits))

    def equivalence(self, margin: float) -> Equivalence:
        """Is the bias within ±margin? On the ratio scale, between 1 / margin and margin."""
        bound = above_zero(margin, "margin")
        if self._is_ratio:
            if (bound - 1).sign <= 0:
                raise InputError(f"a margin for ratios is above 1, such as 1.1, not {margin!r}")
            bound = exact(math.log(float(bound)))
        return equivalence(self._estimate(), bound)


_LARGEST_LOG = math.log(1.7976931348623157e308)


def bias_estimate(differences: Moments) -> Estimate:
    return Estimate(
        f"mean of {formulas.pair_names(differences)[1]}",
        differences.mean_y,
        formulas.variance_of_mean(differences, differences.syy),
        formulas.degrees_of_freedom(differences, 1),
    )


class Equivalence(TTest):
    """Two one-sided tests. Its own fields are those of the one with the larger p.

    A small `pvalue` shows that the estimate lies within the margin on both sides.
    """

    __slots__ = ()

    def _title(self) -> str:
        return f"Equivalence test of {self._moments.name} within ±{self.margin:.6g}"

    @property
    def margin(self) -> float:
        return abs(float(self._details[0]))

    @property
    def lower(self) -> TTest:
        """The test that the estimate is above −margin."""
        return self._moments.test(-self.margin, "greater")

    @property
    def upper(self) -> TTest:
        """The test that the estimate is below +margin."""
        return self._moments.test(self.margin, "less")

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[float]:
        """Two-sided. The 90% interval lies within the margin just when p is under 0.05."""
        return self._moments.test().confidence_interval(confidence_level)


def equivalence(estimate: Estimate, margin: Ratio) -> Equivalence:
    nearer = (-margin, "greater") if estimate.value.sign < 0 else (margin, "less")
    return Equivalence(estimate, nearer)
