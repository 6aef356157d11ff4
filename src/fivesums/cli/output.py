"""Writing findings to standard output: as a table, JSON Lines or CSV."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from fivesums.cli import tables
from fivesums.cli.findings import Finding, findings
from fivesums.cli.options import Options
from fivesums.cli.report import Group, Report
from fivesums.cli.terminal import printable, tell
from fivesums.errors import InputError


class Output:
    def __init__(self, options: Options) -> None:
        self._format, self._following = options.format, options.follow
        self._written: dict[object, object] = {}
        self._csv_columns: list[str] = []
        self._grid = tables.Grid()

    def interim(self, report: Report) -> None:
        """Write the results that have changed since the last time."""
        found = list(findings(report, self._changed(report)))
        if self._format == "table":
            _write(self._grid.lines(found))
        else:
            self._records(report, found)

    def final(self, report: Report) -> None:
        if not report.has_rows:
            reasons = " ".join(tables.left_out(report))
            if report.left_out[0]["unpaired"]:
                raise InputError(
                    "no period has readings of every column; if the files' clocks are in "
                    "different time zones, give --utc-offset once for each"
                )
            raise InputError(f"there are no rows with a number in every column. {reasons}".strip())
        if self._format == "table":
            _write(
                [""] * self._grid.has_begun
                + tables.full(report, list(findings(report, report.groups)))
            )
            return
        groups = self._changed(report) if self._following else report.groups
        self._records(report, findings(report, groups))
        if self._format == "csv":
            for line in tables.left_out(report):
                tell(line)

    def _changed(self, report: Report) -> list[Group]:
        changed = []
        for group in report.groups:
            # The total of a decaying window has no bytes of its own.
            sums = group.accumulator if hasattr(group.accumulator, "to_bytes") else group.stream
            name, state = tuple(group.labels.items()), (sums.to_bytes(), group.counts)
            if group.accumulator.n and self._written.get(name) != state:
                self._written[name] = state
                changed.append(group)
        return changed

    def _records(self, report: Report, found: Iterable[Finding]) -> None:
        if self._format == "json":
            _write(json.dumps(_finite(_record(report, each)), default=str) for each in found)
            return
        writer = csv.writer(sys.stdout, lineterminator="\n")
        rows = [row for each in found for row in _csv_rows(each)]
        if rows and not self._csv_columns:
            self._csv_columns = list(dict.fromkeys(name for row in rows for name in row))
            writer.writerow(map(_cell, self._csv_columns))
        writer.writerows([_cell(row.get(name)) for name in self._csv_columns] for row in rows)
        sys.stdout.flush()


def _write(lines: Iterable[str]) -> None:
    sys.stdout.writelines(printable(line) + "\n" for line in lines)
    sys.stdout.flush()


def _record(report: Report, finding: Finding) -> dict[str, Any]:
    record = tables.labels_of(finding)
    if "column" not in record:
        record["columns"] = list(finding.titles)
    span, latest = report.options.window, getattr(finding.group.stream, "latest", None)
    if latest is not None and "start" not in record:
        if isinstance(span, timedelta):
            record["start"] = tables.iso_time(latest - span.total_seconds())
        record["end"] = tables.iso_time(latest)
    record |= finding.fields | finding.group.counts
    record["left_out"] = dict(report.left_out[finding.group.track])
    if finding.verdict.sentences:
        record["verdict"] = " ".join(finding.verdict.sentences)
    return record


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {name: _finite(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_rows(finding: Finding) -> Iterator[dict[str, Any]]:
    labels, fields, counts = tables.labels_of(finding), finding.fields, finding.group.counts
    if "correlation_matrix" in fields:
        for title, row in zip(finding.titles, fields["correlation_matrix"], strict=True):
            matrix = {f"r.{other}": r for other, r in zip(finding.titles, row, strict=True)}
            yield labels | {"column": title} | matrix | {"n": fields["n"]} | counts
        return
    if "column" not in labels:
        labels |= {"x": ", ".join(finding.titles[:-1]), "y": finding.titles[-1]}
    # The details of the check come and go, and a table cannot gain columns.
    serial = {"serial": fields["serial"]["correlated"]} if "serial" in fields else {}
    verdict = {"verdict": "; ".join(finding.verdict.brief)} if serial else {}
    yield labels | dict(_flattened(fields | serial, "")) | counts | verdict


def _flattened(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | tuple) and len(value) == 2:
        value = {"low": value[0], "high": value[1]}
    if not isinstance(value, dict):
        yield name, value
        return
    for inner, each in value.items():
        yield from _flattened(each, f"{name}.{inner}" if name else inner)


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, int | float):
        return str(value).lower()
    text = printable(str(value))
    # A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
    is_formula = re.match(r"\s*[-+=@＝＋－＠]", text) and not re.fullmatch(r"-\d+(\.\d+)?", text)
    return f"'{text}" if is_formula else text
