"""Every path of the exact kernel against Fraction arithmetic, on every CPU variant."""

import ctypes
import ctypes.util
import platform
import sys
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fivesums import CrossSums, FiveSums, Polynomial, Sliding, Summary, Welford
from fivesums._kernels.dispatch import supported_variants, use_variant
from support.reference import five_sums

LARGEST = sys.float_info.max


def signs(rng, n):
    return rng.choice([-1.0, 1.0], n)


def spiked(rng, n):
    return np.where(rng.random(n) < 0.002, 1e12, 1) * rng.normal(size=n)


COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "offset": lambda rng, n: 1e9 + rng.normal(size=n),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) ** 5,
    "spikes": spiked,
    "zeros": lambda rng, n: 0.0 * signs(rng, n),
    "mostly zeros": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.01),
    "600 decades": lambda rng, n: rng.normal(size=n) * 10.0 ** rng.uniform(-300, 300, n),
    "60 decades": lambda rng, n: rng.normal(size=n) * 10.0 ** rng.uniform(-30, 30, n),
    "growing": lambda rng, n: rng.normal(size=n) * 1.01 ** np.arange(n),
    "shrinking": lambda rng, n: rng.normal(size=n) * 0.99 ** np.arange(n),
    "subnormal": lambda rng, n: rng.integers(-1000, 1000, n) * 5e-324,
    "largest": lambda rng, n: LARGEST * signs(rng, n),
    "all ones": lambda rng, n: np.full(n, 1 - 2.0**-53),
    "ties": lambda rng, n: signs(rng, n) * (0.5 + 2.0**-23 + 2.0**-46),
    "top of the vector range": lambda rng, n: rng.normal(size=n) * 2.0**487,
    "foot of the vector range": lambda rng, n: rng.normal(size=n) * 2.0**-436,
    "float32": lambda rng, n: rng.normal(size=n).astype("f4"),
    "int64": lambda rng, n: rng.integers(-(2**63), 2**63, n),
    "int64 ends": lambda rng, n: rng.choice([-(2**63), 2**63 - 1, 2**22, 2**50, -(2**50) - 1], n),
    "uint64": lambda rng, n: np.uint64(2**64 - 1) - rng.integers(0, 2**30, n).astype("u8"),
    "int16": lambda rng, n: rng.integers(-(2**15), 2**15, n).astype("i2"),
}


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("n", [1, 17, 511, 512, 513, 2603])
def test_batches(name, n):
    rng = np.random.default_rng(n)
    x = COLUMNS[name](rng, n)
    for y in COLUMNS[name](rng, n), rng.normal(size=n), COLUMNS["600 decades"](rng, n):
        assert FiveSums.of(x, y).sums == (n, *five_sums(x, y))


@pytest.mark.parametrize("name", COLUMNS)
def test_single_rows(name):
    rng = np.random.default_rng(1)
    x, y = COLUMNS[name](rng, 700), COLUMNS[name](rng, 700)
    acc = FiveSums()
    for row in zip(x.tolist(), y.tolist(), strict=True):
        acc.update(*row)
    assert acc.sums == (700, *five_sums(x, y))


@pytest.mark.parametrize("name", COLUMNS)
def test_counts_and_weights(name):
    rng = np.random.default_rng(2)
    x, y = COLUMNS[name](rng, 700), spiked(rng, 700)
    counts = rng.integers(1, 2**52, 700)
    for weights in rng.uniform(0.5, 2, 700), np.abs(x.astype(float)) + 5e-324:
        assert FiveSums.of(x, y, weights=weights).sums == (700, *five_sums(x, y, weights))
        both = [Fraction(w) * c for w, c in zip(weights.tolist(), counts.tolist(), strict=True)]
        sums = FiveSums.of(x, y, counts=counts, weights=weights).sums
        assert sums == (sum(counts.tolist()), *five_sums(x, y, both))


@pytest.mark.parametrize("name", ["normal", "600 decades", "spikes", "int64"])
@pytest.mark.parametrize("share", [0.0005, 0.3, 1])
def test_gaps(name, share):
    rng = np.random.default_rng(3)
    x, y = COLUMNS[name](rng, 5000), rng.normal(size=5000)
    lost = rng.random(5000) < share
    y[lost] = rng.choice([np.nan, np.inf, -np.inf], lost.sum())
    acc = FiveSums.of(x, y)
    assert acc.skipped == lost.sum()
    assert acc.sums == ((~lost).sum(), *five_sums(x[~lost], y[~lost]))


@given(
    st.lists(
        st.tuples(st.integers(-1100, 960), st.integers(0, 150), st.integers(1, 900)), max_size=5
    ),
    st.integers(0, 2**32),
)
def test_stretches_of_any_scale_and_spread(stretches, seed):
    rng = np.random.default_rng(seed)
    parts = [
        np.ldexp(rng.normal(size=n), top - rng.integers(0, span + 1, n))
        for top, span, n in stretches
    ]
    x = np.concatenate([[], *parts])
    assert FiveSums.of(x, x[::-1]).sums[1:] == five_sums(x, x[::-1])


def test_a_billion_rows_overflow_nothing():
    n = 2**30 + 2**25
    value = -(1 - 2.0**-53)
    column = np.broadcast_to(value, n)
    expected = Summary()
    expected.update(value, count=n)
    assert Summary.of(column) == expected


@pytest.mark.parametrize("value", [1 - 2.0**-53, LARGEST])
def test_one_long_run_overflows_neither_words_nor_buckets(value):
    n = 2**22 + 5
    column = np.broadcast_to(value, n)
    acc = FiveSums()
    acc._feed((column, column), False, False).fill_all(acc)
    assert acc.sums.xy == n * Fraction(value) ** 2


def test_sums_carry_into_new_limbs():
    acc = FiveSums.of([LARGEST, -1.0], [-LARGEST, 2.0**-63])
    expected = five_sums([LARGEST, -1.0], [-LARGEST, 2.0**-63])
    for doublings in range(1, 61):
        acc += acc
        assert acc.sums[1:] == tuple(total * 2**doublings for total in expected)


@contextmanager
def sse_flags(bits):
    """Set bits of MXCSR, as a library built with -ffast-math does when it loads."""
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    before, changed = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    libm.fegetenv(before)
    libm.fegetenv(changed)
    changed[7] |= bits
    libm.fesetenv(changed)
    try:
        yield
    finally:
        libm.fesetenv(before)


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="sets x86 flags through glibc"
)
@pytest.mark.parametrize("bits", [0x8040, 0x4000], ids=["flush to zero", "round up"])
@pytest.mark.parametrize("name", ["subnormal", "600 decades", "normal"])
def test_another_librarys_flags_change_nothing(bits, name):
    rng = np.random.default_rng(4)
    x, y = COLUMNS[name](rng, 3000), rng.normal(size=3000)
    x[::7] = 3e-320
    narrow = np.full(3000, 1e-42, "f4")
    rows = list(zip(x.tolist(), y.tolist(), strict=True))
    tiny, one = 5e-324, 1.0
    with sse_flags(bits):
        batch, singly, widened = FiveSums.of(x, y), FiveSums(), FiveSums.of(narrow, y)
        for row in rows:
            singly.update(*row)
        window = Sliding(FiveSums(), 3000)
        for time, row in enumerate(rows):
            window.update(time, *row)
        window.update(4999, *rows[0])  # takes 2,000 rows out at once
        std = batch.x.std
        flags_still_hold = tiny * one == 0 or one + tiny > one
    assert flags_still_hold
    assert batch.sums == singly.sums == (3000, *five_sums(x, y))
    assert widened.sums == (3000, *five_sums(narrow, y))
    assert window.total().sums == (1001, *five_sums(np.r_[x[2000:], x[0]], np.r_[y[2000:], y[0]]))
    assert std == batch.x.std


def test_predictions_for_a_column_are_those_of_its_values():
    rng = np.random.default_rng(6)
    x = 1e6 + rng.normal(size=1300)
    y = rng.normal(size=1300)
    table = {"x": x, "z": rng.integers(0, 2**62, 1300), "y": y}
    for fit in FiveSums.of(x, y).fit(), Polynomial.of(x, y, degree=4).fit():
        assert fit.predict(x).tolist() == [fit.predict(value) for value in x]
    plane = CrossSums.of(table).regress("y")
    rows = zip(x.tolist(), table["z"].tolist(), strict=True)
    assert plane.predict(table).tolist() == [plane.predict(row) for row in rows]
    line = FiveSums.of([0, 1], [0, 4]).fit()
    extremes = [np.inf, -np.inf, np.nan, 1e308, 1] * 4
    np.testing.assert_array_equal(line.predict(extremes), list(map(line.predict, extremes)))


def test_welford_gives_the_same_bytes_on_every_variant(variant):
    rng = np.random.default_rng(5)
    x, weights = rng.normal(size=5003), rng.random(5003)
    y = x + rng.normal(size=5003) / 100
    here = Welford.of(x, y), Welford.of(x, y, weights=weights)
    use_variant(supported_variants()[0])
    try:
        assert here == (Welford.of(x, y), Welford.of(x, y, weights=weights))
    finally:
        use_variant(variant)
