"""Tail areas and quantiles. Exactness ends here: these are good to 1e-12, and F to 1e-7."""

import math
from functools import cache
from typing import Any

from fivesums.errors import InputError


@cache
def special() -> Any:
    """Loaded at the first p-value, since it takes longer than everything else together."""
    import scipy.special

    return scipy.special


def t_tail(t: float, df: float) -> float:
    """P(T > t)."""
    if math.isnan(t) or not df > 0:
        return math.nan
    if df == 1:  # where stdtr loses digits
        return math.atan2(1, t) / math.pi
    if 1e150 < t < math.inf:  # where stdtr's t² overflows, and one term of the series is enough
        log_scale = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) + (df / 2 - 1) * math.log(df)
        return math.exp(log_scale - df * math.log(t)) / math.sqrt(math.pi)
    return float(special().stdtr(df, -t))


def t_quantile(tail: float, df: float) -> float:
    """The t with P(T > t) = tail."""
    return -float(special().stdtrit(df, tail)) if df > 0 else math.nan


def normal_quantile(tail: float) -> float:
    return -float(special().ndtri(tail))


def f_tail(f: float, model_df: float, residual_df: float) -> float:
    if math.isnan(f) or not (model_df > 0 and residual_df > 0):
        return math.nan
    if model_df == 1:
        return 2 * t_tail(math.sqrt(f), residual_df)
    return float(special().fdtrc(model_df, residual_df, f))


def probability(value: float, name: str) -> float:
    try:
        if 0 < value < 1:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must lie between 0 and 1, such as 0.95 or 0.05, not {value!r}")


def each_tail(level: float, name: str = "confidence_level") -> float:
    """What a central interval of this level leaves out on one side."""
    return (1 - probability(level, name)) / 2
