import enum
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fivesums import (
    Decayed,
    FiveSums,
    InputError,
    Keyed,
    MergeError,
    Serial,
    Sliding,
    Summary,
    Welford,
    WelfordSummary,
    from_bytes,
)

NOON = datetime(2024, 5, 1, 12)


def by_row(keys):
    keyed = Keyed(Serial())
    for i, key in enumerate(keys):
        keyed.update(key, i, i * i)
    return keyed


@pytest.mark.parametrize(
    ("keys", "holders"),
    [
        (
            ["b", "a", "007", "7", "a", ""],
            [np.array, pd.Series, pd.Categorical, pl.Series, pa.array],
        ),
        (
            ["b", None, "b", None],
            [pd.Series, pd.Categorical, pa.array, lambda k: pl.Series(k, dtype=pl.Categorical)],
        ),
        (
            [3, -1, 3, 0],
            [np.array, lambda k: np.array(k, "f4"), lambda k: np.array(k, ">i2"), pl.Series],
        ),
        ([2**62, -(2**63), 2**62], [np.array, pa.array, pd.Series]),
        (
            [2**64 - 1, 0, 2**64 - 1],
            [lambda k: np.array(k, "u8"), lambda k: pa.array(k, pa.uint64())],
        ),
        (
            [1, None, 1, None],
            [pd.Series, pl.Series, pd.array, lambda k: pa.array([1, np.nan, 1, None])],
        ),
        ([1, 0, 1], [lambda k: np.array(k, bool), lambda k: pa.array(np.array(k, bool))]),
        ([b"a", b"\xff", b"a"], [np.array, pa.array]),
        ([date(2024, 1, 1), None], [pa.array, pl.Series, lambda k: np.array(k, "M8[D]")]),
        ([NOON, None, NOON], [pa.array, pd.Series, lambda k: np.array(k, "M8[ns]")]),
        ([("a", 1), ("a", 2), ("a", 1)], [pd.MultiIndex.from_tuples, pd.Series]),
        ([None, None], [pa.array]),
    ],
)
def test_columns_of_keys(keys, holders):
    expected = by_row(keys)
    assert list(expected) == list(dict.fromkeys(keys))
    for hold in list, *holders:
        keyed = Keyed(Serial())
        keyed.update_many(hold(keys), range(len(keys)), np.arange(len(keys)) ** 2)
        assert keyed == expected


def test_keys_compare_as_in_a_dict_and_survive_bytes():
    class Room(enum.StrEnum):
        LAB = "lab"

    aware = NOON.replace(tzinfo=UTC)
    keys = [1, None, "lab", aware, NOON, NOON.date(), b"lab", (1, (None, "x")), 2**100, "\udc80"]
    alike = [
        True,
        np.nan,
        Room.LAB,
        aware.astimezone(timezone(timedelta(hours=2))),
        pd.Timestamp(NOON),
    ]
    keyed = from_bytes(by_row(keys + alike).to_bytes())
    assert [keyed[key].n for key in keys] == [2] * 5 + [1] * 5
    assert keyed[1.0] is keyed[np.int8(1)]
    assert keyed.to_table(Serial.fit).num_rows == 10
    for bad in 1.5, object(), ["a"]:
        with pytest.raises(InputError, match="a key must be"):
            keyed.update(bad, 1, 2)


def test_reading_never_inserts_and_values_are_live():
    keyed = Keyed(Summary())
    keyed.update("a", 1)
    live = keyed["a"]
    assert keyed.get("b") is None
    assert 1.5 not in keyed
    keyed.update("c", 1, count=0)
    keyed.update_many(["a", "d"], [2, 3], weights=[1, 0])
    live.update(4)
    assert dict(keyed) == {"a": Summary.of([1, 2, 4])}


def test_a_live_window_stays_live_through_a_long_batch():
    keyed = Keyed(Sliding(Summary(), 10))
    keyed.update(0, 0, 1.0)
    live = keyed[0]
    keyed.update_many(np.arange(100_000) % 2, np.arange(100_000), np.ones(100_000))
    assert (live.n, live.expired, keyed[1].expired) == (5, 49_996, 49_995)


def test_a_shard_delivered_twice_counts_once():
    shards, shard = Keyed(Summary()), Summary.of([1, 2], names="t")
    shards["worker"] = shards["worker"] = shard
    shard.update(9)
    assert shards.total() == Summary.of([1, 2], names="t")
    for wrong in FiveSums(), Summary("u"), 3:
        with pytest.raises(MergeError):
            shards["other"] = wrong
    assert shards.pop("worker").n == 2
    assert shards.pop("worker", None) is None


def test_expire_regroup_and_total():
    keyed = Keyed(Sliding(Summary(), 10))
    keyed.update_many([("a", 1), ("a", 2), ("b", 1), ("b", 1)], [100, 105, 50, 30], [1, 2, 4, 8])
    assert keyed.total() == Summary.of([1, 2, 4])
    assert keyed.total(now=111) == Summary.of([2])
    assert (keyed.n, keyed.late) == (3, 1)
    assert keyed.regroup(lambda key: key[0])["a"].total() == Summary.of([1, 2])
    assert {key: window.late for key, window in keyed.expire(before=100).items()} == {("b", 1): 1}
    assert list(keyed) == [("a", 1), ("a", 2)]


def test_decayed_keys_total_on_one_clock():
    keyed = Keyed(Decayed(WelfordSummary(), 10))
    keyed.update_many(["old", "new"], [0, 10], [0, 3])
    assert keyed.total().describe().mean == 2


def test_to_table():
    keyed = Keyed(FiveSums())
    assert keyed.to_table(FiveSums.fit).column_names[:4] == ["key", "n", "df", "slope"]
    keyed.update_many([("=b", 1), ("a", 2), ("a", 2)], [1, 2, 3], [4, 6, 10])
    rows = keyed.to_table(FiveSums.agreement).to_pylist()
    assert [row["key"] for row in rows] == [{"0": "=b", "1": 1}, {"0": "a", "1": 2}]
    assert rows[1]["trend"]["slope"] == -1.2
    with pytest.raises(InputError, match="result or a dict"):
        keyed.to_table(lambda acc: acc.n)


@pytest.mark.parametrize("distinct", [3, 3000, 400_000])
@pytest.mark.parametrize("kind", [Serial, Welford])
def test_large_batches_keep_each_keys_order_on_any_threads(distinct, kind, monkeypatch):
    rng = np.random.default_rng(0)
    keys = rng.integers(0, distinct, 600_000 if distinct < 10**5 else 70_000)
    x = pa.array(rng.integers(0, 2**60, len(keys)), mask=rng.random(len(keys)) < 0.01)
    y = rng.normal(size=len(keys)).astype("f4")
    many, one = Keyed(kind()), Keyed(kind())
    many.update_many(keys, x, y)
    monkeypatch.setenv("FIVESUMS_THREADS", "1")
    one.update_many(keys, x, y)
    assert many == one
    assert many.n + many.skipped == len(keys)
    for key in keys[:20]:
        expected = kind.of(x.filter(keys == key), y[keys == key])
        assert many[key].y.mean == pytest.approx(expected.y.mean, rel=1e-10, nan_ok=True)
        assert kind is Welford or many[key] == expected


def test_many_windows_outlive_the_keyed_that_held_them():
    devices = Keyed(Sliding(Summary(), 60))
    devices.update_many(np.arange(10_000), np.zeros(10_000), np.ones(10_000))
    windows = devices.copy().values()
    assert devices.n == sum(window.n for window in windows) == 10_000


@pytest.mark.parametrize("hold", [np.asarray, lambda keys: pa.array(keys.astype(str))])
def test_a_long_batch_of_few_keys_keeps_their_order(hold):
    rng = np.random.default_rng(9)
    keys, (x, y) = rng.integers(0, 3, 4_500_000), rng.normal(size=(2, 4_500_000))
    devices = Keyed(Serial())
    devices.update_many(hold(keys), x, y)
    assert [devices[key] for key in sorted(devices)] == [
        Serial.of(x[keys == key], y[keys == key]) for key in range(3)
    ]
