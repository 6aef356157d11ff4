"""A piece of a column as numbers that the kernels read, in place wherever they can."""

from typing import Any

from fivesums._kernels.column import Column, buffer_column
from fivesums._kernels.plain import TICKS_PER_SECOND, plain_column
from fivesums.columns.holders import Piece
from fivesums.columns.scalars import in_fixed_unit, is_from, number
from fivesums.errors import InputError

# A list stays a list when it mixes floats with large integers, or has one past 64 bits.
Numbers = Column | list[float | int]


def numbers(piece: Piece, name: str) -> Numbers:
    column = plain_column(piece)
    if column is not None:
        return column
    if isinstance(piece, list):
        values = [number(value, name) for value in piece]
        column = plain_column(values)
        return values if column is None else column
    if is_from(piece, "numpy", "ndarray"):
        return _from_numpy(piece, name)
    return _from_arrow(piece, name)


def as_list(piece: Piece, name: str) -> list[float | int]:
    """The slow way, for a piece that goes row by row beside one that stayed a list."""
    if is_from(piece, "numpy", "ndarray") and piece.dtype.kind in "fiub":
        piece = piece.tolist()
    return [number(value, name) for value in piece]


def view(array: Any) -> Column:
    """A numpy array of integers, float32 or float64."""
    column = buffer_column(array)
    if column is None:  # byte-swapped or not aligned
        column = buffer_column(array.astype(array.dtype.newbyteorder("=")))
    assert column is not None
    return column


def _from_numpy(array: Any, name: str) -> Numbers:
    import numpy as np

    kind = array.dtype.kind
    if kind == "O":
        return numbers(array.tolist(), name)
    if kind not in "fiubmM":
        held = {"c": "complex numbers", "S": "text", "U": "text", "T": "text"}.get(
            kind, array.dtype
        )
        raise InputError(f"{name} must hold real numbers, not {held}")
    data = np.asarray(array)
    if kind in "mM":
        data, per_second = in_fixed_unit(data, name)
        if per_second > TICKS_PER_SECOND["ns"]:
            return numbers(list(array), name)
        column = view(data.view("i8")).as_seconds(per_second)
    elif kind == "f" and data.itemsize not in (4, 8):
        with np.errstate(all="ignore"):
            column = view(data.astype("f8"))
    else:
        column = view(data)
    if is_from(array, "numpy.ma", "MaskedArray") and array.mask is not np.ma.nomask:
        return column.with_nulls(np.packbits(~array.mask, bitorder="little"))
    return column


def _from_arrow(array: Any, name: str) -> Numbers:
    """An array that the kernels cannot read as it is."""
    import pyarrow as pa

    kind = array.type
    if pa.types.is_dictionary(kind):
        return numbers(array.dictionary_decode(), name)
    if pa.types.is_boolean(kind) or pa.types.is_float16(kind):
        return numbers(array.cast(pa.float32()), name)
    if pa.types.is_date(kind):
        return numbers(array.cast(pa.timestamp("ms")), name)
    if pa.types.is_decimal(kind) or array.null_count == len(array):
        return numbers(array.to_pylist(), name)
    if pa.types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return numbers(pc.run_end_decode(array), name)
    if pa.types.is_primitive(kind) and (aligned := plain_column(pa.concat_arrays([array]))):
        return aligned
    held = "text" if "string" in str(kind) else kind
    raise InputError(f"{name} must hold real numbers, not {held}")
