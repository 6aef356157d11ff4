"""Adding rows to the states, and keeping count of those left out."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fivesums.cli import recipes
from fivesums.cli.holdings import Form, Holdings
from fivesums.cli.options import Options
from fivesums.cli.recipes import State
from fivesums.cli.rows import Rows
from fivesums.cli.sample import Sample
from fivesums.cli.serial import SerialCheck
from fivesums.files.numerals import as_doubles
from fivesums.files.table import Mask
from fivesums.plots.points import level_and_difference


def form_for(options: Options, titles: Sequence[str]) -> Form:
    if options.average:
        return "means"
    return "columns" if options.command == "describe" and len(titles) > 1 else "joint"


class Tally:
    """A run's holdings, with the checks that run beside them on the rows being read."""

    def __init__(self, options: Options, holdings: Holdings) -> None:
        self.options, self.holdings = options, holdings
        self.left_out = [Counter[str]() for _ in holdings.tracks]
        self.was_read = False
        """Whether any data file was read, and not just saved states."""
        self.is_against_time = False
        """Whether x is a column of dates."""
        self.serial = SerialCheck(options, len(holdings.names))
        self.sample = Sample(options, len(holdings.tracks)) if options.plot else None

    @classmethod
    def empty(cls, options: Options, titles: Sequence[str]) -> "Tally":
        form = form_for(options, titles)
        count = 1 if form == "joint" else len(titles)
        tracks = [empty_track(options, titles, bool(options.by)) for _ in range(count)]
        return cls(options, Holdings(form, titles, tracks))

    def add(
        self,
        rows: Rows,
        slots: Sequence[int],
        coded: Sequence[Mask | None] = (),
        into: list[State] | None = None,
    ) -> None:
        """Add rows that have these variables; `into` takes them in place of the tracks."""
        tracks = into or self.holdings.tracks
        if self.holdings.form == "joint":
            self._add(0, tracks[0], rows, coded)
            return
        for at, slot in enumerate(slots):
            own = Rows([rows.values[at]], rows.weights, rows.keys, rows.times)
            self._add(slot, tracks[slot], own, [*coded[at : at + 1], *coded[len(slots) :]])

    def _add(self, index: int, track: State, rows: Rows, coded: Sequence[Mask | None]) -> None:
        left_out = self.left_out[index]
        has_code = np.zeros(len(rows), bool)
        for mask in coded:
            if mask is not None:
                has_code |= mask
        if rows.times is not None:
            timed = ~np.isnat(rows.times)
            left_out["no_time"] += _count(~timed)
            if not timed.all():
                rows, has_code = rows.only(timed), has_code[timed]
        complete = rows.complete()
        weightless = np.zeros(len(rows), bool) if rows.weights is None else rows.weights == 0
        left_out["zero_weight"] += _count(weightless)
        left_out["missing_code"] += _count(has_code & ~weightless)
        left_out["no_value"] += _count(~(complete | has_code | weightless))
        usable = complete & ~weightless
        if self.options.scale and self.holdings.form == "joint":
            x, y = map(as_doubles, rows.values)
            undefined = usable & ~np.isfinite(level_and_difference(x, y, self.options.scale)[1])
            left_out["undefined"] += _count(undefined)
            usable &= ~undefined
        is_table = recipes.takes_table(self.options, rows.values)
        rows.feed(track, self.holdings.names if is_table else None)
        if self.holdings.form != "means":
            self.serial.add(rows)
            if self.sample:
                self.sample.add(index, rows, usable)


def empty_track(options: Options, titles: Sequence[str], keyed: bool) -> State:
    own = titles if form_for(options, titles) == "joint" else None
    return recipes.wrapped(recipes.accumulator(options, own), options, keyed)


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
