"""The check for serial correlation, which runs beside the main sums on the rows being read."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fivesums import Keyed, Serial
from fivesums.cli.options import Options
from fivesums.cli.recipes import State, is_keyed
from fivesums.cli.rows import Rows
from fivesums.files.numerals import as_doubles
from fivesums.plots.points import level_and_difference

# Independent rows pass the first bound, z / √n, once in 200 files. Below the second, the
# correction would change a standard error by under a tenth.
_Z, _NEGLIGIBLE = 2.58, 0.1
_NO_ORDER = "{} does not keep the order of its rows"


@dataclass(frozen=True)
class Check:
    """The outcome for one group."""

    rows: int = 0
    """How many rows were checked."""
    gap: str = ""
    """Why some rows, or all, were not."""
    autocorrelation: Any = None

    @cached_property
    def residual(self) -> float:
        """The lag-1 correlation of the residuals."""
        return self.autocorrelation.residual if self.rows else math.nan

    @property
    def correlated(self) -> bool:
        return self.residual > max(_NEGLIGIBLE, _Z / math.sqrt(self.rows or 1))

    @property
    def corrects(self) -> bool:
        """Whether corrected tests are called for, and cover every row."""
        return not self.gap and self.correlated

    def to_dict(self, *tests: str) -> dict[str, Any]:
        """The outcome; for correlated rows, the details and these corrected tests."""
        correlated = self.correlated if self.rows else None
        found: dict[str, Any] = {
            "checked": self.rows,
            "correlated": correlated,
            "residual": self.residual,
        }
        if correlated:
            found |= self.autocorrelation.to_dict()
        for test in tests if self.corrects else ():
            found[test] = getattr(self.autocorrelation, test)().to_dict()
        return found


class SerialCheck:
    def __init__(self, options: Options, variables: int) -> None:
        self._scale = options.scale
        self._obstacle = _obstacle(options, variables)
        self._state: State = Keyed(Serial()) if options.by else Serial()

    def add(self, rows: Rows) -> None:
        if self._obstacle:
            return
        if self._scale:
            # A pair with the same level, and the difference on this scale, stands in for each row.
            x, y = map(as_doubles, rows.values)
            level, difference = level_and_difference(x, y, self._scale)
            with np.errstate(all="ignore"):
                rows = replace(rows, values=[level + difference / 2, level - difference / 2])
        rows.feed(self._state)

    def result(self, labels: dict[str, Any], n: int) -> Check:
        """The check of the group with these labels, which has n rows in all."""
        if self._obstacle:
            return Check(gap=self._obstacle)
        state = self._state.get(labels["key"], Serial()) if is_keyed(self._state) else self._state
        gap = _NO_ORDER.format("a saved state") if state.n < n else ""
        return Check(state.n, gap, state.autocorrelation())


def _obstacle(options: Options, variables: int) -> str:
    if options.windowed:
        return _NO_ORDER.format("a window")
    if options.command not in ("fit", "agree") or variables > 2 or options.degree:
        return "the check is for a straight line in one x"
    return ""
