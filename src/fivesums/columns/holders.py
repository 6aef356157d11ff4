"""A column of any library, from which pieces can be taken.

A piece is a list, a numpy array (perhaps masked) or an Arrow array.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from fivesums.columns.scalars import is_subclass
from fivesums.errors import InputError

Piece = Any

_READ_IN_PLACE = ("float32", "float64", "double", "int", "uint", "str", "large_str", "timestamp")


class Holder:
    """Of a list or a numpy array. `size` is None if only reading to the end would tell."""

    __slots__ = ("size", "values")

    def __init__(self, values: Any) -> None:
        self.values = values
        self.size: int | None = len(values)

    def piece(self, start: int, stop: int) -> Piece:
        is_whole = start == 0 and stop == self.size
        return self.convert(self.values if is_whole else self.values[start:stop])

    def convert(self, values: Any) -> Piece:
        return values

    def chunk_sizes(self) -> list[int]:
        return []

    def is_read_in_place(self) -> bool:
        return str(getattr(self.values, "dtype", "")).lower().startswith(_READ_IN_PLACE)


class _Iterated(Holder):
    __slots__ = ()

    def __init__(self, values: Any) -> None:
        self.values = iter(values)
        self.size = len(values) if hasattr(values, "__len__") else None

    def piece(self, start: int, stop: int) -> Piece:
        return list(islice(self.values, stop - start))


class _Arrow(Holder):
    __slots__ = ()

    def convert(self, values: Any) -> Piece:
        if not hasattr(values, "chunks"):
            return values
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()

    def chunk_sizes(self) -> list[int]:
        return list(map(len, getattr(self.values, "chunks", ())))

    def is_read_in_place(self) -> bool:
        return str(self.values.type).startswith(_READ_IN_PLACE)


class _Polars(Holder):
    __slots__ = ()

    def convert(self, values: Any) -> Piece:
        dtype = values.dtype
        if type(dtype).__name__ in ("Object", "Int128", "UInt128"):
            return values.to_list()
        if (dtype.is_float() or dtype.is_integer()) and not values.null_count():
            return values.to_numpy()  # spares loading Arrow
        return values.to_arrow()

    def chunk_sizes(self) -> list[int]:
        return list(self.values.chunk_lengths())


class _PandasNullable(Holder):
    __slots__ = ()

    def convert(self, values: Any) -> Piece:
        if values.dtype.kind == "f":
            return values.to_numpy(values.dtype.numpy_dtype, na_value=float("nan"))
        return values.__arrow_array__()

    def is_read_in_place(self) -> bool:
        return False


class _PandasOther(Holder):
    __slots__ = ()

    def convert(self, values: Any) -> Piece:
        import pyarrow as pa

        if values.dtype.name == "category":
            try:
                return pa.array(values)
            except pa.ArrowException:  # categories of mixed types
                pass
        return list(values)


def hold(values: Any, name: str) -> Holder:
    family = _family(values.__class__)
    if family == "series":
        values = values.array
        family = _family(values.__class__)
    if family == "wrapped":
        values, family = values.__array__(), "numpy"
    elif family == "times":
        values, family = values.to_numpy(f"{values.dtype.kind}8[{values.unit}]"), "numpy"
    elif family == "arrow backed":
        values, family = values.__arrow_array__(), "arrow"
    if family in _HOLDERS and (family != "numpy" or values.ndim == 1):
        return _HOLDERS[family](values)
    return _hold_unknown(values, name)


_HOLDERS: dict[str, type[Holder]] = {
    "list": Holder,
    "numpy": Holder,
    "arrow": _Arrow,
    "polars": _Polars,
    "nullable": _PandasNullable,
    "extension": _PandasOther,
    "iterated": _Iterated,
}
_FAMILIES = (  # the first that fits
    ("list", "builtins", ("list",)),
    ("numpy", "numpy", ("ndarray",)),
    ("arrow", "pyarrow", ("Array", "ChunkedArray")),
    ("polars", "polars", ("Series",)),
    ("iterated", "pandas", ("MultiIndex",)),
    ("series", "pandas", ("Series", "Index")),
    ("wrapped", "pandas.arrays", ("NumpyExtensionArray",)),
    ("times", "pandas.arrays", ("DatetimeArray", "TimedeltaArray")),
    ("arrow backed", "pandas.arrays", ("ArrowExtensionArray",)),
    ("nullable", "pandas.arrays", ("IntegerArray", "FloatingArray", "BooleanArray")),
    ("extension", "pandas.api.extensions", ("ExtensionArray",)),
)


@lru_cache(256)
def _family(kind: type) -> str:
    return next(
        (family for family, module, names in _FAMILIES if is_subclass(kind, module, names)), ""
    )


def _hold_unknown(values: Any, name: str) -> Holder:
    shape = getattr(values, "shape", None)
    if shape is not None and len(shape) != 1:
        raise InputError(f"{name} must be one column, and its shape is {tuple(shape)}")
    if hasattr(values, "__array__") or hasattr(values, "typecode") or type(values) is memoryview:
        import numpy as np

        return hold(np.asarray(values), name)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        import pyarrow as pa

        return _Arrow(
            (pa.array if hasattr(values, "__arrow_c_array__") else pa.chunked_array)(values)
        )
    is_unordered = isinstance(values, Mapping | set | frozenset)
    if is_unordered or isinstance(values, str | bytes) or not isinstance(values, Iterable):
        hint = "" if is_unordered else " (update takes one row)"
        raise InputError(f"{name} must be a column of values, not {type(values).__name__}{hint}")
    return _Iterated(values)
