"""Wrong, late and oddly written times."""

import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fivesums import (
    Decayed,
    InputError,
    Keyed,
    Sliding,
    Summary,
    Tumbling,
    WelfordSummary,
    from_bytes,
)

REPLAY = 1_600_000_000
HOUR, YEAR = 3600, 365 * 86400
FORGETFUL = {
    "Sliding": lambda: Sliding(Summary(), 60),
    "Tumbling": lambda: Tumbling(Summary(), 10, keep=6),
    "Decayed": lambda: Decayed(WelfordSummary(), 60),
}
ALL = FORGETFUL | {"Tumbling, keeping all": lambda: Tumbling(Summary(), 10)}
forgetful = pytest.mark.parametrize("new", FORGETFUL.values(), ids=FORGETFUL)
every_window = pytest.mark.parametrize("new", ALL.values(), ids=ALL)


def by_row(window, times):
    for stamp in times:
        window.update(stamp, stamp % 97)
    return window


def by_batch(window, times):
    window.update_many(times, [stamp % 97 for stamp in times])
    return window


def through_bytes(window, times):
    for stamp in times:
        window = from_bytes(by_row(window, [stamp]).to_bytes())
    return window


def assert_same_rows(found, expected):
    assert (found.n, found.late, found.latest) == (expected.n, expected.late, expected.latest)
    assert found.total().describe().mean == pytest.approx(
        expected.total().describe().mean, rel=1e-13
    )


@forgetful
@pytest.mark.parametrize("feed", [by_row, by_batch, through_bytes])
@pytest.mark.parametrize("start", [REPLAY, int(time.time())], ids=["replay", "live"])
@pytest.mark.parametrize("ahead", [3 * HOUR, 2 * YEAR, 400 * YEAR])
@pytest.mark.parametrize("place", [0, 1, 2, 90])
@pytest.mark.parametrize("step", [1, 1000], ids=["dense", "sparse"])
def test_one_wrong_time_changes_nothing(new, feed, start, ahead, place, step):
    true = [start + step * (i - 100) for i in range(100)]
    found = feed(new(), [*true[:place], start + ahead, *true[place:]])
    assert found.early == 1
    assert_same_rows(found, by_row(new(), true))


@forgetful
@pytest.mark.parametrize(
    "wrong",
    [
        {50: [HOUR, HOUR]},
        {50: [HOUR], 51: [YEAR]},
        {50: [YEAR], 51: [HOUR]},
        {20: [HOUR], 70: [HOUR]},
    ],
    ids=["sent twice", "rising", "falling", "apart"],
)
def test_a_few_wrong_times(new, wrong):
    times = [REPLAY + t for i in range(100) for t in (*wrong.get(i, ()), i)]
    found = by_row(new(), times)
    assert found.early == 2
    assert_same_rows(found, by_row(new(), range(REPLAY, REPLAY + 100)))


def test_a_real_gap_is_believed_at_once():
    window = by_row(Sliding(Summary(), 60), [0, 1, 2, HOUR])
    assert (window.n, window.expired) == (1, 3)
    by_row(window, [3, HOUR + 1, 4, 5, 6, 7])
    assert (window.n, window.late, window.early) == (2, 5, 0)


@pytest.mark.parametrize("step", [1, 100])
def test_newest_first_keeps_the_newest(step):
    window = by_batch(Sliding(Summary(), 60), list(range(200 * step, 0, -step)))
    assert (window.latest, window.early, window.n + window.late) == (200 * step, 0, 200)


@forgetful
def test_a_doubt_survives_a_merge(new):
    merged = by_row(new(), range(20)) + by_row(new(), [20, 21, YEAR])
    by_row(merged, range(22, 30))
    assert merged.early == 1
    assert_same_rows(merged, by_row(new(), range(30)))


@pytest.mark.parametrize("name", ["Sliding", "Tumbling", "Tumbling, keeping all"])
@given(
    st.lists(
        st.tuples(st.sampled_from([1, 5, -3, 70, -70, HOUR, -HOUR, 50 * YEAR]), st.integers(1, 20))
    )
)
def test_any_times_are_all_accounted_for_by_row_and_by_batch(name, runs):
    clock, times = REPLAY, []
    for step, length in runs:
        times += [clock + step + i / 4 for i in range(length)]
        clock += step if step < YEAR else 0
    window = by_row(ALL[name](), times)
    assert window == by_batch(ALL[name](), times) == from_bytes(window.to_bytes())
    assert window.total().n + window.expired + window.late + window.early == len(times)
    assert window.expired >= 0


@every_window
@pytest.mark.parametrize("feed", [by_row, by_batch])
def test_rows_beyond_this_machines_clock_move_nothing(new, feed):
    now = int(time.time())
    window = feed(new(), [now, *range(now + 25 * HOUR, now + 25 * HOUR + 30)])
    assert (window.n, window.early, window.latest) == (1, 30, now)


def test_max_ahead():
    future = time.time() + 5 * YEAR
    assert by_row(Sliding(Summary(), 60, max_ahead=None), [future]).n == 1
    assert by_row(Sliding(Summary(), 60, max_ahead=5), [time.time() + 60]).early == 1


@every_window
def test_dates_out_of_range_and_missing_times(new):
    times = [datetime(2020, 1, 1), datetime.max, datetime.min, None]
    singly = new()
    for stamp in times:
        singly.update(stamp, 1)
    for column in times, np.array(times, "M8[us]"), pa.array(times):
        window = new()
        window.update_many(column, [1] * 4)
        assert window == singly
    assert (singly.n, singly.early, singly.late, singly.skipped) == (1, 1, 1, 1)


@every_window
@pytest.mark.parametrize(
    ("power", "unit"), [(3, "milliseconds"), (6, "microseconds"), (9, "nanoseconds")]
)
def test_other_units_are_named(new, power, unit):
    window, stamp = new(), REPLAY * 10**power
    for call in (
        lambda: window.update(stamp, 1),
        lambda: window.update(float(stamp), 1),
        lambda: window.update_many([REPLAY, stamp], [1, 2]),
        lambda: window.update_many(np.array([REPLAY, stamp]), [1, 2]),
        lambda: window.total(now=stamp),
        lambda: Keyed(window).update("a", stamp, 1),
    ):
        with pytest.raises(InputError, match=unit):
            call()
    assert window == new()


def test_zones_and_daylight_saving_never_move_a_row():
    moments = [
        datetime(2024, 10, 26, 22, tzinfo=UTC) + timedelta(minutes=20 * i) for i in range(18)
    ]
    local = [moment.astimezone(ZoneInfo("Europe/London")) for moment in moments]
    expected = Tumbling(Summary(), timedelta(hours=1))
    expected.update_many([moment.timestamp() for moment in moments], range(18))
    assert [acc.n for acc in expected.values()] == [3] * 6
    naive = [moment.replace(tzinfo=None) for moment in moments]
    series = pd.Series(moments).dt.tz_convert("Europe/London")
    for column in (
        local,
        naive,
        np.array(naive, "M8[m]"),
        series,
        pl.from_pandas(series),
        pa.array(series),
    ):
        batch, singly = Tumbling(Summary(), HOUR), Tumbling(Summary(), np.timedelta64(1, "h"))
        batch.update_many(column, range(18))
        for i, stamp in enumerate(column):
            singly.update(stamp, i)
        assert batch == singly == expected


def test_nanoseconds_are_kept():
    window = Sliding(Summary(), np.timedelta64(2, "ns"))
    window.update_many(np.array([REPLAY * 10**9 + i for i in range(3)], "M8[ns]"), [1, 2, 4])
    assert from_bytes(window.to_bytes()).total().describe().sum == 6


@forgetful
@given(
    st.lists(st.lists(st.sampled_from([0, 1, 2, 50, 900, 901, HOUR, YEAR]), max_size=6), max_size=6)
)
def test_merges_of_jumping_clocks_keep_every_row_and_load_again(new, shards):
    merged = new()
    for times in shards:
        merged += by_row(new(), times)
        by_row(merged, times[:1])
        assert from_bytes(merged.to_bytes()) == merged
    given_rows = sum(len(times) + len(times[:1]) for times in shards)
    assert merged.total().n + merged.expired + merged.late + merged.early == given_rows


def test_shuffled_rows_seldom_look_like_a_wrong_clock():
    """Only seldom, since a shuffle can by chance give a lone jump and then rows that carry on."""
    rng = np.random.default_rng(0)
    windows = [by_batch(Sliding(Summary(), 60), rng.permutation(1000).tolist()) for _ in range(500)]
    assert sum(window.n != 60 for window in windows) < 5
