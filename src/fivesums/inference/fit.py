"""The least-squares line of y on x."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from fivesums._kernels.ratio import Ratio, exact
from fivesums.errors import InputError
from fivesums.inference import formulas
from fivesums.inference.distributions import each_tail, t_quantile
from fivesums.inference.formulas import UNDEFINED, ZERO
from fivesums.inference.line import Line
from fivesums.inference.points import above_zero, affine, is_column, point
from fivesums.inference.result import Interval
from fivesums.inference.ttest import Alternative, Estimate, Tested, TTest, around

if TYPE_CHECKING:
    from fivesums._kernels.moments import AnyMoments
    from fivesums.inference.points import Floats


class Fit(Tested):
    """y = intercept + slope·x. `tvalue` and `pvalue` test the slope against zero.

    The line is NaN for a constant x, and its standard errors with only two rows. Through the
    origin, the sums of squares and r are about zero, as in statsmodels.

    >>> from fivesums import FiveSums
    >>> fit = FiveSums.of([1, 2, 3, 4], [3, 5, 7, 10]).fit()
    >>> fit.slope, fit.intercept, fit.predict(10)
    (2.3, 0.5, 23.5)
    """

    __slots__ = ()
    _moments: AnyMoments[float]
    _details: bool | None  # whether the line goes through the origin
    _fields = (
        "n", "df", "slope", "intercept", "stderr", "intercept_stderr", "rvalue", "rsquared",
        "tvalue", "fvalue", "pvalue", "ss_total", "ss_model", "ss_residual", "residual_std",
    )  # fmt: skip

    def _title(self) -> str:
        x, y = formulas.pair_names(self._moments)
        return f"Fit of {y} on {x}" + (", through the origin" if self._details else "")

    def _line(self) -> Line:
        return Line(self._moments.exact, not self._details)

    def _estimate(self) -> Estimate:
        line = self._line()
        return Estimate("slope", line.slope, line.slope_variance, line.df)

    def _intercept(self) -> Estimate:
        line = self._line()
        variance = line.variance_at(ZERO) if line.has_intercept else UNDEFINED
        return Estimate("intercept", formulas.intercept(line.moments), variance, line.df)

    @property
    def n(self) -> int:
        return int(self._moments.n)

    @property
    def slope(self) -> float:
        return formulas.slope(self._moments)

    @property
    def intercept(self) -> float:
        return float(formulas.intercept(self._moments.exact))

    @property
    def stderr(self) -> float:
        """Of the slope."""
        return self._line().slope_variance.sqrt()

    @property
    def intercept_stderr(self) -> float:
        return self._intercept().variance.sqrt()

    @property
    def rvalue(self) -> float:
        return formulas.rvalue(self._moments)

    @property
    def rsquared(self) -> float:
        line = self._line()
        return float(line.ss_model / line.ss_total)

    @property
    def fvalue(self) -> float:
        """t², which is r²(n − 2) / (1 − r²)."""
        return float(self._estimate().t_squared())

    @property
    def ss_total(self) -> float:
        return float(self._line().ss_total)

    @property
    def ss_model(self) -> float:
        return float(self._line().ss_model)

    @property
    def ss_residual(self) -> float:
        return float(self._line().ss_residual)

    @property
    def residual_std(self) -> float:
        """Of a row of weight 1."""
        return self._line().residual_variance.sqrt()

    def slope_test(self, null: object = 0, alternative: Alternative = "two-sided") -> TTest:
        return self._estimate().test(null, alternative)

    def intercept_test(self, null: object = 0, alternative: Alternative = "two-sided") -> TTest:
        return self._intercept().test(null, alternative)

    def compare(self, other: Fit, alternative: Alternative = "two-sided") -> TTest:
        """Welch's test of this slope minus that of a fit to other rows."""
        if not isinstance(other, Fit):
            raise InputError(f"compare takes another Fit, not {type(other).__name__}")
        return self._estimate().minus(other._estimate()).test(0, alternative)

    @overload
    def predict(self, x: Iterable[Any]) -> Floats: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, x: object) -> float: ...
    def predict(self, x: object) -> Any:
        """The line at x, or at each value of a column."""
        line = self._line()
        return affine(x, "x", line.moments.mean_x, line.slope, line.moments.mean_y)

    @overload
    def invert(self, y: Iterable[Any]) -> Floats: ...  # type: ignore[overload-overlap]
    @overload
    def invert(self, y: object) -> float: ...
    def invert(self, y: object) -> Any:
        """The x at which the line reaches y; NaN if it is flat."""
        line = self._line()
        run = 1 / line.slope if line.slope.sign else UNDEFINED
        return affine(y, "y", line.moments.mean_y, run, line.moments.mean_x)

    def mean_interval(self, x: object, confidence_level: float = 0.95) -> Interval[Any]:
        """Where the true line lies at x. For a column, both ends are arrays."""
        return self._interval(x, ZERO, confidence_level)

    def prediction_interval(
        self, x: object, weight: float = 1, confidence_level: float = 0.95
    ) -> Interval[Any]:
        """Where a new reading of this weight falls at x. For a column, both ends are arrays."""
        return self._interval(x, 1 / above_zero(weight, "weight"), confidence_level)

    def _interval(self, x: Any, own_leverage: Ratio, level: float) -> Interval[Any]:
        line = self._line()
        t = t_quantile(each_tail(level), line.df)
        variance = line.residual_variance
        least = t * (variance * (line.least_leverage + own_leverage)).sqrt()
        widening = exact(t * (variance * line.slope_leverage).sqrt())
        if not is_column(x):
            at = point(x, "x")
            return around(line.at(at), math.hypot(least, float(widening * (at - line.centre))))
        import numpy as np

        x = x if hasattr(x, "__len__") else list(x)
        fitted = self.predict(x)
        with np.errstate(all="ignore"):
            margin = np.hypot(least, affine(x, "x", line.centre, widening, ZERO))
            return Interval(fitted - margin, fitted + margin)
