"""The peers, each in its quickest idiom. A fit is (slope, intercept, r)."""

import math

import duckdb
import numpy as np
import polars as pl
from scipy import stats

from fivesums import FiveSums


def our_fit(x, y, **multipliers):
    fit = FiveSums.of(x, y, **multipliers).fit()
    return fit.slope, fit.intercept, fit.rvalue


def line(mean_x, mean_y, sxx, sxy, syy):
    return sxy / sxx, mean_y - sxy / sxx * mean_x, sxy / math.sqrt(sxx * syy)


def numpy_fit(x, y):
    """Centred dot products, which beat polyfit and corrcoef at every size."""
    mean_x, mean_y = x.sum() / len(x), y.sum() / len(y)
    dx, dy = x - mean_x, y - mean_y
    return line(mean_x, mean_y, dx.dot(dx), dx.dot(dy), dy.dot(dy))


def numpy_cov_fit(x, y):
    """The quickest way that leaves the centring to numpy."""
    (sxx, sxy), (_, syy) = np.cov(x, y)
    return line(x.mean(), y.mean(), sxx, sxy, syy)


def scipy_fit(x, y):
    return stats.linregress(x, y)[:3]


_X, _Y = pl.col("x"), pl.col("y")
MOMENTS = {"mx": _X.mean(), "my": _Y.mean(), "xx": _X.var(), "xy": pl.cov(_X, _Y), "yy": _Y.var()}


def polars_fit(frame):
    return line(*frame.select(**MOMENTS).row(0))


def duckdb_with(frame):
    """A connection whose own table t holds the rows, which it reads faster than any view."""
    connection = duckdb.connect()
    connection.register("source", frame)
    connection.execute("CREATE TABLE t AS FROM source")
    return connection


def duckdb_fit(connection):
    query = "SELECT regr_slope(y, x), regr_intercept(y, x), corr(y, x) FROM t"
    return connection.execute(query).fetchone()


def all_fits(x, y):
    frame = pl.DataFrame({"x": x, "y": y})
    connection = duckdb_with(frame)
    return {
        "Polars": lambda: polars_fit(frame),
        "numpy": lambda: numpy_fit(x, y),
        "scipy": lambda: scipy_fit(x, y),
        "DuckDB": lambda: duckdb_fit(connection),
    }
