"""What there is to report: each group's accumulator, and the rows that were left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fivesums.cli import recipes
from fivesums.cli.averaging import paired
from fivesums.cli.holdings import side_by_side
from fivesums.cli.recipes import State
from fivesums.cli.tally import Tally, empty_track
from fivesums.files.table import CUT_SHORT, UNREADABLE

# Rows of data that no accumulator saw, and so that none counts as skipped.
_NEVER_ADDED = (CUT_SHORT, UNREADABLE, "no_time")


@dataclass(frozen=True)
class Group:
    labels: dict[str, Any]
    accumulator: State
    stream: State
    """The window that it comes from, or else itself."""
    track: int
    counts: dict[str, int]
    """`skipped`, and for a window `late`, `early` and `expired`."""


class Report:
    def __init__(self, tally: Tally, skipped_before: Sequence[int]) -> None:
        self.left_out = [+counter for counter in tally.left_out]
        for counter, count in zip(self.left_out, skipped_before, strict=False):
            counter["skipped_before"] = count
        self.was_read, self.is_against_time = tally.was_read, tally.is_against_time
        self.is_averaged = tally.holdings.form == "means"
        if self.is_averaged:
            tally, unpaired = paired(tally)
            self.left_out = [sum(self.left_out, Counter(unpaired=unpaired))] * len(tally.left_out)
        self.options, self.names, self.form = (
            tally.options,
            tally.holdings.names,
            tally.holdings.form,
        )
        self.serial, self.sample = tally.serial, tally.sample
        self.tracks = tally.holdings.totals()
        self.groups = [group for at in range(len(self.tracks)) for group in self._groups(at)]
        self.left_out = [+counter for counter in self.left_out]

    @property
    def has_rows(self) -> bool:
        return any(group.accumulator.n for group in self.groups)

    def state(self) -> State:
        """What `--save` writes for `fivesums.load` to give."""
        if self.form == "joint":
            return self.tracks[0]
        return side_by_side(self.names, self.tracks, empty_track(self.options, self.names, False))

    def _groups(self, at: int) -> Iterator[Group]:
        track, left_out = self.tracks[at], self.left_out[at]
        left_out.update({name: getattr(track, name, 0) for name in ("late", "early")})
        column = {"column": self.names[at]} if self.form == "columns" else {}
        for labels, accumulator, stream in recipes.groups(track):
            counts = {"skipped": (accumulator if "start" in labels else stream).skipped}
            if not labels:
                extra = ("no_value", "missing_code", "skipped_before") if self.is_averaged else ()
                counts["skipped"] += sum(left_out[reason] for reason in _NEVER_ADDED + extra)
            if hasattr(stream, "late"):
                counts |= {name: getattr(stream, name) for name in ("late", "early", "expired")}
            yield Group(column | labels, accumulator, stream, at, counts)
