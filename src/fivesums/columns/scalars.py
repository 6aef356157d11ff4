"""One value as a float or an int."""

import math
import numbers
import reprlib
import sys
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from importlib import import_module
from typing import Any

from fivesums._kernels.column import widens_exactly
from fivesums._kernels.plain import TICKS_PER_SECOND
from fivesums._kernels.state import INTEGER_BITS_LIMIT
from fivesums.errors import InputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ALL_TICKS_PER_SECOND = TICKS_PER_SECOND | {"ps": 10**12, "fs": 10**15, "as": 10**18}
_NAIVE_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


def is_from(value: object, module: str, *class_names: str) -> bool:
    """isinstance, for classes of a library that may not be loaded."""
    kind: type = type(value)
    return is_subclass(kind, module, class_names)


@lru_cache(1024)
def is_subclass(kind: type, module: str, class_names: tuple[str, ...]) -> bool:
    # Importing a loaded module only waits, if another thread has not finished loading it.
    library = import_module(module) if module in sys.modules else None
    return issubclass(kind, tuple(getattr(library, name, ()) for name in class_names))


def is_missing(value: object) -> bool:
    """Whether this is None or a library's marker for no value."""
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def unwrap(value: Any) -> Any:
    """What an Arrow scalar or a numpy array of no dimensions holds."""
    if is_from(value, "pyarrow", "TimestampScalar", "DurationScalar") and value.is_valid:
        import numpy as np

        kind = np.datetime64 if hasattr(value.type, "tz") else np.timedelta64
        return kind(value.value, value.type.unit)
    if is_from(value, "pyarrow", "Scalar"):
        return value.as_py()
    if getattr(value, "ndim", None) == 0 and hasattr(value, "__array__") and not is_missing(value):
        return value if is_from(value, "numpy", "generic") else value[()]
    return value


def in_fixed_unit(times: Any, name: str) -> tuple[Any, int]:
    """numpy dates or durations in seconds or a finer unit, and that unit's ticks in a second."""
    import numpy as np

    unit, step = np.datetime_data(times.dtype)
    if step == 1 and unit in _ALL_TICKS_PER_SECOND and times.dtype.isnative:
        return times, _ALL_TICKS_PER_SECOND[unit]
    if times.dtype.kind == "m" and unit in ("Y", "M"):
        raise InputError(f"{name} is in months or years, which have no fixed length in seconds")
    if unit not in _ALL_TICKS_PER_SECOND:
        unit = "s"
    return times.astype(f"{times.dtype.kind}8[{unit}]", copy=False), _ALL_TICKS_PER_SECOND[unit]


def exact_seconds(value: Any, name: str) -> tuple[int, int] | None:
    """A date (since 1970, UTC if naive) or a duration as (ticks, ticks in a second).

    None for any other value. NaT has zero ticks in a second.
    """
    if isinstance(value, date | timedelta):
        if hasattr(value, "asm8"):  # pandas keeps nanoseconds there
            return exact_seconds(value.asm8, name)
        if isinstance(value, datetime):
            value = value - (_NAIVE_EPOCH if value.utcoffset() is None else EPOCH)
        elif isinstance(value, date):
            value = value - EPOCH.date()
        return value // _MICROSECOND, 10**6
    if is_from(value, "numpy", "datetime64", "timedelta64"):
        fixed, per_second = in_fixed_unit(value, name)
        ticks = int(fixed.view("i8"))
        return ticks, 0 if ticks == -(2**63) else per_second
    return None


def number(value: Any, name: str) -> float | int:
    """The value as an int if it is one, else as the nearest double; NaN if it is missing."""
    if isinstance(value, float):
        return float(value)
    if not isinstance(value, int):
        value = value if isinstance(value, date | timedelta) else unwrap(value)
        if is_missing(value):
            return math.nan
        if seconds := exact_seconds(value, name):
            return seconds[0] / seconds[1] if seconds[1] else math.nan
        if is_from(value, "numpy", "integer", "bool_", "float16", "float32"):
            widens_exactly(type(value))
            value = value.item()
    if isinstance(value, int | numbers.Integral):
        whole = int(value)
        if whole.bit_length() > INTEGER_BITS_LIMIT:
            raise InputError(f"{name} has an integer of more than {INTEGER_BITS_LIMIT} bits")
        return whole
    if is_from(value, "decimal", "Decimal"):
        return math.nan if value.is_nan() else float(value)
    if isinstance(value, numbers.Real):
        try:
            return float(value)
        except OverflowError:
            return -math.inf if value < 0 else math.inf
    raise InputError(f"{name} must be a real number, not {describe_value(value)}")


def describe_value(value: object) -> str:
    if isinstance(value, str | bytes):
        return f"text: {reprlib.repr(value)}"
    if isinstance(value, numbers.Complex):
        return f"a complex number: {value}"
    hint = " (update_many takes columns)" if hasattr(value, "__len__") else ""
    return f"{type(value).__name__}: {reprlib.repr(value)}{hint}"


def row_count(value: object) -> int | None:
    """How many times a row happened; None if that is missing."""
    count = number(value, "a count")
    if count < 0 or (isinstance(count, float) and math.isfinite(count) and not count.is_integer()):
        raise InputError(f"a count must be a whole number that is not negative, not {value}")
    return int(count) if isinstance(count, int) or math.isfinite(count) else None


def row_weight(value: object) -> float | int | None:
    """A row's precision weight; None if it is missing."""
    weight = number(value, "a weight")
    if weight < 0:
        raise InputError(f"a weight must not be negative, and this one is {value}")
    return weight if isinstance(weight, int) or math.isfinite(weight) else None
