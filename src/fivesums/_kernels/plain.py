"""Recognises the columns that need no conversion rules, without running any Python code of ours."""

from __future__ import annotations

import cython
from cython import address, cast, ccall, cclass, cfunc, declare, pointer
from cython.cimports.cpython.object import Py_TYPE
from cython.cimports.cpython.pycapsule import PyCapsule_GetPointer
from cython.cimports.fivesums._kernels.column import Column, buffer_column, pack
from cython.cimports.fivesums._kernels.native import Kind, index, u8
from cython.cimports.libc.string import strcmp

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
NUMPY_TICKS = declare(dict, {})  # by dtype.str
ARROW_TYPES = declare(dict, {})  # by the start of a format: (kind, item size, ticks in a second)
for unit, ticks in TICKS_PER_SECOND.items():
    NUMPY_TICKS[f"<M8[{unit}]"] = NUMPY_TICKS[f"<m8[{unit}]"] = ticks
    for start in "ts", "tD":
        ARROW_TYPES[f"{start}{unit[0]}".encode()] = Kind.TICKS, 8, ticks
ARROW_TYPES |= {
    b"g": (Kind.FLOAT64, 8, 0),
    b"f": (Kind.FLOAT32, 4, 0),
    b"l": (Kind.INT64, 8, 0),
    b"L": (Kind.UINT64, 8, 0),
    b"i": (Kind.INT32, 4, 0),
    b"I": (Kind.UINT32, 4, 0),
    b"s": (Kind.INT16, 2, 0),
    b"S": (Kind.UINT16, 2, 0),
    b"c": (Kind.INT8, 1, 0),
    b"C": (Kind.UINT8, 1, 0),
}


@ccall
def plain_column(values: object) -> Column:
    """A Column, a list, or numpy, Arrow or Polars data in one chunk; None for anything else."""
    if type(values) is Column:
        return values
    if type(values) is list:
        return pack(values, 0, len(values))
    if strcmp(Py_TYPE(values).tp_name, b"numpy.ndarray") == 0:  # a subclass may hide a mask
        return numpy_column(values)
    # Others export to Arrow by copying, and one with no length would be used up by a look.
    module = type(values).__module__
    if module in ("pyarrow.lib", "polars.series.series") and hasattr(values, "__len__"):
        if hasattr(values, "__arrow_c_stream__"):
            return only_chunk(values.__arrow_c_stream__())
        if hasattr(values, "__arrow_c_array__"):
            schema, array = values.__arrow_c_array__()
            return arrow_column(
                plain_type(
                    cast(pointer[ArrowSchema], PyCapsule_GetPointer(schema, b"arrow_schema"))
                ),
                cast(pointer[ArrowArray], PyCapsule_GetPointer(array, b"arrow_array")),
                array,
            )
    return None


@cfunc
def numpy_column(values: object) -> Column:
    dtype = values.dtype
    if dtype.num not in (21, 22):  # dates and durations; quicker than `kind`
        return buffer_column(values)
    ticks = NUMPY_TICKS.get(dtype.str)
    column: Column = None if ticks is None else buffer_column(values.view("i8"))
    return None if column is None else column.as_seconds(ticks)


@cython.final
@cython.no_gc
@cclass
class Chunk:
    """What an Arrow stream has handed over. It outlives the stream."""

    schema = declare(ArrowSchema)
    array = declare(ArrowArray)

    def __dealloc__(self) -> None:
        if self.schema.release:
            self.schema.release(address(self.schema))
        if self.array.release:
            self.array.release(address(self.array))


@cfunc
def only_chunk(capsule: object) -> Column:
    stream: pointer[ArrowArrayStream] = cast(
        pointer[ArrowArrayStream], PyCapsule_GetPointer(capsule, b"arrow_array_stream")
    )
    first: Chunk = Chunk.__new__(Chunk)
    second: Chunk = Chunk.__new__(Chunk)
    if stream.get_schema(stream, address(first.schema)):
        return None
    found: tuple = plain_type(address(first.schema))
    if found is None or stream.get_next(stream, address(first.array)) or not first.array.release:
        return None
    if stream.get_next(stream, address(second.array)) or second.array.release:
        return None
    return arrow_column(found, address(first.array), first)


@cfunc
def plain_type(schema: pointer[ArrowSchema]) -> tuple:
    """None for a dictionary or an extension, whose format only tells how it is stored."""
    if schema.dictionary or schema.metadata:
        return None
    return ARROW_TYPES.get(cast(bytes, schema.format)[:3])


@cfunc
def arrow_column(found: tuple | None, array: pointer[ArrowArray], owner: object) -> Column:
    """Of the type that `plain_type` has found, if any."""
    if found is None:
        return None
    column: Column = Column.__new__(Column)
    column.source.kind, column.source.item_size, column.source.ticks_per_second = found
    if cast(index, array.buffers[1]) & (column.source.item_size - 1):
        return None
    column.source.data = array.buffers[1] + array.offset * column.source.item_size
    column.source.step = 1
    if array.null_count:
        column.source.valid = cast(pointer[u8], array.buffers[0])
        column.source.valid_offset = array.offset
    column.size = array.length
    column.owner = owner
    return column
