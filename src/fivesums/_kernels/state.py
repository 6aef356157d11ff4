"""What every accumulator's state does, whichever way it holds its sums.

A method here changes or copies a state without running Python code or letting go of the GIL, so
it is atomic with no lock: nothing can deadlock, and a forked child inherits whole states. A batch,
which does let go of the GIL, fills a private state that is merged in afterwards.
"""

from __future__ import annotations

import cython
from cython import address, ccall, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.cpython.object import Py_TYPE, PyObject
from cython.cimports.fivesums._kernels.batch import Batch, Refusal, capped_sum
from cython.cimports.fivesums._kernels.column import as_double, pack
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    FE_DFL_ENV,
    MAX_INTEGER_BITS,
    MAX_ROWS,
    Block,
    PyGC_Disable,
    PyGC_Enable,
    PyObject_GC_IsTracked,
    PyObject_GC_UnTrack,
    f64,
    fegetenv,
    fenv_t,
    fesetenv,
    i32,
    i64,
    index,
)
from cython.cimports.fivesums._kernels.plain import plain_column
from cython.cimports.libc.math import isfinite

ROW_LIMIT = MAX_ROWS
COLUMN_LIMIT = MAX_COLUMNS
INTEGER_BITS_LIMIT = MAX_INTEGER_BITS

ONE = declare(object, 1)
NO_ARGUMENTS = declare(object, ())
ABSENT = declare(object, object())
# Waiting to get the GIL back can take milliseconds, so short work keeps it.
SMALLEST_RELEASE = declare(index, 1 << 15)
LIST_ROWS = declare(index, 1 << 15)  # packed at a time


@cython.no_gc
@cclass
class Form:
    """A class and its settings. Two states merge only if they share the same Form object."""

    def __init__(self, width: index) -> None:
        self.width = width


@cython.no_gc
@cclass
class State:
    # A subclass supplies the methods from here to `decode_sums`. Those for one row count it too.

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_doubles(self, row: pointer[f64], sign: i32) -> cython.void:
        """Add or take away one row, which may not be finite."""

    @cfunc
    def add_exact(self, values: tuple, count: i64, weight: object, sign: i32) -> cython.void:
        """Add or take away a row of finite floats and ints, with a count and weight above 0."""

    @cfunc
    def open_batch(self, values: tuple, counts: object, weights: object) -> Batch:
        batch: Batch = Batch.__new__(Batch)
        batch.open(values, counts, weights, 0)
        return batch

    @cfunc
    @nogil
    @exceptval(check=False)
    def derive(self, batch: Batch) -> cython.void:
        """Fill the spare strips of a newly loaded block."""

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_block(self, batch: Batch) -> cython.bint:
        """Add the batch's block, or return False at once if a value in it is not finite."""
        return True

    @cfunc
    @nogil
    @exceptval(check=False)
    def end_run(self, batch: Batch) -> cython.void:
        """Take what `add_block` has left in the batch."""

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_state(self, other: State, sign: i32) -> cython.void:
        """Add or take away the sums of a state of the same form, which may be this one."""

    @cfunc
    @nogil
    @exceptval(check=False)
    def is_possible(self) -> cython.bint:
        """False if no `n` rows could have given these sums."""
        return True

    @cfunc
    def encode_sums(self, fields: list) -> cython.void:
        pass

    @cfunc
    @exceptval(-1, check=False)
    def decode_sums(self, fields: object) -> cython.bint:
        """Read fields[2:] into a blank state; False if they are malformed."""
        return False

    @cfunc
    @nogil
    @exceptval(check=False)
    def absorb(self, other: State, sign: i32) -> cython.void:
        self.add_state(other, sign)
        self.n = capped_sum(self.n, sign * other.n)
        self.skipped = capped_sum(self.skipped, sign * other.skipped)

    @cfunc
    def check_merge(self, other: State) -> Refusal:
        if self._form is not other._form:
            return Refusal.OTHER_FORM
        if self.names is not None and other.names is not None and self.names != other.names:
            return Refusal.OTHER_NAMES
        if max(capped_sum(self.n, other.n), capped_sum(self.skipped, other.skipped)) > MAX_ROWS:
            return Refusal.TOO_MANY_ROWS
        return Refusal.ACCEPTED

    @cfunc
    @nogil
    @exceptval(check=False)
    def fill(self, batch: Batch, start: index, stop: index) -> cython.void:
        """Add a run of a batch's rows. The floating-point flags must be at their defaults."""
        block: pointer[Block] = address(batch.block)
        # Clean data is never searched for gaps: `add_block` comes upon the first one by itself.
        expect_gaps: cython.bint = False
        batch.run_size = stop - start
        while start < stop and batch.refusal == Refusal.ACCEPTED:
            batch.load(start, min(BLOCK, stop - start))
            start += BLOCK
            if block.size < SMALLEST_BLOCK and add_few(self, batch, 0, block.size):
                continue
            self.derive(batch)
            if expect_gaps or not batch.counts_each_row_once() or not self.add_block(batch):
                expect_gaps = batch.drop_unusable()
                if block.size and batch.refusal == Refusal.ACCEPTED:
                    self.add_block(batch)
            self.n = capped_sum(self.n, batch.rows)
            self.skipped = capped_sum(self.skipped, batch.skipped)
        self.end_run(batch)

    @cfunc
    def add_row(self, values: tuple, count: object, weight: object, sign: i32) -> Refusal:
        """Add or take away a row of floats and ints whose count and weight are above zero."""
        if len(values) != self._form.width or type(count) is not int or count <= 0:
            return Refusal.NOT_PLAIN
        if type(weight) is not float and type(weight) is not int:
            return Refusal.NOT_PLAIN
        if not (weight > 0 and is_plain(weight) and is_finite(weight)):
            return Refusal.NOT_PLAIN
        if count > MAX_ROWS - (max(self.n, self.skipped) if sign > 0 else 0):
            return Refusal.TOO_MANY_ROWS
        row = declare(f64[MAX_COLUMNS])
        if count == 1 and weight == 1 and as_doubles(values, 0, row):
            self.add_doubles(row, sign)
            return Refusal.ACCEPTED
        usable: cython.bint = True
        for value in values:
            if not is_plain(value):
                return Refusal.NOT_PLAIN
            usable &= is_finite(value)
        times: i64 = count
        if usable:
            self.add_exact(values, times, weight, sign)
        else:
            self.skipped += sign * times
        return Refusal.ACCEPTED

    def update(self, x: object, y: object = ABSENT, *, count: object = ONE, weight: object = ONE):
        """Add one row, which happened `count` times and has the precision weight `weight`."""
        row = declare(f64[2])
        if count is ONE and weight is ONE and self.n < MAX_ROWS and as_double(x, row):
            if (
                self._form.width == 1
                if y is ABSENT
                else (self._form.width == 2 and as_double(y, row + 1))
            ):
                self.add_doubles(row, 1)
                return
        values: tuple = (x,) if y is ABSENT else (x, y)
        if self.add_row(values, count, weight, 1) != Refusal.ACCEPTED:
            self._change_row(values, count, weight, 1)

    def _add_row(self, values: tuple, count: object, weight: object, sign: i32) -> int:
        refusal: Refusal = self.add_row(values, count, weight, sign)
        if refusal == Refusal.ACCEPTED and sign < 0 and not is_sound(self):
            self.add_row(values, count, weight, 1)
            refusal = Refusal.IMPOSSIBLE
        return cython.cast(cython.int, refusal)

    def _start(self, form: Form, names: object) -> None:
        if self._form is not None:
            raise TypeError("an accumulator cannot be set up twice")
        self._form = form
        self.names = names

    def _add_plain(self, values: tuple, counts: object, weights: object, most_rows: index) -> bool:
        """Add plain columns of up to `most_rows`, or lists of any length, which threads cannot
        speed up. False, with nothing added, for any others or if a rule is broken."""
        given: list = list(values)
        if counts is not None or weights is not None:
            given += [each for each in (counts, weights) if each is not None]
        size: index = -1
        are_lists: cython.bint = True
        for i in range(len(given)):
            if type(given[i]) is not list:
                are_lists = False
                given[i] = plain_column(given[i])
            if given[i] is None or 0 <= size != len(given[i]):
                return False
            size = len(given[i])
        if size > most_rows and not are_lists:
            return False
        partial: State = self._blank()
        step: index = LIST_ROWS if are_lists else size
        start: index = 0
        while start < size:
            stop: index = min(start + step, size)
            columns: list = given.copy()
            for i in range(len(columns)):
                if type(columns[i]) is list:
                    columns[i] = pack(columns[i], start, stop)
                    if columns[i] is None:
                        return False
            weight_column = None if weights is None else columns.pop()
            count_column = None if counts is None else columns.pop()
            batch: Batch = partial.open_batch(tuple(columns), count_column, weight_column)
            fill_alone(partial, batch, stop - start, False)
            if batch.refusal != Refusal.ACCEPTED:
                return False
            start = stop
            if start < size:
                PyErr_CheckSignals()
        return self._merge(partial, 1) == Refusal.ACCEPTED

    @ccall
    def _merge(self, other: State, sign: i32) -> Refusal:
        refusal: Refusal = self.check_merge(other)
        if refusal != Refusal.ACCEPTED and (sign > 0 or refusal != Refusal.TOO_MANY_ROWS):
            return refusal
        self.absorb(other, sign)
        if sign < 0 and not is_sound(self):
            self.absorb(other, 1)
            return Refusal.IMPOSSIBLE
        if self.names is None:
            self.names = other.names
        return Refusal.ACCEPTED

    def _merge_body(self, kind: tuple, body: tuple) -> bool:
        """Merge a saved body that starts with `kind`, like the last. False if that fails."""
        if len(body) != 4 or type(body[3]) is not tuple or body[:3] != kind:
            return False
        part: State = self._blank()
        return part._decode(body[3]) and self._merge(part, 1) == Refusal.ACCEPTED

    @ccall
    def _blank(self) -> State:
        """An empty state of the same class, settings and names."""
        blank: State = new_like(self)
        blank._form = self._form
        blank.names = self.names
        return blank

    @ccall
    def _clone(self) -> State:
        clone: State = self._blank()
        clone.absorb(self, 1)
        return clone

    @ccall
    def _encode(self) -> list:
        """[n, skipped, *sums], as docs/format.md describes them."""
        fields: list = [None, None]  # allocated first: that may run the collector, and so threads
        fields[0] = self.n
        fields[1] = self.skipped
        self.encode_sums(fields)
        return fields

    @ccall
    @exceptval(-1, check=False)
    def _decode(self, fields: object) -> cython.bint:
        """Fill a blank state from `_encode`'s fields; False if no rows could have given them."""
        if len(fields) < 2 or not (is_row_count(fields[0]) and is_row_count(fields[1])):
            return False
        self.n = fields[0]
        self.skipped = fields[1]
        return self.decode_sums(fields) and self.is_possible()


@cfunc
def new_like(original: object) -> object:
    """Without the collector's tracking: a state is in no cycle, and there may be millions."""
    no_arguments: pointer[PyObject] = cython.cast(pointer[PyObject], NO_ARGUMENTS)
    was_running: cython.bint = pause_collector()
    try:
        new = Py_TYPE(original).tp_new(type(original), no_arguments, cython.NULL)
    finally:
        resume_collector(was_running)
    if PyObject_GC_IsTracked(new):
        PyObject_GC_UnTrack(cython.cast(cython.p_void, new))
    return new


@cfunc
@exceptval(check=False)
def pause_collector() -> cython.bint:
    """An allocation can start the collector, whose finalizers would let other threads run."""
    return PyGC_Disable()


@cfunc
@exceptval(check=False)
def resume_collector(was_running: cython.bint) -> cython.void:
    if was_running:
        PyGC_Enable()


@cfunc
def fill_alone(state: State, batch: Batch, size: index, keeps_gil: cython.bint) -> cython.void:
    """Add a whole batch to a private state."""
    # Another library may have set flush-to-zero or a rounding mode, under which the cuts are wrong.
    callers: fenv_t
    fegetenv(address(callers))
    fesetenv(FE_DFL_ENV)
    if keeps_gil or size * batch.block.columns**2 < SMALLEST_RELEASE:
        state.fill(batch, 0, size)
    else:
        with cython.nogil:
            state.fill(batch, 0, size)
    fesetenv(address(callers))


@cfunc
@nogil
@exceptval(check=False)
def add_few(state: State, batch: Batch, start: index, stop: index) -> cython.bint:
    """Rows of the loaded block one by one; False, with none added, unless all are doubles."""
    if batch.block.columns > batch.block.width:
        return False
    row = declare(f64[MAX_COLUMNS])
    for column in range(batch.inputs):
        if batch.block.strips[column].low:
            return False
    for i in range(start, stop):
        for column in range(batch.inputs):
            row[column] = batch.block.strips[column].high[i]
        state.add_doubles(row, 1)
    return True


@cfunc
@exceptval(-1, check=False)
def as_doubles(values: tuple, first: index, row: pointer[f64]) -> cython.bint:
    for i in range(first, len(values)):
        if not as_double(values[i], row + i - first):
            return False
    return True


@cfunc
@exceptval(-1, check=False)
def is_plain(value: object) -> cython.bint:
    return type(value) is float or (type(value) is int and value.bit_length() <= MAX_INTEGER_BITS)


@cfunc
@exceptval(-1, check=False)
def is_finite(value: object) -> cython.bint:
    return type(value) is int or isfinite(value)


@cfunc
@exceptval(-1, check=False)
def is_row_count(value: object) -> cython.bint:
    return type(value) is int and 0 <= value <= MAX_ROWS


@cfunc
@exceptval(check=False)
def is_sound(state: State) -> cython.bint:
    return state.n >= 0 and state.skipped >= 0 and state.is_possible()
