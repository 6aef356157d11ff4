"""Evaluates a result at the values that a user passes: one number, or a column of them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from fivesums._kernels.affine import evaluate
from fivesums._kernels.ratio import Ratio, exact
from fivesums.columns.numeric import numbers
from fivesums.columns.pieces import aligned_pieces
from fivesums.columns.scalars import number
from fivesums.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]


def is_column(values: object) -> bool:
    if isinstance(values, float | int | str | bytes) or getattr(values, "ndim", None) == 0:
        return False
    return isinstance(values, Iterable)


def point(value: object, name: str) -> Ratio:
    return exact(number(value, name))


def finite(value: object, name: str) -> Ratio:
    result = point(value, name)
    if not result.denominator:
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return result


def above_zero(value: object, name: str) -> Ratio:
    result = finite(value, name)
    if result.sign <= 0:
        raise InputError(f"{name} must be above zero, not {value!r}")
    return result


def affine(values: Any, name: str, centre: Ratio, slope: Ratio, level: Ratio) -> Any:
    """level + slope·(value − centre): correctly rounded for a number, to 106 bits for a column."""
    if not is_column(values):
        return float(level + slope * (point(values, name) - centre))
    import numpy as np

    high, low = _two_doubles(centre)
    moved_level = level + slope * (
        exact(high) + low - centre
    )  # to where two doubles put the centre
    parts = (high, low), _two_doubles(slope), _two_doubles(moved_level)
    results = [np.empty(0)]
    for (piece,) in aligned_pieces([(name, values)], 1 << 18):
        column = numbers(piece, name)
        out = np.empty(len(column))
        if isinstance(column, list):
            out[:] = [affine(value, name, centre, slope, level) for value in column]
        else:
            evaluate(column, *parts, out)
        results.append(out)
    return results[1] if len(results) == 2 else np.concatenate(results)


def _two_doubles(value: Ratio) -> tuple[float, float]:
    high = float(value)
    return high, float(value - high) if math.isfinite(high) else 0.0
