"""Keeping a bounded number of rows to draw."""

import numpy as np
import pyarrow as pa

from fivesums.cli.options import Options
from fivesums.cli.rows import Rows
from fivesums.files.numerals import as_doubles
from fivesums.files.table import Mask
from fivesums.plots.points import highest


class Sample:
    """For each track, rows picked at random; under a window, the latest rows."""

    def __init__(self, options: Options, tracks: int) -> None:
        self._latest = bool(options.window or options.half_life)
        self._random = np.random.default_rng(0)
        self._ranks = [np.empty(0)] * tracks
        self._seen = 0
        self.rows: list[Rows | None] = [None] * tracks
        """In the order in which they were read."""

    def add(self, track: int, rows: Rows, usable: Mask) -> None:
        if not self._latest:
            ranks = self._random.random(len(rows))
        elif rows.times is None:
            ranks = np.arange(self._seen, self._seen + len(rows), dtype=float)
        else:
            ranks = rows.times.view(np.int64).astype(float)
        self._seen += len(rows)
        both = _joined(self.rows[track], rows.only(usable))
        ranks = np.concatenate([self._ranks[track], ranks[usable]])
        spans = [*both.values[:2], both.values[0] / 2 - both.values[-1] / 2]
        kept = highest(ranks, [] if self._latest else spans)
        self.rows[track], self._ranks[track] = both.only(kept), ranks[kept]


def _joined(earlier: Rows | None, later: Rows) -> Rows:
    both = [later] if earlier is None else [earlier, later]
    columns = zip(*(each.values for each in both), strict=True)
    times = [each.times for each in both if each.times is not None]
    return Rows(
        [np.concatenate([*map(as_doubles, pieces)]) for pieces in columns],
        keys=None if later.keys is None else pa.concat_arrays([each.keys for each in both]),
        times=np.concatenate(times) if times else None,
    )
