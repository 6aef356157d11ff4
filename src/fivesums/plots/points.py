"""Columns as points to draw, never more of them than a figure can show."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fivesums._kernels.ratio import exact
from fivesums.columns.pieces import aligned_pieces
from fivesums.inference.points import affine
from fivesums.plots.canvas import POINTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]

MOST_POINTS = 20_000
_PIECE_ROWS = 1 << 18


def thinned(x: Any, y: Any) -> tuple[Floats, Floats]:
    """The complete rows; of very many, a random share and the outermost."""
    random = np.random.default_rng(0)
    kept = np.empty((3, 0))  # x, y and a random rank
    for pieces in aligned_pieces([("x", x), ("y", y)], _PIECE_ROWS):
        rows = np.array(
            [affine(piece, "a column", exact(0), exact(1), exact(0)) for piece in pieces]
        )
        rows = rows[:, np.isfinite(rows).all(axis=0)]
        kept = np.hstack([kept, np.vstack([rows, random.random(rows.shape[1])])])
        kept = kept[:, highest(kept[2], [kept[0], kept[1], kept[0] / 2 - kept[1] / 2])]
    return kept[0], kept[1]


def highest(ranks: Floats, spans: list[Floats]) -> NDArray[np.intp]:
    """The rows to keep, in order: those of highest rank, and those at the ends of each span.

    With random ranks every row has the same chance, yet the worst outliers are never lost.
    """
    if len(ranks) <= MOST_POINTS:
        return np.arange(len(ranks))
    ranks = ranks.copy()
    ranks[[end for span in spans for end in (span.argmin(), span.argmax())]] = np.inf
    return np.sort(np.argpartition(ranks, -MOST_POINTS)[-MOST_POINTS:])


def level_and_difference(x: Floats, y: Floats, scale: str | None) -> tuple[Floats, Floats]:
    """The mean of each pair, and x − y on this scale: for "ratio", log(x / y)."""
    with np.errstate(all="ignore"):
        level = x / 2 + y / 2
        if scale == "ratio":
            return level, np.log(np.where((x > 0) & (y > 0), x / y, np.nan))
        return level, 100 * (x - y) / level if scale == "percent" else x - y


def draw_points(ax: Axes, x: Floats, y: Floats) -> None:
    """Smaller and fainter as they grow in number, so that their density shows."""
    crowding = np.log10(max(len(x), 1))
    ax.scatter(
        x,
        y,
        color=POINTS,
        linewidths=0,
        rasterized=len(x) > 2000,
        s=np.interp(crowding, [1.5, 4.3], [28, 6]),
        alpha=np.interp(crowding, [1.5, 4.3], [0.8, 0.3]),
    )


def count_of(shown: int, n: int) -> str:
    return f"n = {n:,}" if shown >= n else f"n = {n:,} ({shown:,} drawn)"
