"""A result for each key, as an Arrow table."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from fivesums.errors import InputError


def results_table(members: list[tuple[Any, Any]], read: Callable[[Any], Any], empty: Any) -> Any:
    """With no members, reading the `empty` one gives the columns."""
    import pyarrow as pa

    rows = [_fields(read(member)) for _, member in members]
    if not members:
        with suppress(LookupError):  # a read may look for a window that an empty one lacks
            rows = [_fields(read(empty))]
    columns = {"key": _key_column([key for key, _ in members])}
    for name in dict.fromkeys(name for row in rows for name in row):
        if name == "key":
            raise InputError('to_table puts the keys in "key", so a result cannot have that field')
        columns[name] = pa.array([row.get(name) for row in rows])[: len(members)]
    return pa.table(columns)


def _fields(result: Any) -> Mapping[str, Any]:
    fields = result.to_dict() if hasattr(result, "to_dict") else result
    if not isinstance(fields, Mapping):
        raise InputError(
            f"read must return a result or a dict, as lambda acc: acc.fit() does, "
            f"not {type(result).__name__}"
        )
    return fields


def _key_column(keys: list[Any]) -> Any:
    """Tuples become structs. Keys of mixed types, which no Arrow type holds, become their reprs."""
    import pyarrow as pa

    present = [key for key in keys if key is not None]
    if len({(type(key), getattr(key, "tzinfo", None)) for key in present}) <= 1:
        if not (present and isinstance(present[0], tuple)):
            for kind in None, pa.uint64():
                with suppress(OverflowError, pa.ArrowException):
                    return pa.array(keys, kind)
        elif len(widths := set(map(len, present))) == 1 and (width := widths.pop()):
            parts = [_key_column([key and key[i] for key in keys]) for i in range(width)]
            missing = pa.array([key is None for key in keys])
            return pa.StructArray.from_arrays(parts, list(map(str, range(width))), mask=missing)
    return pa.array([None if key is None else repr(key) for key in keys])
