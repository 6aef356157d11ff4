"""What the four windows share."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self

from fivesums import codec
from fivesums._kernels.batch import Refusal
from fivesums._kernels.window_handle import WindowHandle
from fivesums.accumulators.base import Accumulator, merge_error
from fivesums.accumulators.exact import Reversible
from fivesums.columns.scalars import number
from fivesums.columns.times import NO_TIME, Span, as_seconds, duration, nanoseconds
from fivesums.errors import InputError, StateError
from fivesums.streams.base import Batch, Inner, P, Stream, Updates, UpdatesMany, empty_accumulator

DAY = timedelta(days=1)


class Window(WindowHandle, Stream):
    """Every row given is in `n`, `expired`, `skipped`, `late` or `early`."""

    __slots__ = ("__weakref__",)
    _durations: ClassVar[tuple[str, ...]] = ()

    _time = staticmethod(nanoseconds)

    def _inner(self) -> Accumulator:
        prototype: Accumulator = self._shape.prototype
        return prototype

    def _shown_settings(self) -> dict[str, Any]:
        return {
            name: as_seconds(value) if value and name in self._durations else value
            for name, value in self._settings().items()
        }

    @classmethod
    def _from_settings(cls, inner: Any, settings: dict[str, Any]) -> Self:
        arguments = {
            name: _exact_span(value) if value is not None and name in cls._durations else value
            for name, value in dict(settings).items()
        }
        return super()._from_settings(inner, arguments)

    def _packed_fields(self) -> tuple[Any, list[bytes]]:
        snapshot = self._clone()
        return snapshot._inner(), [codec.pack(snapshot._contents.encode())]

    def _from_fields(self, fields: Any) -> Self:
        contents = self._contents.decoded(fields)
        if contents is None:
            raise StateError(f"the state is impossible: no rows leave a {self._tag} so")
        return self._holding(contents)

    def _add_batch(self, batch: Batch) -> None:
        self._push_in_order(
            batch, lambda target, pieces: target._push(batch.feed(pieces)), self._clone
        )

    if TYPE_CHECKING:

        def total(self) -> Any: ...

    def _leading(self) -> tuple[str, ...]:
        return ("times",) if self._shape.is_timed else ()

    if not TYPE_CHECKING:  # each window declares the types of its own

        def update_many(self, *columns, **options):
            """Add columns: the times, if the window has a clock, then the accumulator's own."""
            self._add_batch(Batch(self._inner(), self._leading(), columns, options))

    def merge(self, other: Self) -> None:
        """Add the other's rows and counts to this one; the clock moves to the later of the two."""
        self._check_merges()
        self._check_same_kind(other)
        if not self._merge(other):
            names = self._inner().names, other._inner().names
            differ = None not in names and names[0] != names[1]
            refusal = Refusal.OTHER_NAMES if differ else Refusal.TOO_MANY_ROWS
            raise merge_error(refusal, self._inner(), other._inner())

    def _check_merges(self) -> None:
        pass

    @property
    def names(self) -> tuple[str, ...] | None:
        return self._inner().names

    @property
    def n(self) -> int:
        """The usable rows in the window now."""
        return int(self._read("count"))

    @property
    def expired(self) -> int:
        """The usable rows that have been in the window and left it."""
        return int(self._read("count_expired"))

    @property
    def skipped(self) -> int:
        """All the rows so far that lacked a value or a time."""
        return self._contents.skipped

    @property
    def late(self) -> int:
        """The rows that were too old for any open window when they came."""
        return self._contents.late

    @property
    def early(self) -> int:
        """The rows that were stamped too far ahead to be true."""
        return self._contents.early

    def __repr__(self) -> str:
        counts = {
            name: getattr(self, name) for name in ("n", "expired", "skipped", "late", "early")
        }
        shown = ", ".join(
            f"{name}={count}" for name, count in counts.items() if count or name == "n"
        )
        return f"<{self._describe_kind()}: {shown}>"


class TimedWindow(Window, Generic[Inner]):
    __slots__ = ()

    if TYPE_CHECKING:

        def update(
            self: TimedWindow[Updates[P]], time: object, /, *row: P.args, **options: P.kwargs
        ) -> None: ...
        def update_many(
            self: TimedWindow[UpdatesMany[P]], times: Any, /, *columns: P.args, **options: P.kwargs
        ) -> None: ...

    @property
    def latest(self) -> float | None:
        """The window's clock, in seconds: the latest time that it has accepted."""
        time = self._contents.latest
        return None if time == NO_TIME else as_seconds(time)

    def _max_ahead(self) -> int | None:
        return None if self._shape.max_ahead == -NO_TIME - 1 else self._shape.max_ahead


def checked_max_ahead(max_ahead: Span | None) -> int | None:
    if max_ahead is None or (isinstance(max_ahead, float) and max_ahead == float("inf")):
        return None
    length = duration(max_ahead, "max_ahead")
    if length < 0:
        raise InputError(f"max_ahead must not be negative, and it is {max_ahead!r}")
    return length


def whole_number(value: Any, name: str) -> int:
    whole = None if isinstance(value, str | timedelta) else number(value, name)
    if whole is None or not 1 <= whole <= 2**62 or whole != int(whole):
        raise InputError(f"{name} must be a whole number from 1, not {value!r}")
    return int(whole)


def reversible_accumulator(acc: Any, stream: str) -> Accumulator:
    prototype = empty_accumulator(acc, stream)
    if not isinstance(prototype, Reversible):
        exact = "Summary" if prototype._form.width == 1 else "FiveSums"
        raise InputError(
            f"{stream} takes rows out again, which {prototype._tag} cannot do: use "
            f"{stream}({exact}(), ...), or Tumbling({prototype._tag}(), every, keep=...)"
        )
    return prototype


def _exact_span(nanoseconds: int) -> Any:
    if type(nanoseconds) is not int:
        raise TypeError("a saved length of time is not an integer")
    if nanoseconds % 1000 == 0:
        return timedelta(microseconds=nanoseconds // 1000)
    import numpy as np

    return np.timedelta64(nanoseconds, "ns")
