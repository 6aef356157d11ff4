"""Cuts columns of any library into pieces of the same rows, so that no copy is ever large."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from fivesums.columns.holders import Holder, Piece, hold
from fivesums.columns.scalars import is_from
from fivesums.errors import InputError

NamedColumns = Sequence[tuple[str, Any]]


def aligned_pieces(columns: NamedColumns, rows: int) -> Iterator[tuple[Piece, ...]]:
    """A piece of each column in turn. Columns that have a length are checked before the first.

    A piece has at most `rows` rows, or eight times as many where it needs no copy.
    """
    holders = [hold(values, name) for name, values in columns]
    sizes = {holder.size for holder in holders}
    if len(sizes) > 1:
        _check_sizes(columns, holders)
    _check_indexes(columns)
    size = holders[0].size
    if size is None or None in sizes:
        return _in_step(columns, holders, rows)
    if size <= rows // 16:
        return iter([tuple([holder.piece(0, size) for holder in holders])] if size else [])
    cuts = pairwise(_cuts(holders, size, rows))
    return (tuple([holder.piece(*cut) for holder in holders]) for cut in cuts)


def _in_step(
    columns: NamedColumns, holders: list[Holder], rows: int
) -> Iterator[tuple[Piece, ...]]:
    """For iterators, whose lengths show only at their ends."""
    done = 0
    while True:
        pieces = tuple([holder.piece(done, done + rows) for holder in holders])
        lengths = list(map(len, pieces))
        if len(set(lengths)) > 1:
            raise InputError(
                f"the columns have unequal lengths: {columns[lengths.index(min(lengths))][0]} "
                f"ends first, after {done + min(lengths)} rows"
            )
        if not lengths[0]:
            return
        done += lengths[0]
        yield pieces


def _cuts(holders: list[Holder], size: int, rows: int) -> list[int]:
    """Equal pieces that share out evenly over 2, 4 or 8 threads, whichever the machine has."""
    joints = {0, size}
    in_place = all(holder.is_read_in_place() for holder in holders)
    for holder in holders:
        chunks = holder.chunk_sizes()
        if len(chunks) * (rows // 16) <= size:
            joints.update(accumulate(chunks))
        else:  # small chunks are worth copying together
            in_place = False
    longest = 8 * rows if in_place else rows
    cuts = []
    for start, stop in pairwise(sorted(joints)):
        length = stop - start
        count = next((k for k in (1, 2, 4) if length <= k * rows), -(-length // (8 * longest)) * 8)
        cuts += [start + length * i // count for i in range(count)]
    return [*cuts, size]


def _check_sizes(columns: NamedColumns, holders: list[Holder]) -> None:
    (first, expected), *others = (
        (name, holder.size)
        for (name, _), holder in zip(columns, holders, strict=True)
        if holder.size is not None
    )
    for name, size in others:
        if size != expected:
            raise InputError(
                "the columns have unequal lengths: "
                f"{first} has {expected} rows and {name} has {size}"
            )


def _check_indexes(columns: NamedColumns) -> None:
    series = [
        (name, values.index) for name, values in columns if is_from(values, "pandas", "Series")
    ]
    for name, index in series[1:]:
        if not index.equals(series[0][1]):
            raise InputError(
                f"{series[0][0]} and {name} are pandas Series whose indexes differ: align them "
                "first, or pass .array of each to pair the rows by position"
            )
