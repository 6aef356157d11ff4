"""Exact sums for agreement in percent or as a ratio."""

from typing import Any, Literal

from fivesums._kernels.differences import DifferencesState
from fivesums._kernels.layout import Layout
from fivesums.accumulators.base import Names, checked_names
from fivesums.accumulators.exact import column_pairs, quadratic_monomials
from fivesums.accumulators.shapes import RevertsTwo
from fivesums.errors import InputError
from fivesums.inference.agreement import Agreement, scaled_differences

_LAYOUTS = {
    scale: Layout(2, quadratic_monomials(3), column_pairs(3)) for scale in ("percent", "ratio")
}
_LAYOUTS["ratio"].is_logarithmic = True


# The compiled class adds no fields, so it takes effect only as the first base.
class Differences(DifferencesState, RevertsTwo):
    """Agreement of instruments whose errors grow with the level.

    A percent difference is 100·(x − y) / ((x + y) / 2), and ratios are averaged as log(x / y). A
    row counts in `skipped` if its mean is zero or, for ratios, if a value is not above zero.

    >>> Differences.of([11, 110], [9, 90], scale="percent").agreement().bias
    20.0
    """

    __slots__ = ()
    _tag = "Differences"
    _piece_rows = 1 << 16

    def __init__(self, scale: Literal["percent", "ratio"] = "percent", names: Names = None) -> None:
        if not isinstance(scale, str) or scale not in _LAYOUTS:
            raise InputError(
                f'scale must be "percent" or "ratio", not {scale!r}; '
                "FiveSums gives plain differences"
            )
        self._start(_LAYOUTS[scale], None if names is None else checked_names(names, 2))

    @property
    def scale(self) -> str:
        return "ratio" if self._form.is_logarithmic else "percent"

    def _settings(self) -> dict[str, Any]:
        return {"scale": self.scale}

    def agreement(self) -> Agreement:
        snapshot = self._clone()
        readings = snapshot._moments()
        with_x, with_y = (snapshot._moments(self._form.entries((i,), (2,))) for i in range(2))
        return Agreement(
            readings, scaled_differences(readings, with_x, with_y, self._form.is_logarithmic)
        )
