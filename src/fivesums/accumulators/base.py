"""What every accumulator does with rows, batches, merges and bytes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from fivesums import codec
from fivesums._kernels.batch import Refusal
from fivesums._kernels.column import Column
from fivesums._kernels.feed import Feed
from fivesums._kernels.state import ROW_LIMIT, State
from fivesums.accumulators.mergeable import Mergeable
from fivesums.columns.holders import Piece
from fivesums.columns.numeric import as_list, numbers
from fivesums.columns.pieces import NamedColumns, aligned_pieces
from fivesums.columns.scalars import number, row_count, row_weight
from fivesums.errors import InputError, MergeError, StateError
from fivesums.parallel import fold, peek

Names = Sequence[str] | None
Values = Iterable[Any]
Row = tuple[tuple[float | int, ...], int, float | int]  # values, count, weight
Columns = tuple[tuple[Any, ...], Any, Any]  # values, counts, weights

PIECE_ROWS = 1 << 18

ROW_REFUSALS: dict[int, str] = {
    Refusal.BAD_COUNT: "counts must be whole numbers that are not negative",
    Refusal.BAD_WEIGHT: "weights must not be negative",
    Refusal.TOO_MANY_ROWS: f"an accumulator holds at most 2**{ROW_LIMIT.bit_length() - 1} rows",
    Refusal.IMPOSSIBLE: "that row cannot have been added: the sums without it are impossible",
}


class Accumulator(State, Mergeable):
    """`n` counts the rows used, and `skipped` those left out for a missing or infinite value."""

    __slots__ = ("__weakref__",)
    _tag: ClassVar[str]
    _piece_rows: int = PIECE_ROWS

    if TYPE_CHECKING:  # for streams: the arguments of `update` and `update_many`, sorted out
        _row: Callable[..., Row]
        _columns: Callable[..., Columns]

    def _settings(self) -> dict[str, Any]:
        """The constructor's arguments, but for the names."""
        return {}

    def _column_names(self) -> Sequence[str]:
        return self.names or ("x", "y")[: self._form.width]

    def _named(self, columns: tuple[Any, ...], counts: Any, weights: Any) -> NamedColumns:
        multipliers = [("counts", counts), ("weights", weights)]
        named = list(zip(self._column_names(), columns, strict=True))
        if counts is not None or weights is not None:
            named += [pair for pair in multipliers if pair[1] is not None]
        return named

    def _plain_row(self, values: tuple[Any, ...], count: object, weight: object) -> Row:
        """The row in floats and ints. A count of 0 means that it adds nothing."""
        names = self._column_names()
        if len(values) != len(names):
            raise TypeError(f"a row of {type(self).__name__} is ({', '.join(names)})")
        plain = tuple(map(number, values, names))
        times, precision = row_count(count), row_weight(weight)
        if times == 0 or precision == 0:
            return plain, 0, 1
        if times is None or precision is None:
            return (math.nan,) * len(plain), times or 1, 1
        return plain, times, precision

    def _change_row(
        self, values: tuple[Any, ...], count: object, weight: object, sign: int
    ) -> None:
        """Add or take away any row; the compiled `update` calls this for all but plain ones."""
        plain, times, precision = self._plain_row(values, count, weight)
        if times and (refusal := self._add_row(plain, times, precision, sign)):
            raise InputError(ROW_REFUSALS[refusal])

    def _add_columns(self, columns: tuple[Any, ...], counts: Any, weights: Any) -> None:
        # Weighted rows cost several times as much, so threads pay off on fewer of them.
        rows = self._piece_rows if counts is None and weights is None else self._piece_rows // 4
        if self._add_plain(columns, counts, weights, rows):
            return
        named = self._named(columns, counts, weights)

        def of_pieces(pieces: Sequence[Piece]) -> State:
            part = self._blank()
            self._feed(pieces, counts is not None, weights is not None).fill_all(part)
            return part

        first, pieces = peek(aligned_pieces(named, rows))
        if len(first) == 1:
            self._commit(of_pieces(first[0]))
        else:
            total = self._blank()
            fold(pieces, of_pieces, total._commit)
            self._commit(total)

    def _feed(self, pieces: Sequence[Piece], has_counts: bool, has_weights: bool) -> Feed:
        """Check a piece of each column, and then of any counts and weights."""
        width = self._form.width
        names = [*self._column_names(), *["counts"] * has_counts, *["weights"] * has_weights]
        columns = [column for column in map(numbers, pieces, names) if isinstance(column, Column)]
        feed = Feed()
        if len(columns) < len(pieces):
            feed.open_rows(
                [
                    self._plain_row(
                        row[:width], row[width] if has_counts else 1, row[-1] if has_weights else 1
                    )
                    for row in zip(*map(as_list, pieces, names), strict=True)
                ]
            )
        elif refusal := feed.open_columns(
            self,
            tuple(columns[:width]),
            columns[width] if has_counts else None,
            columns[-1] if has_weights else None,
        ):
            raise InputError(ROW_REFUSALS[refusal])
        if feed.total_count > ROW_LIMIT:
            raise InputError(ROW_REFUSALS[Refusal.TOO_MANY_ROWS])
        return feed

    def _commit(self, part: State) -> None:
        if self._merge(part, 1) == Refusal.TOO_MANY_ROWS:
            raise InputError(ROW_REFUSALS[Refusal.TOO_MANY_ROWS])

    def merge(self, other: Self) -> None:
        """Add the other's rows to this one. The other stays as it is."""
        refusal = self._merge(other, 1) if isinstance(other, State) else Refusal.OTHER_FORM
        if refusal:
            raise merge_error(refusal, self, other)

    def _packed_body(self) -> list[bytes]:
        snapshot = self._clone()
        return [codec.pack((self._tag, self._settings(), snapshot.names, snapshot._encode()))]

    @classmethod
    def _from_body(cls, body: codec.Body, read_inner: object = None) -> Self:
        _, settings, names, fields = body
        return cls(names=names, **settings)._from_fields(fields)  # type: ignore[call-arg]

    def _from_fields(self, fields: Sequence[Any]) -> Self:
        """A new state like this one, from the fields that `_encode` gave."""
        state = self._blank()
        if not state._decode(fields):
            raise StateError(f"the state is impossible: no rows give this {self._tag} its sums")
        return state

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (type(self), self.to_bytes())

    def _describe_kind(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings().items())
        return f"{type(self).__name__}({settings})"

    def __repr__(self) -> str:
        shown = self._settings() | ({"names": self.names} if self.names else {}) | {"n": self.n}
        if self.skipped:
            shown["skipped"] = self.skipped
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in shown.items())})"


def unpickle(kind: type[Accumulator], data: bytes) -> Accumulator:
    return kind._from_body(codec.decode(data)[0])


def merge_error(refusal: int, left: Accumulator, right: Any) -> MergeError:
    if refusal == Refusal.OTHER_FORM:
        other = right._describe_kind() if isinstance(right, Accumulator) else type(right).__name__
        if other != left._describe_kind() or not isinstance(right, Accumulator):
            hint = "; fivesums.combine takes bytes" if isinstance(right, bytes) else ""
            return MergeError(
                f"cannot combine {left._describe_kind()} with {other}: "
                f"the class and its settings must be the same{hint}"
            )
    if refusal in (Refusal.OTHER_FORM, Refusal.OTHER_NAMES):
        return MergeError(f"cannot combine columns named {left.names} with {right.names}")
    if refusal == Refusal.IMPOSSIBLE:
        return MergeError("cannot subtract rows that were never added: the sums are impossible")
    return MergeError(ROW_REFUSALS[refusal])


def checked_names(names: Any, width: int | None) -> tuple[str, ...]:
    """`width` names, or any number for None."""
    listed = (names,) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)
    if width not in (None, len(listed)) or not all(isinstance(name, str) for name in listed):
        raise InputError(
            f"names must be {width or 'a list of'} strings, one a column, not {names!r}"
        )
    return tuple(map(str.__str__, listed))
