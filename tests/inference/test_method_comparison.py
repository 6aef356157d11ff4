"""Deming's line, and agreement in percent and as a ratio."""

import math
from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fivesums import Differences, FiveSums, InputError, Welford
from support.reference import MINI, WRIGHT


@pytest.mark.parametrize("kind", [FiveSums, Welford])
@given(st.integers(0, 2**32), st.sampled_from([-3, 0.01, 1]), st.sampled_from([0.1, 1, 4]))
def test_deming_is_the_orthogonal_fit_of_scaled_columns(kind, seed, slope, y_sd):
    rng = np.random.default_rng(seed)
    true = rng.normal(20, 9, 30)
    x, y = true + rng.normal(size=30), slope * true + rng.normal(0, y_sd, 30)
    direction = np.linalg.svd(np.c_[x - x.mean(), (y - y.mean()) / y_sd])[2][0]
    b = y_sd * direction[1] / direction[0]
    a = y.mean() - b * x.mean()
    r = np.corrcoef(x, y)[0, 1]
    variance = b * b * (1 - r * r) / (r * r * 28)
    scatter = ((y - a - b * x) ** 2).sum() / 28
    found = kind.of(x, y).deming(2, 2 * y_sd)
    assert (found.slope, found.intercept, found.bias_at(50)) == pytest.approx(
        (b, a, 50 - a - 50 * b)
    )
    assert (found.stderr**2, found.intercept_stderr**2) == pytest.approx(
        (variance, scatter / 30 + x.mean() ** 2 * variance)
    )
    assert found.slope_test().tvalue == pytest.approx((b - 1) / math.sqrt(variance))


def test_demings_intervals_cover():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(1500):
        true = rng.uniform(10, 20, 40)
        fit = FiveSums.of(true + rng.normal(size=40), 2 + true + rng.normal(size=40)).deming()
        covered.append(
            [fit.slope_test().pvalue > 0.05, fit.bias_test(15).confidence_interval().high > -2]
        )
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.975], abs=0.02)


def test_deming_at_the_edges():
    perfect = FiveSums.of([1, 2, 4], [3, 6, 12]).deming(0.1, 0.7)
    assert (perfect.slope, perfect.intercept, perfect.stderr, perfect.intercept_stderr) == (
        3,
        0,
        0,
        0,
    )
    assert FiveSums.of([1, 2, 4], [5, 5, 5]).deming().slope == 0
    for x, y in ([], []), ([1], [2]), ([1, 1, 1], [1, 2, 3]), ([0, 1, 0, -1], [1, 0, -1, 0]):
        assert math.isnan(FiveSums.of(x, y).deming().slope)
    with pytest.raises(InputError, match="x_sd"):
        FiveSums().deming(x_sd=0)


def assert_percent_agreement(x, y):
    percent = 100 * (x - y) / ((x + y) / 2)
    found = Differences.of(x, y, scale="percent").agreement()
    direct = FiveSums.of((x + y) / 2, percent)
    assert (found.bias, found.std, found.pvalue) == (
        direct.y.mean,
        direct.y.std,
        direct.y.ttest().pvalue,
    )
    assert found.trend.to_dict() == direct.fit().to_dict()
    assert found.limits() == pytest.approx(
        stats.norm.interval(0.95, percent.mean(), percent.std(ddof=1))
    )
    assert found.concordance == FiveSums.of(x, y).agreement().concordance


def test_percent():
    assert_percent_agreement(np.array(WRIGHT), np.array(MINI))


def test_giavarina(reference_data):
    table = pd.read_csv(reference_data / "sensors/giavarina_2015.csv")
    assert_percent_agreement(table["Method A"].to_numpy(), table["Method B"].to_numpy())


def test_ratios_are_reported_as_ratios():
    logs = np.log(np.array(WRIGHT) / MINI)
    found = Differences.of(WRIGHT, MINI, scale="ratio", names=("wright", "mini")).agreement()
    test = stats.ttest_1samp(logs, 0)
    assert (found.bias, found.pvalue) == pytest.approx((math.exp(logs.mean()), test.pvalue))
    assert found.confidence_interval() == pytest.approx(np.exp(test.confidence_interval()))
    assert found.limits() == pytest.approx(
        np.exp(stats.norm.interval(0.95, logs.mean(), logs.std(ddof=1)))
    )
    assert found.limit_intervals().low.low < found.limits().low < found.limit_intervals().low.high
    lower = stats.ttest_1samp(logs, -math.log(1.1), alternative="greater")
    assert found.equivalence(1.1).pvalue == pytest.approx(lower.pvalue)
    assert "wright / mini" in str(found)
    with pytest.raises(InputError, match="above 1"):
        found.equivalence(0.1)


def test_logarithms_are_within_their_bound():
    rng = np.random.default_rng(1)
    for value in (
        *rng.uniform(0.3, 3, 2000),
        *1 + rng.normal(0, 1e-9, 100),
        *10 ** rng.uniform(-299, 299, 500),
        1.0,
    ):
        found = Differences.of([value], [1], scale="ratio")._dyadics()[6]
        with localcontext(prec=60):
            exact = Decimal(value).ln()
            assert abs(Decimal(math.ldexp(*found)) - exact) <= Decimal(math.ulp(exact)) * Decimal(
                "0.55"
            )


@pytest.mark.parametrize("repeats", [1, 20])
def test_undefined_differences_are_skipped_and_extreme_ones_are_not(repeats):
    x, y = [1, 0, -2, 3, 1.5e308, 1.5e-323] * repeats, [-1, 0, -1, 0, 0.5e308, 5e-324] * repeats
    assert Differences.of(x, y, scale="percent").skipped == 2 * repeats
    assert Differences.of(x, y, scale="ratio").skipped == 4 * repeats
    assert Differences.of(x[4:6] * repeats, y[4:6] * repeats).agreement().bias == pytest.approx(100)
    assert (
        Differences.of([2**62 + 1] * repeats, [2**62 - 1] * repeats).agreement().bias == 200 / 2**62
    )
