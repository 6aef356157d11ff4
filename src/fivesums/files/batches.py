"""Rows as the accumulators take them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fivesums.files.codes import Extremes
from fivesums.files.numerals import Numbers
from fivesums.files.table import Mask, Omission


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of one file."""

    values: list[Numbers]
    coded: list[Mask | None]
    """For each column of values, where a missing-value code stood."""
    extremes: list[Extremes]
    keys: pa.Array | None
    times: NDArray[np.datetime64] | None
    lines: Sequence[int]
    whole_rows: Callable[[], bytes]
    omissions: list[Omission]
    unfinished: bool

    def __len__(self) -> int:
        return len(self.lines)

    def after(self, count: int) -> "Batch":
        """The batch without its first rows, and without what was omitted among them."""
        if not count:
            return self

        def rest(column: Any) -> Any:
            return None if column is None else column[count:]

        return replace(
            self,
            values=list(map(rest, self.values)),
            coded=list(map(rest, self.coded)),
            keys=rest(self.keys),
            times=rest(self.times),
            lines=self.lines[count:],
            whole_rows=lambda: self.whole_rows().split(b"\n", count)[-1],
            omissions=[each for each in self.omissions if each.line > self.lines[count - 1]],
        )
