"""One field of a result, window by window."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fivesums.errors import InputError
from fivesums.plots import canvas
from fivesums.plots.canvas import POINTS
from fivesums.streams.tumbling import Tumbling

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_READS = ("describe", "fit", "agreement", "correlation")


def history(tumbling: Any, field: str, *, ax: Axes | None = None) -> Axes:
    """A field such as "mean", "slope", "rvalue" or "bias" against each window's start.

    The field comes from the first of `describe`, `fit`, `agreement` and `correlation` that has it;
    "agreement.pvalue" names the read too. A mean, slope or bias is drawn with its 95% interval.
    """
    read, _, name = field.rpartition(".")
    if not isinstance(tumbling, Tumbling):
        raise InputError(f"history draws a Tumbling, not {type(tumbling).__name__}")
    windows = dict(tumbling.items())
    results = [_result(each, [read] if read else _READS, name) for each in windows.values()]
    return draw_history(canvas.axes(ax), list(windows), results, name, name)


def draw_history(
    ax: Axes, starts: Sequence[Any], results: Sequence[Any], field: str, label: str
) -> Axes:
    """Draw a field of each result. The line breaks where a window is missing."""
    times = np.array([instant(start) for start in starts], "datetime64[ns]")
    values = np.array(
        [[getattr(each, field, math.nan), *_interval(each, field)] for each in results]
    ).reshape(-1, 3)
    steps = np.diff(times)
    gaps = np.flatnonzero(steps > np.sort(steps)[:1]) + 1
    times, values = np.insert(times, gaps, times[gaps]), np.insert(values, gaps, np.nan, axis=0)
    ax.plot(
        times,
        values[:, 0],
        color=POINTS,
        marker="o",
        markersize=4 if len(times) < 100 else 1.5,
        linewidth=1,
    )
    if np.isfinite(values[:, 1]).any():
        ax.vlines(times, values[:, 1], values[:, 2], color=POINTS, alpha=0.3, label="95% interval")
    locator, formatter = canvas.date_ticks()
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(formatter)
    canvas.label(ax, "start of window (UTC)", label)
    canvas.legend(ax)
    return ax


def instant(start: Any) -> np.datetime64:
    """A window's start as a numpy time."""
    return np.datetime64(round(start * 10**6) * 1000, "ns")


def _result(accumulator: Any, reads: Sequence[str], field: str) -> Any:
    results = [
        getattr(accumulator, read)()
        for read in reads
        if read in _READS and hasattr(accumulator, read)
    ]
    for result in results:
        if isinstance(getattr(result, field, None), int | float):
            return result
    known = {
        name: None
        for each in results
        for name, value in each.to_dict().items()
        if isinstance(value, int | float)
    }
    raise InputError(
        f"the windows have no field {field!r}; they have {', '.join(known) or 'none to draw'}"
    )


def _interval(result: Any, field: str) -> Sequence[float]:
    if result is None or field not in ("mean", "bias", "slope"):
        return math.nan, math.nan
    return tuple((result.slope_test() if field == "slope" else result).confidence_interval())
