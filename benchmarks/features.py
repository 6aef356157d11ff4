"""Every batch feature at three sizes, on skewed readings of two decimals."""

import numbagg
import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
from scipy import stats

import harness
import models
import peers
import streams
from fivesums import (
    CrossSums,
    Differences,
    FiveSums,
    Keyed,
    LastRows,
    Polynomial,
    Serial,
    Sliding,
    Welford,
    rolling,
)
from harness import race, shown_rows, sizes

TITLE = "Features at three sizes"
WINDOW = 30


def pairs(x, y):
    """(work, ours, peers)."""
    frame = pl.DataFrame({"x": x, "y": y})
    yield (
        "Welford r",
        lambda: Welford.of(x, y).correlation().rvalue,
        {
            "Polars": lambda: frame.select(pl.corr("x", "y")).item(),
            "numpy": lambda: peers.numpy_fit(x, y)[2],
        },
    )
    yield (
        "Paired t test",
        lambda: FiveSums.of(x, y).agreement().tvalue,
        {"scipy": lambda: stats.ttest_rel(x, y).statistic},
    )

    def percent():
        agreement = Differences.of(x, y, scale="percent").agreement()
        return agreement.bias, agreement.std

    def numpy_percent():
        differences = 200 * (x - y) / (x + y)
        return differences.mean(), differences.std(ddof=1)

    yield "Percent agreement", percent, {"numpy": numpy_percent}

    def numpy_durbin_watson():
        slope, intercept, _ = peers.numpy_fit(x, y)
        residuals = y - slope * x - intercept
        steps = np.diff(residuals)
        return steps.dot(steps) / residuals.dot(residuals)

    yield (
        "Durbin–Watson",
        lambda: Serial.of(x, y).autocorrelation().durbin_watson,
        {"numpy": numpy_durbin_watson},
    )
    yield (
        "Cubic",
        lambda: list(Polynomial.of(x, y, degree=3).fit().coefficients.values()),
        {"`numpy.polyfit`": lambda: np.polyfit(x, y, 3)[::-1]},
    )
    fit = FiveSums.of(x, y).fit()
    line = fit.slope, fit.intercept
    yield "`predict`", lambda: fit.predict(x)[-9:], {"`polyval`": lambda: np.polyval(line, x)[-9:]}


def windows(x, y):
    frame = pl.DataFrame({"x": x, "y": y})
    moving = pl.rolling_corr("x", "y", window_size=WINDOW)
    rivals = {
        "Polars": lambda: frame.select(moving)[-1, 0],
        "numbagg": lambda: numbagg.move_corr(x, y, window=WINDOW)[-1],
    }
    yield (
        "`rolling` r",
        lambda: rolling(x, y, size=WINDOW, fields=["rvalue"])["rvalue"][-1],
        rivals,
    )
    seconds = 1.7e9 + np.arange(len(x))

    def last_r(window, *columns):
        window.update_many(*columns)
        return window.total().correlation().rvalue

    yield "`LastRows.update_many`", lambda: last_r(LastRows(FiveSums(), WINDOW), x, y), rivals
    yield (
        "`Sliding.update_many`",
        lambda: last_r(Sliding(FiveSums(), WINDOW), seconds, x, y),
        rivals,
    )
    keys = np.arange(len(x)) * 7 % 10
    by_key = frame.with_columns(k=keys)

    def keyed_windows():
        devices = Keyed(LastRows(FiveSums(), 8))
        devices.update_many(keys, x, y)
        return devices[0].total().correlation().rvalue

    last = pl.corr(pl.col("x").tail(8), pl.col("y").tail(8))
    yield (
        "`LastRows` for each of 10 keys",
        keyed_windows,
        {"Polars": lambda: by_key.group_by("k").agg(last).filter(k=0)[0, 1]},
    )


def tables(x, y, rng):
    noise = rng.normal(size=(3, len(x))).round(2)
    frame = pd.DataFrame({"x": x, "a": noise[0], "b": noise[1], "c": noise[2], "y": y})
    yield (
        "Correlation matrix of 5 columns",
        lambda: CrossSums.of(frame).correlation_matrix(),
        {"pandas": frame.corr, "numpy": lambda: np.corrcoef(frame, rowvar=False)},
    )
    design = sm.add_constant(frame.to_numpy()[:, :-1])

    def ols():
        fit = sm.OLS(y, design, hasconst=True).fit()
        return fit.params, fit.bse

    yield "Regression, 4 predictors", lambda: models.solved(CrossSums.of(frame)), {"`OLS`": ols}


def run():
    rng = np.random.default_rng(8)
    for n in sizes():
        x = (5 + rng.gamma(2, 10, n)).round(2)
        y = (0.9 * x + rng.uniform(-3, 3, n)).round(2)
        for work, ours, rivals in *pairs(x, y), *windows(x, y), *tables(x, y, rng):
            yield race(
                f"{work}, {shown_rows(n)}", ours, rivals, target=1, units=n, rtol=1e-6, rounds=2
            )
        yield from streams.keyed(x, y, np.arange(n) * 7 % 10, "10 keys", 1)
        yield from streams.tumbling(x, y, 2, target=1)
        yield from streams.decayed(x)


if __name__ == "__main__":
    harness.main(TITLE, run)
