"""What each window does that the others do not."""

import math
import tracemalloc
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

import fivesums as fs
from fivesums import Decayed, FiveSums, Keyed, LastRows, Sliding, Summary, Tumbling, Welford
from support.kinds import each
from support.reference import case_columns, cases, same


@pytest.mark.parametrize("case", cases("rolling"), ids=lambda case: case["id"])
def test_hard_cases_are_exact(case):
    window = LastRows(FiveSums(), case["window"])
    for i, row in enumerate(zip(*case_columns(case), strict=True)):
        window.update(*row)
        for name, expected in case["expect"].items():
            assert same(getattr(window.total().fit(), name), float(expected[i]))


@pytest.mark.parametrize("shuffle", [0, 300])
def test_no_drift_after_many_rows_and_spikes(shuffle):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 200_000)) * np.where(rng.random(200_000) < 0.001, 1e150, 1)
    times = np.arange(200_000) - rng.integers(0, shuffle + 1, 200_000)
    last, sliding = LastRows(FiveSums(), 1000), Sliding(FiveSums(), 1000)
    last.update_many(x, y)
    sliding.update_many(times, x, y)
    inside = times > times.max() - 1000
    assert last.total() == FiveSums.of(x[-1000:], y[-1000:])
    assert sliding.total() == FiveSums.of(x[inside], y[inside])


@each()
def test_every_accumulator_works_inside_the_streams_that_it_can(kind):
    rows = [tuple(row) for row in np.random.default_rng(1).normal(3, 2, (60, 3)).tolist()]
    columns = kind.columns(rows)
    tumbling, keyed = Tumbling(kind.new(), 20), Keyed(kind.new())
    tumbling.update_many(range(60), *columns)
    keyed.update_many([0, 1] * 30, *columns)
    keyed.update(2, *kind.arguments(rows[0]))
    kind.assert_same(fs.from_bytes(tumbling.to_bytes())[20], kind.of(rows[20:40]))
    kind.assert_same(tumbling.total(), kind.of(rows))
    kind.assert_same(fs.from_bytes(keyed.to_bytes())[1], kind.of(rows[1::2]))
    kind.assert_same(keyed[2], kind.of(rows[:1]))
    if kind.reverts:
        last, sliding = LastRows(kind.new(), 25), Sliding(kind.new(), 25)
        last.update_many(*columns)
        for time, row in enumerate(rows):
            sliding.update(time, *kind.arguments(row))
        assert last.total() == fs.from_bytes(sliding.to_bytes()).total() == kind.of(rows[-25:])


@pytest.mark.parametrize(
    ("build", "advice"),
    [
        (lambda: Sliding(Welford(), 10), r"Sliding\(FiveSums\(\)"),
        (lambda: LastRows(fs.WelfordSummary(), 10), r"LastRows\(Summary\(\)"),
        (lambda: LastRows(fs.Serial(), 10), "Tumbling"),
        (lambda: Decayed(FiveSums(), 10), r"Decayed\(Welford\(\)"),
        (lambda: LastRows(Summary(), 3) + LastRows(Summary(), 3), "use Sliding"),
        (lambda: Keyed(LastRows(Summary(), 3)).regroup(str), "use Sliding"),
        (lambda: Sliding(Keyed(Summary()), 10), "Keyed, around one window"),
        (lambda: Keyed(Keyed(Summary())), "Keyed, around one window"),
        (lambda: Sliding(FiveSums, 10), "pass an empty one"),
        (lambda: Sliding(Summary.of([1]), 10), "empty accumulator"),
        (lambda: Sliding(Summary(), 0), "span"),
        (lambda: Sliding(Summary(), "10m"), "seconds or a timedelta"),
        (lambda: Sliding(Summary(), math.nan), "span"),
        (lambda: LastRows(Summary(), 2.5), "whole number"),
        (lambda: Tumbling(Summary(), 1, keep=0), "keep"),
        (lambda: Sliding(Summary(), 10) + Sliding(Summary(), 11), "span=11"),
        (lambda: Sliding(Summary("a"), 10) + Sliding(Summary("b"), 10), "named"),
        (lambda: Sliding(Summary(), 10) + Summary(), "with Summary"),
        (lambda: Keyed(Summary()).expire(5), "no clock"),
        (lambda: fs.paired_means(Tumbling(Summary(), 1), Tumbling(Summary(), 2)), "same every"),
        (lambda: fs.paired_means(Tumbling(FiveSums(), 1), Summary()), r"Tumbling\(Summary"),
    ],
)
def test_what_cannot_work_is_refused_with_what_can(build, advice):
    with pytest.raises(fs.FiveSumsError, match=advice):
        build()


@pytest.mark.parametrize("rows", [50, 700_000])
@pytest.mark.parametrize("is_keyed", [False, True])
@pytest.mark.parametrize(
    "window", [Sliding(Summary(), 9), Tumbling(Summary(), 9), Decayed(fs.WelfordSummary(), 9)]
)
def test_a_refused_batch_changes_nothing(rows, is_keyed, window):
    stream, keys = (Keyed(window), [np.arange(rows) % 3]) if is_keyed else (window.copy(), [])
    stream.update(*[0] * is_keyed, 0, 1.0)
    before = stream.to_bytes()
    weights = np.ones(rows)
    weights[-1] = -1
    with pytest.raises(fs.InputError, match="negative"):
        stream.update_many(*keys, np.arange(rows), np.ones(rows), weights=weights)
    assert stream.to_bytes() == before


def test_a_merge_adopts_names():
    named = Sliding(Summary("t"), 10)
    merged = Sliding(Summary(), 10) + named
    assert merged == named
    assert merged.total().names == ("t",)


def test_tumbling_hands_over_closed_windows():
    hours = Tumbling(Summary(), 3600, offset=-1800)
    hours.update_many([-1, 1799, 1800, 5400], [1, 2, 3, 4])
    assert list(hours) == [-1800, 1800, 5400]
    assert hours[datetime(1970, 1, 1, 0, 30, tzinfo=UTC)] == Summary.of([3])
    assert 1801 not in hours
    assert "noon" not in hours
    assert hours.pop_closed(5400) == {-1800: Summary.of([1, 2]), 1800: Summary.of([3])}
    hours = fs.from_bytes(hours.to_bytes())
    hours.update(5399, 5)
    hours.update_many([0, 5401], [6, 7])
    assert (dict(hours), hours.late, hours.expired) == ({5400: Summary.of([4, 7])}, 2, 3)


def test_tumbling_starts_at_fractions_of_a_second():
    window = Tumbling(Summary(), 0.1)
    window.update_many(1_700_000_000.05 + np.arange(30) / 10, range(30))
    assert [window[start].describe().sum for start in window] == list(range(30))


def test_tumbling_takes_a_large_batch_in_any_order():
    rng = np.random.default_rng(2)
    times, values = np.sort(rng.uniform(0, 1e6, 600_000)), rng.normal(size=600_000)
    order = rng.permutation(600_000)
    ordered, shuffled, kept = (Tumbling(Summary(), 500, keep=keep) for keep in (None, None, 9999))
    ordered.update_many(times, values)
    kept.update_many(times, values)
    shuffled.update_many(times[order], values[order])
    assert ordered == shuffled
    assert dict(kept) == dict(ordered)
    assert ordered[1000] == Summary.of(values[(times >= 1000) & (times < 1500)])


def test_paired_means_need_enough_readings_on_both_sides():
    a, b = Tumbling(Summary("cheap"), 10), Tumbling(Summary("reference"), 10)
    a.update_many([0, 1, 10, 11, 20, 30], [1, 3, 5, 7, 9, None])
    b.update_many([5, 6, 15, 25, 26, 35], [2, 4, 6, 8, 10, 1])
    names = "cheap", "reference"
    assert fs.paired_means(a, b) == FiveSums.of([2, 6, 9], [3, 6, 9], names=names)
    assert fs.paired_means(a, b, min_count=2) == FiveSums.of([2], [3], names=names)


def test_decay_matches_pandas():
    rng = np.random.default_rng(3)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.cumsum(rng.integers(1, 90, 3000)), "s")
    values = pd.Series(1e9 + rng.normal(size=3000)).mask(rng.random(3000) < 0.05) - 1e9
    window = Decayed(fs.WelfordSummary(), pd.Timedelta("10min"))
    means = []
    for row in zip(times, values, strict=True):
        window.update(*row)
        means.append(window.total().describe().mean)
    expected = values.ewm(halflife="10min", times=times).mean()
    np.testing.assert_allclose(means, expected, rtol=0, atol=1e-12)
    even = Decayed(Welford(), 7)
    x, y = pd.Series(rng.normal(size=900)), pd.Series(rng.normal(size=900))
    even.update_many(range(900), x, y)
    assert even.total().x.variance == pytest.approx(x.ewm(halflife=7).var().iloc[-1], rel=1e-12)
    assert even.total().fit().rvalue == pytest.approx(x.ewm(halflife=7).corr(y).iloc[-1], rel=1e-11)


def test_decay_runs_for_years_and_forgets_a_spike():
    times = 1e9 + np.arange(0, 3e8, 1000)
    y = np.random.default_rng(4).normal(size=len(times))
    y[5] = 1e100
    whole, recent = Decayed(Welford(), 5000), Decayed(Welford(), 5000)
    whole.update_many(times, times, y)
    recent.update_many(times[-400:], times[-400:], y[-400:])
    found, expected = whole.total().fit(), recent.total().fit()
    assert (found.slope, found.stderr) == pytest.approx(
        (expected.slope, expected.stderr), rel=1e-10, abs=0
    )


def test_decay_after_a_long_gap_and_on_a_stuck_sensor():
    window = Decayed(fs.WelfordSummary(), 1)
    window.update_many([0, 1, 2, 100], [1, 2, 3, 50])
    assert window.total().describe().mean == 50
    assert math.isnan(window.total().describe().variance)
    for time in range(101, 2500):
        window.update(time, 0.0)
    assert window.total().describe().variance == 0


@pytest.mark.parametrize("half_life", [5, 30, 1000])
@pytest.mark.parametrize("against_time", [True, False])
def test_decayed_tests_reject_about_five_percent(half_life, against_time):
    rng = np.random.default_rng(5)
    times, slopes, biases = np.arange(300.0), [], []
    for _ in range(2000):
        window = Decayed(Welford(), half_life)
        window.update_many(
            times, times if against_time else rng.normal(size=300), rng.normal(size=300)
        )
        slopes.append(window.total().fit().pvalue < 0.05)
        biases.append(window.total().y.ttest().pvalue < 0.05)
    assert 0.03 <= np.mean(slopes) <= 0.07
    assert 0.03 <= np.mean(biases) <= 0.07


def test_without_decay_the_tests_are_the_plain_ones():
    x, y, weights = np.random.default_rng(6).uniform(1, 2, (3, 40))
    window = Decayed(Welford(), 10)
    window.update_many(np.zeros(40), x, y, weights=weights)
    plain = FiveSums.of(x, y, weights=weights)
    for read in "fit", "deming":
        assert getattr(window.total(), read)().to_dict() == pytest.approx(
            getattr(plain, read)().to_dict()
        )
    assert window.total().agreement().limits() == pytest.approx(plain.agreement().limits())


def test_memory():
    x, y = np.random.default_rng(7).normal(size=(2, 100_000))
    keys = np.arange(100_000) % 5000

    def held(stream, *columns):
        tracemalloc.start()
        stream.update_many(*columns)
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    assert held(Sliding(FiveSums(), 50_000), np.arange(100_000), x, y) / 50_000 < 27.5
    assert held(LastRows(FiveSums(), 50_000), x, y) / 50_000 < 17
    assert held(Keyed(FiveSums()), keys, x, y) / 5000 < 700


@each(lambda kind: kind.reverts)
@pytest.mark.parametrize("size", [5, 100, 700])
@pytest.mark.parametrize("mess", ["none", "disorder", "large integers"])
def test_batches_leave_a_window_as_single_rows_do(kind, size, mess):
    rng = np.random.default_rng(size)
    values = rng.normal(3, 2, (4000, 3))
    values[rng.integers(0, 4000, 40), 0] = rng.choice([np.nan, np.inf, -0.0, 1e200], 40)
    if mess == "large integers":
        values = rng.integers(0, 2**62, (4000, 3)) >> rng.choice([0, 20], (4000, 1), p=[0.01, 0.99])
    times = np.cumsum(
        rng.choice([0, 1, 2, size, 3 * size], 4000, p=[0.3, 0.4, 0.296, 0.002, 0.002])
    )
    if mess == "disorder":
        times -= rng.choice([0, 3, 2 * size], 4000, p=[0.97, 0.02, 0.01])
    rows, times, keys = values.tolist(), times.tolist(), rng.integers(0, 3, 4000).tolist()
    for window, leading in (
        (LastRows(kind.new(), size), []),
        (Sliding(kind.new(), size), [times]),
        (Keyed(LastRows(kind.new(), size)), [keys]),
        (Keyed(Sliding(kind.new(), size)), [keys, times]),
    ):
        singly, start = window.copy(), 0
        for length in 20, 900, 70, 1, 300, 1500, 650, 559:
            part = slice(start, start + length)
            window.update_many(*(column[part] for column in leading), *kind.columns(rows[part]))
            for i in range(start, start + length):
                singly.update(*(column[i] for column in leading), *kind.arguments(rows[i]))
            start += length
            assert window.to_bytes() == singly.to_bytes()
            assert window.total() == singly.total() == fs.from_bytes(window.to_bytes()).total()
