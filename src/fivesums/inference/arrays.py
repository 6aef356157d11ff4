"""The shared formulas over numpy arrays, one element for each window."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fivesums._kernels.scans import cosines
from fivesums.inference import formulas
from fivesums.inference.distributions import special
from fivesums.inference.line import Line


class ArrayMoments:
    """Of unweighted rows. Call formulas on these with numpy's warnings off."""

    decay = None
    names = None

    def __init__(self, arrays: Any) -> None:
        self.n, self.mean_x, self.mean_y, self.sxx, self.sxy, self.syy = arrays
        self.weight = self.n

    def fraction(self, a: Any, b: Any) -> Any:
        return a / b

    quotient = fraction

    def positive(self, a: Any) -> Any:
        return np.where(a > 0, a, np.nan)

    def root(self, a: Any, b: Any) -> Any:
        return np.sqrt(a / b)

    def cosine(self, ab: Any, aa: Any, bb: Any) -> Any:
        result = np.empty(len(ab))
        cosines(ab, aa, bb, result)
        return result


# Their types speak of Ratios, but they use only arithmetic that arrays have too.
_line: Callable[[Any], Any] = Line
_variance_of_mean: Callable[[Any, Any], Any] = formulas.variance_of_mean


def _tvalue(m: Any) -> Any:
    line = _line(m)
    return line.slope / np.sqrt(line.slope_variance)


Formula = Callable[[Any], Any]

ONE_COLUMN: dict[str, Formula] = {
    "n": lambda m: m.n,
    "mean": lambda m: m.mean_x,
    "variance": lambda m: formulas.covariance(m, m.sxx),
    "std": lambda m: formulas.deviation(m, m.sxx),
    "sem": lambda m: np.sqrt(_variance_of_mean(m, m.sxx)),
    "population_variance": lambda m: m.quotient(m.sxx, m.weight),
    "population_std": lambda m: m.root(m.sxx, m.weight),
}
FROM_MEANS = ("mean", "intercept")
# These take Syy less what the line explains, and so lose digits as r nears ±1.
FROM_RESIDUALS: dict[str, Formula] = {
    "stderr": lambda m: np.sqrt(_line(m).slope_variance),
    "residual_std": lambda m: np.sqrt(_line(m).residual_variance),
    "tvalue": _tvalue,
    "pvalue": lambda m: 2 * special().stdtr(m.n - 2, -np.abs(_tvalue(m))),
}
TWO_COLUMNS: dict[str, Formula] = {
    "n": lambda m: m.n,
    "rvalue": formulas.rvalue,
    "rsquared": lambda m: formulas.rvalue(m) ** 2,
    "slope": formulas.slope,
    "intercept": formulas.intercept,
    "covariance": lambda m: formulas.covariance(m, m.sxy),
    **FROM_RESIDUALS,
}
