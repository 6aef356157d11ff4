"""What a window holds, and how its clock survives a wrong timestamp.

Contents are copied on write. Sharing them is free, so a checkpoint of many windows takes its
snapshot at once, and a long batch works on a copy that it swaps in at the end. Each method that
changes contents returns the contents to keep.

A row that jumps further than the window's reach is believed, since after a real gap it is true.
But the contents from `before` it are kept, and take the rows that stay at the old clock. A second
row at the new clock ends the doubt; three that carry on the old one bring those contents back.
"""

from __future__ import annotations

import cython
from cython import address, cast, ccall, cclass, cfunc, declare, exceptval, pointer
from cython.cimports.fivesums._kernels.clock import is_early, known_not_early
from cython.cimports.fivesums._kernels.feed import Feed, time_at
from cython.cimports.fivesums._kernels.native import (
    MAX_ROWS,
    NO_TIME,
    TOO_NEW,
    TOO_OLD,
    f64,
    i64,
    i128,
    index,
    u64,
)
from cython.cimports.fivesums._kernels.row import Row, new_row
from cython.cimports.fivesums._kernels.state import MAX_COLUMNS, SMALLEST_BLOCK, State, new_like

# Points against a jump, for a row that stays behind it. Shuffled rows mostly fall late, and so
# seldom refute one; a sensor that reports less than once a window does, a little more slowly.
CARRIES_ON = declare(index, 3)
LEAPS_ON = declare(index, 1)
FALLS_LATE = declare(index, -2)
REFUTED = declare(index, 9)
MOST_DOUBTS = declare(index, 2)  # the old clock may itself be in doubt


@cython.final
@cython.no_gc
@cclass
class Shape:
    """A window's settings. `length` is its size, span, period or half-life; a `reach` of 0 means
    that no jump can harm it."""

    def __init__(
        self,
        prototype: State,
        length: i64,
        max_ahead: object = None,
        reach: i64 = 0,
        offset: i64 = 0,
        keep: i64 = 0,
        is_timed: cython.bint = True,
    ) -> None:
        self.prototype = prototype
        self.length = length
        self.max_ahead = TOO_NEW if max_ahead is None else max_ahead
        self.reach = reach
        self.offset = offset
        self.keep = keep
        self.is_timed = is_timed


@cython.no_gc
@cclass
class Contents:
    """Of the rows `seen`, those not counted here or in the window have expired."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.latest = NO_TIME

    # A subclass supplies the methods from here to `add_to_total`.

    @cfunc
    def copy_rows(self, original: Contents) -> cython.void:
        pass

    @cfunc
    def survive_jump(self, original: Contents) -> cython.void:
        """Take from the original whatever outlives a jump."""

    @cfunc
    def add(self, row: Row) -> cython.void:
        """Add a row with a sound time, move the clock, and count the row if skipped or late."""

    @cfunc
    @exceptval(check=False)
    def longest_run(self, feed: Feed, time: i64, first: pointer[i64], last: pointer[i64]) -> index:
        """How many rows from one at `time` could go in together, if all are from first to last."""
        return 0

    @cfunc
    def add_run(self, feed: Feed, start: index, stop: index) -> cython.void:
        """As `add` for each row, but also counting them in `seen`."""

    @cfunc
    def merge_rows(self, other: Contents) -> cython.void:
        """Add the other's rows, and move the clock to the later of the two."""

    @ccall
    def encode_rows(self) -> list:
        return []

    @cfunc
    @exceptval(-1, check=False)
    def decode_rows(self, fields: object) -> cython.bint:
        return False

    def count(self) -> int:
        """The rows in use."""
        return 0

    @cfunc
    def add_to_total(self, total: State, now: i64) -> cython.void:
        """Add the rows that are in the window, and will be at `now`, to a blank state."""

    def count_expired(self) -> int:
        return self.seen - self.skipped - self.late - self.early - self.count()

    @cfunc
    def blank(self) -> Contents:
        blank: Contents = new_like(self)
        blank.shape = self.shape
        blank.latest = NO_TIME
        return blank

    @cfunc
    def owned(self) -> Contents:
        if not self.is_shared:
            return self
        copy: Contents = with_counts(self)
        copy.copy_rows(self)
        if self.before is not None:
            self.before.is_shared = True
            copy.before = self.before
            copy.suspects = self.suspects
            copy.evidence = self.evidence
        return copy

    @cfunc
    def push(self, row: Row, depth: index) -> Contents:
        contents: Contents = self.owned() if self.is_shared else self
        if contents.shape.is_timed:
            if count_unsound(contents, row):
                if contents.before is not None:
                    contents.before = contents.before.push(row, depth + 1)
                return contents
            if contents.before is not None and is_refuted_by(contents, row, depth):
                return without_suspects(contents.before, contents.suspects)
            if contents.before is None and depth < MOST_DOUBTS and is_jump(contents, row.time):
                doubted: Contents = with_counts(contents)
                doubted.survive_jump(contents)
                doubted.before = contents
                doubted.suspects = row.count
                contents = doubted
        contents.seen += row.count
        contents.add(row)
        return contents

    @cfunc
    def push_rows(self, feed: Feed, start: index, stop: index) -> Contents:
        contents: Contents = self.owned()
        values = declare(f64[MAX_COLUMNS])
        row: Row = new_row(self.shape.prototype._form.width, values)
        while start < stop:
            end: index = end_of_run(contents, feed, start, stop)
            if end - start >= SMALLEST_BLOCK:
                contents.add_run(feed, start, end)
                start = end
                continue
            while True:
                feed.read_row(start, row)
                if row.count:
                    contents = contents.push(row, 0)
                start += 1
                if start >= end:
                    break
        return contents

    @cfunc
    def merged(self, other: Contents, depth: index) -> Contents:
        if other is self:
            self.is_shared = True
        ahead: Contents = other if other.latest > self.latest else self
        behind: Contents = self if ahead is other else other
        before: Contents = None
        # The doubt remains unless the other side's clock bears the jump out.
        if ahead.before is not None and depth < MOST_DOUBTS and is_jump(behind, ahead.latest):
            before = self.blank().merged(behind if ahead is other else ahead.before, depth + 1)
            before = before.merged(ahead.before if ahead is other else behind, depth + 1)
        contents: Contents = self.owned()
        contents.suspects = 0 if before is None else ahead.suspects
        contents.evidence = 0 if before is None else ahead.evidence
        contents.before = before
        contents.seen += other.seen
        contents.skipped += other.skipped
        contents.late += other.late
        contents.early += other.early
        contents.merge_rows(other)
        return contents

    def judged_by(self, following: Contents, start: i64) -> Contents:
        """Of shared contents: a copy whose doubt has weighed the rows that came next, from `start`.

        None if those rows do not tell against a jump. The rows themselves are not added.
        """
        if self.before is None or self.before.latest == NO_TIME:
            return None
        stay_behind: cython.bint = cast(i128, self.latest) - following.latest > self.shape.reach
        carry_on: cython.bint = cast(i128, self.before.latest) - start <= self.shape.reach
        if not (stay_behind and carry_on and following.latest >= self.before.latest):
            return None
        judged: Contents = self.owned()
        rows: i64 = min(following.seen - following.late - following.early, REFUTED)
        judged.evidence += rows * CARRIES_ON
        if judged.evidence >= REFUTED:
            return without_suspects(judged.before, judged.suspects)
        return judged

    def encode(self) -> list:
        """Of contents that nothing can change any more, as docs/format.md describes them."""
        latest = None if self.latest == NO_TIME else self.latest
        doubt = (
            None if self.before is None else [self.suspects, self.evidence, self.before.encode()]
        )
        return [self.seen, self.skipped, self.late, self.early, latest, doubt, *self.encode_rows()]

    def decoded(self, fields: object, depth: index = 0) -> Contents:
        """New contents of this shape; None if no rows could have given the fields."""
        seen, skipped, late, early, latest, doubt, *rows = fields
        if min(skipped, late, early) < 0 or not skipped + late + early <= seen <= MAX_ROWS:
            return None
        contents: Contents = self.blank()
        contents.seen, contents.skipped, contents.late, contents.early = seen, skipped, late, early
        if latest is not None:
            contents.latest = latest
        if doubt is not None:
            contents.suspects, contents.evidence, before = doubt
            if depth >= MOST_DOUBTS or not self.shape.reach or contents.suspects <= 0:
                return None
            contents.before = self.decoded(before, depth + 1)
            if contents.before is None or contents.before.seen != seen - contents.suspects:
                return None
        if not contents.decode_rows(rows) or contents.count_expired() < 0:
            return None
        return contents


@cfunc
def with_counts(original: Contents) -> Contents:
    contents: Contents = original.blank()
    contents.seen = original.seen
    contents.skipped = original.skipped
    contents.late = original.late
    contents.early = original.early
    contents.latest = original.latest
    return contents


@cfunc
@exceptval(check=False)
def count_unsound(contents: Contents, row: Row) -> cython.bint:
    """Count a row whose time is missing, or out of range, and say if it was one."""
    if row.time == NO_TIME:
        contents.skipped += row.count
    elif row.time == TOO_OLD:
        contents.late += row.count
    elif is_early(row.time, contents.shape.max_ahead):
        contents.early += row.count
    else:
        return False
    contents.seen += row.count
    return True


@cfunc
@exceptval(check=False)
def is_jump(contents: Contents, time: i64) -> cython.bint:
    """A first row counts as one: it may be the wrong one."""
    if contents.shape.reach == 0:
        return False
    return contents.latest == NO_TIME or cast(i128, time) - contents.latest > contents.shape.reach


@cfunc
@exceptval(-1, check=False)
def is_refuted_by(contents: Contents, row: Row, depth: index) -> cython.bint:
    old_clock: i64 = contents.before.latest
    lag: i128 = cast(i128, contents.latest) - row.time
    is_nearer_old: cython.bint = old_clock != NO_TIME and lag > cast(i128, row.time) - old_clock
    if lag >= contents.shape.reach or (is_nearer_old and lag > 0):
        contents.before = contents.before.push(row, depth + 1)
        contents.evidence = max(
            0, contents.evidence + points_against(contents, old_clock, row.time)
        )
        return contents.evidence >= REFUTED
    # The same reading sent twice is still alone, and so is another wild one among the old rows.
    is_alone: cython.bint = lag == 0 or (contents.evidence > 0 and is_jump(contents, row.time))
    if is_alone and contents.suspects + row.count <= 2 + (contents.evidence > 0):
        contents.suspects += row.count
    else:
        contents.before = None
        contents.suspects = contents.evidence = 0
    return False


@cfunc
@exceptval(check=False)
def points_against(contents: Contents, old_clock: i64, time: i64) -> index:
    step: i128 = cast(i128, time) - old_clock
    if step < 0:
        return FALLS_LATE if -step >= contents.shape.reach else 0
    lead: i128 = cast(i128, contents.latest) - old_clock
    is_near: cython.bint = step <= contents.shape.reach or 16 * step <= lead
    return CARRIES_ON if is_near and old_clock != NO_TIME else LEAPS_ON


@cfunc
def without_suspects(before: Contents, suspects: i64) -> Contents:
    contents: Contents = before.owned()
    contents.seen += suspects
    contents.early += suspects
    if contents.before is not None:
        contents.before = without_suspects(contents.before, suspects)
    return contents


@cfunc
@exceptval(check=False)
def end_of_run(contents: Contents, feed: Feed, start: index, stop: index) -> index:
    """The end of the rows from `start` that need no judging one by one."""
    if not feed.has_plain_rows():
        return start
    if not contents.shape.is_timed:
        return stop
    time: i64 = time_at(feed, start)
    if contents.before is not None or time <= TOO_OLD or is_jump(contents, time):
        return start
    first: i64 = 0
    last: i64 = 0
    stop = min(stop, start + contents.longest_run(feed, time, address(first), address(last)))
    first = max(first, TOO_OLD + 1)
    latest: i64 = contents.latest
    allowed: i64 = latest
    reach: u64 = contents.shape.reach
    while start < stop:
        time = time_at(feed, start)
        if not first <= time <= last:
            break
        if time > latest:
            if time > allowed:
                if is_early(time, contents.shape.max_ahead):
                    break
                allowed = known_not_early(contents.shape.max_ahead)
            if 0 < reach < cast(u64, time) - cast(u64, latest):
                break
            latest = time
        start += 1
    return start
