import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from statsmodels.stats.stattools import durbin_watson

from fivesums import FiveSums, Serial
from support.reference import digits, nist


def persistent(rng, correlation, shape):
    return lfilter([1], [1, -correlation], rng.normal(size=shape))


def lag_one(values):
    return values[1:] @ values[:-1] / (values @ values)


@given(st.integers(0, 2**32), st.sampled_from([5, 40, 1300]), st.booleans())
def test_against_statsmodels(seed, n, is_weighted):
    rng = np.random.default_rng(seed)
    x, y = 3 + persistent(rng, 0.6, (2, n))
    weights = rng.uniform(0.5, 2, n) if is_weighted else None
    residuals = sm.WLS(y, sm.add_constant(x), 1 if weights is None else weights).fit().resid
    serial = Serial.of(x, y, weights=weights)
    found = serial.autocorrelation()
    expected = (
        lag_one(x - x.mean()),
        lag_one(y - y.mean()),
        lag_one(residuals),
        durbin_watson(residuals),
    )
    assert (found.x, found.y, found.residual, found.durbin_watson) == pytest.approx(
        expected, abs=1e-10
    )
    assert serial.sums == FiveSums.of(x, y, weights=weights).sums


@pytest.mark.parametrize("decades", [0, 20, 300])
def test_every_path_keeps_the_order(decades):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 5000)) * 10.0 ** rng.uniform(-decades, decades, (2, 5000))
    x[[0, 511, 512, 4999]] = np.nan
    singly = Serial()
    for row in zip(x.tolist(), y.tolist(), strict=True):
        singly.update(*row)
    assert singly == Serial.of(x, y) == Serial.of(x[:777], y[:777]) + Serial.of(x[777:], y[777:])
    assert singly != Serial.of(x[777:], y[777:]) + Serial.of(x[:777], y[:777])


@pytest.mark.parametrize("name", ["PiDigits", "Lottery", "Lew", "NumAcc1"])
def test_nist(reference_data, name):
    entry, (column,) = nist(reference_data, name)
    assert (
        digits(Serial.of(column, column).autocorrelation().x, entry["certified"]["autocorrelation"])
        > 14
    )


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
@pytest.mark.parametrize("against_time", [True, False])
def test_corrected_tests_reject_three_to_eight_percent(correlation, against_time):
    rng = np.random.default_rng(1)
    rejected = []
    for _ in range(1500):
        other, noise = persistent(rng, correlation, (2, 600))
        x = np.arange(600.0) if against_time else other
        slope = Serial.of(x, noise).autocorrelation().slope_test()
        bias = Serial.of(30 * x, 30 * x + noise).autocorrelation().bias_test()
        rejected.append([slope.pvalue < 0.05, bias.pvalue < 0.05])
    for rate in np.mean(rejected, axis=0):
        assert 0.03 <= rate <= 0.08


def test_sorting_independent_rows_does_not_look_serial():
    rng = np.random.default_rng(2)
    x = np.sort(rng.normal(size=2000))
    serial = Serial.of(x, 2 * x + rng.normal(size=2000))
    found = serial.autocorrelation()
    assert found.effective_n == pytest.approx(2000, rel=0.15)
    assert found.bias_test().tvalue == pytest.approx(serial.agreement().tvalue, rel=0.1)
    assert found.trend_test().tvalue == pytest.approx(serial.agreement().trend.tvalue, rel=0.1)
    assert found.equivalence(0.2).stderr == found.bias_test().stderr


def test_undefined_and_perfect():
    for rows in 0, 1, 2:
        found = Serial.of(range(rows), range(rows)).autocorrelation()
        assert math.isnan(found.residual)
        assert math.isnan(found.slope_test().pvalue)
    assert Serial.of(range(9), range(9)).autocorrelation().slope_test().pvalue == 0
    wave = np.sin(np.arange(60) / 10)
    assert math.isnan(Serial.of(range(60), wave).autocorrelation().slope_test().pvalue)
