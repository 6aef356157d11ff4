"""Cuts columns of any library into pieces of the same rows, so that no copy is ever large.

A piece is a list, a numpy array (perhaps masked) or an Arrow array.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import accumulate, islice, pairwise, zip_longest
from typing import Any

from fivesums.columns.scalars import is_from
from fivesums.errors import InputError

Piece = Any
NamedColumns = Sequence[tuple[str, Any]]


def aligned_pieces(columns: NamedColumns, rows: int) -> Iterator[tuple[Piece, ...]]:
    """A piece of each column in turn. Columns that have a length are checked before the first.

    A piece has at most `rows` rows, or four times as many where it needs no copy.
    """
    _check_indexes(columns)
    sources = [(name, _one_dimensional(values, name)) for name, values in columns]
    _check_lengths([(name, len(values)) for name, values in sources if isinstance(values, Sized)])
    if all(_slices(values) for _, values in sources):
        for start, stop in pairwise(_cuts([values for _, values in sources], rows)):
            yield tuple(_slice(values, start, stop) for _, values in sources)
        return
    done = 0
    for pieces in zip_longest(*(_pieces(values, rows) for _, values in sources), fillvalue=()):
        if len(set(map(len, pieces))) > 1:
            shortest = min(range(len(pieces)), key=lambda i: len(pieces[i]))
            raise InputError(
                f"the columns have unequal lengths: {sources[shortest][0]} ends first, "
                f"after {done + len(pieces[shortest])} rows"
            )
        done += len(pieces[0])
        yield pieces


def _cuts(columns: list[Any], rows: int) -> list[int]:
    """Equal pieces that share out evenly over 2, 4 or 8 threads, whichever the machine has."""
    size = len(columns[0])
    if size <= rows // 16:
        return [0, size] if size else []
    joints = {0, size}
    in_place = all(map(_is_read_in_place, columns))
    for chunks in map(_chunk_sizes, columns):
        if len(chunks) * (rows // 16) <= size:
            joints.update(accumulate(chunks))
        else:  # small chunks are worth copying together
            in_place = False
    longest = 4 * rows if in_place else rows
    cuts = []
    for start, stop in pairwise(sorted(joints)):
        length = stop - start
        count = next((k for k in (1, 2, 4) if length <= k * rows), -(-length // (8 * longest)) * 8)
        cuts += [start + length * i // count for i in range(count)]
    return [*cuts, size]


def _chunk_sizes(values: Any) -> list[int]:
    if is_from(values, "polars", "Series"):
        return list(values.chunk_lengths())
    if is_from(values, "pandas.arrays", "ArrowExtensionArray"):
        values = values.__arrow_array__()
    return list(map(len, values.chunks)) if is_from(values, "pyarrow", "ChunkedArray") else []


def _is_read_in_place(values: Any) -> bool:
    kind = values.type if is_from(values, "pyarrow", "Array", "ChunkedArray") else values.dtype
    return str(kind).lower().startswith(("float32", "float64", "double", "int", "uint"))


def _check_lengths(lengths: list[tuple[str, int]]) -> None:
    for name, length in lengths[1:]:
        if length != lengths[0][1]:
            raise InputError(
                f"the columns have unequal lengths: {lengths[0][0]} has {lengths[0][1]} rows "
                f"and {name} has {length}"
            )


def _check_indexes(columns: NamedColumns) -> None:
    series = [(name, values) for name, values in columns if is_from(values, "pandas", "Series")]
    _check_lengths([(name, len(values)) for name, values in series])
    for name, values in series[1:]:
        if not values.index.equals(series[0][1].index):
            raise InputError(
                f"{series[0][0]} and {name} are pandas Series whose indexes differ: align them "
                "first, or pass .array of each to pair the rows by position"
            )


def _one_dimensional(values: Any, name: str) -> Any:
    if isinstance(values, list | tuple | range):
        return values
    shape = getattr(values, "shape", None)
    if shape is not None and len(shape) != 1:
        raise InputError(f"{name} must be one column, and its shape is {tuple(shape)}")
    if is_from(values, "pandas", "MultiIndex"):
        return iter(values)
    if is_from(values, "pandas", "Series", "Index"):
        values = values.array
    if is_from(values, "pandas.arrays", "NumpyExtensionArray"):
        return values.__array__()
    if _slices(values):
        return values
    if hasattr(values, "__array__") or hasattr(values, "typecode") or type(values) is memoryview:
        import numpy as np

        return np.asarray(values)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        import pyarrow as pa

        return pa.chunked_array(
            values if hasattr(values, "__arrow_c_stream__") else [pa.array(values)]
        )
    is_unordered = isinstance(values, Mapping | set | frozenset)
    if is_unordered or isinstance(values, str | bytes) or not isinstance(values, Iterable):
        hint = "" if is_unordered else " (update takes one row)"
        raise InputError(f"{name} must be a column of values, not {type(values).__name__}{hint}")
    return values


def _slices(values: Any) -> bool:
    return (
        is_from(values, "numpy", "ndarray")
        or is_from(values, "pyarrow", "Array", "ChunkedArray")
        or is_from(values, "polars", "Series")
        or is_from(values, "pandas.api.extensions", "ExtensionArray")
    )


def _pieces(values: Any, rows: int) -> Iterator[Piece]:
    if type(values) is list or _slices(values):
        for start in range(0, len(values), rows):
            yield _slice(values, start, start + rows)
    else:
        remaining = iter(values)
        while piece := list(islice(remaining, rows)):
            yield piece


def _slice(values: Any, start: int, stop: int) -> Piece:
    if type(values) is list or is_from(values, "numpy", "ndarray"):
        return values[start:stop]
    return _as_piece(values if start == 0 and stop >= len(values) else values[start:stop])


def _as_piece(values: Any) -> Piece:
    if is_from(values, "polars", "Series"):
        if values.dtype.is_object() or str(values.dtype) in ("Int128", "UInt128"):
            return values.to_list()
        if (values.dtype.is_float() or values.dtype.is_integer()) and not values.has_nulls():
            return values.to_numpy()  # spares loading Arrow
        return values.to_arrow()
    if is_from(values, "pandas.api.extensions", "ExtensionArray"):
        if is_from(values, "pandas.arrays", "DatetimeArray", "TimedeltaArray"):
            return values.to_numpy(f"{values.dtype.kind}8[{values.unit}]")
        if is_from(values, "pandas", "Categorical"):
            return _categorical_piece(values)
        if not hasattr(values, "__arrow_array__") or values.dtype.name.startswith("period"):
            return list(values)
        values = values.__arrow_array__()
    if is_from(values, "pyarrow", "ChunkedArray"):
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    return values


def _categorical_piece(values: Any) -> Piece:
    import pyarrow as pa

    try:
        return pa.array(values)
    except pa.ArrowException:  # categories of mixed types
        return list(values)
