"""How `rolling` fills its arrays: by float scans, and by exact windows where those cannot serve."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from fivesums._kernels.scans import Scanner, has_extremes, load_doubles, window_starts
from fivesums.accumulators.five_sums import FiveSums
from fivesums.columns.numeric import as_list, numbers, view
from fivesums.columns.pieces import NamedColumns, aligned_pieces
from fivesums.columns.times import NO_TIME, time_array
from fivesums.inference import formulas
from fivesums.inference.arrays import FROM_MEANS, FROM_RESIDUALS, ONE_COLUMN, ArrayMoments, Formula
from fivesums.parallel import fold
from fivesums.streams.sliding import Sliding

_STEP = 1 << 15  # rows whose moments stay in the cache until their formulas have run
_SHARE = 1 << 18  # rows that a thread takes at a time
_LEAST_UNEXPLAINED = 1e-5  # 1 − r², below which residuals from floats miss 1e-9

Results = dict[str, Any]


class Doubles:
    """A whole column as high + low parts; `exact` is a list if those cannot hold it."""

    def __init__(self, pieces: list[Any], name: str) -> None:
        self.low = self.exact = None
        if len(pieces) == 1 and type(pieces[0]) is np.ndarray and pieces[0].dtype == "f8":
            self.high = np.require(pieces[0], None, ["C", "A"])
            return
        bounds = np.cumsum([0, *map(len, pieces)])
        self.high, low = np.empty(bounds[-1]), np.zeros(bounds[-1])
        for piece, (start, stop) in zip(pieces, pairwise(bounds), strict=True):
            column = numbers(piece, name)
            if isinstance(column, list):
                self.exact = [value for piece in pieces for value in as_list(piece, name)]
                return
            if load_doubles(column, self.high[start:stop], low[start:stop]):
                self.low = low

    def columns(self) -> tuple[Any, Any]:
        return view(self.high), None if self.low is None else view(self.low)

    def values(self, start: int, stop: int) -> Any:
        if self.exact is not None:
            return self.exact[start:stop]
        if self.low is None:
            return self.high[start:stop]
        parts = zip(self.high[start:stop].tolist(), self.low[start:stop].tolist(), strict=True)
        return [int(high) + int(low) if low and high == high else high for high, low in parts]


def roll(named: NamedColumns, times: Any, length: int, fields: dict[str, Formula]) -> Results:
    """`length` is in rows, or with times in nanoseconds."""
    every = [*named, *([] if times is None else [("times", times)])]
    pieces = list(zip(*aligned_pieces(every, 1 << 40), strict=True))
    if not pieces:
        return {name: np.empty(0) for name in fields}
    columns = [Doubles(list(parts), name) for parts, (name, _) in zip(pieces, named, strict=False)]
    rows = len(columns[0].high)
    results = {name: np.empty(rows) for name in fields}
    starts = None
    if times is not None:
        stamps = np.concatenate([time_array(piece) for piece in pieces[-1]])
        if (
            stamps[0] <= NO_TIME + 1
            or stamps[-1] == -NO_TIME - 1
            or (stamps[1:] < stamps[:-1]).any()
        ):
            _slide(columns, stamps, length, results)
            return results
        starts = np.empty(rows, "i8")
        window_starts(stamps, length, starts)
    windows = Windows(columns, starts, length, results)
    if any(column.exact is not None for column in columns):
        windows.answer_exactly(range(rows))
    else:
        share = max(_SHARE, 8 * windows.longest)  # each share scans one window again
        count = 1 if rows <= max(_STEP, 8 * windows.longest) else 2 * -(-rows // (2 * share))
        bounds = [rows * i // count for i in range(count + 1)]
        fold(pairwise(bounds), lambda part: windows.scan(*part, fields), windows.answer_exactly)
    return results


class Windows:
    def __init__(self, columns: list[Doubles], starts: Any, length: int, results: Results) -> None:
        self.x, self.y = columns[0], columns[-1]
        self.starts = starts
        self.results = results
        rows = len(self.x.high)
        self.longest = (
            min(length, rows) if starts is None else int((np.arange(rows) - starts).max()) + 1
        )

    def start(self, row: int) -> int:
        return max(0, row + 1 - self.longest) if self.starts is None else int(self.starts[row])

    def scan(self, first: int, stop: int, fields: dict[str, Formula]) -> list[int]:
        """Fill these rows, and return those that floats could not answer."""
        starts = None if self.starts is None else view(self.starts)
        scanner = Scanner(*self.x.columns(), *self.y.columns(), self.longest, starts)
        with_means = not fields.keys().isdisjoint(FROM_MEANS)
        # The padding keeps the six arrays from fighting over the same lines of the cache.
        arrays = np.empty((6, min(_STEP, stop - first) + 8))
        doubtful: list[int] = []
        for start in range(first, stop, _STEP):
            size = min(_STEP, stop - start)
            is_safe = scanner.scan(start, size, arrays, with_means)
            m: Any = ArrayMoments(arrays[:, :size])
            flags = np.zeros(size, bool)
            with np.errstate(all="ignore"):
                for name, formula in fields.items():
                    self.results[name][start : start + size] = formula(m)
                if not fields.keys().isdisjoint(FROM_RESIDUALS):
                    flags |= (m.n > 2) & (1 - formulas.rvalue(m) ** 2 < _LEAST_UNEXPLAINED)
                if not is_safe:
                    flags |= self._are_out_of_range(self.x, m.sxx, start)
                    flags |= self._are_out_of_range(self.y, m.syy, start)
            doubtful += (start + np.flatnonzero(flags)).tolist()
        return doubtful

    def _are_out_of_range(self, column: Doubles, squares: Any, first: int) -> Any:
        """Only a value of extreme size can make a sum of squares overflow or underflow."""
        stop = first + len(squares)
        if not has_extremes(column.high[self.start(first) : stop]):
            return False
        return ~((squares > 1e-150) & (squares < 1e150))

    def answer_exactly(self, rows: Iterable[int]) -> None:
        """For rising rows, so that one exact window can move along them."""
        window, start, stop = FiveSums(), 0, 0
        for row in rows:
            if self.start(row) >= stop:
                window, start, stop = FiveSums(), self.start(row), self.start(row)
            window.update_many(self.x.values(stop, row + 1), self.y.values(stop, row + 1))
            leaving = start, self.start(row)
            window -= FiveSums.of(self.x.values(*leaving), self.y.values(*leaving))
            start, stop = self.start(row), row + 1
            _record(window, row, self.results)


def _slide(columns: list[Doubles], stamps: Any, span: int, results: Results) -> None:
    """Times that are missing or out of order take all the rules of the exact window."""
    window = Sliding(FiveSums(), np.timedelta64(span, "ns"), max_ahead=None)
    x, y = (column.values(0, len(stamps)) for column in (columns[0], columns[-1]))
    for row, time in enumerate(stamps.view("M8[ns]")):
        window.update(time, x[row], y[row])
        _record(window.total(), row, results)


def _record(window: FiveSums, row: int, results: Results) -> None:
    for name, values in results.items():
        if name in ONE_COLUMN:
            values[row] = getattr(window.x, name)
        else:
            values[row] = getattr(
                window.correlation() if name == "covariance" else window.fit(), name
            )
