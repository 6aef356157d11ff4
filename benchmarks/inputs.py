"""Every kind of input at three sizes, beside the fastest peer that reads it as it is."""

import statistics

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import harness
import peers
from fivesums import FiveSums, Keyed, Summary, from_bytes
from harness import Row, best_times, race, shown_rows, sizes

TITLE = "Kinds of input"


def as_floats(x, y):
    return {
        "numpy": lambda: peers.numpy_fit(np.asarray(x, float), np.asarray(y, float)),
        "Polars": lambda: peers.polars_fit(pl.DataFrame({"x": x, "y": y}).cast(pl.Float64)),
    }


def with_gaps(x, y):
    def polars():
        columns = {"x": pl.Series(x), "y": pl.Series(y)}
        return peers.polars_fit(pl.DataFrame(columns).fill_nan(None).drop_nulls())

    def numpy():
        a, b = (np.asarray(column, float) for column in (x, y))
        kept = ~(np.isnan(a) | np.isnan(b))
        return peers.numpy_fit(a[kept], b[kept])

    return {"Polars": polars, "numpy": numpy}


def kinds(rng, n):
    """(name, x, y, peers)."""
    x = rng.gamma(2, 10, n)
    y = 0.9 * x + rng.normal(size=n)
    lists = x.round(2).tolist(), y.round(2).tolist()
    standard = {
        "statistics": lambda: (
            *statistics.linear_regression(*lists),
            statistics.correlation(*lists),
        )
    }
    yield "lists", *lists, as_floats(*lists) | (standard if n <= 100 else {})
    strided = np.c_[x, y, y]
    stamps = 1_700_000_000 * 10**9 + np.cumsum(rng.integers(1, 10**9, n))
    for name, a, b in (
        ("float32", x.astype("f4"), y.astype("f4")),
        ("int16", (10 * x).astype("i2"), (10 * y).astype("i2")),
        ("int64", (10**12 * x).astype("i8"), (10**12 * y).astype("i8")),
        ("strided columns", strided[:, 0], strided[:, 1]),
        ("pandas", pd.Series(x), pd.Series(y)),
        ("Polars", pl.Series(x), pl.Series(y)),
    ):
        yield name, a, b, as_floats(a, b)
    trend = y + np.linspace(0, 99, n)
    yield (
        "timestamps",
        stamps.view("M8[ns]"),
        trend,
        {"numpy": lambda: peers.numpy_fit(stamps / 1e9, trend)},
    )
    gaps = np.arange(n) % 37 == 5
    gappy = np.where(gaps, np.nan, x)
    arrow = pa.array(x, mask=gaps), pa.array(y)
    for name, a, b in (
        ("NaN gaps", gappy, y),
        ("nullable pandas", pd.Series(gappy, dtype="Float64"), pd.Series(y, dtype="Float64")),
        ("Arrow with nulls", *arrow),
        ("Polars with nulls", *map(pl.Series, arrow)),
    ):
        yield name, a, b, with_gaps(a, b)


def weighted_fit(x, y, weights):
    total = weights.sum()
    mean_x, mean_y = weights.dot(x) / total, weights.dot(y) / total
    dx, dy = x - mean_x, y - mean_y
    weighted = weights * dx
    return peers.line(mean_x, mean_y, weighted.dot(dx), weighted.dot(dy), (weights * dy).dot(dy))


def others(rng, n, label):
    x, y, weights = rng.uniform(1, 9, (3, n))
    y += x
    numpy = {"numpy": lambda: weighted_fit(x, y, weights)}
    yield race(
        f"Fit, weights, {label}",
        lambda: peers.our_fit(x, y, weights=weights),
        numpy,
        target=1,
        rounds=2,
    )

    def describe():
        described = Summary.of(x).describe()
        return described.mean, described.std

    series = pl.Series(x)
    rivals = {
        "numpy": lambda: (x.mean(), x.std(ddof=1)),
        "Polars": lambda: (series.mean(), series.std()),
    }
    yield race(f"Mean and SD, {label}", describe, rivals, target=1, rounds=2)
    frame = pl.DataFrame(
        {
            "k": pl.Series([f"pump-{i}" for i in range(20)]).gather(np.arange(n) * 7 % 20),
            "x": x,
            "y": y,
        }
    )

    def keyed():
        pumps = Keyed(FiveSums())
        pumps.update_many(frame["k"], x, y)
        return pumps["pump-0"].fit().slope

    def grouped():
        return peers.line(*frame.group_by("k").agg(**peers.MOMENTS).filter(k="pump-0").row(0)[1:])[
            0
        ]

    yield race(f"20 string keys, {label}", keyed, {"Polars": grouped}, target=1, rounds=2)


def run():
    rng = np.random.default_rng(7)
    for n in sizes():
        label = shown_rows(n)
        for name, x, y, rivals in kinds(rng, n):
            yield race(
                f"Fit, {name}, {label}",
                lambda x=x, y=y: peers.our_fit(x, y),
                rivals,
                target=1,
                rtol=1e-7,
                rounds=2,
            )
        yield from others(rng, n, label)
    acc = FiveSums.of(*rng.normal(size=(2, 1000)))
    data = acc.to_bytes()
    assert from_bytes(data) == acc
    times = best_times({"`to_bytes`": acc.to_bytes, "`from_bytes`": lambda: from_bytes(data)})
    yield from (Row(name, time) for name, time in times.items())


if __name__ == "__main__":
    harness.main(TITLE, run)
