"""A wrong timestamp in a shard's last rows, which only the next shard can show to be wrong."""

from collections.abc import Iterator
from typing import Any

from fivesums.streams.keyed import Keyed


def judged_windows(state: Any, following: Any, start: int) -> Iterator[tuple[Any, Any]]:
    """(key, new window) for each doubted jump that the next rows, from `start`, tell against."""
    pairs = [(None, state, following)]
    if isinstance(state, Keyed):
        members = state._members
        pairs = [(key, members[key], later) for key, later in following.items() if key in members]
    for key, window, later in pairs:
        if window._contents.latest > later._contents.latest:
            judged = window._shared_contents().judged_by(later._contents, start)
            if judged is not None:
                yield key, window._holding(judged)
