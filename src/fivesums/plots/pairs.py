"""Two columns: one against the other, and their difference against their mean."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import fivesums
from fivesums.plots import canvas
from fivesums.plots.canvas import GUIDE, LIMITS, LINE
from fivesums.plots.points import Floats, count_of, draw_points, level_and_difference, thinned

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def scatter(
    x: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    identity: bool = False,
    names: Sequence[str] | None = None,
    fit: Any = None,
    span: tuple[float, float] | None = None,
) -> Axes:
    """y against x, with the fitted line and its 95% band, and with `identity` the line y = x.

    Pass `fit` to draw a line that was fitted otherwise, or to more rows than these: a `Fit`, a
    `Deming`, or a `Polynomial`'s `Regression`. It is drawn over `span`, or else the range of x.
    """
    names = names or _names(x, y)
    x, y = _rereadable(x), _rereadable(y)
    fit = fivesums.FiveSums.of(x, y).fit() if fit is None else fit
    xs, ys = thinned(x, y)
    ax = canvas.axes(ax)
    draw_points(ax, xs, ys)
    if len(xs) or span:
        low, high = span or (xs.min(), xs.max())
        grid = np.linspace(low, high, 200)
        _draw_fit(ax, fit, grid)
        if identity:
            ends = [np.min(ys, initial=low), np.max(ys, initial=high)]
            ax.plot(ends, ends, color=GUIDE, linestyle="--", linewidth=1, label="y = x")
    r = getattr(fit, "rvalue", math.nan)
    title = count_of(len(xs), getattr(fit, "n", len(xs))) + (
        "" if math.isnan(r) else f", r = {r:.4g}"
    )
    canvas.label(ax, names[0], names[1], title)
    if len(xs) and getattr(getattr(x, "dtype", None), "kind", None) == "M":
        canvas.show_dates(ax)
    canvas.legend(ax)
    return ax


def bland_altman(
    x: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    scale: str | None = None,
    margin: float | None = None,
    names: Sequence[str] | None = None,
    agreement: Any = None,
) -> Axes:
    """x − y against the mean of the two, with the bias, the 95% limits and the trend.

    `scale` is "percent" or "ratio" for relative differences. `margin` marks the differences that do
    not matter. Pass `agreement` to draw the lines of more rows than these.
    """
    first, second = names or _names(x, y)
    x, y = _rereadable(x), _rereadable(y)
    if agreement is None:
        sums = fivesums.Differences.of(x, y, scale=scale) if scale else fivesums.FiveSums.of(x, y)
        agreement = sums.agreement()
    level, difference = level_and_difference(*thinned(x, y), scale)
    defined = np.isfinite(difference)
    level, difference = level[defined], difference[defined]
    reported: Any = np.exp if scale == "ratio" else np.asarray
    unit = "%" if scale == "percent" else ""
    ax = canvas.axes(ax)
    draw_points(ax, level, reported(difference))
    ax.axhline(reported(0), color=GUIDE, linewidth=0.8)
    if not math.isnan(agreement.bias):
        ax.axhline(agreement.bias, color=LINE, label=f"bias {_number(agreement.bias)}{unit}")
    low, high = agreement.limits()
    if not math.isnan(low):
        limits = f"95% limits {_number(low)}{unit} to {_number(high)}{unit}"
        ax.axhline(low, color=LIMITS, linestyle="--", linewidth=1, label=limits)
        ax.axhline(high, color=LIMITS, linestyle="--", linewidth=1)
    if len(level) and not math.isnan(agreement.trend.slope):
        ends = np.linspace(level.min(), level.max(), 50)
        trend = f"trend, slope {_number(agreement.trend.slope)}"
        ax.plot(
            ends, reported(agreement.trend.predict(ends)), color=LINE, linestyle=":", label=trend
        )
    if margin is not None:
        lower = 1 / margin if scale == "ratio" else -margin
        ax.axhspan(lower, margin, color="#009e73", alpha=0.1, linewidth=0, label="margin")
    if scale == "ratio" and len(level):
        _log_axis(ax)
    ax.use_sticky_edges = False
    relation = {"ratio": "{} / {}", "percent": "{} − {}, % of their mean"}.get(
        scale or "", "{} − {}"
    )
    canvas.label(
        ax,
        f"mean of {first} and {second}",
        relation.format(first, second),
        count_of(len(level), agreement.n),
    )
    canvas.legend(ax)
    return ax


def _draw_fit(ax: Axes, fit: Any, grid: Floats) -> None:
    is_curve = hasattr(fit, "coefficients")
    terms = (
        [*({"intercept": 0} | fit.coefficients).values()]
        if is_curve
        else [fit.intercept, fit.slope]
    )
    if math.isnan(terms[-1]):
        return
    heights = fit.predict(grid) if hasattr(fit, "predict") else terms[0] + terms[1] * grid
    ax.plot(grid, heights, color=LINE, label=_equation(terms))
    if hasattr(fit, "mean_interval") and not math.isnan(fit.stderr):
        ax.fill_between(
            grid,
            *fit.mean_interval(grid),
            color=LINE,
            alpha=0.15,
            linewidth=0,
            label="95% band of the line",
        )


def _equation(terms: Sequence[float]) -> str:
    if len(terms) > 4:
        return f"polynomial of degree {len(terms) - 1}"
    powers = ("", " x", " x²", " x³")
    parts = [f"{_number(term)}{power}" for term, power in zip(terms, powers, strict=False) if term]
    return "y = " + (" + ".join(parts).replace("+ −", "− ") or "0")


def _number(value: float) -> str:
    text = f"{value:.4g}"
    return "−" + text[1:] if text.startswith("-") else text


def _log_axis(ax: Axes) -> None:
    """Halving and doubling are equally far from 1."""
    from matplotlib import ticker

    ax.set_yscale("log")
    low, high = ax.get_ylim()
    if high < 4 * low:
        ax.yaxis.set_major_locator(ticker.AutoLocator())
    else:
        ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    ax.yaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    ax.yaxis.set_minor_locator(ticker.NullLocator())


def _names(x: Any, y: Any) -> list[str]:
    """A pandas or Polars series knows its name."""
    return [
        str(getattr(column, "name", None) or default) for column, default in ((x, "x"), (y, "y"))
    ]


def _rereadable(column: Any) -> Any:
    return list(column) if isinstance(column, Iterator) else column
