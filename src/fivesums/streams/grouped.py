"""Fills an accumulator for each group of a batch's rows."""

from collections.abc import Callable, Iterable
from typing import Any

from fivesums._kernels.feed import Feed
from fivesums._kernels.keyed_handle import KeyedHandle
from fivesums.accumulators.base import Accumulator
from fivesums.columns.holders import Piece
from fivesums.parallel import fold

# With shorter groups, making and merging a state for each in every piece costs more than its rows.
_LONG_GROUP = 256

Grouped = tuple[list[Any], Feed]


def fill_groups(
    prototype: Accumulator,
    pieces: Iterable[tuple[Piece, ...]],
    group: Callable[[tuple[Piece, ...]], Grouped],
) -> KeyedHandle:
    """`group` gives a piece's keys and its feed, in groups. Each key's rows keep their order."""
    draft = KeyedHandle()
    draft._start(prototype, None)

    def work(piece: tuple[Piece, ...]) -> tuple[list[Any], Feed | list[Accumulator]]:
        keys, feed = group(piece)
        if len(keys) * _LONG_GROUP > feed.size:
            return keys, feed
        parts = [prototype._blank() for _ in keys]
        feed.fill_groups(parts)
        return keys, parts

    def collect(worked: tuple[list[Any], Feed | list[Accumulator]]) -> None:
        keys, parts = worked
        if isinstance(parts, Feed):
            parts.fill_groups(draft._members_for(keys))
        else:
            draft._add_parts(keys, parts)

    fold(pieces, work, collect)
    return draft
