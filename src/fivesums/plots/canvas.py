"""What all figures share: their Axes, their colours and their plain-text labels."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Told apart with any kind of colour vision, and by line style in grey.
POINTS, LINE, LIMITS, GUIDE = "#0072b2", "#d55e00", "#333333", "#888888"

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a name such as $a_1$ stays as it is."""


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def wrapped(text: object, width: int = 55) -> str:
    """A name that is safe to draw, on at most three lines."""
    printable = "".join(each if each.isprintable() else " " for each in str(text))
    return "\n".join(textwrap.wrap(printable, width, max_lines=3, placeholder="…"))


def label(ax: Axes, x: object, y: object, title: object = "") -> None:
    ax.set_xlabel(wrapped(x), **PLAIN)
    ax.set_ylabel(wrapped(y, 45), **PLAIN)
    ax.set_title(wrapped(title, 60), loc="left", fontsize="medium", **PLAIN)
    ax.grid(color="#e8e8e8", linewidth=0.7)
    ax.set_axisbelow(True)


def date_ticks() -> tuple[Any, Any]:
    """A locator and a formatter for an axis of dates."""
    from matplotlib import dates

    locator = dates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
    return locator, dates.ConciseDateFormatter(locator)  # type: ignore[no-untyped-call]


def show_dates(ax: Axes) -> None:
    """Mark with dates an x axis that counts seconds since 1970."""
    from datetime import UTC, datetime

    from matplotlib import dates

    locator, formatter = date_ticks()
    low, high = ax.get_xlim()
    days = locator.tick_values(*(datetime.fromtimestamp(end, UTC) for end in (low, high)))
    seconds = [each.timestamp() for each in dates.num2date(days)]  # type: ignore[no-untyped-call]
    ax.set_xticks(seconds, formatter.format_ticks(days))
    ax.set_xlim(low, high)
    ax.set_xlabel(
        f"{ax.get_xlabel()} ({formatter.get_offset() or 'UTC'}; x is in seconds)", **PLAIN
    )


def legend(ax: Axes) -> None:
    """A key under the plot, where it hides no point."""
    if ax.get_legend_handles_labels()[0]:
        from matplotlib.transforms import ScaledTranslation

        lines = ax.get_xlabel().count("\n") + 1
        below = ax.transAxes + ScaledTranslation(0, -0.3 - 0.18 * lines, ax.figure.dpi_scale_trans)
        ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=below,
            ncols=2,
            frameon=False,
            fontsize="small",
        )
