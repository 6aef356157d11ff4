"""A window of the latest stretch of time."""

from __future__ import annotations

from typing import cast

from fivesums._kernels.contents import Shape
from fivesums._kernels.kept_rows import SlidingContents
from fivesums.columns.times import Span, known_time, positive_duration
from fivesums.streams.base import Inner
from fivesums.streams.window import DAY, TimedWindow, checked_max_ahead, reversible_accumulator


class Sliding(TimedWindow[Inner]):
    """The rows in (t − span, t], where t is the latest time seen. They may come in any order.

    >>> from fivesums import Summary
    >>> window = Sliding(Summary(), span=10)
    >>> window.update_many([0, 8, 5, 12], [100.0, 1.0, 2.0, 6.0])
    >>> window.total().describe().mean, window.total(now=20).n
    (3.0, 1)
    """

    __slots__ = ()
    _tag = "Sliding"
    _durations = ("span", "max_ahead")

    def __init__(self, acc: Inner, span: Span, *, max_ahead: Span | None = DAY) -> None:
        prototype = reversible_accumulator(acc, "Sliding")
        length = positive_duration(span, "span")
        self._start(SlidingContents(Shape(prototype, length, checked_max_ahead(max_ahead), length)))

    def _settings(self) -> dict[str, int | None]:
        return {"span": self._shape.length, "max_ahead": self._max_ahead()}

    def total(self, now: object = None) -> Inner:
        """A new accumulator of the rows in the window, or of those still in it at a later `now`."""
        return cast("Inner", self._total() if now is None else self._total(known_time(now, "now")))
