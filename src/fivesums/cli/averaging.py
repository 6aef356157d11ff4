"""Turning each variable's means by period into rows, for --average."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from fivesums.cli import recipes
from fivesums.cli.rows import Rows
from fivesums.cli.tally import Tally
from fivesums.errors import InputError
from fivesums.plots.series import instant


def paired(tally: Tally) -> tuple[Tally, int]:
    """A tally with a row for each period that has every variable, and the readings left over."""
    tracks = tally.holdings.totals()
    keyed = [track for track in tracks if recipes.is_keyed(track)]
    if tally.options.by and not keyed:
        raise InputError(f"none of the files has a column {tally.options.by!r}")
    keys: list[Any] = list(dict.fromkeys(key for track in keyed for key in track)) or [None]
    periods, used = [], set()
    for key in keys:
        # A variable without keys, such as the one reference instrument, serves every key.
        streams = [track.get(key, {}) if recipes.is_keyed(track) else track for track in tracks]
        filled = [{start for start, each in stream.items() if each.n} for stream in streams]
        for start in sorted(set.intersection(*filled)):
            periods.append((key, start, [stream[start].describe().mean for stream in streams]))
            used |= {
                (at, key if recipes.is_keyed(t) else None, start) for at, t in enumerate(tracks)
            }
    left_over = sum(
        each.n
        for at, track in enumerate(tracks)
        for labels, each, _ in recipes.groups(track)
        if (at, labels.get("key"), labels["start"]) not in used
    )
    options = replace(
        tally.options, average=None, by=tally.options.by or ("key" if keyed else None)
    )
    result = Tally.empty(options, tally.holdings.names)
    means = np.array([values for _, _, values in periods]).reshape(len(periods), len(tracks))
    rows = Rows(
        list(means.T),
        keys=pa.array([key for key, _, _ in periods], pa.string()) if keyed else None,
        times=np.array([instant(start) for _, start, _ in periods], "datetime64[ns]")
        if options.needs_times
        else None,
    )
    result.add(rows, range(len(tracks)))
    return result, left_over
