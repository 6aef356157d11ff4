"""The windows that keep their rows, so as to take each one out again exactly."""

from __future__ import annotations

import cython
from cython import address, cast, ccall, cclass, cfunc, declare, exceptval, pointer
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.fivesums._kernels.batch import Batch
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.contents import Contents
from cython.cimports.fivesums._kernels.feed import Feed, time_at
from cython.cimports.fivesums._kernels.native import (
    MAX_INTEGER_BITS,
    MAX_ROWS,
    NO_TIME,
    TOO_NEW,
    TOO_OLD,
    Kind,
    f64,
    i64,
    i128,
    index,
)
from cython.cimports.fivesums._kernels.row import Row, new_row
from cython.cimports.fivesums._kernels.row_store import (
    Store,
    append,
    copy_store,
    drop_earliest,
    drop_first,
    free_store,
    record,
    sift_last_up,
    sort_records,
    trim,
)
from cython.cimports.fivesums._kernels.state import MAX_COLUMNS, SMALLEST_BLOCK, State, fill_alone
from cython.cimports.libc.math import isfinite
from cython.cimports.libc.string import memcpy

MISSING = declare(i64, cast(i64, 0x7FF8) << 48)  # the one NaN that a record may hold
TICKET = declare(i64, cast(i64, 0x7FFC) << 48)  # another NaN, plus a key of `unusual`
FEWEST_TAKEN_AS_COLUMNS = declare(index, 64)


@cython.no_gc
@cclass
class KeptRows(Contents):
    """A record is a time, if the window has them, and the row's doubles.

    A row that is not plain doubles waits in `unusual`, and its record holds a ticket for it.
    """

    sums: State
    queue: Store
    unusual: dict
    tickets: i64

    def __dealloc__(self) -> None:
        free_store(address(self.queue))

    @cfunc
    def prepare(self) -> cython.void:
        if self.sums is None:
            self.sums = self.shape.prototype._blank()
            self.queue.words = self.shape.is_timed + self.sums._form.width

    @cfunc
    def copy_rows(self, original: Contents) -> cython.void:
        source: KeptRows = original
        if source.sums is not None:
            self.prepare()
            self.sums.absorb(source.sums, 1)
            copy_store(address(self.queue), address(source.queue))
            self.unusual = None if source.unusual is None else source.unusual.copy()
            self.tickets = source.tickets

    @cfunc
    def write(self, row: Row, cells: pointer[i64]) -> cython.void:
        if row.exact is None:
            is_usable: cython.bint = True
            for i in range(row.width):
                is_usable &= isfinite(row.values[i]) != 0
                cells[i] = cast(pointer[i64], row.values)[i]
            for i in range(row.width):
                cells[i] = MISSING if not is_usable else cells[i] if cells[i] << 1 else 0
        else:
            if self.unusual is None:
                self.unusual = {}
            self.tickets = (self.tickets + 1) & ((cast(i64, 1) << 48) - 1)
            self.unusual[self.tickets] = row.exact, row.count, row.weight
            cells[0] = TICKET + self.tickets

    @cfunc
    def read(self, cells: pointer[i64]) -> Row:
        row: Row = new_row(self.sums._form.width, cast(pointer[f64], cells))
        if cells[0] >= TICKET:
            row.exact, row.count, row.weight = self.unusual[cells[0] - TICKET]
        return row

    @cfunc
    def take_out(self, cells: pointer[i64]) -> cython.void:
        if cells[0] < TICKET:
            self.sums.add_doubles(cast(pointer[f64], cells), -1)
        else:
            self.read(cells).add_to(self.sums, -1)
            del self.unusual[cells[0] - TICKET]

    @cfunc
    def take_out_first(self, count: index) -> cython.void:
        """The queue's oldest rows. It keeps their room."""
        queue: pointer[Store] = address(self.queue)
        while count >= FEWEST_TAKEN_AS_COLUMNS and not self.unusual:
            unwrapped: index = min(count, queue.capacity - queue.head)
            leaving: State = self.sums._blank()
            batch: Batch = leaving.open_batch(self.first_columns(), None, None)
            fill_alone(leaving, batch, unwrapped, True)
            self.sums.absorb(leaving, -1)
            drop_first(queue, unwrapped)
            count -= unwrapped
        for _ in range(count):
            self.take_out(record(queue, 0) + self.shape.is_timed)
            drop_first(queue, 1)

    @cfunc
    def first_columns(self) -> tuple:
        """Views of the queue's values, from its head to the end of the ring."""
        columns: list = []
        first: pointer[i64] = record(address(self.queue), 0) + self.shape.is_timed
        for word in range(self.sums._form.width):
            column: Column = Column.__new__(Column)
            column.source.data = cast(cython.p_char, first + word)
            column.source.kind = Kind.FLOAT64
            column.source.item_size = 8
            column.source.step = self.queue.words
            columns.append(column)
        return tuple(columns)

    @cfunc
    def append_run(self, feed: Feed, start: index, staying: index, stop: index) -> cython.void:
        """Rows that follow the queue's last. Those before `staying` leave again within the run."""
        self.seen += stop - start
        if start < staying:
            self.skipped += feed.fill(self.sums._blank(), start, staying)
        self.skipped += feed.fill(self.sums, staying, stop)
        values = declare(f64[MAX_COLUMNS])
        row: Row = new_row(self.sums._form.width, values)
        most: index = MAX_ROWS if self.shape.is_timed else self.shape.length
        feed.load(staying, stop)
        for position in range(staying, stop):
            feed.read_row(position, row)
            words: pointer[i64] = append(address(self.queue), most)
            words[0] = row.time
            self.write(row, words + self.shape.is_timed)
        trim(address(self.queue))

    @cfunc
    def export(self, store: pointer[Store], out: pointer[i64], unusual: list) -> pointer[i64]:
        """Copy plain records to `out` and return their end; list the others by time or position."""
        for position in range(store.size):
            words: pointer[i64] = record(store, position)
            if words[self.shape.is_timed] < TICKET:
                memcpy(out, words, store.words * 8)
                out += store.words
            else:
                values, count, weight = self.unusual[words[self.shape.is_timed] - TICKET]
                place: i64 = words[0] if self.shape.is_timed else position
                unusual.append([place, count, *map(packed_number, (weight, *values))])
        return out

    @cfunc
    def room_for(self, records: index) -> bytes:
        plain: index = records - (len(self.unusual) if self.unusual else 0)
        return PyBytes_FromStringAndSize(cython.NULL, plain * self.queue.words * 8)

    @cfunc
    @exceptval(-1, check=False)
    def decode_rows(self, fields: object) -> cython.bint:
        """Add the saved rows again, which leaves the counts and the clock as they were saved."""
        plain: bytes
        plain, unusual = fields
        self.prepare()
        size: index = self.queue.words * 8
        if len(plain) % size or self.seen < len(plain) // size + sum([each[1] for each in unusual]):
            return False
        saved = self.skipped, self.late, self.latest
        words = declare(i64[MAX_COLUMNS])
        row: Row = new_row(self.sums._form.width, cast(pointer[f64], words))
        data: cython.p_char = plain
        left: index = len(plain) // size
        waiting: list = list(reversed(unusual))
        while left or waiting:
            if waiting and (
                not left or (not self.shape.is_timed and waiting[-1][0] == self.queue.size)
            ):
                row.time, count, *numbers = waiting.pop()
                weight, *values = map(unpacked_number, numbers)
                if len(values) != row.width or not 0 < weight < float("inf") or count < 1:
                    return False
                row.set_exact(tuple(values), count, weight)
            else:
                memcpy(address(row.time), data, 8)
                memcpy(words, data + 8 * self.shape.is_timed, row.width * 8)
                row.exact = None
                row.count = 1
                data += size
                left -= 1
            if not self.has_room_for(row):
                return False
            self.add(row)
        self.skipped, self.late, self.latest = saved
        return self.sums.skipped <= self.skipped

    @cfunc
    @exceptval(check=False)
    def has_room_for(self, row: Row) -> cython.bint:
        """Whether a saved row could be in the window."""
        return False

    def count(self) -> int:
        return 0 if self.sums is None else self.sums.n

    @cfunc
    def add_to_total(self, total: State, now: i64) -> cython.void:
        if self.sums is not None:
            total.absorb(self.sums, 1)


@cython.final
@cython.no_gc
@cclass
class LastRowsContents(KeptRows):
    @cfunc
    def add(self, row: Row) -> cython.void:
        """A row that happened three times takes three places."""
        self.prepare()
        count: i64 = row.count
        if count > 1:
            row.set_exact(row.exact, 1, row.weight)
        is_skipped: cython.bint = False
        for _ in range(min(count, self.shape.length)):
            if self.queue.size == self.shape.length:
                self.take_out(record(address(self.queue), 0))
                drop_first(address(self.queue), 1)
            self.write(row, append(address(self.queue), self.shape.length))
            is_skipped = row.add_to(self.sums, 1)
        self.skipped += count * is_skipped

    @cfunc
    def add_run(self, feed: Feed, start: index, stop: index) -> cython.void:
        self.prepare()
        staying: index = max(start, stop - self.shape.length)
        self.take_out_first(max(0, self.queue.size + (stop - staying) - self.shape.length))
        self.append_run(feed, start, staying, stop)

    @cfunc
    @exceptval(check=False)
    def has_room_for(self, row: Row) -> cython.bint:
        return row.count == 1 and self.queue.size < self.shape.length

    @ccall
    def encode_rows(self) -> list:
        plain: bytes = self.room_for(self.queue.size)
        unusual: list = []
        self.export(address(self.queue), cast(pointer[i64], cast(cython.p_char, plain)), unusual)
        return [plain, unusual]


@cython.final
@cython.no_gc
@cclass
class SlidingContents(KeptRows):
    """Rows that come in order join the queue at a fixed cost; the others go on a heap."""

    heap: Store

    def __dealloc__(self) -> None:
        free_store(address(self.heap))

    @cfunc
    def copy_rows(self, original: Contents) -> cython.void:
        KeptRows.copy_rows(self, original)
        copy_store(address(self.heap), address(cast(SlidingContents, original).heap))

    @cfunc
    @exceptval(check=False)
    def has_left(self, time: i64, now: i64) -> cython.bint:
        return cast(i128, now) - time >= self.shape.length

    @cfunc
    def advance(self, time: i64) -> cython.void:
        self.latest = time
        queue: pointer[Store] = address(self.queue)
        count: index = 0
        while count < queue.size and self.has_left(record(queue, count)[0], time):
            count += 1
        self.take_out_first(count)
        while self.heap.size and self.has_left(self.heap.data[0], time):
            self.take_out(self.heap.data + 1)
            drop_earliest(address(self.heap))

    @cfunc
    @exceptval(-1, check=False)
    def keep(self, row: Row) -> cython.bint:
        """Says whether the sums have skipped it."""
        self.prepare()
        self.heap.words = self.queue.words
        queue: pointer[Store] = address(self.queue)
        in_order: cython.bint = queue.size == 0 or record(queue, queue.size - 1)[0] <= row.time
        words: pointer[i64] = append(queue if in_order else address(self.heap), MAX_ROWS)
        words[0] = row.time
        self.write(row, words + 1)
        if not in_order:
            sift_last_up(address(self.heap))
        return row.add_to(self.sums, 1)

    @cfunc
    def add(self, row: Row) -> cython.void:
        if row.time > self.latest:
            self.advance(row.time)
            trim(address(self.queue))
        if self.has_left(row.time, self.latest):
            self.late += row.count
        elif self.keep(row):
            self.skipped += row.count

    @cfunc
    @exceptval(check=False)
    def longest_run(self, feed: Feed, time: i64, first: pointer[i64], last: pointer[i64]) -> index:
        first[0] = TOO_OLD
        last[0] = TOO_NEW
        return feed.size

    @cfunc
    def add_run(self, feed: Feed, start: index, stop: index) -> cython.void:
        """Each stretch that is in order goes in together."""
        self.prepare()
        values = declare(f64[MAX_COLUMNS])
        row: Row = new_row(self.sums._form.width, values)
        while start < stop:
            end: index = start
            time: i64 = self.latest
            while end < stop and time_at(feed, end) >= time:
                time = time_at(feed, end)
                end += 1
            if end - start >= SMALLEST_BLOCK:
                self.advance(time)
                staying: index = end
                while staying > start and not self.has_left(time_at(feed, staying - 1), time):
                    staying -= 1
                self.append_run(feed, start, staying, end)
                start = end
            for position in range(start, min(end + 1, stop)):
                feed.read_row(position, row)
                self.seen += 1
                self.add(row)
            start = end + 1

    @cfunc
    def merge_rows(self, other: Contents) -> cython.void:
        source: SlidingContents = other
        self.advance(max(self.latest, source.latest))
        for store in range(2):
            records: pointer[Store] = address(source.heap) if store else address(source.queue)
            for position in range(records.size):
                words: pointer[i64] = record(records, position)
                if not self.has_left(words[0], self.latest):
                    row: Row = source.read(words + 1)
                    row.time = words[0]
                    self.keep(row)
        trim(address(self.queue))

    @cfunc
    @exceptval(check=False)
    def has_room_for(self, row: Row) -> cython.bint:
        return NO_TIME < row.time <= self.latest and not self.has_left(row.time, self.latest)

    @ccall
    def encode_rows(self) -> list:
        plain: bytes = self.room_for(self.queue.size + self.heap.size)
        unusual: list = []
        first: pointer[i64] = cast(pointer[i64], cast(cython.p_char, plain))
        self.export(address(self.heap), self.export(address(self.queue), first, unusual), unusual)
        if plain:
            sort_records(first, len(plain) // (self.queue.words * 8), self.queue.words)
        return [plain, sorted(unusual, key=saved_order)]

    @cfunc
    def add_to_total(self, total: State, now: i64) -> cython.void:
        if self.has_left(self.latest, now):
            return
        KeptRows.add_to_total(self, total, now)
        if now <= self.latest:
            return
        for store in range(2):
            records: pointer[Store] = address(self.heap) if store else address(self.queue)
            for position in range(records.size):
                words: pointer[i64] = record(records, position)
                if self.has_left(words[0], now):
                    self.read(words + 1).add_to(total, -1)
                elif not store:
                    break


def saved_order(row: list) -> tuple:
    return row[0], row[1], [*map(unpacked_number, row[2:])] if row[3] == row[3] else []


def packed_number(value: object) -> object:
    if type(value) is float:
        return value
    return value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True)


def unpacked_number(value: object) -> object:
    if type(value) is float:
        return value
    if type(value) is bytes and len(value) <= MAX_INTEGER_BITS // 8 + 1:
        whole = int.from_bytes(value, "little", signed=True)
        if whole.bit_length() <= MAX_INTEGER_BITS:
            return whole
    raise ValueError("a saved row holds something that is not a number")
