"""An accumulator or a window for each key."""

from __future__ import annotations

from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, cast, overload

from fivesums import codec
from fivesums._kernels.keyed_handle import KeyedHandle
from fivesums.accumulators.base import PIECE_ROWS, Accumulator, merge_error
from fivesums.columns.holders import Piece
from fivesums.columns.keys import decode_key, encode_key, group_keys, plain_key, sorted_places
from fivesums.columns.times import known_time
from fivesums.errors import InputError, MergeError, StateError
from fivesums.streams.base import (
    Batch,
    Inner,
    P,
    Stream,
    Total,
    Updates,
    UpdatesMany,
    empty_accumulator,
)
from fivesums.streams.decayed import Decayed
from fivesums.streams.grouped import Grouped, fill_groups
from fivesums.streams.table import results_table
from fivesums.streams.window import TimedWindow, Window

_ABSENT: Any = object()
_SAMPLE_ROWS, _FEW_KEYS = 2048, 256
# A part of the saved form: a millisecond of packing. Writing it lets other threads have the GIL.
_PACKED_BYTES = 1 << 18

Plain = TypeVar("Plain", bound=Accumulator)


class HasTotal(Protocol[Total]):
    def total(self) -> Total: ...


class Keyed(KeyedHandle, Stream, Mapping[Any, Inner]):
    """A mapping from key to live accumulator or window, each with its own clock.

    Keys are str, int, bytes, dates, None or tuples of those. Reading never inserts one.

    >>> from fivesums import Summary
    >>> rooms = Keyed(Summary())
    >>> rooms.update_many(["hall", "lab", "hall"], [18.0, 21.0, 20.0])
    >>> rooms["hall"].describe().mean
    19.0
    """

    __slots__ = ("__weakref__",)
    _tag = "Keyed"
    _key = staticmethod(plain_key)

    def __init__(self, acc: Inner) -> None:
        if not isinstance(acc, Window):
            self._start(empty_accumulator(acc, "Keyed"), None)
        elif acc._contents.seen:
            raise InputError(f"Keyed needs an empty window as its prototype, not {acc!r}")
        else:
            self._start(acc._inner(), acc._blank())

    if TYPE_CHECKING:

        def update(
            self: Keyed[Updates[P]], key: object, /, *row: P.args, **options: P.kwargs
        ) -> None: ...

    def update_many(
        self: Keyed[UpdatesMany[P]], keys: Any, /, *columns: P.args, **options: P.kwargs
    ) -> None:
        """Add columns: the keys, then those of the window or accumulator inside."""
        leading = ("keys", *(() if self._window is None else self._window._leading()))
        self._add_batch(Batch(self._accumulator, leading, (keys, *columns), options))

    def _add_batch(self, batch: Batch) -> None:
        def by_key(pieces: tuple[Piece, ...]) -> Grouped:
            feed = batch.feed(pieces)
            keys, groups = group_keys(pieces[0])
            feed.set_groups(groups)
            return keys, feed

        def push(target: Self, pieces: tuple[Piece, ...]) -> bool:
            keys, feed = by_key(pieces)
            if target is not self:
                target._members_for(keys, self)
            return target._push(keys, feed)

        if self._window is not None:
            self._push_in_order(batch, push, self._blank)
        elif self._merge(
            fill_groups(self._accumulator, _cut_for_few_keys(batch.pieces(PIECE_ROWS)), by_key),
            is_draft=True,
        ):
            self._refuse_more_rows()

    def _inner(self) -> Any:
        return self._accumulator if self._window is None else self._window

    def merge(self, other: Self) -> None:
        """Merge key by key, copying what the other has for a new key."""
        if self._window is not None:
            self._window._check_merges()
        self._check_same_kind(other)
        self._take(other._clone(), replace=False)

    def _take(self, other: KeyedHandle, replace: bool) -> None:
        if refusal := self._merge(other, replace):
            raise merge_error(refusal, self._accumulator, other._accumulator)

    def __getitem__(self, key: object) -> Inner:
        return cast("Inner", self._members[_lookup_key(key)])

    def __setitem__(self, key: object, acc: Any) -> None:
        """Replace a key's state with a copy of this one, so a shard delivered twice counts once."""
        if not isinstance(acc, Accumulator | Window):
            raise MergeError(f"{self._describe_kind()} cannot hold {type(acc).__name__}")
        member = acc.copy()
        single = Keyed(member._blank())
        self._check_same_kind(single)
        single._members[plain_key(key)] = member
        self._take(single, replace=True)

    def __delitem__(self, key: object) -> None:
        self.pop(key)

    def pop(self, key: object, default: Any = _ABSENT) -> Inner:
        """Remove a key and return its state, with its counts of rows."""
        member = self._remove(_lookup_key(key))
        if member is None and default is _ABSENT:
            raise KeyError(key)
        return cast("Inner", default if member is None else member)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members.copy())  # other threads may add keys meanwhile

    def __len__(self) -> int:
        return len(self._members)

    def items(self) -> ItemsView[Any, Inner]:
        return self._members.copy().items()

    def values(self) -> ValuesView[Inner]:
        return self._members.copy().values()

    def _in_key_order(self) -> list[tuple[Any, Any]]:
        """Of a private snapshot."""
        pairs = list(self._members.items())
        return [pairs[at] for at in sorted_places(list(self._members))]

    def expire(self, before: object) -> dict[Any, Inner]:
        """Remove and return the keys whose latest row is older than `before`."""
        if not isinstance(self._window, TimedWindow):
            raise InputError(
                f"{self._describe_kind()} has no clock to expire keys by: "
                "put Sliding, Tumbling or Decayed inside it, or use pop"
            )
        return self._remove_silent(known_time(before, "before"))

    def regroup(self, fn: Callable[[Any], object]) -> Self:
        """A new Keyed that merges the keys to which `fn` gives the same new key."""
        if self._window is not None:
            self._window._check_merges()
        snapshot = self._clone()
        regrouped = snapshot._blank()
        pairs = snapshot._in_key_order()
        targets = regrouped._members_for([plain_key(fn(key)) for key, _ in pairs])
        for target, (_, member) in zip(targets, pairs, strict=True):
            target.merge(member)
        return regrouped

    @overload
    def total(self: Keyed[HasTotal[Total]], now: object = None) -> Total: ...
    @overload
    def total(self: Keyed[Plain]) -> Plain: ...
    def total(self, now: object = None) -> Any:
        """One snapshot of all keys' rows. With `now`, windows are read as at that time."""
        if now is not None and not isinstance(self._window, TimedWindow):
            raise InputError(f"{self._describe_kind()} has no clock, so total takes no now")
        snapshot = self._clone()
        when = () if now is None else (now,)
        # Decayed windows merge as they are, since that brings their clocks together.
        merges_whole = self._window is None or isinstance(self._window, Decayed)
        total = (snapshot._inner() if merges_whole else snapshot._accumulator)._blank()
        for _, member in snapshot._in_key_order():
            total.merge(member if merges_whole else member.total(*when))
        return total.total(*when) if isinstance(total, Decayed) else total

    def to_table(self, read: Callable[[Inner], Any]) -> Any:
        """An Arrow table of "key" and the fields of `read(value).to_dict()`, in key order."""
        snapshot = self._clone()
        return results_table(snapshot._in_key_order(), read, snapshot._inner()._blank())

    @property
    def names(self) -> tuple[str, ...] | None:
        names: tuple[str, ...] | None = self._accumulator.names
        return names

    def _count(self, name: str) -> int:
        return sum(getattr(member, name, 0) for member in self._clone()._members.values())

    @property
    def n(self) -> int:
        """This and the other counts are sums over the keys now held."""
        return self._count("n")

    @property
    def expired(self) -> int:
        return self._count("expired")

    @property
    def skipped(self) -> int:
        return self._count("skipped")

    @property
    def late(self) -> int:
        return self._count("late")

    @property
    def early(self) -> int:
        return self._count("early")

    def _packed_fields(self) -> tuple[Any, Iterator[bytes]]:
        blank, keys, members = self._bare_members()
        return blank._inner(), self._packed_members(keys, members)

    def _packed_members(self, keys: list[Any], members: list[Any]) -> Iterator[bytes]:
        """Each is let go once it is packed, so a checkpoint never holds two whole copies."""
        pack = codec.packer()
        part = bytearray(codec.array_start(len(keys)))
        for at in sorted_places(keys):
            member, members[at] = members[at], None
            fields = member._encode() if self._window is None else member.encode()
            part += pack((encode_key(keys[at]), fields))
            if len(part) > _PACKED_BYTES:
                yield bytes(part)
                part.clear()
        yield bytes(part)

    def _from_fields(self, fields: Any) -> Self:
        inner, draft, keyed = self._inner(), self._blank(), self._blank()
        draft._members.update((decode_key(key), inner._from_fields(saved)) for key, saved in fields)
        if len(draft) != len(fields):
            raise StateError("the state is impossible: a key occurs twice")
        keyed._take(draft, replace=True)
        return keyed

    def __repr__(self) -> str:
        return f"<{self._describe_kind()}: {len(self)} keys>"


def _cut_for_few_keys(every: Iterator[tuple[Piece, ...]]) -> Iterator[tuple[Piece, ...]]:
    """Many keys need long pieces to repay their states; few gain from pieces in the cache."""
    for pieces in every:
        size = len(pieces[0])
        if size > 2 * PIECE_ROWS and len(group_keys(pieces[0][:_SAMPLE_ROWS])[0]) <= _FEW_KEYS:
            for start in range(0, size, PIECE_ROWS):
                yield tuple(piece[start : start + PIECE_ROWS] for piece in pieces)
        else:
            yield pieces


def _lookup_key(key: object) -> Any:
    try:
        return key if type(key) is str else plain_key(key)
    except InputError:
        return _ABSENT if getattr(key, "__hash__", None) is None else key
