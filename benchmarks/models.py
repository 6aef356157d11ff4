"""Many columns, curves and serial data."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

import harness
from fivesums import CrossSums, FiveSums, Polynomial, Serial
from harness import Row, best_times, race, scaled

TITLE = "Beyond one line"


def table(rng, rows, predictors):
    frame = pd.DataFrame(rng.normal(size=(predictors, rows)).T).add_prefix("c")
    return frame.assign(y=frame.sum(axis=1) + rng.normal(size=rows))


def solved(sums):
    fit = sums.regress("y")
    return list(fit.coefficients.values()), list(fit.stderrs.values())


def many_columns(rng):
    n = scaled(1_000_000)
    wide = table(rng, n, 19)
    columns = np.ascontiguousarray(wide.to_numpy().T)
    for name, call, target in (
        ("pandas", wide.corr, 2),
        ("numpy", lambda: np.corrcoef(columns), None),
    ):
        work = "Correlation matrix, 1M rows by 20"
        yield race(
            work, lambda: CrossSums.of(wide).correlation_matrix(), {name: call}, target=target
        )
    frame = table(rng, n, 10)
    design, y = sm.add_constant(frame.to_numpy()[:, :-1]), frame.y.to_numpy()

    def ols(method):
        fit = sm.OLS(y, design, hasconst=True).fit(method=method)
        return fit.params, fit.bse

    statsmodels = {
        f"statsmodels {method}": lambda method=method: ols(method) for method in ("pinv", "qr")
    }
    yield race(
        "Regression, 1M rows, 10 predictors",
        lambda: solved(CrossSums.of(frame)),
        statsmodels,
        target=2,
    )
    for predictors in 10, 50, 100, 255:
        frame = table(rng, 2000, predictors)
        sums = CrossSums.of(frame)
        np.testing.assert_allclose(
            solved(sums)[0], sm.OLS(frame.y, sm.add_constant(frame.iloc[:, :-1])).fit().params, 1e-8
        )
        yield Row(
            f"Solving for {predictors} predictors",
            best_times({0: lambda sums=sums: solved(sums)}, 1)[0],
        )


def two_columns(rng):
    n = scaled(5_000_000)
    x = rng.normal(size=n)
    y = x + x**2 + x**3 + rng.normal(1, size=n)
    yield race(
        "Cubic, 5M rows",
        lambda: list(Polynomial.of(x, y, degree=3).fit().coefficients.values()),
        {"`numpy.polyfit`": lambda: np.polyfit(x, y, 3)[::-1]},
        target=2,
        units=n,
    )
    rows = np.c_[x[:50_000], y[:50_000]].tolist()

    def by_row(acc):
        for a, b in rows:
            acc.update(a, b)
        return acc.fit().slope

    plain = {"`FiveSums`": lambda: FiveSums.of(x, y).fit().slope}
    yield race(
        "`Serial`, 5M rows", lambda: Serial.of(x, y).fit().slope, plain, target=1 / 3, units=n
    )
    plain = {"`FiveSums`": lambda: by_row(FiveSums())}
    yield race("`Serial.update`", lambda: by_row(Serial()), plain, target=1 / 3, units=len(rows))


def run():
    rng = np.random.default_rng(4)
    yield from two_columns(rng)
    yield from many_columns(rng)


if __name__ == "__main__":
    harness.main(TITLE, run)
