"""Exact sums of one column."""

from fivesums.accumulators.base import Names, checked_names
from fivesums.accumulators.exact import Reversible, quadratic_layout
from fivesums.accumulators.shapes import OneColumnReads, TakesOne

_LAYOUT = quadratic_layout(1)


class Summary(TakesOne, Reversible, OneColumnReads):
    """n, Σx and Σx², held exactly.

    >>> Summary.of([1e16, 1.0, -1e16]).describe().sum
    1.0
    """

    __slots__ = ()
    _tag = "Summary"

    def __init__(self, names: Names = None) -> None:
        self._start(_LAYOUT, None if names is None else checked_names(names, 1))

    def revert(self, x: object, *, count: int = 1, weight: float = 1) -> None:
        """Take away a row that was added, leaving no trace of it."""
        self._revert((x,), count, weight)
