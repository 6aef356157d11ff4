"""The same values give the same bytes, whatever holds them."""

import array
import collections
import tracemalloc
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fivesums import FiveSums, InputError, Summary, Welford

VALUES = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4]
LARGE = [2**62 + value for value in VALUES]


def by_row(values):
    acc = Summary()
    for value in values:
        acc.update(value)
    return acc


def unaligned(values):
    return np.frombuffer(b"\0" + np.array(values, "f8").tobytes(), "f8", offset=1)


def read_only(values):
    column = np.array(values)
    column.flags.writeable = False
    return column


HOLDERS = [
    list,
    tuple,
    iter,
    collections.deque,
    read_only,
    lambda v: array.array("q", v),
    lambda v: np.array(v, ">i8"),
    lambda v: np.array(v, object),
    lambda v: np.repeat(v, 3)[::3],
    lambda v: np.array(v[::-1])[::-1],
    lambda v: np.rec.fromarrays([np.zeros(len(v), "i1"), v]).f1,
    lambda v: list(np.array(v)),
    pd.Index,
    pd.Series,
    lambda v: pd.Series(v, dtype="category"),
    lambda v: pd.Series(v, dtype=pd.SparseDtype("int64")),
    pl.Series,
    lambda v: pl.Series(v, dtype=pl.Int128),
    lambda v: pl.Series(v, dtype=pl.Object),
    lambda v: pl.Series([0, *v])[1:],
    lambda v: pl.concat([pl.Series(v[:3]), pl.Series(v[3:])], rechunk=False),
    lambda v: pa.array([0, *v])[1:],
    lambda v: pa.chunked_array([v]),
    lambda v: pa.array(v).dictionary_encode(),
    lambda v: pa.chunked_array([v[:3], [], v[3:]], pa.int64()),
]


@pytest.mark.parametrize("hold", HOLDERS)
@pytest.mark.parametrize("values", [VALUES, LARGE], ids=["small", "large"])
def test_holders(hold, values):
    acc = FiveSums.of(hold(values), VALUES)
    assert (acc.n, acc.sums.x) == (len(values), sum(values))
    assert Summary.of(hold(values)) == by_row(values) == by_row(hold(values))


@pytest.mark.parametrize(
    "column",
    [
        *(
            np.array(VALUES, dtype)
            for dtype in ["f2", "f4", "f8", ">f4", "g", "i1", "i2", "i4", "u1", "u2", "u4", "u8"]
        ),
        unaligned(VALUES),
        *(
            pa.array(np.array([0, *VALUES], dtype))[1:]
            for dtype in ["f2", "f4", "f8", "i1", "i2", "i4", "u1", "u2", "u4", "u8"]
        ),
        pa.Array.from_buffers(pa.float64(), len(VALUES), [None, pa.py_buffer(unaligned(VALUES))]),
        pa.array(map(Decimal, VALUES)),
    ],
    ids=lambda column: str(getattr(column, "dtype", None) or column.type),
)
def test_types(column):
    assert Summary.of(column) == by_row(column) == by_row(VALUES)


@pytest.mark.parametrize(
    "hold",
    [
        list,
        lambda v: np.array(v, object),
        lambda v: np.ma.array([x or 0 for x in v], mask=[x is None for x in v]),
        lambda v: pd.Series(v, dtype="Int64"),
        lambda v: pd.Series(v, dtype="int64[pyarrow]"),
        lambda v: pd.Series(v, dtype="Int64").astype("category"),
        pl.Series,
        lambda v: pl.Series([None] * 11 + v)[11:],
        lambda v: pa.array([None, 1, 2, *v])[3:],
    ],
)
def test_nulls_are_skipped_and_integers_stay_whole(hold):
    values = [None if i % 3 == 1 else value for i, value in enumerate(LARGE * 40)]
    acc = FiveSums.of(hold(values), range(800))
    assert (acc.skipped, acc.sums.x) == (267, sum(filter(None, values)))
    assert by_row(hold(values)) == Summary.of(values)


def test_scalars():
    values = [
        True,
        np.True_,
        np.float32(0.1),
        np.float16(0.1),
        Decimal("0.1"),
        Fraction(1, 3),
        10**400,
        0.5,
    ]
    plain = [1, 1, float(np.float32(0.1)), float(np.float16(0.1)), 0.1, 1 / 3, 10**400, 0.5]
    assert FiveSums.of(values, values).sums.x == sum(map(Fraction, plain))
    assert by_row(values) == Summary.of(plain)
    gaps = [
        None,
        pd.NA,
        pd.NaT,
        np.ma.masked,
        np.datetime64("NaT", "s"),
        Decimal("sNaN"),
        pa.scalar(None),
    ]
    assert by_row(gaps).skipped == Summary.of(gaps).skipped == len(gaps)
    for flags in np.array([True, False]), pa.array([True, False]), pd.array([True, False]):
        assert Summary.of(flags) == Summary.of([1, 0])


MOMENT = datetime(2025, 3, 30, 1, 2, 3, 456000, tzinfo=UTC)
NAIVE = MOMENT.replace(tzinfo=None)


@pytest.mark.parametrize(
    "column",
    [
        [MOMENT],
        [NAIVE],
        [MOMENT.astimezone(timezone(timedelta(hours=5, minutes=45)))],
        *(np.array([NAIVE], f"M8[{unit}]") for unit in ("ms", "us", "ns", "2ms")),
        np.array([NAIVE], ">M8[ns]"),
        pd.Series([NAIVE]),
        pd.Series([MOMENT]).dt.tz_convert("Europe/London"),
        pl.Series([MOMENT]),
        pa.array([MOMENT]),
        [timedelta(seconds=1743296523, milliseconds=456)],
        pd.Series([timedelta(seconds=1743296523, milliseconds=456)]),
        pa.array([1743296523456], pa.duration("ms")),
    ],
)
def test_times_become_seconds(column):
    assert Summary.of(column) == by_row(column) == Summary.of([1743296523.456])


def test_dates_and_nanoseconds():
    day = date(1969, 12, 1)
    for column in (
        [day],
        np.array([day], "M8[D]"),
        np.array([day], "M8[M]"),
        pa.array([day]),
        pl.Series([day]),
    ):
        assert Summary.of(column) == Summary.of([-31 * 86400])
    ticks = np.random.default_rng(0).integers(-(2**62), 2**62, 3000)
    seconds = Summary.of([value / 10**9 for value in ticks.tolist()])
    assert Summary.of(ticks.view("M8[ns]")) == by_row(pd.Series(ticks.view("M8[ns]"))) == seconds
    assert Summary.of(np.array([1500], "m8[ps]")) == Summary.of([1.5e-9])


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("spread", [10**9, 2**50, 2**51])
def test_nearby_times_are_correctly_rounded(unit, spread):
    rng = np.random.default_rng(spread)
    per_second = np.timedelta64(1, "s") // np.timedelta64(1, unit)
    starts = [0, 2**52 - 1, 2**53, *([2**54, 17 * 10**17, 2**62] if per_second > 1000 else [])]
    for start in {*starts, *(-start for start in starts)}:
        ticks = start + np.r_[0, rng.integers(-spread, spread, 1500)]
        seconds = [value / int(per_second) for value in ticks.tolist()]
        assert FiveSums.of(ticks.view(f"M8[{unit}]"), seconds).agreement().rmse == 0
        ticks[700] = -(2**63)
        assert Summary.of(ticks.view(f"M8[{unit}]")).skipped == 1


@pytest.mark.parametrize(
    ("make", "signed"), [(pa.array, "i1"), (pa.array, "i2"), (pl.Series, "i4"), (pl.Series, "i8")]
)
def test_arrow_integers_keep_their_signs(make, signed):
    for dtype in signed, signed.replace("i", "u"):
        ends = [np.iinfo(dtype).min, np.iinfo(dtype).max]
        assert Summary.of(make(np.array(ends, dtype))) == by_row(ends)


def test_arrow_memory_is_given_back():
    before = pa.total_allocated_bytes()
    for chunks in 1, 2:
        Summary.of(pa.chunked_array([[1.0, None]] * chunks))
    Summary.of(pa.array([1.0, None]))
    assert pa.total_allocated_bytes() == before


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (["1", "2"], [1, 2], "x must be a real number, not text"),
        ([1, 2], np.array(["1", "2"]), "y must hold real numbers, not text"),
        (pd.Series(["1", "2"]), [1, 2], "text"),
        (pl.Series(["1", "2"]), [1, 2], "text"),
        (pl.Series(["1", "2"], dtype=pl.Categorical), [1, 2], "text"),
        (pa.array(["1", "2"]).dictionary_encode(), [1, 2], "text"),
        (pa.array([1, 2], pa.time32("s")), [1, 2], "not time32"),
        (pa.array([1, 2], "i1").view(pa.bool8()), [1, 2], "not extension"),
        ("12", [1, 2], "column of values"),
        (1.0, 2.0, "update takes one row"),
        ({1, 2}, [1, 2], "not set"),
        (np.array([1j, 2]), [1, 2], "complex"),
        ([np.complex64(1), 2], [1, 2], "complex"),
        (np.ones((2, 1)), [1, 2], "shape"),
        (np.array([1, 2], "m8[M]"), [1, 2], "months"),
        ([1, 2, 3], np.ones(2), "x has 3 rows and y has 2"),
        (iter([1, 2, 3]), iter([1, 2]), "y ends first"),
        (pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0]), "indexes differ"),
    ],
)
def test_refusals_name_the_cause(x, y, cause):
    with pytest.raises(InputError, match=cause):
        FiveSums.of(x, y)


def test_a_row_needs_all_its_values():
    with pytest.raises(TypeError, match=r"\(x, y\)"):
        FiveSums().update(1.0)
    with pytest.raises(TypeError, match=r"\(x\)"):
        Summary().update(1.0, 2.0)


@pytest.mark.parametrize("kind", [FiveSums, Welford])
def test_threads_never_change_a_result(kind, monkeypatch):
    x, y = np.random.default_rng(0).normal(size=(2, 1_500_000))
    many = kind.of(x, y)
    monkeypatch.setenv("FIVESUMS_THREADS", "1")
    assert kind.of(x, y) == many
    monkeypatch.setenv("FIVESUMS_THREADS", "none")
    with pytest.raises(InputError, match="FIVESUMS_THREADS"):
        kind.of(x, y)


def test_large_columns_in_unlike_chunks(tmp_path):
    x, y = np.random.default_rng(1).normal(size=(2, 900_000))
    np.save(tmp_path / "x.npy", x)
    expected = FiveSums.of(x, y)
    chunked = pa.chunked_array(np.array_split(y, 7))
    assert FiveSums.of(np.load(tmp_path / "x.npy", mmap_mode="r"), chunked) == expected
    assert (
        FiveSums.of(pl.from_arrow(pa.chunked_array(np.array_split(x, 3)), rechunk=False), chunked)
        == expected
    )
    assert FiveSums.of(pa.chunked_array(np.array_split(x, 900)), iter(y.tolist())) == expected
    weights = np.ones(900_000)
    weights[-1] = -1
    with pytest.raises(InputError, match="negative"):
        expected.update_many(x, y, weights=weights)
    assert expected.n == 900_000


def traced(work):
    tracemalloc.start()
    try:
        kept = work()
        return *tracemalloc.get_traced_memory(), kept
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("dtype", ["f8", "f4", ">f8", "f2", "i8"])
def test_a_batch_needs_bounded_memory(dtype, monkeypatch):
    monkeypatch.setenv("FIVESUMS_THREADS", "2")
    column = np.broadcast_to(np.array(3, dtype), 20_000_000)
    _, peak, acc = traced(lambda: FiveSums.of(column, column))
    assert acc.n == 20_000_000
    assert peak < 12_000_000


def test_size_at_rest():
    rows = np.random.default_rng(2).normal(size=(200, 2, 300)).tolist()

    def fill():
        kept = [FiveSums.of(x, y) for x, y in rows]
        for acc, (x, y) in zip(kept, rows, strict=True):
            for row in zip(y, x, strict=True):
                acc.update(*row)
        return kept

    held, _, kept = traced(fill)
    assert held / len(kept) <= 600
    assert max(len(acc.to_bytes()) for acc in kept) < 200
