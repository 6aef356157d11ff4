"""The mean and spread of one column."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from fivesums._kernels.ratio import exact
from fivesums.errors import InputError
from fivesums.inference import formulas
from fivesums.inference.points import affine, is_column, point
from fivesums.inference.result import Interval, Result
from fivesums.inference.ttest import Alternative, Estimate, TTest

if TYPE_CHECKING:
    from fivesums._kernels.moments import AnyMoments
    from fivesums.inference.points import Floats


class Description(Result):
    """Variances divide by n − 1, and the population ones by n. Weights count as scaled to mean 1.

    With one row only the sum, the mean and the population spread are defined.

    >>> from fivesums import Summary
    >>> described = Summary.of([2, 4, 4, 4, 5, 5, 7, 9]).describe()
    >>> described.mean, described.population_std
    (5.0, 2.0)
    """

    __slots__ = ()
    _moments: AnyMoments[float]
    _fields = (
        "n", "sum", "mean", "variance", "std", "sem", "population_variance", "population_std",
    )  # fmt: skip
    _intervals = ("confidence_interval",)

    def _title(self) -> str:
        return f"Description of {formulas.pair_names(self._moments)[0]}"

    def _mean(self) -> Estimate:
        m = self._moments.exact
        name = f"mean of {formulas.pair_names(m)[0]}"
        variance = formulas.variance_of_mean(m, m.sxx)
        return Estimate(name, m.mean_x, variance, formulas.degrees_of_freedom(m, 1))

    @property
    def n(self) -> int:
        return int(self._moments.n)

    @property
    def sum(self) -> float:
        """Σw·x."""
        m = self._moments.exact
        return float(m.mean_x * m.weight) if m.n else 0.0

    @property
    def mean(self) -> float:
        m = self._moments
        return m.value(m.mean_x)

    @property
    def variance(self) -> float:
        m = self._moments
        return formulas.covariance(m, m.sxx)

    @property
    def std(self) -> float:
        m = self._moments
        return formulas.deviation(m, m.sxx)

    @property
    def sem(self) -> float:
        """The standard error of the mean."""
        return self._mean().variance.sqrt()

    @property
    def population_variance(self) -> float:
        m = self._moments
        return m.quotient(m.sxx, m.weight)

    @property
    def population_std(self) -> float:
        m = self._moments
        return m.root(m.sxx, m.weight)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[float]:
        """Student's interval of the mean."""
        return self.ttest().confidence_interval(confidence_level)

    @overload
    def zscore(self, value: Iterable[Any]) -> Floats: ...  # type: ignore[overload-overlap]
    @overload
    def zscore(self, value: object) -> float: ...
    def zscore(self, value: object) -> Any:
        """(value − mean) / std; NaN where there is no spread."""
        m = self._moments.exact
        variance = m.positive(m.sxx / formulas.sample_divisor(m))
        if is_column(value):
            return affine(value, "value", m.mean_x, 1 / exact(variance.sqrt()), formulas.ZERO)
        return Estimate("", point(value, "value"), variance, 0).tvalue(m.mean_x)

    def ttest(self, popmean: object = 0, alternative: Alternative = "two-sided") -> TTest:
        """One-sample t test of the mean."""
        return self._mean().test(popmean, alternative)

    def compare(self, other: Description, alternative: Alternative = "two-sided") -> TTest:
        """Welch's test of this mean minus the other's; the variances may differ."""
        if not isinstance(other, Description):
            raise InputError(f"compare takes another Description, not {type(other).__name__}")
        return self._mean().minus(other._mean()).test(0, alternative)
