"""A correlation matrix as a grid of colours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fivesums.plots import canvas
from fivesums.plots.canvas import PLAIN

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_WITH_NUMBERS = 14
_MOST_NAMES = 50


def correlations(cross_sums: Any, *, ax: Axes | None = None) -> Axes:
    """Every pair's r, from blue at −1 to red at 1. Where r is undefined, the cell is grey."""
    matrix = np.asarray(cross_sums.correlation_matrix())
    return draw_matrix(canvas.axes(ax), matrix, cross_sums.names, cross_sums.n)


def draw_matrix(ax: Axes, matrix: Any, names: Sequence[str], n: int) -> Axes:
    from matplotlib import colormaps

    colours = colormaps["RdBu_r"].with_extremes(bad="#bbbbbb")
    image = ax.imshow(matrix, cmap=colours, vmin=-1, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="r", shrink=0.8)
    named = range(0, len(names), -(-len(names) // _MOST_NAMES))
    labels = [canvas.wrapped(names[at], 24) for at in named]
    size = "small" if len(names) <= 20 else "xx-small"
    ax.set_xticks(
        named, labels, rotation=45, ha="right", rotation_mode="anchor", fontsize=size, **PLAIN
    )
    ax.set_yticks(named, labels, fontsize=size, **PLAIN)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set_title(f"n = {n:,}", loc="left", fontsize="medium")
    if len(names) <= _MOST_WITH_NUMBERS:
        for (row, column), r in np.ndenumerate(matrix):
            ax.text(
                column,
                row,
                "" if np.isnan(r) else f"{r:.2f}".replace("-", "−"),
                ha="center",
                va="center",
                color="white" if abs(r) > 0.6 else "black",
                fontsize="small" if len(names) <= 8 else "xx-small",
            )
    return ax
