"""Keys in one plain form, so that those a dict would take as equal are also saved alike."""

import reprlib
from datetime import UTC, date, datetime, timedelta
from typing import Any

from fivesums._kernels.groups import Groups, group_rows
from fivesums._kernels.keyed_handle import number_values
from fivesums.columns.holders import Piece
from fivesums.columns.numeric import view
from fivesums.columns.scalars import EPOCH, exact_seconds, is_from, is_missing
from fivesums.errors import InputError

DEEPEST_TUPLE = 8
_NAIVE_EPOCH = EPOCH.replace(tzinfo=None)
_MICROSECOND = timedelta(microseconds=1)


def plain_key(key: Any, depth: int = 0) -> Any:
    """None, an int, str, bytes, a date, a datetime (naive or in UTC), or a tuple of those."""
    if is_from(key, "pyarrow", "Scalar"):
        key = key.as_py()
    if isinstance(key, str):
        return str.__str__(key)
    if isinstance(key, tuple):
        if depth == DEEPEST_TUPLE:
            raise InputError(f"a key may nest tuples {DEEPEST_TUPLE} deep at most")
        return tuple(plain_key(part, depth + 1) for part in key)
    if is_missing(key):
        return None
    if isinstance(key, date) or is_from(key, "numpy", "datetime64"):
        return _date_key(key)
    if is_from(key, "numpy", "number", "bool_") and key.dtype.kind != "m":
        key = key.item()
    if isinstance(key, bytes):
        return bytes(key)
    if isinstance(key, int) or (isinstance(key, float) and key.is_integer()):
        return int(key)  # a column of integers with gaps often arrives as floats
    if isinstance(key, float) and key != key:
        return None
    raise InputError(
        "a key must be str, int, bytes, a date, None or a tuple of those, "
        f"not {type(key).__name__}: {reprlib.repr(key)}"
    )


def _date_key(key: Any) -> date | None:
    ticks, per_second = exact_seconds(key, "a key") or (0, 0)
    if not per_second:
        return None
    microseconds, finer = divmod(ticks * 10**6, per_second)
    if finer:
        raise InputError(f"a time used as a key must be whole microseconds, not {key!r}")
    try:
        moment = _NAIVE_EPOCH + microseconds * _MICROSECOND
    except OverflowError:
        raise InputError(
            f"a date used as a key must be in the years 1 to 9999, not {key!r}"
        ) from None
    if not isinstance(key, datetime):
        is_day = isinstance(key, date) or key.dtype.str.endswith(("[Y]", "[M]", "[W]", "[D]"))
        return moment.date() if is_day else moment
    return moment if key.utcoffset() is None else moment.replace(tzinfo=UTC)


def key_order(key: Any) -> tuple[int, Any]:
    """Sorts plain keys of any mix of types."""
    if isinstance(key, tuple):
        return 7, tuple(map(key_order, key))
    if isinstance(key, datetime):
        return 5 if key.tzinfo is None else 6, key
    return (0, 0) if key is None else ({int: 1, str: 2, bytes: 3, date: 4}[type(key)], key)


def sorted_places(keys: list[Any]) -> list[int]:
    """The keys' positions, in key order."""
    is_uniform = set(map(type, keys)) in ({int}, {str})
    comparable = keys if is_uniform else list(map(key_order, keys))
    return sorted(range(len(keys)), key=comparable.__getitem__)


def encode_key(key: Any) -> Any:
    if isinstance(key, tuple):
        return ["tuple", *map(encode_key, key)]
    if isinstance(key, datetime):
        return ["utc" if key.tzinfo else "naive", (key.replace(tzinfo=UTC) - EPOCH) // _MICROSECOND]
    if isinstance(key, date):
        return ["date", (key - EPOCH.date()).days]
    if isinstance(key, int) and not -(2**63) <= key < 2**64:
        return ["int", key.to_bytes(key.bit_length() // 8 + 1, "little", signed=True)]
    return key


def decode_key(saved: Any) -> Any:
    match saved:
        case None | str() | bytes() | int() if not isinstance(saved, bool):
            return saved
        case ("tuple", *parts):
            return plain_key(tuple(map(decode_key, parts)))
        case ("utc" | "naive" as zone, int(microseconds)):
            return (EPOCH if zone == "utc" else _NAIVE_EPOCH) + microseconds * _MICROSECOND
        case ("date", int(days)):
            return EPOCH.date() + timedelta(days)
        case ("int", bytes(data)):
            return int.from_bytes(data, "little", signed=True)
    raise ValueError("a key has no known form")


def group_keys(piece: Piece) -> tuple[list[Any], Groups]:
    """The distinct plain keys of a piece, and their rows."""
    import numpy as np

    if is_from(piece, "pyarrow", "Array"):
        return _group_arrow(piece)
    if type(piece) is np.ndarray and piece.dtype.kind in "iubf":
        with np.errstate(invalid="ignore"):
            codes = np.require(piece, "i8", ["C", "A"])
        if piece.dtype.kind == "i" or (piece.dtype.kind != "f" and codes.min() >= 0):
            return group_integers(codes)
        if piece.dtype.kind == "f" and (codes == piece).all() and codes.max() < 2**62:
            return group_integers(codes)
    if not isinstance(piece, list):
        piece = list(piece) if piece.dtype.kind in "mM" else piece.tolist()
    codes = np.empty(len(piece), "i8")
    keys = number_values(piece, plain_key, codes)
    return keys, group_rows(view(codes), 0, len(keys) - 1)


def group_integers(codes: Any) -> tuple[list[int], Groups]:
    lowest, highest = int(codes.min()), int(codes.max())
    if highest - lowest <= 4 * len(codes) + 1024:
        groups = group_rows(view(codes), lowest, highest)
        return groups.codes, groups
    import pyarrow as pa

    array = pa.Array.from_buffers(pa.int64(), len(codes), [None, pa.py_buffer(codes)])
    return _group_encoded(array.dictionary_encode())


def _group_arrow(array: Any) -> tuple[list[Any], Groups]:
    import pyarrow as pa

    if pa.types.is_dictionary(array.type):
        return _group_encoded(array)
    if pa.types.is_integer(array.type) and not array.null_count:
        return group_keys(array.to_numpy())
    if pa.types.is_struct(array.type):
        return group_keys([row and tuple(row.values()) for row in array.to_pylist()])
    if pa.types.is_nested(array.type):
        return group_keys([row if row is None else tuple(row) for row in array.to_pylist()])
    return _group_encoded(array.dictionary_encode())


def _group_encoded(array: Any) -> tuple[list[Any], Groups]:
    import numpy as np

    labels = array.dictionary
    indices = array.indices.cast("int64")
    codes = (indices.fill_null(len(labels)) if indices.null_count else indices).to_numpy()
    groups = group_rows(view(codes), 0, len(labels))
    used = np.array(groups.codes)
    keys = labels.take(np.ma.masked_equal(used, len(labels))).to_pylist()
    if not {*map(type, keys)} <= {str, int, bytes, type(None)}:
        keys = list(map(plain_key, keys))
    if len(set(keys)) == len(keys):
        return keys, groups
    # Two labels, such as NaN and null, are one key, whose rows must stay in order.
    return group_keys([keys[i] for i in np.searchsorted(used, codes).tolist()])
