"""Results in plain words. A test that finds nothing is never worded as proof of nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from fivesums.cli.serial import Check

_ALPHA = 0.05


@dataclass
class Verdict:
    sentences: list[str] = field(default_factory=list)
    brief: list[str] = field(default_factory=list)
    """A few words for each sentence that matters, for a row of a grid."""
    remark: str = ""
    """What a grid must still say in full."""

    def say(self, brief: str, sentence: str) -> None:
        self.sentences.append(sentence)
        self.brief += filter(None, [brief])


def line(fit: Any, titles: Sequence[str], step: str, check: Check, through_origin: bool) -> Verdict:
    x, y = titles
    corrects = check.corrects and not through_origin
    verdict = _about_order(check, corrects)
    test = check.autocorrelation.slope_test() if corrects else fit.slope_test()
    if math.isnan(fit.slope):
        verdict.say("no line", f"There is no line: it takes two different values of {x}.")
    elif math.isnan(test.pvalue):
        verdict.say("untested", f"The slope cannot be tested: {_too_few(corrects)}.")
    elif test.pvalue < _ALPHA:
        way = "rises" if fit.slope > 0 else "falls"
        verdict.say(
            way, f"{y} {way} by {abs(fit.slope):.4g} for each {step} of {x} ({_evidence(test)})."
        )
    else:
        verdict.say(
            "no slope detected",
            f"No slope was detected, which does not show that there is none ({_evidence(test)}).",
        )
    return verdict


def deming(result: Any, check: Check) -> Verdict:
    verdict = _about_order(check, corrects=False)
    for name, null, bias, test in (
        ("slope", 1, "proportional", result.slope_test()),
        ("intercept", 0, "constant", result.intercept_test()),
    ):
        if math.isnan(test.pvalue):
            verdict.say("untested", f"The {name} cannot be tested: {_too_few(False)}.")
        elif test.pvalue < _ALPHA:
            verdict.say(
                f"{bias} bias",
                f"There is a {bias} bias: the {name} differs from {null} ({_evidence(test)}).",
            )
        else:
            verdict.say(
                f"no {bias} bias detected",
                f"No {bias} bias was detected: the {name} may be {null} ({_evidence(test)}).",
            )
    return verdict


def regression(result: Any, titles: Sequence[str], check: Check) -> Verdict:
    verdict = _about_order(check, corrects=False)
    share = f"{result.rsquared:.1%} of the variation in {titles[-1]}"
    if math.isnan(result.pvalue):
        verdict.say("untested", f"The fit cannot be tested: {_too_few(False)}.")
    elif result.pvalue < _ALPHA:
        verdict.say("related", f"The fit accounts for {share} ({_p(result.pvalue)}).")
    else:
        verdict.say(
            "no relation detected",
            f"The fit accounts for {share}, which chance alone could do ({_p(result.pvalue)}).",
        )
    return verdict


@dataclass(frozen=True)
class _Scale:
    """How differences are put on one scale. Tests of ratios are made on their logarithms."""

    name: str | None

    def shown(self, difference: float) -> str:
        if self.name == "ratio":
            return f"{math.exp(min(difference, 709)):.4g}"
        return f"{difference:.4g}{'%' * (self.name == 'percent')}"

    def between(self, ends: Sequence[float]) -> str:
        return " to ".join(map(self.shown, ends))

    def tested(self, reported: float) -> float:
        return (math.log(reported) if reported else -math.inf) if self.name == "ratio" else reported


def agreement(
    result: Any, titles: Sequence[str], check: Check, scale_name: str | None, margin: float | None
) -> Verdict:
    verdict, scale = _about_order(check, check.corrects), _Scale(scale_name)
    if result.n < 2:
        verdict.say("untested", "Nothing can be tested: it takes at least two pairs of readings.")
        return verdict
    corrected = check.autocorrelation.bias_test() if check.corrects else None

    def interval(level: float) -> list[float]:
        if corrected:
            return list(corrected.confidence_interval(level))
        return [scale.tested(end) for end in result.confidence_interval(level)]

    _bias(verdict, result, titles, scale, (corrected or result).pvalue, interval(0.95))
    _trend(
        verdict,
        check.autocorrelation.trend_test() if check.corrects else result.trend.slope_test(),
        titles,
        check.corrects,
    )
    limits = [scale.tested(end) for end in result.limits()]
    what = "ratios" if scale_name == "ratio" else "differences"
    spread = f"95% of single {what} are expected to lie in {scale.between(limits)}"
    if margin is None:
        verdict.say("", f"Size: {spread}. To test whether that is small enough, give --margin.")
    else:
        _margin(verdict, scale, scale.tested(margin), interval(1 - 2 * _ALPHA), limits, spread)
    return verdict


def _bias(
    verdict: Verdict,
    result: Any,
    titles: Sequence[str],
    scale: _Scale,
    p: float,
    interval: list[float],
) -> None:
    x, y = titles
    bias = scale.tested(result.bias)
    if scale.name == "ratio":
        reads = f"{x} reads {scale.shown(bias)} times {y} on average"
    else:
        way = "higher" if bias > 0 else "lower"
        reads = f"{x} reads {scale.shown(abs(bias))} {way} than {y} on average"
    evidence = f"95% interval {scale.between(interval)}, {_p(p)}"
    if result.std == 0 and bias == 0:
        verdict.say("identical", "Bias: none; the two readings are identical in every row.")
    elif math.isnan(p):
        verdict.say("bias untested", f"Bias: cannot be tested, as {_too_few(True)}; {reads}.")
    elif p < _ALPHA:
        verdict.say("bias", f"Bias: yes, {reads} ({evidence}).")
    else:
        verdict.say(
            "no bias detected",
            f"Bias: no bias was detected, which does not show that there is none; "
            f"{reads} ({evidence}).",
        )


def _trend(verdict: Verdict, test: Any, titles: Sequence[str], corrected: bool) -> None:
    if math.isnan(test.pvalue):
        verdict.say(
            "", f"Level: a trend with the level cannot be tested, as {_too_few(corrected)}."
        )
    elif test.pvalue < _ALPHA:
        way = "rises" if test.estimate > 0 else "falls"
        verdict.say(
            "depends on level",
            f"Level: the difference depends on the level; {titles[0]} {way} against {titles[1]} as "
            f"readings grow (trend {test.estimate:.4g}, {_p(test.pvalue)}), so one bias does not "
            "describe the whole range.",
        )
    else:
        verdict.say(
            "",
            f"Level: no trend of the difference with the level was detected ({_p(test.pvalue)}).",
        )


def _margin(
    verdict: Verdict,
    scale: _Scale,
    margin: float,
    interval: list[float],
    limits: list[float],
    spread: str,
) -> None:
    bounds = (
        scale.between([-margin, margin]) if scale.name == "ratio" else f"±{scale.shown(margin)}"
    )
    low, high = interval
    # The 90% interval lies inside the margin just when two one-sided tests at 5% both reject.
    evidence = "" if math.isnan(low) else f" (90% interval {scale.between(interval)})"
    if -margin < low and high < margin:
        verdict.say(
            "bias within margin",
            f"Margin: the bias is within {bounds}, so the two are equivalent on average{evidence}.",
        )
    elif low > margin or high < -margin:
        verdict.say(
            "bias outside margin",
            f"Margin: the bias is outside {bounds}, so it is not small enough{evidence}.",
        )
    else:
        verdict.say(
            "margin not shown",
            f"Margin: the bias is not shown to be within {bounds}; "
            f"these rows cannot tell{evidence}.",
        )
    if -margin <= limits[0] and limits[1] <= margin:
        verdict.say("", f"Size: {spread}, inside the margin.")
    else:
        verdict.say(
            "single readings beyond it", f"Size: {spread}, which reaches beyond the margin."
        )


def _about_order(check: Check, corrects: bool) -> Verdict:
    verdict = Verdict()
    if check.correlated:
        lag = f"(lag-1 correlation {check.residual:.2f})"
        if corrects:
            verdict.remark = (
                "Where rows are serially correlated, the verdict uses the corrected test."
            )
            verdict.say(
                "corrected",
                f"The rows are serially correlated {lag}, so the p-values and intervals above are "
                "too small. This verdict uses tests corrected for that.",
            )
        else:
            rows = f"The {check.rows:,} rows just read are" if check.gap else "The rows are"
            verdict.remark = (
                "Where rows are serially correlated, these tests find effects too readily."
            )
            verdict.say(
                "serial, uncorrected",
                f"{rows} serially correlated {lag}. These tests cannot be corrected for that, "
                "and will find effects too readily.",
            )
    if check.gap:
        rows = (
            "The other rows"
            if check.correlated
            else "The earlier rows"
            if check.rows
            else "The rows"
        )
        verdict.remark = f"{rows} could not be checked for serial correlation: {check.gap}."
        verdict.say("", verdict.remark)
    return verdict


def _too_few(corrected: bool) -> str:
    return f"the rows are too few{' for their serial correlation' * corrected}, or do not vary"


def _evidence(test: Any) -> str:
    low, high = test.confidence_interval()
    return f"95% interval {low:.4g} to {high:.4g}, {_p(test.pvalue)}"


def _p(pvalue: float) -> str:
    return "p < 0.0001" if pvalue < 1e-4 else f"p = {pvalue:.3g}"
