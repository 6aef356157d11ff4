"""Windows, rolling arrays and keys."""

from datetime import datetime, timedelta
from functools import partial

import numbagg
import numpy as np
import pandas as pd
import polars as pl
import river.stats
import river.utils

import harness
import peers
from fivesums import Decayed, FiveSums, Keyed, LastRows, Sliding, Tumbling, WelfordSummary, rolling
from harness import Row, best_times, race, scaled, shown_rows

TITLE = "Streams"


def single_rows(x, y, size):
    n = max(100_000, 2 * size)
    start = datetime(2024, 1, 1)
    rows = [
        (start + timedelta(seconds=i), *pair) for i, pair in enumerate(np.c_[x[:n], y[:n]].tolist())
    ]

    def feed(window):
        for _, a, b in rows:
            window.update(a, b)
        return window

    def ours_timed():
        window = Sliding(FiveSums(), size)
        for time, a, b in rows:
            window.update(time, a, b)
        return window.total().correlation().rvalue

    def river_timed():
        window = river.utils.TimeRolling(river.stats.PearsonCorr, period=timedelta(seconds=size))
        for time, a, b in rows:
            window.update(a, b, t=time)
        return window.get()

    yield race(
        f"One row into `LastRows` of {size:,}",
        lambda: feed(LastRows(FiveSums(), size)).total().correlation().rvalue,
        {
            "river": lambda: feed(
                river.utils.Rolling(river.stats.PearsonCorr, window_size=size)
            ).get()
        },
        target=4,
        units=len(rows),
    )
    yield race(
        f"One row into `Sliding` of {size:,}",
        ours_timed,
        {"river": river_timed},
        target=4,
        units=len(rows),
    )


def rolling_r(x, y, size):
    frame = pl.DataFrame({"x": x, "y": y})
    sample = slice(size, None, 9973)
    expression = pl.rolling_corr("x", "y", window_size=size)
    for name, call, target in (
        ("Polars", lambda: frame.select(expression).to_series()[sample], 2),
        ("numbagg", lambda: numbagg.move_corr(x, y, window=size)[sample], 1),
    ):
        yield race(
            f"`rolling` r, 5M rows, window {size:,}",
            lambda: rolling(x, y, size=size, fields=["rvalue"])["rvalue"][sample],
            {name: call},
            target=target,
            units=len(x),
            rtol=1e-6,
        )


def keyed(x, y, keys, label, target):
    frame = pl.DataFrame({"k": keys, "x": x, "y": y})
    connection = peers.duckdb_with(frame)
    column, first = frame["k"], frame["k"][0]
    query = (
        "SELECT k, regr_slope(y, x) AS slope, regr_intercept(y, x), regr_r2(y, x) FROM t GROUP BY k"
    )

    def ours():
        devices = Keyed(FiveSums())
        devices.update_many(column, x, y)
        return devices

    def theirs():
        return pl.from_arrow(connection.sql(query).to_arrow_table()).filter(k=first)["slope"].item()

    work = f"`Keyed.update_many`, {shown_rows(len(x))}, {label}"
    yield race(
        work,
        lambda: ours()[first].fit().slope,
        {"DuckDB": theirs},
        target=target,
        units=len(x),
        rounds=2,
    )
    if label == "10,000 keys":
        devices = ours()
        time = best_times({0: lambda: devices.to_table(FiveSums.fit)})[0]
        yield Row("`to_table` of 15 fields, a key", time, units=len(devices))


def tumbling(x, y, every, target=2):
    times = np.datetime64("2024-01-01", "ns") + np.arange(len(x)) * np.timedelta64(100, "ms")
    frame = pl.DataFrame({"t": times, "x": x, "y": y}).set_sorted("t")

    def ours():
        windows = Tumbling(FiveSums(), every)
        windows.update_many(times, x, y)
        return windows[times[0]].fit().slope, len(windows)

    def theirs():
        table = frame.group_by_dynamic("t", every=f"{every}s").agg(**peers.MOMENTS)
        return peers.line(*table.row(0)[1:])[0], len(table)

    work = f"`Tumbling.update_many`, {shown_rows(len(x))}, {10 * every:,} a window"
    yield race(work, ours, {"Polars": theirs}, target=target, units=len(x))


def decayed(x):
    times = np.datetime64("2024-01-01", "ns") + np.arange(len(x)) * np.timedelta64(1, "s")
    series = pd.Series(x)

    def ours():
        level = Decayed(WelfordSummary(), 600)
        level.update_many(times, x)
        return level.total().describe().mean

    pandas = {
        "pandas, means only": lambda: series.ewm(halflife="600s", times=times).mean().iloc[-1]
    }
    work = f"`Decayed.update_many`, {shown_rows(len(x))}"
    yield race(work, ours, pandas, target=1, units=len(x))


def run():
    rng = np.random.default_rng(3)
    n = scaled(10_000_000)
    x = rng.normal(size=n)
    y = x + rng.normal(size=n)
    for size in 100, 100_000:
        yield from single_rows(x, y, size)
    for size in 10, 1000, 100_000:
        yield from rolling_r(x[: n // 2], y[: n // 2], size)
    group = partial(keyed, x, y)
    for count, target in (100, 2), (10_000, 1), (1_000_000, 0.5):
        yield from group(rng.integers(0, min(count, n // 10), n), f"{count:,} keys", target)
    for count in 100, 10_000:
        names = pl.Series([f"pump-{i}" for i in range(count)]).gather(rng.integers(0, count, n))
        yield from group(names, f"{count:,} string keys", None)
    for every in 60, 3600:
        yield from tumbling(x, y, every)


if __name__ == "__main__":
    harness.main(TITLE, run)
