"""Pairs two instruments that do not share timestamps."""

from typing import Any

from fivesums.accumulators.five_sums import FiveSums
from fivesums.accumulators.shapes import OneColumnReads
from fivesums.errors import InputError
from fivesums.streams.tumbling import Tumbling
from fivesums.streams.window import whole_number


def paired_means(a: Tumbling[Any], b: Tumbling[Any], min_count: int = 1) -> FiveSums:
    """A row (mean of a, mean of b) for each window in which both have `min_count` readings.

    >>> from fivesums import Summary
    >>> a, b = Tumbling(Summary(), 60), Tumbling(Summary(), 60)
    >>> a.update_many([1, 31, 61], [10, 12, 20])
    >>> b.update_many([15, 75, 135], [10, 21, 30])
    >>> paired_means(a, b).agreement().bias
    0.0
    """
    least = whole_number(min_count, "min_count")
    for side in a, b:
        if not (isinstance(side, Tumbling) and isinstance(side._inner(), OneColumnReads)):
            raise InputError(f"paired_means takes two Tumbling(Summary(), ...), not {side!r:.100}")
    if (a._shape.length, a._shape.offset) != (b._shape.length, b._shape.offset):
        raise InputError(
            f"paired_means needs the same every and offset on both sides, "
            f"not {a._describe_kind()} and {b._describe_kind()}"
        )
    x, y = (
        {start: acc.describe().mean for start, acc in side.items() if acc.n >= least}
        for side in (a, b)
    )
    shared = [start for start in x if start in y]
    names = (*(a.names or ("x",)), *(b.names or ("y",))) if a.names or b.names else None
    return FiveSums.of([x[start] for start in shared], [y[start] for start in shared], names=names)
