"""Tumbling windows: an accumulator for each period."""

from __future__ import annotations

import cython
from cython import address, cast, ccall, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.fivesums._kernels.batch import capped_sum
from cython.cimports.fivesums._kernels.clock import is_early
from cython.cimports.fivesums._kernels.contents import Contents, Shape
from cython.cimports.fivesums._kernels.feed import Feed, time_at
from cython.cimports.fivesums._kernels.native import (
    NO_TIME,
    TOO_NEW,
    TOO_OLD,
    f64,
    i32,
    i64,
    i128,
    index,
)
from cython.cimports.fivesums._kernels.row import Row, new_row
from cython.cimports.fivesums._kernels.state import MAX_COLUMNS, State

# What `number_runs` gives a row that belongs to no period, in place of a period's number.
SKIPPED = declare(i64, NO_TIME)
LATE = declare(i64, NO_TIME + 1)
EARLY = declare(i64, TOO_NEW)


@cfunc
@nogil
@exceptval(check=False)
def period_of(shape: Shape, time: i64) -> i64:
    """The floor of (time - offset) / length; the offset is less than the length."""
    number: i64 = time // shape.length
    within: i64 = time - number * shape.length - shape.offset
    return number - (within < 0) - (within < -shape.length)


@cfunc
@nogil
@exceptval(check=False)
def bounds_of(shape: Shape, number: i64, first: pointer[i64], last: pointer[i64]) -> cython.void:
    start: i128 = cast(i128, number) * shape.length + shape.offset
    first[0] = cast(i64, max(start, cast(i128, TOO_OLD + 1)))
    last[0] = cast(i64, min(start + shape.length - 1, cast(i128, TOO_NEW - 1)))


@cython.final
@cython.no_gc
@cclass
class TumblingContents(Contents):
    """`periods` maps a period's number to its state. Rows for one before `first_open` are late.

    A copy shares the states until it writes to one; `private` lists those it has made its own.
    """

    periods: dict
    private: set
    is_draft: cython.bint  # a merge may keep these states, since nothing else will
    first_open: i64
    current: State
    current_first: i64
    current_last: i64

    def __cinit__(self) -> None:
        self.periods = {}
        self.first_open = NO_TIME

    @cfunc
    def copy_rows(self, original: Contents) -> cython.void:
        self.survive_jump(original)
        self.periods = cast(TumblingContents, original).periods.copy()
        self.private = set()

    @cfunc
    def survive_jump(self, original: Contents) -> cython.void:
        self.first_open = cast(TumblingContents, original).first_open

    @cfunc
    @exceptval(check=False)
    def first_kept(self, latest: i64) -> i64:
        if self.shape.keep == 0 or latest == NO_TIME:
            return NO_TIME
        return cast(
            i64, max(cast(i128, period_of(self.shape, latest)) - self.shape.keep + 1, NO_TIME)
        )

    @cfunc
    def writable(self, number: object) -> State:
        state: State = self.periods.get(number)
        if state is None:
            state = self.periods[number] = self.shape.prototype._blank()
        elif self.private is not None and number not in self.private:
            state = self.periods[number] = state._clone()
        if self.private is not None:
            self.private.add(number)
        return state

    @cfunc
    def remove(self, number: object) -> cython.void:
        self.current = None
        if self.private is not None:
            self.private.discard(number)
        self.periods.pop(number, None)

    @cfunc
    def advance(self, time: i64) -> cython.void:
        old: i64 = self.first_kept(self.latest)
        new: i64 = self.first_kept(time)
        self.latest = time
        if cast(i128, new) - old <= len(self.periods):
            for number in range(old, new):
                self.remove(number)
        else:
            for key in [key for key in self.periods if key < new]:
                self.remove(key)

    @cfunc
    @exceptval(-1, check=False)
    def enter(self, time: i64) -> cython.bint:
        """Make the time's period the current one and move the clock; False if it is over."""
        if self.current is None or not self.current_first <= time <= self.current_last:
            number: i64 = period_of(self.shape, time)
            if number < max(self.first_open, self.first_kept(self.latest)):
                return False
            if time > self.latest:
                self.advance(time)
            self.current = self.writable(number)
            bounds_of(self.shape, number, address(self.current_first), address(self.current_last))
        self.latest = max(self.latest, time)
        return True

    @cfunc
    def add(self, row: Row) -> cython.void:
        if not self.enter(row.time):
            self.late += row.count
        elif row.add_to(self.current, 1):
            self.skipped += row.count

    @cfunc
    @exceptval(check=False)
    def longest_run(self, feed: Feed, time: i64, first: pointer[i64], last: pointer[i64]) -> index:
        if self.current is None:
            return 0
        first[0] = self.current_first
        last[0] = self.current_last
        return feed.size

    @cfunc
    def add_run(self, feed: Feed, start: index, stop: index) -> cython.void:
        self.skipped += feed.fill(self.current, start, stop)
        self.seen += stop - start
        for position in range(start, stop):
            self.latest = max(self.latest, time_at(feed, position))

    @cfunc
    def merge_rows(self, other: Contents) -> cython.void:
        source: TumblingContents = other
        self.advance(max(self.latest, source.latest))
        self.first_open = max(self.first_open, source.first_open)
        self.current = None
        first: i64 = self.first_kept(self.latest)
        for number, state in source.periods.items():
            if number < first:
                continue
            if source.is_draft and self.private is None and number not in self.periods:
                self.periods[number] = state
            else:
                self.writable(number).absorb(state, 1)

    @ccall
    def encode_rows(self) -> list:
        periods = [[number, self.periods[number]._encode()] for number in sorted(self.periods)]
        return [None if self.first_open == NO_TIME else self.first_open, periods]

    @cfunc
    @exceptval(-1, check=False)
    def decode_rows(self, fields: object) -> cython.bint:
        first_open, periods = fields
        if first_open is not None:
            self.first_open = first_open
        for number, sums in periods:
            if type(number) is not int or number in self.periods or self.latest == NO_TIME:
                return False
            if not self.first_kept(self.latest) <= number <= period_of(self.shape, self.latest):
                return False
            if not self.writable(number)._decode(sums):
                return False
        return sum([state.skipped for state in self.periods.values()]) <= self.skipped

    def count(self) -> int:
        return sum([state.n for state in self.periods.values()])

    def __len__(self) -> int:
        return len(self.periods)

    def numbers(self) -> list:
        return sorted(self.periods)

    def copies(self, prototype: State, numbers: list | None = None) -> list:
        """(number, copy of its state) for those of these periods that exist, or for all."""
        copies: list = []
        for number in sorted(self.periods) if numbers is None else numbers:
            if number in self.periods:
                copy: State = prototype._blank()
                copy.absorb(self.periods[number], 1)
                copies.append((number, copy))
        return copies

    @cfunc
    def add_to_total(self, total: State, now: i64) -> cython.void:
        first: i64 = self.first_kept(max(now, self.latest))
        for number in sorted(self.periods):
            if number >= first:
                total.absorb(self.periods[number], 1)

    def close(self, prototype: State, now: i64) -> list:
        """Of contents that are not shared: remove the finished periods, and return their copies."""
        self.close_before(period_of(self.shape, now))
        finished: list = sorted([number for number in self.periods if number < self.first_open])
        copies = self.copies(prototype, finished)
        for number in finished:
            self.remove(number)
        return copies

    @cfunc
    def close_before(self, number: i64) -> cython.void:
        self.first_open = max(self.first_open, number)
        self.current = None
        if self.before is not None:
            self.before = self.before.owned()
            cast(TumblingContents, self.before).close_before(number)

    def number_runs(self, feed: Feed, numbers: i64[::1], ends: i32[::1]) -> tuple:
        """Cut the rows into runs within one period, and give each run's period and end.

        Returns how many there are, and the latest time in any period.
        """
        runs: index = 0
        latest: i64 = NO_TIME
        times: pointer[i64] = feed.times
        size: index = feed.size
        first: i64 = 0
        last: i64 = 0
        row: index = 0
        with cython.nogil:
            while row < size:
                time: i64 = times[row]
                row += 1
                if time <= TOO_OLD:
                    number: i64 = SKIPPED if time == NO_TIME else LATE
                elif is_early(time, self.shape.max_ahead):
                    number = EARLY
                else:
                    number = period_of(self.shape, time)
                    if number < self.first_open:
                        number = LATE
                    else:
                        bounds_of(self.shape, number, address(first), address(last))
                        highest: i64 = time if is_early(last, self.shape.max_ahead) else last
                        lowest: i64 = first
                        while row < size and lowest <= times[row] <= highest:
                            time = max(time, times[row])
                            row += 1
                        latest = max(latest, time)
                if runs == 0 or numbers[runs - 1] != number:
                    runs += 1
                numbers[runs - 1] = number
                ends[runs - 1] = row
        if feed.batch is None or feed.batch.block.columns > feed.batch.block.width:
            latest = latest_counted(self, feed, numbers[:runs], ends)
        return runs, latest

    def of_periods(self, periods: dict, latest: i64) -> TumblingContents:
        """New contents from states by the numbers that `number_runs` gave."""
        contents: TumblingContents = self.blank()
        contents.latest = latest
        contents.is_draft = True
        state: State
        for key, state in periods.items():
            number: i64 = key
            rows: i64 = state.n + state.skipped
            contents.seen = capped_sum(contents.seen, capped_sum(state.n, state.skipped))
            contents.late += rows * (number == LATE)
            contents.early += rows * (number == EARLY)
            contents.skipped += rows * (number == SKIPPED)
            if rows and LATE < number < EARLY:
                contents.skipped += state.skipped
                contents.periods[key] = state
        return contents


@cfunc
@exceptval(-1, check=True)
def latest_counted(
    contents: TumblingContents, feed: Feed, numbers: i64[::1], ends: i32[::1]
) -> i64:
    """A row whose count or weight is zero does not move the clock."""
    values = declare(f64[MAX_COLUMNS])
    row: Row = new_row(contents.shape.prototype._form.width, values)
    latest: i64 = NO_TIME
    run: index = numbers.shape[0] - 1
    for i in range(feed.size - 1, -1, -1):
        run -= run > 0 and i < ends[run - 1]
        if feed.times[i] > latest and LATE < numbers[run] < EARLY:
            feed.read_row(i, row)
            if row.count:
                latest = row.time
    return latest
