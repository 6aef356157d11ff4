"""The result of a run of a table's rows, and how neighbouring runs join.

A window that expires rows takes a lone jump of the clock for a wrong timestamp. That is right for a
log, but in a shuffled table such jumps are true. So a shard that has set rows aside also keeps the
state of its rows sorted by time, and the table as a whole decides which of the two stands.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fivesums.accumulators.serial import Serial
from fivesums.accumulators.summary import Summary
from fivesums.columns.pieces import aligned_pieces
from fivesums.columns.times import NO_TIME, time_array
from fivesums.integrations.plan import Plan
from fivesums.integrations.seams import judged_windows
from fivesums.streams.keyed import Keyed
from fivesums.streams.sliding import Sliding

# Enough to tell a log from a shuffle, where nothing in this shard depends on the answer.
_SAMPLE_ROWS = 1024
# A table is a log if at most this share of its rows come over a window behind their clock.
_LOG_LATENESS = 0.05


class Shard(NamedTuple):
    """`by_time` is None where sorting could change no sum. Of the `probed` rows, `late` came late
    and the earliest was at `start`, in nanoseconds."""

    as_given: Any
    by_time: Any = None
    probed: int = 0
    late: int = 0
    start: int | None = None


def shard_of(plan: Plan, *columns: Any) -> Shard:
    """Of numpy, pandas or Arrow columns."""
    as_given = plan.filled(columns)
    reach = 0 if plan.window is None else plan.window._shape.reach
    if not reach or not len(columns[0]):
        return Shard(as_given)
    needs_sorting = as_given.early and not isinstance(plan.accumulator, Serial)
    rows = slice(None if needs_sorting else _SAMPLE_ROWS)
    leading = [getattr(column, "iloc", column)[rows] for column in columns[: len(plan.leading)]]
    times = _nanoseconds(leading[-1])
    known = times[times != NO_TIME]
    shard = Shard(as_given, start=int(known.min()) if len(known) else None)
    if isinstance(plan.accumulator, Serial):  # its rows are in order by definition
        return shard
    if needs_sorting:
        order = times.argsort(kind="stable")
        shard = shard._replace(by_time=plan.filled([column.take(order) for column in columns]))
    return shard._replace(probed=len(known), late=_count_late(leading, reach))


def _count_late(leading: Sequence[Any], reach: int) -> int:
    import numpy as np

    window = Sliding(Summary(), np.timedelta64(reach, "ns"))
    probe: Any = Keyed(window) if len(leading) > 1 else window
    probe.update_many(*leading, np.zeros(len(leading[0])))
    return int(probe.late)


def _nanoseconds(times: Any) -> Any:
    import numpy as np

    pieces = aligned_pieces([("times", times)], len(times))
    return np.concatenate([time_array(piece) for (piece,) in pieces])


def joined(shards: Iterable[Shard]) -> Shard:
    """In the table's order; of none, `as_given` is None. They stay as they are, for a retry."""
    as_given: Any = None
    by_time = None
    probed = late = 0
    starts = []
    for shard in shards:
        if as_given is None:
            as_given = shard.as_given._blank()
        judged = []
        if shard.start is not None:
            starts.append(shard.start)
            judged = list(judged_windows(as_given, shard.as_given, shard.start))
        if by_time is None and (judged or shard.by_time is not None):
            by_time = as_given.copy()
        for key, window in judged:
            if isinstance(as_given, Keyed):
                as_given[key] = window
            else:
                as_given = window
        as_given.merge(shard.as_given)
        if by_time is not None:
            by_time.merge(shard.as_given if shard.by_time is None else shard.by_time)
        probed += shard.probed
        late += shard.late
    return Shard(as_given, by_time, probed, late, min(starts, default=None))


def final_state(shards: Iterable[Shard]) -> Any:
    whole = joined(shards)
    is_log = whole.late <= _LOG_LATENESS * whole.probed
    return whole.as_given if is_log or whole.by_time is None else whole.by_time
