"""A wrong timestamp in a shard's last rows, which only the next shard can show to be wrong."""

from collections.abc import Iterator
from typing import Any

from fivesums.streams.keyed import Keyed

# Positions in a window's fields, from docs/format.md.
_SEEN, _EARLY, _LATEST, _DOUBT = 0, 3, 4, 5
_ROWS_TO_REFUTE = 3


def judged_windows(state: Any, following: Any, start: int) -> Iterator[tuple[Any, Any]]:
    """(key, new window) for each doubted jump that the next rows, from `start`, tell against."""
    pairs = [(None, state, following)]
    if isinstance(state, Keyed):
        members = state._members
        pairs = [(key, members[key], later) for key, later in following.items() if key in members]
    for key, window, later in pairs:
        reach, theirs = window._shape.reach, later._contents
        if window._contents.latest - theirs.latest <= reach:
            continue
        fields = window._contents.encode()
        if fields[_DOUBT] is None:
            continue
        suspects, evidence, before = fields[_DOUBT]
        old_clock = before[_LATEST]
        if old_clock is None or theirs.latest < old_clock or start < old_clock - reach:
            continue
        evidence += theirs.seen - theirs.late - theirs.early
        fields[_DOUBT] = [suspects, evidence, before]
        is_refuted = evidence >= _ROWS_TO_REFUTE
        yield key, window._from_fields(_as_early(before, suspects) if is_refuted else fields)


def _as_early(before: list[Any], suspects: int) -> list[Any]:
    before[_SEEN] += suspects
    before[_EARLY] += suspects
    if before[_DOUBT] is not None:
        _as_early(before[_DOUBT][-1], suspects)
    return before
