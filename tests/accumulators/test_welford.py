"""Welford against the exact accumulator."""

import math

import numpy as np
import pytest

from fivesums import FiveSums, Welford, combine


def by_row(x, y):
    acc = Welford()
    for row in zip(x.tolist(), y.tolist(), strict=True):
        acc.update(*row)
    return acc


def by_shard(x, y):
    return combine(Welford.of(x[i::7], y[i::7]) for i in range(7))


every_way = pytest.mark.parametrize("build", [Welford.of, by_row, by_shard])


def fields(acc):
    fit, agreement = acc.fit(), acc.agreement()
    return (
        *(acc.x.mean, acc.x.std, acc.y.std, fit.slope, fit.intercept, fit.rvalue, fit.stderr),
        *(agreement.bias, agreement.std, agreement.trend.slope),
    )


@every_way
@pytest.mark.parametrize("offset", [0.0, 1e9, -1e15, 1_761_000_000_123_456_789, 2**64 - 10**4])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_any_offset(build, offset, is_sorted):
    rng = np.random.default_rng(0)
    steps = rng.integers(0, 1000, 3000)
    steps = np.sort(steps) if is_sorted else steps
    x, y = (
        np.array([offset + k for k in c.tolist()])
        for c in (steps, 2 * steps + rng.integers(0, 500, 3000))
    )
    assert fields(build(x, y)) == pytest.approx(fields(FiveSums.of(x, y)), rel=1e-12, abs=0)


@every_way
def test_instruments_that_agree_closely_keep_their_residuals(build):
    rng = np.random.default_rng(1)
    x = rng.normal(size=2000)
    y = x + 1e-9 * rng.normal(size=2000)
    ours, exact = build(x, y), FiveSums.of(x, y)
    assert ours.fit().stderr == pytest.approx(exact.fit().stderr, rel=1e-6, abs=0)
    assert ours.agreement().std == pytest.approx(exact.agreement().std, rel=1e-6, abs=0)


@every_way
@pytest.mark.parametrize("x_scale", [1e-320, 1e-170, 1e-152, 1e-141, 1, 1e80, 1e153, 1e170, 1e307])
@pytest.mark.parametrize("y_scale", [1e-170, 1e-141, 1e-100, 1, 1e80, 1e170])
def test_out_of_range_is_nan_and_never_wrong(build, x_scale, y_scale):
    rng = np.random.default_rng(2)
    x = rng.normal(1, 1, size=600)
    x, y = x * x_scale, (x * 2 + rng.normal(size=600)) * y_scale
    found, expected = fields(build(x, y)), fields(FiveSums.of(x, y))
    for value, right in zip(found, expected, strict=True):
        assert math.isnan(value) or value == pytest.approx(right, rel=1e-10, abs=1e-322)
    if x_scale in (1, 1e80) and y_scale in (1e-100, 1, 1e80):
        assert not np.isnan(found).any()


@pytest.mark.parametrize("n", [0, 1, 9])
def test_sums(n):
    x, y = np.random.default_rng(3).normal(size=(2, n))
    assert Welford.of(x, y).sums == pytest.approx(tuple(map(float, FiveSums.of(x, y).sums)))


def test_a_spread_that_underflowed_is_outgrown():
    x, y = np.array([0, 1e-200, 5, 7]), np.array([0, 1, 1e-200, 3])
    assert fields(by_row(x, y)) == pytest.approx(fields(FiveSums.of(x, y)), rel=1e-12)
