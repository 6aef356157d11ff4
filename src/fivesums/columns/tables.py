"""A table's columns, and a row's values, by name or by position."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import tee
from operator import itemgetter
from typing import Any

from fivesums.columns.scalars import is_from
from fivesums.errors import InputError


def _own_names(table: Any) -> list[Any] | None:
    if isinstance(table, Mapping):
        return list(table)
    if is_from(table, "pyarrow", "Table", "RecordBatch"):
        return list(table.column_names)
    if is_from(table, "pandas", "DataFrame") or is_from(table, "polars", "DataFrame"):
        return list(table.columns)
    fields = getattr(getattr(table, "dtype", None), "names", None)
    return None if fields is None else list(fields)


def column_names(table: Any) -> list[str]:
    names = _own_names(table)
    if names is None and isinstance(table, Sequence) and table and isinstance(table[0], Mapping):
        names = list(table[0])
    if names is None:
        raise InputError(f"a {type(table).__name__} does not name its columns: pass names=[...]")
    return list(map(str, names))


def table_columns(table: Any, names: Sequence[str]) -> tuple[Any, ...]:
    """A table that names its columns may have others besides."""
    own = _own_names(table)
    if own is not None:
        labels = {str(label): label for label in own}
        texts = list(map(str, own)) if len(labels) < len(own) else []
        for name in names:
            if name not in labels:
                raise InputError(f"the table has no column {name!r}, only {_listed(labels)}")
            if texts.count(name) > 1:
                raise InputError(f"the table has several columns named {name!r}")
        return tuple(table[labels[name]] for name in names)
    if hasattr(table, "shape"):
        import numpy as np

        if len(table.shape) != 2 or table.shape[1] != len(names):
            raise InputError(
                f"a table of {_listed(names)} has the shape (rows, {len(names)}), not {table.shape}"
            )
        return tuple((table if np.ma.isMaskedArray(table) else np.asarray(table)).T)
    if not isinstance(table, Iterable) or isinstance(table, str | bytes):
        raise InputError(f"a table must hold columns or rows, and this is {type(table).__name__}")
    rows: Iterator[tuple[Any, ...]] = (row_values(row, names) for row in table)
    return tuple(map(itemgetter(i), copy) for i, copy in enumerate(tee(rows, len(names))))


def row_values(row: Any, names: Sequence[str]) -> tuple[Any, ...]:
    if type(row) not in (tuple, list):
        if is_from(row, "pandas", "Series") and row.index.dtype.kind not in "iu":
            row = row.to_dict()
        if is_from(row, "numpy", "ndarray") and row.dtype.kind in "fiu":
            row = row.tolist()
        if hasattr(row, "_asdict") and set(names) <= set(row._fields):
            row = row._asdict()
        if isinstance(row, Mapping):
            try:
                return tuple([row[name] for name in names])
            except KeyError as error:
                raise InputError(f"the row has no {error}, only {_listed(row)}") from None
        if not isinstance(row, Iterable) or isinstance(row, str | bytes | set | frozenset):
            raise InputError(f"a row must be a sequence or a mapping, not {type(row).__name__}")
    values = tuple(row)
    if len(values) != len(names):
        raise InputError(f"a row of {_listed(names)} has {len(names)} values, not {len(values)}")
    return values


def is_table(value: Any) -> bool:
    """Whether this holds many rows, where one row would also be taken."""
    if isinstance(value, Mapping):
        return any(map(_holds_values, value.values()))
    if _own_names(value) is not None or len(getattr(value, "shape", ())) > 1:
        return True
    return isinstance(value, Sequence) and any(map(_holds_values, value[:1]))


def _holds_values(value: Any) -> bool:
    return (
        hasattr(value, "__len__")
        and getattr(value, "ndim", 1) > 0
        and not isinstance(value, str | bytes)
    )


def _listed(names: Iterable[Any]) -> str:
    shown = list(map(repr, names))
    return ", ".join(shown[:20]) + (f" and {len(shown) - 20} more" if len(shown) > 20 else "")
