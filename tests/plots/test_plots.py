from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013

from fivesums import CrossSums, FiveSums, InputError, Tumbling, plots

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(10, 50, 40)
Y = 0.9 * X + RANDOM.normal(0, 1, 40)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def line(ax, label):
    (found,) = [each for each in ax.lines if each.get_label().startswith(label)]
    return np.array(found.get_xdata(), float), np.array(found.get_ydata(), float)


def points(ax):
    return np.asarray(ax.collections[0].get_offsets()).T


def test_scatter_draws_points_line_band_and_identity(ax):
    assert plots.scatter([*X, None], pa.array([*Y, 1]), ax=ax, identity=True) is ax
    assert points(ax) == approx(np.array([X, Y]))
    x, y = (np.array(each) for each in ax.lines[0].get_data())
    assert y == approx(np.polyval(np.polyfit(X, Y, 1), x))
    band = ax.collections[1].get_paths()[0].vertices
    at_left = band[band[:, 0] == X.min(), 1]
    assert (at_left.min(), at_left.max()) == approx(FiveSums.of(X, Y).fit().mean_interval(X.min()))
    assert np.array_equal(*line(ax, "y = x"))


@pytest.mark.parametrize(
    ("scale", "differences", "back"),
    [
        (None, X - Y, np.array),
        ("percent", 200 * (X - Y) / (X + Y), np.array),
        ("ratio", np.log(X / Y), np.exp),
    ],
)
def test_bland_altman(ax, scale, differences, back):
    assert plots.bland_altman(X, Y, ax=ax, scale=scale) is ax
    level = (X + Y) / 2
    assert points(ax) == approx(np.array([level, back(differences)]))
    assert line(ax, "bias")[1] == approx(float(back(differences.mean())))
    lower = differences.mean() - 1.959964 * differences.std(ddof=1)
    assert line(ax, "95% limits")[1] == approx(float(back(lower)))
    x, y = line(ax, "trend")
    assert y == approx(back(np.polyval(np.polyfit(level, differences, 1), x)))


def test_names_come_from_series_and_stay_text(ax):
    plots.bland_altman(pd.Series(X, name="$\\oops{$"), pd.Series(Y, name="b"), ax=ax)
    ax.figure.draw_without_rendering()
    assert ax.get_ylabel() == "$\\oops{$ − b"


def test_huge_columns_are_thinned_but_keep_their_outlier_and_their_line(ax):
    x, y = RANDOM.normal(size=(2, 600_000))
    y[1234] = 500
    plots.scatter(x, y, ax=ax)
    assert points(ax).shape == (2, plots.MOST_POINTS)
    assert points(ax)[1].max() == 500
    grid, heights = ax.lines[0].get_data()
    assert heights == approx(FiveSums.of(x, y).fit().predict(grid))


@pytest.mark.parametrize("draw", [plots.scatter, plots.bland_altman])
@pytest.mark.parametrize("x", [[], [1], [2, 2], [1, 2], [2, 2, 2]])
def test_too_few_rows_draw_what_they_can(ax, draw, x):
    draw(x, iter(x), ax=ax).figure.draw_without_rendering()
    assert points(ax).shape[1] == len(x)


def test_without_axes_a_figure_is_made():
    pyplot.switch_backend("agg")
    figure = plots.scatter(X, Y).figure
    assert figure is pyplot.gcf()
    pyplot.close(figure)


def test_history_breaks_at_a_missing_window(ax):
    hours = Tumbling(FiveSums(), timedelta(hours=1))
    hours.update_many(np.repeat([0, 3600, 4 * 3600, 5 * 3600], 10), X, Y)
    slopes = [np.polyfit(X[at : at + 10], Y[at : at + 10], 1)[0] for at in range(0, 40, 10)]
    times, values = plots.history(hours, "slope", ax=ax).lines[0].get_data()
    assert values == approx([*slopes[:2], np.nan, *slopes[2:]], nan_ok=True)
    assert times[-1] == np.datetime64("1970-01-01T05:00")
    assert plots.history(hours, "bias", ax=ax).lines[1].get_ydata()[0] == approx(
        (X - Y)[:10].mean()
    )
    with pytest.raises(InputError, match=r"no field 'mean'.*slope"):
        plots.history(hours, "mean", ax=ax)


def test_correlations(ax):
    columns = {"a": X, "$b^$": Y, "c": np.ones(40)}
    sums = CrossSums(list(columns))
    sums.update_many(columns)
    image = plots.correlations(sums, ax=ax).images[0]
    ax.figure.draw_without_rendering()
    assert image.get_array()[0, 1] == approx(np.corrcoef(X, Y)[0, 1])
    assert image.get_array().mask[0, 2]
    assert image.get_clim() == (-1, 1)
    assert [label.get_text() for label in ax.get_xticklabels()] == list(columns)
