"""What windows and Keyed share: operators, bytes, and taking a batch in pieces."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, ParamSpec, Protocol, Self, TypeVar

from fivesums import codec
from fivesums._kernels.batch import Refusal
from fivesums._kernels.feed import Feed
from fivesums.accumulators.base import ROW_REFUSALS, Accumulator
from fivesums.accumulators.mergeable import Mergeable
from fivesums.columns.holders import Piece
from fivesums.columns.numeric import view
from fivesums.columns.pieces import NamedColumns, aligned_pieces
from fivesums.columns.times import time_array
from fivesums.errors import InputError, MergeError
from fivesums.parallel import peek

if TYPE_CHECKING:
    from fivesums._kernels.gate import Gate

P = ParamSpec("P")
Inner = TypeVar("Inner", covariant=True)
Total = TypeVar("Total", covariant=True)

# Windows take a piece while holding the GIL, so a piece is a few milliseconds of work.
WINDOW_PIECE_ROWS = 1 << 15


class Updates(Protocol[P]):
    def update(self, *row: P.args, **options: P.kwargs) -> None: ...


class UpdatesMany(Protocol[P]):
    def update_many(self, *columns: P.args, **options: P.kwargs) -> None: ...


class Batch:
    """The columns of one `update_many`: any keys and times, then the accumulator's own."""

    def __init__(
        self,
        prototype: Accumulator,
        leading: Sequence[str],
        columns: Sequence[Any],
        options: dict[str, Any],
    ) -> None:
        if len(columns) < len(leading):
            raise TypeError(f"update_many starts with the {' and '.join(leading)}")
        self._prototype = prototype
        self._leading = leading
        values, counts, weights = prototype._columns(*columns[len(leading) :], **options)
        self._multipliers = counts is not None, weights is not None
        self._named: NamedColumns = [
            *zip(leading, columns, strict=False),
            *prototype._named(values, counts, weights),
        ]

    def pieces(self, rows: int) -> Iterator[tuple[Piece, ...]]:
        return aligned_pieces(self._named, min(rows, self._prototype._piece_rows))

    def feed(self, pieces: tuple[Piece, ...]) -> Feed:
        feed = self._prototype._feed(pieces[len(self._leading) :], *self._multipliers)
        if "times" in self._leading:
            feed.set_times(view(time_array(pieces[len(self._leading) - 1])))
        return feed


class Stream(Mergeable):
    __slots__ = ()
    _tag: ClassVar[str]

    if TYPE_CHECKING:

        @property
        def _gate(self) -> Gate: ...
        def _adopt(self, draft: Self) -> None: ...

    def _inner(self) -> Any:
        """The empty accumulator or window that this wraps."""
        raise NotImplementedError

    def _settings(self) -> dict[str, int | None]:
        """As they are saved, with lengths of time in nanoseconds."""
        return {}

    def _shown_settings(self) -> dict[str, Any]:
        return self._settings()

    def _packed_fields(self) -> tuple[Any, Iterable[bytes]]:
        """One moment's `_inner()`, and its fields."""
        raise NotImplementedError

    @classmethod
    def _from_settings(cls, inner: Any, settings: dict[str, Any]) -> Self:
        return cls(inner, **settings)  # type: ignore[call-arg]

    def _from_fields(self, fields: Any) -> Self:
        raise NotImplementedError

    def _refuse_more_rows(self) -> NoReturn:
        raise InputError(ROW_REFUSALS[Refusal.TOO_MANY_ROWS])

    def _push_in_order(
        self,
        batch: Batch,
        push: Callable[[Self, tuple[Piece, ...]], bool],
        draft: Callable[[], Self],
    ) -> None:
        """One piece goes in as one atomic step. More go into a draft, which is swapped in whole."""
        first, pieces = peek(batch.pieces(WINDOW_PIECE_ROWS))

        def push_all(target: Self) -> Self:
            for piece in pieces:
                if not push(target, piece):
                    self._refuse_more_rows()
            return target

        if len(first) > 1:
            self._gate.run_alone(lambda: self._adopt(push_all(draft())))
        else:
            push_all(self)

    def _check_same_kind(self, other: object) -> None:
        theirs = (
            other._describe_kind()
            if isinstance(other, Stream | Accumulator)
            else type(other).__name__
        )
        if not (isinstance(other, Stream) and self._kind() == other._kind()):
            raise MergeError(
                f"cannot combine {self._describe_kind()} with {theirs}: "
                "the class and its settings must be the same"
            )

    def _kind(self) -> tuple[Any, ...]:
        inner = self._inner()
        return (
            self._tag,
            self._settings(),
            inner._kind() if isinstance(inner, Stream) else inner._form,
        )

    def _describe_kind(self) -> str:
        settings = [f"{name}={value!r}" for name, value in self._shown_settings().items()]
        return f"{type(self).__name__}({', '.join([self._inner()._describe_kind(), *settings])})"

    def _packed_body(self) -> Iterable[bytes]:
        inner, fields = self._packed_fields()
        head = [codec.array_start(4), codec.pack(self._tag), codec.pack(self._settings())]
        return chain(head, inner._packed_body(), fields)

    @classmethod
    def _from_body(cls, body: codec.Body, read_inner: Callable[[Any], Any]) -> Self:
        _, settings, inner, fields = body
        return cls._from_settings(read_inner(inner), settings)._from_fields(fields)

    def __reduce__(self) -> tuple[Any, ...]:
        snapshot = self._clone()
        return unpickle, (type(self), snapshot._inner(), snapshot.to_bytes())


def unpickle(kind: type[Stream], inner: Any, data: bytes) -> Stream:
    return kind._from_body(codec.decode(data)[0], lambda body: inner)


def empty_accumulator(acc: Any, stream: str) -> Accumulator:
    """A private copy of the prototype."""
    if not isinstance(acc, Accumulator):
        if isinstance(acc, Stream):
            hint = "the shape is an optional Keyed, around one window, around an accumulator"
        else:
            hint = f"pass an empty one, as in {stream}(FiveSums(), ...)"
        raise InputError(f"{stream} needs an accumulator, not {acc!r:.80}: {hint}")
    if acc.n or acc.skipped:
        raise InputError(f"{stream} needs an empty accumulator as its prototype, not {acc!r}")
    return acc._blank()
