"""The least-squares line and its uncertainty, in exact Ratios."""

from fivesums._kernels.moments import Moments
from fivesums._kernels.ratio import Ratio, exact
from fivesums.inference.formulas import (
    UNDEFINED,
    ZERO,
    degrees_of_freedom,
    mean_cost,
    size,
)


class Line:
    """With no intercept, `moments` are about the origin.

    The variance of the fitted value at x is s² times its leverage, which is
    `least_leverage + slope_leverage * (x - centre)**2`.
    """

    __slots__ = ("has_intercept", "moments", "slope")

    def __init__(self, moments: Moments, has_intercept: bool = True) -> None:
        self.moments = moments
        self.has_intercept = has_intercept
        self.slope = moments.sxy / moments.sxx

    def at(self, x: Ratio) -> Ratio:
        return self.moments.mean_y + self.slope * (x - self.moments.mean_x)

    @property
    def df(self) -> float:
        return degrees_of_freedom(self.moments, 1 + self.has_intercept)

    @property
    def ss_total(self) -> Ratio:
        return self.moments.syy if self.moments.n > 1 else UNDEFINED

    @property
    def ss_model(self) -> Ratio:
        return self.slope * self.moments.sxy

    @property
    def ss_residual(self) -> Ratio:
        return self.moments.syy - self.ss_model

    @property
    def residual_variance(self) -> Ratio:
        """s², the variance of a row of weight 1 about the line."""
        m = self.moments
        if m.decay is not None and not self.df > 1e-9:
            return UNDEFINED
        spare = size(m) - self._slope_cost - (mean_cost(m) if self.has_intercept else 0)
        return self.ss_residual / m.positive(spare)

    @property
    def slope_leverage(self) -> Ratio:
        return self._slope_cost / self.moments.sxx

    @property
    def slope_variance(self) -> Ratio:
        return self.residual_variance * self._slope_cost / self.moments.sxx

    @property
    def centre(self) -> Ratio:
        return self.moments.mean_x - self._tilt

    @property
    def least_leverage(self) -> Ratio:
        if not self.has_intercept:
            return ZERO
        leverage = exact(mean_cost(self.moments)) / self.moments.weight
        if self.moments.decay is None:
            return leverage
        return leverage - self._tilt * self._tilt * self.slope_leverage

    def variance_at(self, x: Ratio) -> Ratio:
        distance = x - self.centre
        leverage = self.least_leverage + self.slope_leverage * distance * distance
        return self.residual_variance * leverage

    @property
    def _slope_cost(self) -> Ratio | int:
        """How much of the size the slope uses up: 1, or under decay Σw·d²·(x − x̄)² / Sxx."""
        m = self.moments
        if m.decay is None:
            return 1
        squared: Moments = m.decay.squared
        offset = squared.mean_x - m.mean_x
        return (squared.sxx + squared.weight * offset * offset) / m.sxx

    @property
    def _tilt(self) -> Ratio:
        """cov(ȳ, slope) / var(slope). Only decay makes the two estimates covary."""
        m = self.moments
        if m.decay is None or not self.has_intercept:
            return ZERO
        squared: Moments = m.decay.squared
        return squared.weight * (squared.mean_x - m.mean_x) / (m.weight * self._slope_cost)
