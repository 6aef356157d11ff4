"""Bytes back to accumulators and streams. Loading runs no code: a tag picks a class from here."""

from collections.abc import Iterable
from typing import Any

from fivesums import codec
from fivesums.accumulators.base import Accumulator
from fivesums.accumulators.cross_sums import CrossSums
from fivesums.accumulators.differences import Differences
from fivesums.accumulators.five_sums import FiveSums
from fivesums.accumulators.mergeable import Mergeable
from fivesums.accumulators.polynomial import Polynomial
from fivesums.accumulators.serial import Serial
from fivesums.accumulators.summary import Summary
from fivesums.accumulators.welford import Welford, WelfordSummary
from fivesums.errors import InputError, StateError
from fivesums.streams.decayed import Decayed
from fivesums.streams.keyed import Keyed
from fivesums.streams.last_rows import LastRows
from fivesums.streams.sliding import Sliding
from fivesums.streams.tumbling import Tumbling

Bytes = bytes | bytearray | memoryview

_CLASSES: dict[str, Any] = {
    kind._tag: kind
    for kind in (
        Summary,
        FiveSums,
        WelfordSummary,
        Welford,
        Serial,
        Differences,
        CrossSums,
        Polynomial,
        LastRows,
        Sliding,
        Tumbling,
        Decayed,
        Keyed,
    )
}


def from_bytes(data: Bytes) -> Any:
    """The accumulator or stream whose `to_bytes` gave this. Raises StateError for anything else."""
    if not isinstance(data, Bytes):
        raise StateError(f"a state is bytes, not {type(data).__name__}")
    return from_body(codec.decode(bytes(data))[0])


def from_body(body: Any) -> Any:
    try:
        if isinstance(body[0], str) and body[0] not in _CLASSES:
            raise StateError(f"the state holds a {body[0][:40]!r}, which needs a newer fivesums")
        return _CLASSES[body[0]]._from_body(body, from_body)
    except StateError:
        raise
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise StateError(f"the state is impossible: {error}") from None


def combine(parts: Iterable[Any]) -> Any:
    """Merge accumulators, streams or their bytes, in order, into a new one.

    >>> combine([Summary.of([1, 2]), Summary.of([6]).to_bytes()]).describe().mean
    3.0
    """
    if isinstance(parts, Bytes | str | Mergeable):
        raise InputError("combine takes an iterable of states, not one state")
    total: Any = None
    kind = None
    for part in parts:
        if isinstance(part, Bytes):
            body, _ = codec.decode(bytes(part))
            # A run of accumulators of one kind is the usual case, and needs no constructor.
            if kind is not None and type(body) is tuple and total._merge_body(kind, body):
                continue
            part = from_body(body)
            kind = body[:3] if isinstance(part, Accumulator) else None
        elif not isinstance(part, Mergeable):
            raise InputError(f"combine takes states or their bytes, not {type(part).__name__}")
        if total is None:
            total = part.copy()
        else:
            total.merge(part)
    if total is None:
        raise InputError("combine needs at least one state: start the list with an empty one")
    return total
