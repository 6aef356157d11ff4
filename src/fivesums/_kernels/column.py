"""A column of numbers that the kernels can read in place, and plain Python values as doubles."""

from __future__ import annotations

import cython
from cython import address, cast, ccall, cclass, cfunc, declare, exceptval, pointer
from cython.cimports.cpython.buffer import PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.cpython.float import PyFloat_AS_DOUBLE
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.fivesums._kernels.native import Kind, f64, i64, index, u8, u64
from cython.cimports.libc.math import NAN, fabs
from cython.cimports.libc.string import strchr

EXACT_LIMIT = declare(i64, cast(i64, 1) << 53)

# numpy's small scalar types, which join when first met: importing numpy here would be slow.
widening_types = declare(set, set())


def widens_exactly(scalar_type: type) -> None:
    """Note that float() is exact on this type's values below 2**53, and runs no Python code."""
    widening_types.add(scalar_type)


@cfunc
@exceptval(-1, check=False)
def as_double(value: object, out: pointer[f64]) -> cython.bint:
    """Whether a double holds the value exactly. None is NaN."""
    if isinstance(value, float):
        out[0] = PyFloat_AS_DOUBLE(value)
        return True
    if isinstance(value, int):
        overflow: cython.int = 0
        whole: i64 = PyLong_AsLongLongAndOverflow(value, address(overflow))
        out[0] = whole
        return not overflow and -EXACT_LIMIT <= whole <= EXACT_LIMIT
    if value is None:
        out[0] = NAN
        return True
    if type(value) in widening_types:
        out[0] = value
        return fabs(out[0]) < EXACT_LIMIT
    return False


@cython.final
@cython.no_gc
@cython.freelist(8)
@cclass
class Column:
    def __len__(self) -> int:
        return self.size

    def __dealloc__(self) -> None:
        PyBuffer_Release(address(self.view))

    def with_nulls(self, valid: object) -> Column:
        """Mark the rows whose bit is 0 in an Arrow validity bitmap."""
        bitmap: Column = buffer_column(valid)
        if bitmap is None or bitmap.size * bitmap.source.item_size * 8 < self.size:
            raise ValueError("the validity bitmap is too short")
        self.owner = bitmap
        self.source.valid = cast(pointer[u8], bitmap.source.data)
        return self

    def as_seconds(self, ticks_per_second: i64) -> Column:
        """Read these int64 values as times, at most 10**9 ticks to the second."""
        self.source.kind = Kind.TICKS
        self.source.ticks_per_second = ticks_per_second
        return self


@cfunc
@exceptval(check=False)
def kind_of(code: cython.char, size: index) -> cython.int:
    """The Kind of a struct format code, or -1."""
    if code == ord("d"):
        return Kind.FLOAT64
    if code == ord("f"):
        return Kind.FLOAT32
    if code == ord("?"):
        return Kind.BOOL
    if not strchr(b"bhilqBHILQ", code):
        return -1
    is_unsigned: cython.int = code < ord("a")
    if size >= 4:
        return (Kind.INT64 if size == 8 else Kind.INT32) + is_unsigned
    return (Kind.INT16 if size == 2 else Kind.INT8) + is_unsigned


@ccall
def buffer_column(values: object) -> Column:
    """A view of an aligned one-dimensional buffer of native numbers; None for any other."""
    column: Column = Column.__new__(Column)
    view: pointer[Py_buffer] = address(column.view)
    try:
        PyObject_GetBuffer(values, view, PyBUF_RECORDS_RO)
    except (BufferError, TypeError, ValueError):
        return None
    if view.ndim != 1 or view.format[0] == 0 or view.format[1] != 0:
        return None
    kind: cython.int = kind_of(view.format[0], view.itemsize)
    if kind < 0 or (cast(index, view.buf) | view.strides[0]) & (view.itemsize - 1):
        return None
    column.source.data = cast(cython.p_char, view.buf)
    column.source.item_size = view.itemsize
    column.source.step = view.strides[0] // view.itemsize
    column.source.kind = cast(Kind, kind)
    column.size = view.shape[0]
    return column


@cfunc
def new_column(size: index, kind: Kind) -> Column:
    column: Column = buffer_column(bytearray(8 * size))
    column.source.item_size = 8
    column.source.kind = kind
    column.size = size
    return column


@cfunc
def pack_integers(values: list, kind: Kind) -> Column:
    column: Column = new_column(len(values), kind)
    words: pointer[i64] = cast(pointer[i64], column.source.data)
    valid: bytearray = bytearray((column.size + 7) // 8)
    bits: pointer[u8] = cast(pointer[u8], cast(cython.p_char, valid))
    try:
        for i in range(column.size):
            value = values[i]
            if isinstance(value, int):
                words[i] = cast(i64, value) if kind == Kind.INT64 else cast(i64, cast(u64, value))
                bits[i >> 3] |= 1 << (i & 7)
            elif value is not None and not (isinstance(value, float) and value != value):
                return None
    except OverflowError:
        return None
    return column.with_nulls(valid)


@cfunc
def pack(values: list, start: index, stop: index) -> Column:
    """None if no one type of column holds these values exactly."""
    column: Column = new_column(stop - start, Kind.FLOAT64)
    doubles: pointer[f64] = cast(pointer[f64], column.source.data)
    for i in range(start, stop):
        if not as_double(values[i], doubles + i - start):
            column = pack_integers(values[start:stop], Kind.INT64)
            return pack_integers(values[start:stop], Kind.UINT64) if column is None else column
    return column
