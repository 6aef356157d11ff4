"""Exact sums of rows that follow one another."""

from typing import TYPE_CHECKING

from fivesums._kernels.layout import Layout
from fivesums._kernels.ratio import ratio
from fivesums._kernels.serial import MONOMIALS, SPARE_ENTRIES, SerialState
from fivesums.accumulators.base import Names, checked_names
from fivesums.accumulators.exact import column_pairs
from fivesums.accumulators.five_sums import Sums, five_sums_of
from fivesums.accumulators.shapes import TakesTwo, TwoColumnReads
from fivesums.inference.autocorrelation import Autocorrelation, Neighbours

if TYPE_CHECKING:
    from fractions import Fraction

_LAYOUT = Layout(2, MONOMIALS, column_pairs(2), SPARE_ENTRIES)


class Serial(TakesTwo, SerialState, TwoColumnReads):
    """`FiveSums` of rows in time order, which can also say how much each resembles the last.

    Merging appends, so `a + b` is not `b + a`. The rows on either side of a skipped one are
    neighbours.

    >>> Serial.of([1, 2, 3, 4, 5], [1, 3, 2, 5, 4]).autocorrelation().x
    0.4
    """

    __slots__ = ()
    _tag = "Serial"

    def __init__(self, names: Names = None) -> None:
        self._start(_LAYOUT, None if names is None else checked_names(names, 2))

    @property
    def sums(self) -> "Sums[Fraction]":
        return five_sums_of(self)

    def autocorrelation(self) -> Autocorrelation:
        snapshot = self._clone()
        sums = [ratio(mantissa, 1, exponent) for mantissa, exponent in snapshot._dyadics()]
        _, x, xx, y, xy, yy = (total - extra for total, extra in zip(sums, sums[14:], strict=False))
        neighbours = Neighbours(
            snapshot.n, (x, y), (xx, xy, xy, yy), sums[6:10], sums[10:12], sums[12:14]
        )
        return Autocorrelation(snapshot._moments(), neighbours)
