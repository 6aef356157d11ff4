"""A window without an edge: weights halve with age."""

from __future__ import annotations

from typing import Any, overload

from fivesums._kernels.contents import Shape
from fivesums._kernels.fading import DecayedContents
from fivesums._kernels.moments import Moments
from fivesums._kernels.ratio import exact
from fivesums._kernels.welford import FloatState
from fivesums.accumulators.shapes import OneColumnReads, TwoColumnReads
from fivesums.accumulators.welford import Welford, WelfordSummary
from fivesums.columns.times import LONGEST_SPAN, NO_TIME, Span, known_time, positive_duration
from fivesums.errors import InputError
from fivesums.inference.formulas import Decay
from fivesums.streams.base import Inner, empty_accumulator
from fivesums.streams.window import DAY, TimedWindow, checked_max_ahead

# A jump of this many half-lives leaves the past under a thousandth of its weight.
_REACH = 10


class DecayedTotal:
    """A snapshot of a `Decayed`. `n` counts every row used; tests use `effective_n`."""

    __slots__ = ("_held", "_skipped")

    def __init__(self, moments: Moments, skipped: int) -> None:
        self._held = moments
        self._skipped = skipped

    def _moments(self) -> Moments:
        return self._held

    @property
    def n(self) -> int:
        return self._held.n

    @property
    def skipped(self) -> int:
        return self._skipped

    @property
    def names(self) -> tuple[str, ...] | None:
        return self._held.names

    @property
    def effective_n(self) -> float:
        """Kish's (Σd)² / Σd², for the factors d by which the rows have faded."""
        return float(self._held.decay.effective_size) if self.n else 0.0

    def __repr__(self) -> str:
        return f"{type(self).__name__}(n={self.n}, effective_n={self.effective_n:.6g})"


class DecayedSummary(DecayedTotal, OneColumnReads):
    __slots__ = ()


class DecayedPair(DecayedTotal, TwoColumnReads):
    __slots__ = ()


class Decayed(TimedWindow[Inner]):
    """A row's weight halves every `half_life`, as in pandas' `ewm(times=...)`.

    >>> level = Decayed(WelfordSummary(), half_life=60)
    >>> level.update_many([0, 60], [0.0, 3.0])
    >>> level.total().describe().mean
    2.0
    """

    __slots__ = ()
    _tag = "Decayed"
    _durations = ("half_life", "max_ahead")

    def __init__(self, acc: Inner, half_life: Span, *, max_ahead: Span | None = DAY) -> None:
        prototype = empty_accumulator(acc, "Decayed")
        if not isinstance(prototype, FloatState):
            floats = "WelfordSummary" if prototype._form.width == 1 else "Welford"
            raise InputError(
                f"faded weights are not exact, so Decayed cannot wrap {prototype._tag}: use "
                f"Decayed({floats}(), ...), or Tumbling({prototype._tag}(), every, keep=...)"
            )
        length = positive_duration(half_life, "half_life")
        reach = min(_REACH * length, LONGEST_SPAN)
        self._start(DecayedContents(Shape(prototype, length, checked_max_ahead(max_ahead), reach)))

    def _settings(self) -> dict[str, int | None]:
        return {"half_life": self._shape.length, "max_ahead": self._max_ahead()}

    @overload
    def total(self: Decayed[WelfordSummary], now: object = None) -> DecayedSummary: ...
    @overload
    def total(self: Decayed[Welford], now: object = None) -> DecayedPair: ...
    def total(self, now: object = None) -> Any:
        """A snapshot with the accumulator's reads, as at the latest row or a later `now`."""
        time = NO_TIME if now is None else known_time(now, "now")
        once, twice, size, squares, skipped = self._read("faded", self.names, time)
        m = once.exact
        decay = Decay(exact(size), exact(size) * size / squares, twice.exact)
        moments = Moments(m.n, m.weight, m.mean_x, m.mean_y, m.sxx, m.sxy, m.syy, m.names, decay)
        return (DecayedSummary if self._inner()._form.width == 1 else DecayedPair)(moments, skipped)
