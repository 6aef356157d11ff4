"""The peak-flow meters and the lecture examples, from both families, whole and from shards."""

from fractions import Fraction

import pytest

from fivesums import FiveSums, Welford, combine
from support.reference import MINI, WRIGHT


@pytest.fixture(params=[(kind, step) for kind in (FiveSums, Welford) for step in (99, 1, 3)])
def build(request):
    kind, step = request.param
    return lambda x, y: combine(
        kind.of(x[i : i + step], y[i : i + step]) for i in range(0, len(x), step)
    )


def assert_printed(value, text):
    assert f"{value:.{len(text.partition('.')[2])}f}" == text


def test_peak_flow_meters(build):
    meters = build(WRIGHT, MINI)
    agreement, fit = meters.agreement(), meters.fit()
    trend = agreement.trend
    assert (agreement.df, trend.df) == (16, 15)
    for value, text in [
        (agreement.bias, "-2.11765"),
        (agreement.std, "38.76513"),
        (agreement.tvalue, "-0.22524"),
        (agreement.pvalue, "0.82465"),
        (agreement.confidence_interval().low, "-22.0488"),
        (agreement.confidence_interval().high, "17.8135"),
        (agreement.critical_value(), "2.11991"),
        (trend.slope, "0.02868744515"),
        (trend.intercept, "-15.0674973"),
        (trend.rvalue, "0.08367972168"),
        (trend.tvalue, "0.32523"),
        (trend.pvalue, "0.74949853"),
        (fit.slope, "0.917347866"),
        (fit.intercept, "39.3402787"),
        (fit.rvalue, "0.943279447"),
    ]:
        assert_printed(value, text)


def test_the_lectures_sums():
    pairs = list(zip(WRIGHT, MINI, strict=True))
    trend = FiveSums.of([Fraction(a + b, 2) for a, b in pairs], [a - b for a, b in pairs])
    assert trend.sums == (17, 17, 7674, -36, 3668712, -10382, 24120)
    assert FiveSums.from_sums(17, 7674, -36, 3668712, -10382, 24120) == trend
    assert trend.fit().to_dict() == FiveSums.of(WRIGHT, MINI).agreement().trend.to_dict()


def test_covariances(build):
    assert_printed(
        build([0, 2, 3, 4, 6], [3, 2, 4, 0, 6]).correlation().population_covariance, "1.4000"
    )
    for x, covariance in ([101, 81, 61, 51, 41, 21, 1], "1166.67"), ([*range(54, 47, -1)], "4.67"):
        correlation = build(x, [value - 1 for value in x]).correlation()
        assert_printed(correlation.covariance, covariance)
        assert correlation.rvalue == 1
