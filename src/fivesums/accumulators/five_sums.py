"""Exact sums of two columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from fivesums._kernels.exact import ExactState
from fivesums.accumulators.base import Names, checked_names
from fivesums.accumulators.exact import quadratic_layout
from fivesums.accumulators.shapes import RevertsTwo, TwoColumnReads
from fivesums.errors import InputError

if TYPE_CHECKING:
    from fractions import Fraction

Total = TypeVar("Total")

_LAYOUT = quadratic_layout(2)


class Sums(NamedTuple, Generic[Total]):
    """Each row counts times its weight; `weight` is their total."""

    n: int
    weight: Total
    x: Total
    y: Total
    xx: Total
    xy: Total
    yy: Total


def five_sums_of(state: ExactState) -> Sums[Fraction]:
    from fractions import Fraction

    snapshot = state._clone()
    weight, x, xx, y, xy, yy = (m * Fraction(2) ** e for m, e in snapshot._dyadics()[:6])
    return Sums(snapshot.n, weight, x, y, xx, xy, yy)


class FiveSums(RevertsTwo, TwoColumnReads):
    """n, Σx, Σy, Σx², Σxy and Σy², held exactly: any order or sharding gives the same bytes.

    >>> meters = FiveSums(names=("wright", "mini"))
    >>> meters.update(494, 512)
    >>> meters.update_many([395, 516], [430, 520])
    >>> meters.agreement().bias
    -19.0
    """

    __slots__ = ()
    _tag = "FiveSums"

    def __init__(self, names: Names = None) -> None:
        self._start(_LAYOUT, None if names is None else checked_names(names, 2))

    @property
    def sums(self) -> Sums[Fraction]:
        return five_sums_of(self)

    @classmethod
    def from_sums(
        cls, n: int, x: Any, y: Any, xx: Any, xy: Any, yy: Any, *, names: Names = None
    ) -> Self:
        """From a textbook's n, Σx, Σy, Σx², Σxy and Σy².

        Ints, Fractions and Decimals are taken as exact. Floats have been rounded, and are refused
        if cancellation leaves Sxx or Syy with under six digits.
        """
        from fivesums.accumulators.outside import centre_sums

        return cls(names)._with_sums(centre_sums(n, x, y, xx, xy, yy).fields())

    @classmethod
    def from_moments(
        cls, n: int, mean_x: Any, mean_y: Any, sxx: Any, sxy: Any, syy: Any, *, names: Names = None
    ) -> Self:
        """From SQL's REGR_COUNT, REGR_AVGX, REGR_AVGY, REGR_SXX, REGR_SXY and REGR_SYY."""
        from fivesums.accumulators.outside import check_moments

        return cls(names)._with_sums(check_moments(n, mean_x, mean_y, sxx, sxy, syy).fields())

    def _with_sums(self, fields: list[Any]) -> Self:
        if not self._decode(fields):
            raise InputError("these sums are too large or too small to have come from doubles")
        return self
