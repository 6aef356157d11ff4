"""Tests and intervals against scipy and statsmodels, for both families."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.weightstats import ttost_paired

from fivesums import FiveSums, Welford

pytestmark = pytest.mark.parametrize("kind", [FiveSums, Welford])
alternatives = st.sampled_from(["two-sided", "less", "greater"])
levels = st.sampled_from([0.5, 0.9, 0.95, 0.999])
quick = settings(max_examples=20)


@st.composite
def samples(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    x = rng.normal(3, 2, draw(st.integers(5, 700)))
    return (
        x,
        draw(st.sampled_from([-2, 0, 0.3, 1])) * x + rng.normal(size=len(x)),
        rng.uniform(0.2, 3, len(x)),
    )


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-13)


def assert_same_test(ours, theirs, level):
    assert (ours.tvalue, ours.df, ours.pvalue) == close(
        (theirs.statistic, theirs.df, theirs.pvalue)
    )
    assert ours.confidence_interval(level) == close(tuple(theirs.confidence_interval(level)))


@quick
@given(samples(), alternatives, levels)
def test_means(kind, sample, alternative, level):
    x, y, _ = sample
    acc = kind.of(x, y)
    theirs = stats.ttest_1samp(x, 2.5, alternative=alternative)
    assert_same_test(acc.x.ttest(2.5, alternative), theirs, level)
    theirs = stats.ttest_ind(x, y[1:], equal_var=False, alternative=alternative)
    assert_same_test(acc.x.compare(kind.of(x[1:], y[1:]).y, alternative), theirs, level)
    assert acc.x.zscore(x) == close(stats.zscore(x, ddof=1))


@quick
@given(samples(), levels)
def test_correlation(kind, sample, level):
    x, y, _ = sample
    ours, theirs = kind.of(x, y).correlation(), stats.pearsonr(x, y)
    assert (ours.rvalue, ours.pvalue) == close(tuple(theirs))
    assert ours.confidence_interval(level) == close(tuple(theirs.confidence_interval(level)))
    assert ours.critical_value(1 - level) == close(stats.t.isf((1 - level) / 2, len(x) - 2))


@quick
@given(samples(), st.booleans(), levels)
def test_weighted_fit(kind, sample, intercept, level):
    x, y, weights = sample
    design = sm.add_constant if intercept else lambda values: values[:, None]
    theirs = sm.WLS(y, design(x), weights).fit()
    ours = kind.of(x, y, weights=weights).fit(intercept=intercept)
    assert (ours.slope, ours.stderr, ours.df) == close(
        (theirs.params[-1], theirs.bse[-1], theirs.df_resid)
    )
    assert (ours.rsquared, ours.fvalue, ours.pvalue) == close(
        (theirs.rsquared, theirs.fvalue, theirs.pvalues[-1])
    )
    assert (ours.ss_model, ours.ss_residual, ours.residual_std**2) == close(
        (theirs.ess, theirs.ssr, theirs.scale)
    )
    assert ours.slope_test().confidence_interval(level) == close(
        tuple(theirs.conf_int(1 - level)[-1])
    )
    if intercept:
        assert ours.intercept_test(1).pvalue == close(float(theirs.t_test("const = 1").pvalue))
    new = np.array([-4.0, 3.0, 10.0])
    predicted = theirs.get_prediction(design(new), weights=np.full(3, 2.0))
    means, readings = (predicted.conf_int(obs, 1 - level) for obs in (False, True))
    assert ours.predict(new) == close(predicted.predicted_mean)
    assert ours.invert(ours.predict(new)) == close(new)
    assert np.transpose(ours.mean_interval(new, level)) == close(means)
    assert np.transpose(ours.prediction_interval(new, 2, level)) == close(readings)
    assert ours.mean_interval(10, level) == close(tuple(means[2]))
    assert ours.prediction_interval(10, 2, level) == close(tuple(readings[2]))


@quick
@given(samples())
def test_comparing_slopes(kind, sample):
    x, y, z = sample
    first, second = stats.linregress(x, y), stats.linregress(x[1:], z[1:])
    variances = np.array([first.stderr, second.stderr]) ** 2
    test = kind.of(x, y).fit().compare(kind.of(x[1:], z[1:]).fit())
    assert test.tvalue == close((first.slope - second.slope) / math.sqrt(variances.sum()))
    assert test.df == close(variances.sum() ** 2 / (variances**2 / [len(x) - 2, len(x) - 3]).sum())


@quick
@given(samples(), levels, st.sampled_from([0.1, 3, 12]))
def test_agreement(kind, sample, level, margin):
    x, y, _ = sample
    n, differences = len(x), x - y
    ours = kind.of(x, y).agreement()
    assert_same_test(ours, stats.ttest_rel(x, y), level)
    trend = stats.linregress((x + y) / 2, differences)
    assert (ours.trend.slope, ours.trend.pvalue) == close((trend.slope, trend.pvalue))
    std, z = differences.std(ddof=1), stats.norm.isf((1 - level) / 2)
    limits = differences.mean() + np.array([-z, z]) * std
    assert ours.limits(level) == close(tuple(limits))
    margins = (
        np.array([-1, 1]) * stats.t.isf(0.025, n - 1) * std * math.sqrt(1 / n + z * z / (2 * n - 2))
    )
    assert np.array(ours.limit_intervals(level)) == close(limits[:, None] + margins)
    pvalue, lower, upper = ttost_paired(x, y, -margin, margin)
    test = ours.equivalence(margin)
    assert (test.pvalue, test.lower.pvalue, test.upper.pvalue) == close(
        (pvalue, lower[1], upper[1])
    )
