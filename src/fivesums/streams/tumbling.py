"""A window for each period."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from typing import Any, cast

from fivesums._kernels.contents import Shape
from fivesums._kernels.groups import sorted_groups
from fivesums._kernels.periods import TumblingContents
from fivesums.accumulators.base import PIECE_ROWS
from fivesums.columns.holders import Piece
from fivesums.columns.keys import group_integers
from fivesums.columns.times import (
    LONGEST_SPAN,
    NO_TIME,
    Span,
    as_seconds,
    duration,
    known_time,
    positive_duration,
)
from fivesums.errors import InputError
from fivesums.streams.base import Batch, Inner, empty_accumulator
from fivesums.streams.grouped import Grouped, fill_groups
from fivesums.streams.window import DAY, TimedWindow, checked_max_ahead, whole_number


class Tumbling(TimedWindow[Inner], Mapping[float, Inner]):
    """A mapping from each window's start, in seconds and in order, to a copy of its accumulator.

    Windows are [start, start + every), counted from 1970 UTC plus `offset`. With `keep`, only the
    last `keep` periods stay, so `total()` is a long sliding window in fixed memory.

    >>> from fivesums import Summary
    >>> minutes = Tumbling(Summary(), every=60)
    >>> minutes.update_many([5, 70, 50], [1.0, 10.0, 3.0])
    >>> {start: acc.describe().mean for start, acc in minutes.pop_closed(now=75).items()}
    {0: 2.0}
    """

    __slots__ = ()
    _tag = "Tumbling"
    _durations = ("every", "offset", "max_ahead")
    _contents: TumblingContents

    def __init__(
        self,
        acc: Inner,
        every: Span,
        offset: Span = 0,
        keep: int | None = None,
        *,
        max_ahead: Span | None = DAY,
    ) -> None:
        prototype = empty_accumulator(acc, "Tumbling")
        length = positive_duration(every, "every")
        kept = 0 if keep is None else whole_number(keep, "keep")
        reach = min(kept * length, LONGEST_SPAN)
        shift = duration(offset, "offset") % length
        shape = Shape(prototype, length, checked_max_ahead(max_ahead), reach, shift, kept)
        self._start(TumblingContents(shape))

    def _settings(self) -> dict[str, int | None]:
        shape = self._shape
        settings = {"every": shape.length, "offset": shape.offset, "keep": shape.keep or None}
        return settings | {"max_ahead": self._max_ahead()}

    def _add_batch(self, batch: Batch) -> None:
        if self._shape.keep:  # which rows are late then depends on their order
            super()._add_batch(batch)
        else:
            self._gate.run_alone(lambda: self._add_unordered(batch))

    def _add_unordered(self, batch: Batch) -> None:
        import numpy as np

        contents = self._contents
        clocks = [NO_TIME]

        def by_period(pieces: tuple[Piece, ...]) -> Grouped:
            feed = batch.feed(pieces)
            numbers, ends = np.empty(feed.size, "i8"), np.empty(feed.size, "i4")
            runs, latest = contents.number_runs(feed, numbers, ends)
            clocks.append(latest)
            numbers, ends = numbers[:runs], ends[:runs]
            if (numbers[1:] > numbers[:-1]).all():
                groups = sorted_groups(numbers, ends)
                keys = groups.codes
            else:
                keys, groups = group_integers(np.repeat(numbers, np.diff(ends, prepend=0)))
            feed.set_groups(groups)
            return keys, feed

        periods = fill_groups(self._inner(), batch.pieces(PIECE_ROWS), by_period)._members
        if not self._merge(self._holding(contents.of_periods(periods, max(clocks))), True):
            self._refuse_more_rows()

    def _start_of(self, number: int) -> float:
        return as_seconds(number * self._shape.length + self._shape.offset)

    def _as_dict(self, periods: list[tuple[int, Any]]) -> dict[float, Inner]:
        """Of states that are private to the caller."""
        return {self._start_of(number): state for number, state in periods}

    def total(self, now: object = None) -> Inner:
        """A new accumulator of all the windows held, or of those still kept at a later `now`."""
        return cast("Inner", self._total() if now is None else self._total(known_time(now, "now")))

    def pop_closed(self, now: object) -> dict[float, Inner]:
        """Hand over the windows that have ended by `now`. Rows for them are late from then on."""
        return self._as_dict(self._change("close", self._inner(), known_time(now, "now")))

    def __getitem__(self, start: object) -> Inner:
        """By the window's start, in seconds or as a datetime."""
        try:
            time = known_time(start, "a start")
        except InputError:
            raise KeyError(start) from None
        length = self._shape.length
        number = (time - self._shape.offset + length // 2) // length
        # A float of epoch seconds is a few hundred nanoseconds from the start that it stands for.
        is_start = time == number * length + self._shape.offset or (
            isinstance(start, float) and start == self._start_of(number)
        )
        found = self._read("copies", self._inner(), [number]) if is_start else []
        if not found:
            raise KeyError(start)
        return cast("Inner", found[0][1])

    def __iter__(self) -> Iterator[float]:
        return map(self._start_of, self._read("numbers"))

    def __len__(self) -> int:
        return len(self._contents)

    def items(self) -> ItemsView[float, Inner]:
        return self._as_dict(self._read("copies", self._inner())).items()

    def values(self) -> ValuesView[Inner]:
        return self._as_dict(self._read("copies", self._inner())).values()
