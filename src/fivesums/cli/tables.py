"""Findings as text for people to read."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from fivesums.cli.findings import Finding
from fivesums.cli.report import Report
from fivesums.cli.terminal import counted, printable, width
from fivesums.inference.result import shown
from fivesums.plots.series import instant

_WIDTH = 88
_MOST_VERDICTS = 12
_REASONS = {
    "no_value": "with a value missing",
    "missing_code": "with a missing-value code",
    "undefined": "with no difference on this scale",
    "zero_weight": "of weight zero",
    "no_time": "without a time",
    "late": "too late for the window",
    "early": "stamped too far ahead",
    "unpaired": "in periods without the other column",
    "cut_short": "cut short",
    "unreadable": "unreadable",
    "skipped_before": "skipped before the state was saved",
}
# What a row of a grid shows, of the fields that its result has.
_BRIEF = (
    "n", "mean", "bias", "std", "sem", "confidence_interval", "limits", "slope", "intercept",
    "rvalue", "coefficients", "rsquared", "pvalue",
)  # fmt: skip


def labels_of(finding: Finding) -> dict[str, Any]:
    """A finding's labels, with its window's start as text."""
    labels = dict(finding.labels)
    if "start" in labels:
        labels["start"] = iso_time(labels["start"])
    return labels


def iso_time(seconds: float) -> str:
    return str(instant(seconds)).rstrip("0").rstrip(".") + "Z"


def full(report: Report, findings: Sequence[Finding]) -> list[str]:
    """The whole report, which ends with its verdict."""
    first = findings[0]
    if "correlation_matrix" in first.fields:
        lines = [line for each in findings for line in ("", *_matrix(each))][1:]
    elif len(findings) == 1 and not set(first.labels) - {"column"} and first.result is not None:
        lines = str(first.result).split("\n")
        if line := first.fields.get("fit"):
            numbers = ", ".join(
                f"{name} {shown(line[name])}" for name in ("slope", "intercept", "rvalue")
            )
            lines += ["", "Line of {1} on {0}: ".format(*first.titles) + numbers]
    else:
        lines = _heading(report, first) + Grid().lines(findings)
    if notes := left_out(report):
        lines += ["", *notes]
    if first.labels.keys() - {"column"}:
        return lines + list(_grouped_verdicts(findings))
    return lines + [""] * bool(first.verdict.sentences) + _wrapped(first.verdict.sentences)


def _grouped_verdicts(findings: Sequence[Finding]) -> Iterator[str]:
    """What holds for many groups is said once. With few groups, each has its say."""
    remarks = list(dict.fromkeys(each.verdict.remark for each in findings if each.verdict.remark))
    if remarks:
        yield from ("", *_wrapped(remarks))
    for each in findings if len(findings) <= _MOST_VERDICTS else ():
        if own := [text for text in each.verdict.sentences if text not in remarks]:
            yield from ("", f"{title_of(each)}:", *_wrapped(own))


def left_out(report: Report) -> list[str]:
    """A line for each column, or for all, that counts the rows left out by reason."""
    lines = []
    for at, counts in enumerate(report.left_out):
        reasons = [f"{counts[name]:,} {text}" for name, text in _REASONS.items() if counts[name]]
        if reasons:
            total = counted(sum(counts[name] for name in _REASONS), "row")
            of = f" of {report.names[at]}" if report.form == "columns" else ""
            lines.append(f"Skipped {total}{of}: {', '.join(reasons)}.")
    if expired := sum(getattr(track, "expired", 0) for track in report.tracks[:1]):
        lines.append(f"Before the window: {counted(expired, 'row')}.")
    if ignored := report.left_out[0]["not_data"]:
        lines.append(f"Ignored {counted(ignored, 'line')} of comments, headers, totals or trailer.")
    return lines


class Grid:
    """A row for each finding. Later rows keep to the columns of the first, as far as they fit."""

    def __init__(self) -> None:
        self._widths: dict[str, int] = {}

    @property
    def has_begun(self) -> bool:
        return bool(self._widths)

    def lines(self, findings: Sequence[Finding]) -> list[str]:
        rows = [dict(_cells(finding)) for finding in findings]
        headings = {name: name for name in [*self._widths, *(name for row in rows for name in row)]}
        if len(headings) > len(self._widths):
            rows.insert(0, headings)
        for name in headings:
            widest = max((width(row.get(name, "")) for row in rows), default=0)
            self._widths[name] = max(self._widths.get(name, 0), widest)
        texts = ("column", "key", "start", "verdict")
        return [
            "  ".join(
                _padded(row.get(name, ""), size, name in texts)
                for name, size in self._widths.items()
            ).rstrip()
            for row in rows
        ]


def _cells(finding: Finding) -> Iterator[tuple[str, str]]:
    for name, label in labels_of(finding).items():
        yield name, _label(label)
    fields = finding.fields
    for name in (name for name in _BRIEF if name in fields):
        value = fields[name]
        if name == "coefficients":
            yield from ((printable(f"b({term})"), shown(each)) for term, each in value.items())
        elif name == "limits" or (name == "confidence_interval" and "limits" not in fields):
            yield (
                "95% limits" if name == "limits" else "95% interval",
                " to ".join(map(shown, value)),
            )
        elif name != "confidence_interval" and not (name == "rsquared" and "rvalue" in fields):
            yield name, shown(value)
    yield "skipped", str(finding.group.counts["skipped"])
    if finding.verdict.brief:
        yield "verdict", "; ".join(finding.verdict.brief)


def _heading(report: Report, first: Finding) -> list[str]:
    if report.options.command == "describe" or first.result is None:
        return []
    return str(first.result).split("\n")[:1]


def _matrix(finding: Finding) -> Iterator[str]:
    group = f", {title_of(finding)}" if finding.labels else ""
    yield f"Correlation (r) over {counted(finding.fields['n'], 'row')}{group}"
    titles = [printable(title) for title in finding.titles]
    # Long names would not fit across the top, so there they go by number.
    is_numbered = sum(max(width(title), 6) + 2 for title in titles) > _WIDTH
    top = [str(at + 1) for at in range(len(titles))] if is_numbered else titles
    side = [f"{a} {b}" for a, b in zip(top, titles, strict=True)] if is_numbered else titles
    rows = [top, *([f"{r:.4f}" for r in row] for row in finding.fields["correlation_matrix"])]
    margin = max(map(width, side))
    for title, row in zip(["", *side], rows, strict=True):
        cells = (
            _padded(cell, max(width(name), 7), False) for cell, name in zip(row, top, strict=True)
        )
        yield "  ".join(["", _padded(title, margin, True), *cells])


def title_of(finding: Finding, without: str = "") -> str:
    """A finding's labels on one line."""
    return ", ".join(_label(label) for name, label in labels_of(finding).items() if name != without)


def _label(label: object) -> str:
    return "(none)" if label is None else printable(str(label))


def _padded(text: str, size: int, left: bool) -> str:
    padding = " " * (size - width(text))
    return text + padding if left else padding + text


def _wrapped(sentences: Sequence[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    # No-break spaces keep "p = 0.03" on one line.
    joined = (re.sub(r"\bp ([=<]) ", "p\xa0\\1\xa0", text) for text in sentences)
    return [line.replace("\xa0", " ") for text in joined for line in wrapper.wrap(text)]
