"""`rolling` against the exact windows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fivesums import FiveSums, InputError, LastRows, Sliding, rolling
from fivesums.inference.arrays import ONE_COLUMN, TWO_COLUMNS
from support.kinds import finite, gaps, ordinary
from support.reference import case_columns, cases


@pytest.mark.parametrize("case", cases("rolling"), ids=lambda case: case["id"])
def test_hard_cases(case):
    found = rolling(*case_columns(case), size=case["window"])
    for name, expected in case["expect"].items():
        np.testing.assert_allclose(found[name], list(map(float, expected)), rtol=1e-9, atol=0)


def assert_close(value, expected, scale):
    """Within 1e-9 of the field's scale."""
    if np.isfinite(expected):
        assert abs(value - expected) <= 1e-9 * max(
            abs(expected), np.nan_to_num(scale, posinf=1e308)
        )
    else:
        np.testing.assert_equal(value, expected)


def assert_row(pairs, singles, row, acc, alone):
    fit, x, y = acc.fit(), acc.x, acc.y
    steepness = y.std / x.std if x.std else 0
    scales = {"slope": steepness, "covariance": x.std * y.std, "rvalue": 1, "rsquared": 1}
    scales |= {"tvalue": 1, "pvalue": 1, "intercept": abs(y.mean) + y.std + steepness * abs(x.mean)}
    for name, values in pairs.items():
        expected = getattr(acc.correlation() if name == "covariance" else fit, name)
        assert_close(float(values[row]), expected, scales.get(name, 0))
    for name, values in singles.items():
        assert_close(
            float(values[row]), getattr(alone.x, name), alone.x.std if name == "mean" else 0
        )


values = st.sampled_from(
    [
        ordinary,
        st.one_of(ordinary, gaps),
        st.one_of(ordinary, ordinary, st.floats(), st.just(1e12)),
        st.one_of(finite, gaps),
        st.one_of(st.integers(2**62, 2**62 + 50), st.none(), st.just(0)),
        st.sampled_from([0.1, 0.1, 0.1, 7.0]),
    ]
)


@given(st.data(), values, values, st.integers(1, 12), st.sampled_from(["size", "span", "shuffled"]))
def test_every_field_at_every_row(data, x_values, y_values, length, mode):
    steps = st.sampled_from([0, 1, 1, 2, 30, *[-2] * (mode == "shuffled")])
    rows = data.draw(st.lists(st.tuples(steps, x_values, y_values), min_size=1, max_size=40))
    times, x, y = zip(*rows, strict=True)
    times = np.cumsum(times)
    how = {"size": length} if mode == "size" else {"span": length, "times": times}
    pairs = rolling(x, y, fields=list(TWO_COLUMNS), **how)
    singles = rolling(x, fields=list(ONE_COLUMN), **how)
    both, alone = ((LastRows if mode == "size" else Sliding)(FiveSums(), length) for _ in "ab")
    for row, time in enumerate(times):
        when = () if mode == "size" else (time,)
        both.update(*when, x[row], y[row])
        alone.update(*when, x[row], x[row])
        assert_row(pairs, singles, row, both.total(), alone.total())


@pytest.mark.parametrize("size", [10, 5000, 200_000])
def test_long_columns_with_offsets_spikes_and_gaps(size):
    rng = np.random.default_rng(size)
    x = 1e9 + np.cumsum(rng.normal(size=700_000))
    y = x + rng.normal(size=700_000)
    y[::100_003] = 1e12
    x[300_000:340_000] = np.nan
    pairs = rolling(x, pd.Series(y), size=size, fields=["rvalue", "slope", "n"])
    timed = rolling(x, y, span=size, times=np.arange(700_000).astype("M8[s]"), fields=pairs)
    singles = rolling(x, size=size)
    for row in [*rng.integers(0, 700_000, 100), 100_003, 100_003 + size, 339_999, 340_000, 699_999]:
        window = slice(max(0, row + 1 - size), row + 1)
        exact = FiveSums.of(x[window], y[window]), FiveSums.of(x[window], x[window])
        assert_row(pairs, singles, row, *exact)
        assert_row(timed, {}, row, *exact)


def test_no_rows():
    assert {name: len(column) for name, column in rolling([], [], size=3).items()} == {
        "rvalue": 0,
        "slope": 0,
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either size"),
        ({"span": 3}, "either size"),
        ({"size": 0}, "whole number"),
        ({"size": 2, "fields": ["slope"]}, "no field 'slope' for one column"),
        ({"span": 3, "times": [1]}, "unequal"),
        ({"span": 3, "times": [1.7e12, 1.8e12]}, "milliseconds"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        rolling([1, 2], **options)
