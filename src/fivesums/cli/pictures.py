"""Laying out the figure that --plot writes."""

import io
import logging
import math
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fivesums import plots
from fivesums.cli.findings import Finding, findings
from fivesums.cli.report import Report
from fivesums.cli.tables import title_of
from fivesums.cli.terminal import tell
from fivesums.errors import InputError
from fivesums.plots import canvas
from fivesums.plots.matrix import draw_matrix
from fivesums.plots.points import Floats, count_of, draw_points
from fivesums.plots.series import draw_history

_MOST_GROUPS = 12
_PANEL_INCHES = (5.6, 4.8)
_HISTORY_FIELDS = ("mean", "bias", "slope", "rsquared", "rvalue")

Panel = tuple[str, Callable[[Axes], object]]


def draw(report: Report, path: Path) -> None:
    found = [each for each in findings(report, report.groups) if each.fields["n"]]
    rows = _histories(found) or [_panels(report, each) for each in _largest(found)]
    if len(rows) > _MOST_GROUPS:
        tell(f"{path} shows the first {_MOST_GROUPS} of the {len(rows):,} groups")
    panels = [panel for row in rows[:_MOST_GROUPS] for panel in row]
    across = len(rows[0]) if len(rows[0]) > 1 else min(3, math.ceil(math.sqrt(len(panels))))
    down = math.ceil(len(panels) / across)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    picture = io.BytesIO()
    # Text stays text in SVG and PDF, so that it can be searched, and shown in any script.
    with (
        rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = Figure((across * _PANEL_INCHES[0], down * _PANEL_INCHES[1]), layout="constrained")
        try:
            for at, (title, paint) in enumerate(panels, 1):
                ax = figure.add_subplot(down, across, at)
                paint(canvas.axes(ax))
                heading = ": ".join(filter(None, [title, ax.get_title("left")]))
                ax.set_title(
                    canvas.wrapped(heading, 60), loc="left", fontsize="medium", **canvas.PLAIN
                )
            figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
        except (ValueError, OverflowError) as error:
            raise InputError(f"cannot draw these values: {error}") from None
    path.write_bytes(picture.getvalue())
    if path.suffix.lower() != ".svg" and any("Glyph" in str(each.message) for each in caught):
        tell(f"the font lacks some letters of the names in {path}; an .svg shows them")


def _largest(found: list[Finding]) -> list[Finding]:
    if len(found) <= _MOST_GROUPS:
        return found
    tell(f"the plot shows the {_MOST_GROUPS} largest of the {len(found):,} groups")
    chosen = sorted(range(len(found)), key=lambda at: -found[at].fields["n"])[:_MOST_GROUPS]
    return [found[at] for at in sorted(chosen)]


def _histories(found: Sequence[Finding]) -> list[list[Panel]]:
    """With --every, a panel for each key; otherwise none."""
    field = next(
        (name for name in _HISTORY_FIELDS if any(name in each.fields for each in found)), None
    )
    if field is None or "start" not in found[0].labels:
        return []
    rows: list[list[Panel]] = []
    for title, run in groupby(found, key=lambda each: title_of(each, without="start")):
        windows = list(run)
        starts, results = [w.labels["start"] for w in windows], [w.result for w in windows]
        variables = windows[0].titles
        of = {"bias": " against ", "slope": " on ", "rsquared": " on "}.get(field, " and ")
        if of == " on ":
            variables = [variables[-1], ", ".join(variables[:-1])]
        label = f"{field} of {of.join(variables)}"
        rows.append(
            [
                (
                    title,
                    partial(draw_history, starts=starts, results=results, field=field, label=label),
                )
            ]
        )
    return rows


def _panels(report: Report, finding: Finding) -> list[Panel]:
    title, titles, result = title_of(finding, without="column"), finding.titles, finding.result
    options = report.options
    if options.command == "corr":
        r = finding.fields.get("rvalue")
        matrix = np.array(finding.fields.get("correlation_matrix", [[1, r], [r, 1]]), float)
        return [(title, lambda ax: draw_matrix(ax, matrix, titles, finding.fields["n"]))]
    columns = _sampled(report, finding)
    if options.command == "describe":
        return [(title, partial(_histogram, values=columns[0], name=titles[0], described=result))]
    if len(titles) > 2:
        return [(title, partial(_against_fitted, columns=columns, finding=finding))]
    x, y = columns
    sums, span = finding.group.accumulator, None
    if not len(x) and hasattr(sums, "x") and sums.n > 1:
        # A saved state has no points, but it knows where they were.
        span = sums.x.mean - 2 * sums.x.std, sums.x.mean + 2 * sums.x.std
    dated = (x * 1e6).round().astype("datetime64[us]") if report.is_against_time else x
    scatter = partial(plots.scatter, dated, y, names=titles, span=span)
    if options.command == "fit":
        return [(title, lambda ax: scatter(ax=ax, fit=result, identity=options.deming))]
    # Relative differences keep no line of y on x, so that one comes from the points drawn.
    line = sums.fit() if hasattr(sums, "fit") else None
    style: dict[str, Any] = {"scale": getattr(sums, "scale", None), "margin": options.margin}
    return [
        (title, lambda ax: scatter(ax=ax, fit=line, identity=True)),
        (
            title,
            lambda ax: plots.bland_altman(x, y, ax=ax, names=titles, agreement=result, **style),
        ),
    ]


def _sampled(report: Report, finding: Finding) -> list[Floats]:
    """The rows kept for drawing that belong to this finding."""
    rows = report.sample.rows[finding.group.track] if report.sample else None
    if rows is None:
        return [np.empty(0)] * len(finding.titles)
    if rows.keys is not None:
        key = finding.labels["key"]
        is_own = rows.keys.is_null() if key is None else pc.equal(rows.keys, key).fill_null(False)
        rows = rows.only(is_own.to_numpy(zero_copy_only=False))
    if report.options.window:
        order = (
            np.arange(len(rows)) if rows.times is None else np.argsort(rows.times, kind="stable")
        )
        rows = rows.only(order[-finding.fields["n"] :])
    return list(rows.values)


def _histogram(ax: Axes, values: Floats, name: str, described: Any) -> None:
    if len(values):
        ax.hist(values, bins=min(60, 1 + math.isqrt(len(values))), color=canvas.POINTS, alpha=0.8)
    ax.axvline(described.mean, color=canvas.LINE, label=f"mean {described.mean:.4g}")
    if described.n > 1:
        ends = described.mean - described.std, described.mean + described.std
        ax.axvspan(
            *ends, color=canvas.LINE, alpha=0.12, linewidth=0, label=f"± std {described.std:.4g}"
        )
    canvas.label(ax, name, "rows drawn", count_of(len(values), described.n))
    canvas.legend(ax)


def _against_fitted(ax: Axes, columns: Sequence[Floats], finding: Finding) -> None:
    *predictors, name = finding.titles
    if finding.result is not None and len(columns[0]):
        fitted = finding.result.predict(dict(zip(predictors, columns, strict=False)))
        draw_points(ax, fitted, columns[-1])
        ends = [fitted.min(), fitted.max()]
        ax.plot(ends, ends, color=canvas.LINE, label=f"the fit, R² = {finding.result.rsquared:.4g}")
    canvas.label(
        ax,
        f"{name} fitted from {', '.join(predictors)}",
        name,
        count_of(len(columns[0]), finding.fields["n"]),
    )
    canvas.legend(ax)
