"""Batches, single rows, bytes and import."""

import subprocess
import sys
import warnings
from functools import partial

import msgpack
import numpy as np
import polars as pl
import river.stats

import harness
import peers
from fivesums import FiveSums, Welford, combine
from harness import Row, best_times, race, scaled

TITLE = "Accumulators"


def ordinary(rng, n):
    x = rng.normal(size=n)
    return x, x + rng.normal(size=n)


def batches(rng):
    n = scaled(10_000_000)
    x, y = ordinary(rng, n)
    yield race(
        "Exact fit, 10M rows",
        lambda: peers.our_fit(x, y),
        peers.all_fits(x, y),
        target=2,
        units=n,
        rounds=5,
    )
    frame = pl.DataFrame({"x": x, "y": y})
    row = race(
        "Welford r, 10M rows",
        lambda: Welford.of(x, y).correlation().rvalue,
        {"Polars": lambda: frame.select(pl.corr("x", "y")).item()},
        target=2,
        units=n,
        rounds=5,
    )
    row.note = (
        f"reading both columns takes {harness.shown_time(best_times({0: lambda: x @ y})[0] / n)}"
    )
    yield row
    for size in 100, 10_000:
        a, b = ordinary(rng, size)
        fits = peers.all_fits(a, b)
        libraries = fits | {"numpy": partial(peers.numpy_cov_fit, a, b)}
        by_hand = {"numpy dot products": fits["numpy"]}
        for rivals in libraries, by_hand:
            ours = partial(peers.our_fit, a, b)
            yield race(f"Exact fit, {size:,} rows", ours, rivals, target=2)


def hard_data(rng):
    n = scaled(10_000_000)
    kinds = {
        "heavy tails": lambda: rng.standard_cauchy(n) ** 3,
        "spikes": lambda: np.where(rng.random(n) < 0.001, 1e12, rng.normal(size=n)),
        "zeros": lambda: np.where(rng.random(n) < 0.99, 0, rng.normal(size=n)),
        "600 decades": lambda: rng.normal(size=n) * 10.0 ** rng.uniform(-300, 300, n),
    }
    for name, make in kinds.items():
        x, y = make(), make()
        singly = FiveSums()  # single rows share no loop with batches
        for row in zip(x.tolist(), y.tolist(), strict=True):
            singly.update(*row)
        fit = singly.fit()
        with warnings.catch_warnings(action="ignore"):
            yield race(
                f"Exact fit, 10M rows, {name}",
                lambda x=x, y=y: peers.our_fit(x, y),
                {"scipy": lambda x=x, y=y: peers.scipy_fit(x, y)},
                expected=(fit.slope, fit.intercept, fit.rvalue),
                target=2,
                units=n,
            )


def single_rows(rng):
    rows = np.transpose(ordinary(rng, 50_000)).tolist()

    def update(acc):
        for x, y in rows:
            acc.update(x, y)
        return acc

    def ours_reading(acc):
        for x, y in rows:
            acc.update(x, y)
            r = acc.correlation().rvalue
        return r

    def river_reading():
        acc = river.stats.PearsonCorr()
        for x, y in rows:
            acc.update(x, y)
            r = acc.get()
        return r

    for kind, target in (FiveSums, 0.5), (Welford, 2):
        yield race(
            f"`{kind.__name__}.update`",
            lambda kind=kind: update(kind()).correlation().rvalue,
            {"river": lambda: update(river.stats.PearsonCorr()).get()},
            target=6,
            units=len(rows),
        )
        yield race(
            f"`{kind.__name__}.update`, then read r",
            lambda kind=kind: ours_reading(kind()),
            {"river": river_reading},
            target=target,
            units=len(rows),
        )


def states(rng):
    x, y = (column.reshape(-1, 200) for column in ordinary(rng, 2_000_000))
    parts = [FiveSums.of(a, b).to_bytes() for a, b in zip(x, y, strict=True)]
    assert combine(parts) == FiveSums.of(x.ravel(), y.ravel())

    def unpack():
        for part in parts:
            msgpack.unpackb(part)

    times = best_times({"ours": lambda: combine(parts), "theirs": unpack})
    note = f"{max(map(len, parts))} bytes"
    yield Row(
        "`combine`, a state",
        times["ours"],
        "`msgpack.unpackb`",
        times["theirs"],
        1 / 6,
        len(parts),
        note,
    )


def imports():
    def importing(module):
        return lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True)

    times = best_times({module: importing(module) for module in ("fivesums", "numpy")}, rounds=8)
    yield Row("`import fivesums`", times["fivesums"], "`import numpy`", times["numpy"], 1 / 1.3)


def run():
    rng = np.random.default_rng(2)
    for part in batches, single_rows, states, hard_data:
        yield from part(rng)
    yield from imports()


if __name__ == "__main__":
    harness.main(TITLE, run)
