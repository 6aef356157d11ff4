"""A checked piece of a batch, which streams take row by row or in runs, and cannot refuse."""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.object import PyObject
from cython.cimports.fivesums._kernels.batch import Batch, capped_sum
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.groups import Groups
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    FE_DFL_ENV,
    MAX_ROWS,
    Block,
    Source,
    Strip,
    f64,
    fegetenv,
    fenv_t,
    fesetenv,
    i32,
    i64,
    index,
    list_items,
    prefetch,
)
from cython.cimports.fivesums._kernels.row import Row, new_row
from cython.cimports.fivesums._kernels.state import (
    MAX_COLUMNS,
    SMALLEST_BLOCK,
    State,
    add_few,
    fill_alone,
)
from cython.cimports.libc.math import NAN, isfinite
from cython.cimports.libc.string import memcpy


@cython.final
@cython.no_gc
@cclass
class Feed:
    """Columns in `batch`, or rows of Python numbers in `rows`. Positions follow any groups."""

    def open_columns(self, prototype: State, values: tuple, counts: object, weights: object) -> int:
        """Returns the Refusal of a bad count or weight."""
        self.batch = prototype.open_batch(values, counts, weights)
        self.size = self.total_count = len(values[0])
        if counts is None and weights is None:
            return 0
        checker: Batch = Batch.__new__(Batch)
        checker.open((), counts, weights, 0)
        self.total_count = 0
        with cython.nogil:
            for block in range((self.size + BLOCK - 1) // BLOCK):
                checker.load(block * BLOCK, min(BLOCK, self.size - block * BLOCK))
                checker.drop_unusable()
                rows: i64 = capped_sum(checker.rows, checker.skipped)
                self.total_count = capped_sum(self.total_count, rows)
        return cast(cython.int, checker.refusal)

    def open_rows(self, rows: list) -> None:
        """Each is (values, count, weight)."""
        self.rows = rows
        self.size = len(rows)
        self.total_count = min(sum([row[1] for row in rows]), MAX_ROWS + 1)

    def set_times(self, times: Column) -> None:
        """Contiguous nanoseconds."""
        self.time_owner = times
        self.times = cast(pointer[i64], times.source.data)

    def set_groups(self, groups: Groups) -> None:
        self.groups = groups
        self.order = groups.order
        self.loaded_stop = 0
        if self.batch is not None:
            for column in range(len(self.batch.columns)):
                self.batch.sources[column].order = groups.order

    @cfunc
    @exceptval(check=False)
    def has_plain_rows(self) -> cython.bint:
        """Whether the rows are in columns, with no counts or weights."""
        return self.batch is not None and self.batch.block.columns == self.batch.block.width

    @cfunc
    @nogil
    @exceptval(check=False)
    def load(self, start: index, stop: index) -> cython.void:
        self.loaded_start = start
        self.loaded_stop = min(stop, start + BLOCK)
        self.batch.load(start, self.loaded_stop - start)

    @cfunc
    def read_row(self, position: index, row: Row) -> cython.void:
        row.time = time_at(self, position)
        if self.batch is None:
            values, count, weight = self.rows[self.order[position] if self.order else position]
            row.set_exact(values, count, weight)
            return
        if not self.loaded_start <= position < self.loaded_stop:
            self.load(position, self.size)
        block: pointer[Block] = address(self.batch.block)
        i: index = position - self.loaded_start
        is_plain: cython.bint = block.columns == block.width
        for column in range(row.width):
            row.values[column] = block.strips[column].high[i]
            is_plain &= block.strips[column].low == cython.NULL
        if is_plain:
            row.exact = None
            row.count = 1
            return
        values = tuple([cell(block.strips + column, i) for column in range(row.width)])
        count = cell(block.counts, i) if block.counts else 1
        weight = cell(block.weights, i) if block.weights else 1
        if not (isfinite(count) and isfinite(weight)):
            values = (NAN,) * row.width
        times: i64 = 0 if weight == 0 else int(count) if isfinite(count) else 1
        row.set_exact(values, times, weight if isfinite(weight) else 1)

    @cfunc
    @exceptval(-1, check=False)
    def fill(self, state: State, start: index, stop: index) -> i64:
        """Add a run of rows to a state, keeping the GIL. Returns how many it has skipped."""
        skipped: i64 = state.skipped
        if self.batch is None:
            values = declare(f64[MAX_COLUMNS])
            row: Row = new_row(state._form.width, values)
            for position in range(start, stop):
                self.read_row(position, row)
                row.add_to(state, 1)
        else:
            state.fill(self.batch, start, stop)
            self.loaded_stop = 0
        return state.skipped - skipped

    def fill_all(self, state: State) -> None:
        """Add every row to a private state."""
        if self.batch is None:
            self.fill(state, 0, self.size)
        else:
            fill_alone(state, self.batch, self.size, False)

    def fill_groups(self, states: list) -> None:
        """Add each group to its state. The states are private, so this lets go of the GIL."""
        starts: pointer[i32] = self.groups.starts
        if self.batch is None:
            for group in range(self.groups.count):
                self.fill(states[group], starts[group], starts[group + 1])
            return
        targets: pointer[pointer[PyObject]] = list_items(states)
        callers: fenv_t
        with cython.nogil:
            fegetenv(address(callers))
            fesetenv(FE_DFL_ENV)
            if self.order and self.groups.count <= FEW_GROUPS:
                fill_in_slabs(self, targets)
            else:
                for group in range(self.groups.count):
                    if group + 4 < self.groups.count:
                        for line in range(4):
                            prefetch(cast(cython.p_char, targets[group + 4]) + 64 * line)
                    fill_group(self, cast(State, targets[group]), group)
            fesetenv(address(callers))


@cfunc
@nogil
@exceptval(check=False)
def fill_in_slabs(feed: Feed, targets: pointer[pointer[PyObject]]) -> cython.void:
    """Every group takes its rows from one slab of the columns while that is in the cache."""
    starts: pointer[i32] = feed.groups.starts
    cursors = declare(i32[FEW_GROUPS])
    memcpy(cursors, starts, feed.groups.count * 4)
    end: index = 0
    while end < feed.size:
        for column in range(feed.batch.block.columns - feed.batch.block.width + feed.batch.inputs):
            source: pointer[Source] = feed.batch.sources + column
            if source.step == 1:  # memory streams in far faster than it is picked at
                for line in range(min(SLAB_ROWS, feed.size - end) * source.item_size // 64):
                    prefetch(source.data + end * source.item_size + 64 * line)
        end += SLAB_ROWS
        for group in range(feed.groups.count):
            low: index = cursors[group]
            high: index = starts[group + 1]
            while low < high:
                middle: index = (low + high) >> 1
                if feed.order[middle] < end:
                    low = middle + 1
                else:
                    high = middle
            cast(State, targets[group]).fill(feed.batch, cursors[group], low)
            cursors[group] = low
    feed.loaded_stop = 0


@cfunc
@nogil
@exceptval(check=False)
def fill_group(feed: Feed, state: State, group: index) -> cython.void:
    starts: pointer[i32] = feed.groups.starts
    start: index = starts[group]
    stop: index = starts[group + 1]
    if stop - start < SMALLEST_BLOCK:
        if stop > feed.loaded_stop:  # one load serves the short groups that follow, too
            last: index = group + 1
            while (
                last < feed.groups.count
                and starts[last + 1] - starts[last] < SMALLEST_BLOCK
                and starts[last] - start < BLOCK
            ):
                last += 1
            feed.load(start, starts[last])
        if add_few(state, feed.batch, start - feed.loaded_start, stop - feed.loaded_start):
            return
    state.fill(feed.batch, start, stop)
    feed.loaded_stop = 0


@cfunc
def cell(strip: pointer[Strip], row: index) -> object:
    if strip.low and isfinite(strip.high[row]):
        return int(strip.high[row]) + int(strip.low[row])
    return strip.high[row]
