"""Student's t test of an estimate, which every other result's tests and intervals go through."""

import math
from typing import Literal, NamedTuple

from fivesums._kernels.ratio import Ratio
from fivesums.errors import InputError
from fivesums.inference.distributions import each_tail, probability, t_quantile, t_tail
from fivesums.inference.formulas import ZERO
from fivesums.inference.points import finite
from fivesums.inference.result import Interval, Result

Alternative = Literal["two-sided", "less", "greater"]
_RELATIONS = {"two-sided": "≠", "less": "<", "greater": ">"}


class Estimate(NamedTuple):
    name: str
    value: Ratio
    variance: Ratio
    df: float

    def test(self, null: object = 0, alternative: Alternative = "two-sided") -> "TTest":
        if not isinstance(alternative, str) or alternative not in _RELATIONS:
            raise InputError(
                f'alternative must be "two-sided", "less" or "greater", not {alternative!r}'
            )
        return TTest(self, (finite(null, "the null value"), alternative))

    def t_squared(self, null: Ratio = ZERO) -> Ratio:
        distance = self.value - null
        return distance * distance / self.variance

    def tvalue(self, null: Ratio = ZERO) -> float:
        size = self.t_squared(null).sqrt()
        return -size if (self.value - null).sign < 0 else size

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference of independent estimates, with Welch and Satterthwaite's df."""
        variance = self.variance + other.variance
        spread = (
            self.variance * self.variance / self.df + other.variance * other.variance / other.df
        )
        if variance.sign == 0 and variance.denominator:  # neither varies: any df gives the same p
            df = self.df + other.df
        else:
            df = float(variance * variance / spread)
        return Estimate(f"{self.name} − other's", self.value - other.value, variance, df)


class TTest(Result):
    """Is an estimate further from its null value than its standard error allows?

    >>> from fivesums import Summary
    >>> test = Summary.of([4, 6, 8]).describe().ttest(popmean=2)
    >>> test.estimate, test.df, round(test.pvalue, 4)
    (6.0, 2, 0.0742)
    """

    __slots__ = ()
    _moments: Estimate
    _details: tuple[Ratio, Alternative]
    _fields = ("estimate", "stderr", "tvalue", "df", "pvalue")
    _intervals = ("confidence_interval",)

    def _title(self) -> str:
        null, alternative = self._details[:2]
        return f"t test of {self._moments.name} {_RELATIONS[alternative]} {float(null):.6g}"

    @property
    def estimate(self) -> float:
        return float(self._moments.value)

    @property
    def stderr(self) -> float:
        return self._moments.variance.sqrt()

    @property
    def tvalue(self) -> float:
        """(estimate − null) / stderr."""
        return self._moments.tvalue(self._details[0])

    @property
    def df(self) -> float:
        return self._moments.df

    @property
    def pvalue(self) -> float:
        alternative = self._details[1]
        if alternative == "two-sided":
            return 2 * t_tail(abs(self.tvalue), self.df)
        return t_tail(-self.tvalue if alternative == "less" else self.tvalue, self.df)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[float]:
        """Of the estimate. As in scipy, a one-sided test's interval is open at one end."""
        alternative = self._details[1]
        tail = each_tail(confidence_level) * (1 if alternative == "two-sided" else 2)
        low, high = around(self._moments.value, t_quantile(tail, self.df) * self.stderr)
        if math.isnan(low):
            return Interval(low, high)
        return Interval(
            -math.inf if alternative == "less" else low,
            math.inf if alternative == "greater" else high,
        )

    def critical_value(self, alpha: float = 0.05) -> float:
        """The t past which the test rejects: in size if two-sided, and negative for "less"."""
        alternative = self._details[1]
        tail = probability(alpha, "alpha") / (2 if alternative == "two-sided" else 1)
        return t_quantile(tail, self.df) * (-1 if alternative == "less" else 1)


class Tested(Result):
    """A result whose t, df and p are those of one estimate against zero."""

    __slots__ = ()

    def _estimate(self) -> Estimate:
        raise NotImplementedError

    @property
    def tvalue(self) -> float:
        return self._estimate().tvalue()

    @property
    def df(self) -> float:
        return self._estimate().df

    @property
    def pvalue(self) -> float:
        """Two-sided."""
        return self._estimate().test().pvalue

    def critical_value(self, alpha: float = 0.05) -> float:
        """The size of t past which p is under alpha."""
        return self._estimate().test().critical_value(alpha)


def around(centre: Ratio, margin: float) -> Interval[float]:
    return Interval(float(centre - margin), float(centre + margin))
