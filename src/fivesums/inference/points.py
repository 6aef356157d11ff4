"""Evaluates a result at the values that a user passes: one number, or a column of them."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from fivesums._kernels.horner import add_polynomial
from fivesums._kernels.ratio import Ratio, exact
from fivesums.columns.numeric import numbers
from fivesums.columns.pieces import NamedColumns, aligned_pieces
from fivesums.columns.scalars import number
from fivesums.errors import InputError
from fivesums.parallel import fold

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


class Term(NamedTuple):
    """Σ coefficients[k]·(value − centre)^k."""

    centre: Ratio
    coefficients: Sequence[Ratio]

    def at(self, value: Ratio) -> Ratio:
        step = value - self.centre
        return reduce(lambda total, next_: total * step + next_, reversed(self.coefficients))

    def about(self, centre: Ratio) -> Term:
        """The same polynomial around another centre."""
        step, moved = centre - self.centre, list(self.coefficients)
        for first in range(len(moved) - 1):
            for k in reversed(range(first, len(moved) - 1)):
                moved[k] += step * moved[k + 1]
        return Term(centre, moved)


def affine(values: Any, name: str, centre: Ratio, slope: Ratio, level: Ratio) -> Any:
    """level + slope·(value − centre), for a number or a column."""
    term = Term(centre, (level, slope))
    if is_column(values):
        return sum_of_terms([(name, values)], [term])
    return float(term.at(point(values, name)))


def sum_of_terms(columns: NamedColumns, terms: Sequence[Term]) -> Floats:
    """One term for each column, added up row by row to about 106 bits."""
    import numpy as np

    parts = list(map(_in_doubles, terms))
    # The result's length shows only at the end, so pieces wait: packed, not as Python objects.
    every = [
        [numbers(piece, name) for piece, (name, _) in zip(pieces, columns, strict=True)]
        for pieces in aligned_pieces(columns, 1 << 15)
    ]
    bounds = [0, *accumulate(len(read[0]) for read in every)]
    result = np.empty(bounds[-1])

    def fill(at: int) -> None:
        read, high = every[at], result[bounds[at] : bounds[at + 1]]
        low = high[:0]  # a lone term is written, not added
        if len(read) > 1 or isinstance(read[0], list):
            high[:], low = 0, np.zeros(len(high))
        for i, column in enumerate(read):
            if isinstance(column, list):
                values = zip(column, high.tolist(), low.tolist(), strict=True)
                sums = (terms[i].at(exact(value)) + a + b for value, a, b in values)
                high[:], low[:] = zip(*map(_two_doubles, sums), strict=True)
            else:
                add_polynomial(column, parts[i], high, low)

    fold(range(len(every)), fill, lambda _: None)
    return result


def _in_doubles(term: Term) -> array[float]:
    high, low = _two_doubles(term.centre)
    parts = array("d", (high, low))
    for coefficient in reversed(term.about(exact(high) + low).coefficients):
        parts.extend(_two_doubles(coefficient))
    return parts


def _two_doubles(value: Ratio) -> tuple[float, float]:
    high = float(value)
    return high, float(value - high) if math.isfinite(high) else 0.0
