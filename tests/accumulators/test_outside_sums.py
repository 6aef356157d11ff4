"""Sums and moments that were computed elsewhere."""

from decimal import Decimal

import numpy as np
import pytest

from fivesums import FiveSums, InputError


def sums(x, y):
    return len(x), x.sum(), y.sum(), (x * x).sum(), (x * y).sum(), (y * y).sum()


def moments(x, y):
    dx, dy = x - x.mean(), y - y.mean()
    return len(x), x.mean(), y.mean(), dx @ dx, dx @ dy, dy @ dy


def test_exact_sums_give_the_same_bytes():
    acc = FiveSums.of(*np.random.default_rng(0).normal(size=(2, 33)))
    assert FiveSums.from_sums(acc.n, *acc.sums[2:]) == acc
    assert FiveSums.from_moments(0, None, None, None, None, None) == FiveSums()
    assert FiveSums.from_sums(0, 0, 0, 0, 0, 0, names=("a", "b")) == FiveSums(("a", "b"))


def test_moments_merge_with_rows():
    x, y = np.random.default_rng(1).normal(1e6, 1, size=(2, 100))
    merged = FiveSums.from_moments(*moments(x[:60], y[:60])) + FiveSums.of(x[60:], y[60:])
    assert merged.fit().slope == pytest.approx(FiveSums.of(x, y).fit().slope, rel=1e-8)


@pytest.mark.parametrize("n", [2, 3, 50])
def test_rounded_perfect_lines_are_accepted(n):
    for seed in range(50):
        x = np.random.default_rng(seed).normal(size=n)
        for acc in (
            FiveSums.from_sums(*sums(x, 0.3 * x + 1)),
            FiveSums.from_moments(*moments(x, 0.3 * x + 1)),
        ):
            assert 1 - 1e-9 < acc.fit().rvalue <= 1
            assert acc.fit().slope == pytest.approx(0.3, rel=1e-9)


def test_one_rounded_row():
    assert FiveSums.from_sums(*sums(np.array([0.1]), np.array([0.7]))) == FiveSums.of([0.1], [0.7])


@pytest.mark.parametrize("x", [1.7e9 + np.arange(20.0), np.full(20, 0.1), np.full(20, 0.7)])
def test_cancelled_floats_point_to_from_moments(x):
    with pytest.raises(InputError, match="from_moments"):
        FiveSums.from_sums(*sums(x, np.arange(20.0)))


def test_decimals_are_centred_before_they_are_rounded():
    x = np.array([Decimal("1700000000.1") + Decimal(k) / 10 for k in range(5)])
    y = np.array([Decimal(text) for text in ("0.3", "0.6", "0.9", "1.2", "1.5")])
    fit = FiveSums.from_sums(*sums(x, y)).fit()
    assert (fit.slope, fit.rvalue, fit.stderr) == (3, 1, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((5, 0, 0, 1.0, 1.01, 1.0), "above 1"),
        ((5, 0, 0, 10**20, 10**20 + 1, 10**20), "above 1"),
        ((5, 0, 0, -1.0, 0, 1), "negative"),
        ((2, 0, 0, 1, 0, 1), "two rows"),
        ((1, 0, 0, 1, 0, 1), "one row"),
        ((0, 1, 0, 0, 0, 0), "n is 0"),
        ((-1, 0, 0, 0, 0, 0), "whole number"),
        ((5, float("nan"), 0, 1, 0, 1), "finite"),
        ((5, "1", 0, 1, 0, 1), "text"),
        ((5, 0, 0, 2**20000, 0, 1), "too large"),
    ],
)
@pytest.mark.parametrize("build", [FiveSums.from_sums, FiveSums.from_moments])
def test_impossible_sums(build, arguments, cause):
    with pytest.raises(InputError, match=cause):
        build(*arguments)
