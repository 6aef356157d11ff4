"""The formulas that several results share, each written once.

Those that take `AnyMoments` hand their factors to the moments to finish, and so serve exact,
float and array moments alike. Those that take `Moments` return exact Ratios, which the caller
rounds once. What the data leave undefined comes out as 0/0, which is NaN.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from fivesums._kernels.moments import Moments
from fivesums._kernels.ratio import Ratio, exact

if TYPE_CHECKING:
    from fivesums._kernels.moments import AnyMoments

Value = TypeVar("Value")

ZERO = exact(0)
UNDEFINED = exact(math.nan)


class Decay(NamedTuple):
    """What the tests need to know when each row's weight w has faded by a factor d.

    Fading says how much a row matters, not how noisy it is, so the variance of an estimate
    depends on the weights w·d² as well.
    """

    size: Ratio  # Σd
    effective_size: Ratio  # Kish's (Σd)² / Σd²
    squared: Moments  # under the weights w·d²


def size(m: AnyMoments[Any]) -> Any:
    return m.n if m.decay is None else m.decay.size


def mean_cost(m: AnyMoments[Any]) -> Any:
    """How much of the size is used up by estimating a mean."""
    if m.decay is None:
        return 1
    # When all but one row have faded away, the size and the cost differ by rounding alone.
    has_spread = float(m.decay.effective_size) > 1 + 1e-9
    return m.decay.squared.weight / m.weight if has_spread else UNDEFINED


def degrees_of_freedom(m: AnyMoments[Any], parameters: int) -> float:
    if m.n < 2:
        return math.nan
    if m.decay is None:
        return int(m.n - parameters)
    return max(float(m.decay.effective_size - parameters), 0.0)


def sample_divisor(m: AnyMoments[Any]) -> Any:
    """n − 1, for weights that are scaled to a mean of 1."""
    rows = size(m)
    return m.fraction(m.weight * (rows - mean_cost(m)), rows)


def covariance(m: AnyMoments[Value], products: Any) -> Value:
    return m.quotient(products, sample_divisor(m))


def deviation(m: AnyMoments[Value], squares: Any) -> Value:
    """The root of `covariance`, which can be finite where that is not."""
    return m.root(squares, sample_divisor(m))


def slope(m: AnyMoments[Value]) -> Value:
    """Sxy / Sxx."""
    return m.quotient(m.sxy, m.sxx)


def intercept(m: Moments) -> Ratio:
    """ȳ − slope·x̄."""
    return m.mean_y - m.sxy / m.sxx * m.mean_x


def rvalue(m: AnyMoments[Value]) -> Value:
    """Sxy / √(Sxx·Syy)."""
    return m.cosine(m.sxy, m.sxx, m.syy)


def variance_of_mean(m: Moments, squares: Ratio) -> Ratio:
    cost: Ratio | int = mean_cost(m)
    return squares / m.weight * cost / m.positive(size(m) - cost)


def swapped(m: Moments) -> Moments:
    """The moments of (y, x)."""
    decay = m.decay and m.decay._replace(squared=swapped(m.decay.squared))
    names = pair_names(m)[::-1]
    return Moments(m.n, m.weight, m.mean_y, m.mean_x, m.syy, m.sxy, m.sxx, names, decay)


def about_origin(m: Moments, least_rows: int = 2) -> Moments:
    """Sums of products about zero in place of the means."""
    weight = m.weight if m.n >= least_rows else UNDEFINED
    sxx = m.sxx + weight * m.mean_x * m.mean_x
    sxy = m.sxy + weight * m.mean_x * m.mean_y
    syy = m.syy + weight * m.mean_y * m.mean_y
    return Moments(m.n, m.weight, ZERO, ZERO, sxx, sxy, syy, m.names, m.decay)


def mean_and_difference(m: Moments) -> Moments:
    """The moments of ((x + y) / 2, x − y)."""
    x, y = pair_names(m)
    return Moments(
        m.n,
        m.weight,
        (m.mean_x + m.mean_y) / 2,
        m.mean_x - m.mean_y,
        (m.sxx + m.syy + m.sxy * 2) / 4,
        (m.sxx - m.syy) / 2,
        m.sxx + m.syy - m.sxy * 2,
        (f"({x} + {y}) / 2", f"{x} − {y}"),
        m.decay and m.decay._replace(squared=mean_and_difference(m.decay.squared)),
    )


def pair_names(m: AnyMoments[Any]) -> tuple[str, ...]:
    return m.names or ("x", "y")
