"""Exact sums for a calibration curve."""

from typing import Any

from fivesums._kernels.layout import Layout
from fivesums.accumulators.base import Names, checked_names
from fivesums.accumulators.exact import quadratic_monomials
from fivesums.accumulators.shapes import RevertsTwo
from fivesums.errors import InputError
from fivesums.inference.regression import Curve, Model

MAX_DEGREE = 16

_layouts: dict[int, Layout] = {}


def _layout(degree: int) -> Layout:
    if degree not in _layouts:
        monomials = (
            *quadratic_monomials(2),
            *((0,) * power for power in range(3, 2 * degree + 1)),
            *((0,) * power + (1,) for power in range(2, degree + 1)),
        )
        checks = [((0,) * power, (1,)) for power in range(1, degree + 1)]
        _layouts.setdefault(degree, Layout(2, monomials, checks))
    return _layouts[degree]


class Polynomial(RevertsTwo):
    """The least-squares polynomial of y on x. Exact sums need no centring or scaling of x.

    >>> Polynomial.of([0, 1, 2, 3], [1, 2, 5, 10], degree=2).fit().coefficients
    {'intercept': 1.0, 'x': 0.0, 'x^2': 1.0}
    """

    __slots__ = ()
    _tag = "Polynomial"
    _piece_rows = 1 << 15

    def __init__(self, degree: int, names: Names = None) -> None:
        if not hasattr(degree, "__index__") or not 1 <= degree <= MAX_DEGREE:
            raise InputError(
                f"degree must be a whole number from 1 to {MAX_DEGREE}, not {degree!r}"
            )
        self._start(_layout(int(degree)), None if names is None else checked_names(names, 2))

    @property
    def degree(self) -> int:
        return self._form.degree // 2

    def _settings(self) -> dict[str, Any]:
        return {"degree": self.degree}

    def fit(self, intercept: bool = True) -> Curve:
        """Terms are "intercept", "x", "x^2" and so on. All is NaN with too few distinct x."""
        powers = range(not intercept, self.degree + 1)
        terms = tuple({0: "intercept", 1: "x"}.get(power, f"x^{power}") for power in powers)
        n, products = self._products([*((0,) * power for power in powers), (1,)])
        x, y = self.names or ("x", "y")
        return Curve.of(Model(n, f"Polynomial of {y} on {x}", terms, bool(intercept)), products)
