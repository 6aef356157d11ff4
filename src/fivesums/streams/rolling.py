"""A window's results at every row of whole columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from fivesums.columns.times import Span, positive_duration
from fivesums.errors import InputError
from fivesums.streams.window import whole_number

if TYPE_CHECKING:
    from fivesums.inference.points import Floats


def rolling(
    x: Iterable[Any],
    y: Iterable[Any] | None = None,
    *,
    size: int | None = None,
    span: Span | None = None,
    times: Iterable[Any] | None = None,
    fields: Sequence[str] | None = None,
) -> dict[str, Floats]:
    """An array for each field, with the value after each row, partial windows included.

    The window is the last `size` rows, or the rows within `span` of `times`. Values agree with
    LastRows and Sliding to 1e-9 of each field's scale. The fields are "rvalue" and "slope" unless
    named; for one column, "mean", "variance" and "std".

    >>> rolling([1, 3, 1e30, 5, 7], size=2, fields=["mean"])["mean"].tolist()
    [1.0, 2.0, 5e+29, 5e+29, 6.0]
    """
    from fivesums.inference.arrays import ONE_COLUMN, TWO_COLUMNS
    from fivesums.streams.scanning import roll

    if (size is None) == (span is None) or (span is None) != (times is None):
        raise InputError("rolling takes either size, or span with times")
    known = ONE_COLUMN if y is None else TWO_COLUMNS
    if fields is None:
        fields = ("mean", "variance", "std") if y is None else ("rvalue", "slope")
    names = [fields] if isinstance(fields, str) else list(fields)
    for name in names:
        if name not in known:
            columns = "one column" if y is None else "two columns"
            raise InputError(
                f"rolling has no field {name!r} for {columns}, only {', '.join(known)}"
            )
    named = [
        (name, values) for name, values in (("x", x), ("y", y)) if name == "x" or y is not None
    ]
    length = whole_number(size, "size") if span is None else positive_duration(span, "span")
    return roll(named, times, length, {name: known[name] for name in names})
