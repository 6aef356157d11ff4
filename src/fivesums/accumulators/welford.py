"""The accumulators that keep running means and centred sums in floats."""

from fivesums._kernels.state import Form
from fivesums._kernels.welford import FloatState
from fivesums.accumulators.base import Names, checked_names
from fivesums.accumulators.five_sums import Sums
from fivesums.accumulators.shapes import OneColumnReads, TakesOne, TakesTwo, TwoColumnReads
from fivesums.inference.formulas import about_origin

_ONE_COLUMN = Form(1)
_TWO_COLUMNS = Form(2)


class WelfordSummary(TakesOne, FloatState, OneColumnReads):
    """`Summary` in floats: quicker to read and able to decay, but order changes its last bits."""

    __slots__ = ()
    _tag = "WelfordSummary"

    def __init__(self, names: Names = None) -> None:
        self._start(_ONE_COLUMN, None if names is None else checked_names(names, 1))


class Welford(TakesTwo, FloatState, TwoColumnReads):
    """`FiveSums` in floats: quicker to read and able to decay, but order changes its last bits.

    Results hold to 1e-12 on well-conditioned data at any offset. Where a sum of squares overflows
    or underflows, they are NaN.

    >>> round(Welford.of([1, 2, 3, 4], [3, 5, 7, 10]).fit().slope, 12)
    2.3
    """

    __slots__ = ()
    _tag = "Welford"

    def __init__(self, names: Names = None) -> None:
        self._start(_TWO_COLUMNS, None if names is None else checked_names(names, 2))

    @property
    def sums(self) -> Sums[float]:
        """Rounded to floats, which cancel: take results from the other reads."""
        m = self._moments().exact
        if not m.n:
            return Sums(0, *[0.0] * 6)
        raw = about_origin(m, least_rows=1)
        totals = m.weight, m.weight * m.mean_x, m.weight * m.mean_y, raw.sxx, raw.sxy, raw.syy
        return Sums(m.n, *map(float, totals))
