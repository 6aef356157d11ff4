"""Hard cases, row orders and NIST's linear sets, on fivesums and its peers.

A peer is given only the cases that it supports, in its most accurate usual idiom, and rows with a
value that is not finite are dropped for it. The NIST table needs the sets in ../shared/data/nist.
"""

import json
import math
import statistics
import sys
import warnings
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import river.stats
import scipy.linalg
import scipy.stats
import statsmodels.api as sm

from fivesums import CrossSums, FiveSums, LastRows, Polynomial, Summary

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support.reference import case_columns, cases, digits, nist, same  # noqa: E402

SUMMARY, PAIR = ("mean", "std"), ("slope", "rvalue")


def ours(x, y=None, **multipliers):
    if y is None:
        described = Summary.of(x, **multipliers).describe()
        return described.mean, described.std
    fit = FiveSums.of(x, y, **multipliers).fit()
    return fit.slope, fit.rvalue


def with_numpy(x, y=None, counts=None, weights=None):
    if y is None and counts is None:
        return x.mean(dtype="f8"), x.std(ddof=1, dtype="f8")
    if y is None:
        return np.average(x, weights=counts), np.sqrt(np.cov(x, fweights=counts))
    (xx, xy), (_, yy) = np.cov(x, y, aweights=weights)
    return xy / xx, np.corrcoef(x, y)[0, 1] if weights is None else xy / np.sqrt(xx) / np.sqrt(yy)


def with_scipy(x, y=None):
    if y is None:
        return scipy.stats.tmean(x), scipy.stats.tstd(x)
    return scipy.stats.linregress(x, y).slope, scipy.stats.pearsonr(x, y).statistic


def with_pandas(x, y=None):
    x = pd.Series(x)
    return (
        (x.mean(), x.std()) if y is None else (x.cov(pd.Series(y)) / x.var(), x.corr(pd.Series(y)))
    )


def with_polars(x, y=None):
    if y is None:
        return pl.Series(x).mean(), pl.Series(x).std()
    slope = pl.cov("x", "y") / pl.var("x")
    return pl.DataFrame({"x": x, "y": y}).select(a=slope, b=pl.corr("x", "y")).row(0)


def with_duckdb(x, y=None):
    connection = duckdb.connect()
    connection.register("t", pl.DataFrame({"x": x, "y": x if y is None else y}))
    columns = "favg(x), stddev_samp(x)" if y is None else "regr_slope(y, x), corr(y, x)"
    return connection.execute(f"SELECT {columns} FROM t").fetchone()


def with_river(x, y=None):
    if y is None:
        variance = river.stats.Var()
        for value in x.tolist():
            variance.update(value)
        return variance.mean.get(), math.sqrt(variance.get())
    correlation = river.stats.PearsonCorr()
    covariance, variance = river.stats.Cov(), river.stats.Var()
    for a, b in zip(x.tolist(), y.tolist(), strict=True):
        correlation.update(a, b)
        covariance.update(a, b)
        variance.update(a)
    return covariance.get() / variance.get(), correlation.get()


def with_statistics(x, y=None):
    if y is None:
        return statistics.mean(x.tolist()), statistics.stdev(x.tolist())
    x, y = x.tolist(), y.tolist()
    return statistics.linear_regression(x, y).slope, statistics.correlation(x, y)


def ours_rolling(x, y, size):
    window, found = LastRows(FiveSums(), size), []
    for row in zip(x, y, strict=True):
        window.update(*row)
        found.append(window.total().fit().rvalue)
    return found


def pandas_rolling(x, y, size):
    return pd.Series(x).rolling(size, min_periods=2).corr(pd.Series(y))


def polars_rolling(x, y, size):
    usable = np.isfinite(x) & np.isfinite(y)
    frame = pl.DataFrame({"x": x, "y": y}).select(pl.when(pl.Series(usable)).then(pl.all()))
    return frame.select(pl.rolling_corr("x", "y", window_size=size, min_samples=2)).to_series()


# Name: (whole columns, whether it takes counts and weights, rolling r).
LIBRARIES = {
    "fivesums": (ours, True, ours_rolling),
    "numpy": (with_numpy, True, None),
    "scipy": (with_scipy, False, None),
    "pandas": (with_pandas, False, pandas_rolling),
    "Polars": (with_polars, False, polars_rolling),
    "DuckDB": (with_duckdb, False, None),
    "river": (with_river, False, None),
    "`statistics`": (with_statistics, False, None),
}


def attempt(call, *arguments, **options):
    """An error or a null says, as NaN does, that there is no answer."""
    try:
        return [
            math.nan if value is None else float(value) for value in call(*arguments, **options)
        ]
    except (ArithmeticError, ValueError, duckdb.Error):
        return None


def grade(found, expected):
    """(correctly rounded, right to 1e-9). Refusing is right where some answer is undefined."""
    expected = list(map(float, expected))
    if found is None:
        return (any(map(math.isnan, expected)),) * 2
    return all(map(same, found, expected)), np.allclose(found, expected, 1e-9, 0, equal_nan=True)


def grades(whole, takes_multipliers, roll):
    for case in cases("summary") + cases("pair"):
        columns = case_columns(case)
        multipliers = {name: np.array(case[name]) for name in ("counts", "weights") if name in case}
        if takes_multipliers or not multipliers:
            usable = np.isfinite(columns).all(axis=0)
            found = attempt(whole, *(column[usable] for column in columns), **multipliers)
            yield grade(found, [case["expect"][name] for name in (SUMMARY, PAIR)[len(columns) - 1]])
    for case in cases("rolling") if roll else ():
        yield grade(attempt(roll, *case_columns(case), case["window"]), case["expect"]["rvalue"])


def hard_cases():
    rng = np.random.default_rng(0)
    x = 1000 + rng.normal(size=10_000)
    y = x + rng.normal(size=10_000)
    orders = [rng.permutation(10_000) for _ in range(20)]
    yield "| Library | Cases | Correctly rounded | Right to 1e-9 | Values of r in 20 orders |"
    yield "|---|---|---|---|---|"
    for name, (whole, *rest) in LIBRARIES.items():
        marks = np.array(list(grades(whole, *rest)))
        distinct = len({whole(x[order], y[order])[1] for order in orders})
        yield f"| {name} | {len(marks)} | {marks[:, 0].sum()} | {marks[:, 1].sum()} | {distinct} |"


def nist_solvers(model, y, predictors):
    intercept = model["intercept"]
    if len(predictors) > 1:
        design = np.c_[np.ones(len(y)), predictors.T]
        names = [f"x{i}" for i in range(len(predictors))]
        fit = CrossSums.of(np.c_[y, predictors.T], names=["y", *names]).regress("y")
        polynomial = []
    else:
        x, degree = predictors[0], model["degree"]
        design = np.vander(x, degree + 1, increasing=True)[:, 0 if intercept else 1 :]
        fit = Polynomial.of(x, y, degree=degree).fit(intercept)
        polynomial = [
            np.polyfit(x, y, degree)[::-1],
            np.polynomial.Polynomial.fit(x, y, degree).convert().coef,
        ]
    return {
        "fivesums": [fit.coefficients.values()],
        "numpy": [np.linalg.lstsq(design, y)[0], *polynomial * intercept],
        "scipy": [
            scipy.linalg.lstsq(design, y, lapack_driver=d)[0] for d in ("gelsd", "gelsy", "gelss")
        ],
        "statsmodels": [sm.OLS(y, design).fit(method=method).params for method in ("pinv", "qr")],
    }


def nist_sets(folder):
    yield "| Set | Ceiling | fivesums | numpy | scipy | statsmodels |"
    yield "|---|---|---|---|---|---|"
    for name, entry in json.loads((folder / "nist/certified.json").read_text()).items():
        if entry["kind"] == "linear":
            _, columns = nist(folder, name)
            certified = entry["certified"]["coefficients"]
            scores = [
                round(max(min(map(digits, found, certified)) for found in answers), 1)
                for answers in nist_solvers(entry["model"], columns[0], columns[1:]).values()
            ]
            cells = [
                f"**{score:.1f}**" if score > scores[0] else f"{score:.1f}" for score in scores
            ]
            yield f"| {name} | {entry['ceiling_digits']} | {' | '.join(cells)} |"


def tables():
    """Markdown, by the name of its place in the docs."""
    with warnings.catch_warnings(action="ignore"):
        found = {"hard cases": "\n".join(hard_cases())}
        if (folder := ROOT.parent / "shared/data").is_dir():
            found["nist"] = "\n".join(nist_sets(folder))
    return found


if __name__ == "__main__":
    print(*tables().values(), sep="\n\n")
