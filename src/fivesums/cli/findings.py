"""The result that a command reads from a group's accumulator, with its verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import fivesums
from fivesums.cli import verdicts
from fivesums.cli.choice import asked_for
from fivesums.cli.options import Options
from fivesums.cli.recipes import State
from fivesums.cli.report import Group, Report
from fivesums.cli.verdicts import Verdict
from fivesums.errors import InputError, MergeError
from fivesums.files import names


@dataclass(frozen=True)
class Finding:
    group: Group
    labels: dict[str, Any]
    titles: Sequence[str]
    """The variables, y last."""
    result: Any
    """A result of the library's; for a correlation matrix, the `CrossSums` itself."""
    fields: dict[str, Any]
    verdict: Verdict = field(default_factory=Verdict)


def findings(report: Report, groups: Sequence[Group]) -> Iterator[Finding]:
    options = report.options
    for group in groups:
        if options.command == "describe":
            yield from _descriptions(report, group)
            continue
        titles = _chosen(report, group.accumulator)
        try:
            yield {"fit": _fit, "agree": _agreement, "corr": _correlation}[options.command](
                report, group, titles
            )
        except InputError as error:
            # One group with too few rows for its regression must not hide all the others.
            if not (group.labels or options.follow) or options.command != "fit":
                raise
            verdict = Verdict([f"There is no fit: {error}."], ["no fit"])
            yield Finding(group, group.labels, titles, None, {"n": group.accumulator.n}, verdict)


def _held_names(report: Report, accumulator: State) -> Sequence[str]:
    return (
        report.names
        or accumulator.names
        or ("x", "y")[: 1 if hasattr(accumulator, "describe") else 2]
    )


def _chosen(report: Report, accumulator: State) -> list[str]:
    """The variables to report on. Only in a saved state can they be fewer than it holds."""
    held, asked = _held_names(report, accumulator), asked_for(report.options)
    if report.was_read or not any(asked):
        return list(held)
    if not report.names:
        return [given or title for given, title in zip(asked, held, strict=False)]
    picked = [each and held[names.require(each, held, "the state")] for each in asked]
    rest = [title for title in held if title not in picked]
    if None not in picked:
        return list(filter(None, picked))
    if not rest:
        raise MergeError("the state has no column left to be y")
    return [*(filter(None, picked[:-1]) if picked[0] else rest), picked[-1] or rest[-1]]


def _descriptions(report: Report, group: Group) -> Iterator[Finding]:
    accumulator = group.accumulator
    held = _held_names(report, accumulator)
    if isinstance(accumulator, fivesums.CrossSums):
        described = {title: accumulator.describe(title) for title in held}
    elif hasattr(accumulator, "describe"):
        described = {held[group.track]: accumulator.describe()}
    else:
        _require(accumulator, "x", report.options)
        described = {held[0]: accumulator.x, held[1]: accumulator.y}
    chosen = _chosen(report, accumulator) if report.names else described
    for title, result in described.items():
        if title in chosen:
            labels = {"column": title} | group.labels
            yield Finding(group, labels, [title], result, result.to_dict())


def _fit(report: Report, group: Group, titles: Sequence[str]) -> Finding:
    options, accumulator = report.options, group.accumulator
    if isinstance(accumulator, fivesums.Polynomial):
        _check_order(report, titles)
        result = accumulator.fit(intercept=not options.through_origin)
    elif len(titles) > 2 and not options.deming:
        result = accumulator.regress(
            titles[-1], on=titles[:-1], intercept=not options.through_origin
        )
    else:
        return _line(report, group, titles)
    check = report.serial.result(group.labels, accumulator.n)
    fields = result.to_dict() | {"serial": check.to_dict()}
    return Finding(
        group, group.labels, titles, result, fields, verdicts.regression(result, titles, check)
    )


def _line(report: Report, group: Group, titles: Sequence[str]) -> Finding:
    options, pair = report.options, _pair(report, group, titles, "fit")
    check = report.serial.result(group.labels, pair.n)
    is_plain = not (options.deming or options.through_origin)
    if options.deming:
        result = pair.deming(x_sd=options.x_sd or 1, y_sd=options.y_sd or 1)
        verdict = verdicts.deming(result, check)
    else:
        result = pair.fit(intercept=not options.through_origin)
        step = "second" if report.is_against_time else "unit"
        verdict = verdicts.line(result, titles, step, check, options.through_origin)
    fields = result.to_dict() | {"serial": check.to_dict(*["slope_test"] * is_plain)}
    return Finding(group, group.labels, titles, result, fields, verdict)


def _agreement(report: Report, group: Group, titles: Sequence[str]) -> Finding:
    pair, margin = _pair(report, group, titles, "agreement"), report.options.margin
    result, check = pair.agreement(), report.serial.result(group.labels, pair.n)
    fields = result.to_dict() | {"serial": check.to_dict("bias_test", "trend_test")}
    if hasattr(pair, "fit"):
        fields["fit"] = pair.fit().to_dict()
    if margin:
        fields |= {"margin": margin, "equivalence": result.equivalence(margin).to_dict()}
    verdict = verdicts.agreement(result, titles, check, getattr(pair, "scale", None), margin)
    return Finding(group, group.labels, titles, result, fields, verdict)


def _correlation(report: Report, group: Group, titles: Sequence[str]) -> Finding:
    sums = group.accumulator
    fields: dict[str, Any] = {"n": sums.n}
    if len(titles) == 2:
        result = _pair(report, group, titles, "correlation").correlation()
        fields |= result.to_dict()
    if not isinstance(sums, fivesums.CrossSums):
        _require(sums, "correlation", report.options)
        return Finding(group, group.labels, titles, result, fields)
    order = [list(sums.names).index(title) for title in titles]
    for name in ("correlation_matrix", "covariance_matrix"):
        fields[name] = getattr(sums, name)()[order][:, order].tolist()
    return Finding(group, group.labels, titles, sums, fields)


def _pair(report: Report, group: Group, titles: Sequence[str], read: str) -> State:
    accumulator = group.accumulator
    if isinstance(accumulator, fivesums.CrossSums):
        if len(titles) != 2:
            raise MergeError(
                f"choose two of the state's columns with -x and -y: {names.listed(titles)}"
            )
        return accumulator.pair(*titles)
    _require(accumulator, read, report.options)
    _check_order(report, titles)
    return accumulator


def _check_order(report: Report, titles: Sequence[str]) -> None:
    if report.names and list(titles) != list(report.names):
        raise MergeError(f"the state's x and y are {names.listed(report.names)}, in that order")


def _require(accumulator: State, read: str, options: Options) -> None:
    if not hasattr(accumulator, read):
        raise MergeError(
            f"the state holds a {type(accumulator).__name__}, which {options.command} cannot use; "
            "read it with the command that saved it"
        )
