"""What results say when the data leave them undefined, and how they show themselves."""

import json
import math
import pickle

import numpy as np
import pytest

from fivesums import FiveSums, InputError, Welford
from fivesums.inference.distributions import t_tail
from support.reference import MINI, WRIGHT

both = pytest.mark.parametrize("kind", [FiveSums, Welford])


def defined(result):
    """The fields that are not NaN, and intervals of which some end is not."""
    values = result.to_dict()
    values.pop("trend", None)
    return {
        name
        for name, value in values.items()
        if isinstance(value, str) or (value is not None and not np.isnan(value).all())
    }


@both
def test_no_rows(kind):
    acc = kind()
    assert defined(acc.x) == {"n", "sum"}
    for result in acc.fit(), acc.fit(intercept=False), acc.correlation(), acc.agreement():
        assert defined(result) == {"n"}
    assert math.isnan(acc.fit().predict(1))
    assert np.isnan(acc.fit().prediction_interval([1, 2])).all()
    assert math.isnan(acc.agreement().equivalence(1).pvalue)
    assert math.isnan(acc.x.compare(acc.y).pvalue)


@both
def test_one_row(kind):
    acc = kind.of([3], [5])
    assert defined(acc.x) == {"n", "sum", "mean", "population_variance", "population_std"}
    assert defined(acc.fit()) == defined(acc.fit(intercept=False)) == {"n"}
    assert defined(acc.correlation()) == {"n", "population_covariance"}
    assert defined(acc.agreement()) == {"n", "bias", "rmse"}


@both
@pytest.mark.parametrize("n", [2, 3, 1000])
def test_constant_x(kind, n):
    acc = kind.of([0.1] * n, range(n))
    assert acc.correlation().covariance == acc.x.variance == 0
    assert defined(acc.fit()) == {"n", "df", "ss_total"}
    assert math.isnan(acc.x.zscore(1))


@both
def test_two_rows(kind):
    fit = kind.of([0.1, 0.7], [0.3, -1.1]).fit()
    assert (fit.rvalue, fit.df, fit.ss_residual) == (-1, 0, 0)
    assert not defined(fit) & {
        "stderr",
        "intercept_stderr",
        "tvalue",
        "fvalue",
        "pvalue",
        "residual_std",
    }


@both
@pytest.mark.parametrize("n", [3, 1000])
def test_constant_y(kind, n):
    fit = kind.of(range(n), [0.1] * n).fit()
    assert (fit.slope, fit.stderr, fit.intercept) == (0, 0, 0.1)
    assert not defined(fit) & {"rvalue", "rsquared", "tvalue", "pvalue"}
    assert math.isnan(fit.invert(1))


@both
@pytest.mark.parametrize("n", [3, 7, 1000])
def test_perfect_fit(kind, n):
    x = np.arange(n) ** 2
    acc = kind.of(x, 5 - 7 * x)
    fit = acc.fit()
    assert (fit.rvalue, fit.stderr, fit.tvalue, fit.pvalue) == (-1, 0, -math.inf, 0)
    assert acc.correlation().confidence_interval() == ((-1, -1) if n > 3 else (-1, 1))


@pytest.mark.parametrize(
    ("sxy", "label"), [(0, "negligible"), (1, "small"), (-3, "medium"), (4, "medium"), (5, "large")]
)
def test_cohens_labels(sxy, label):
    assert FiveSums.from_moments(9, 0, 0, 10, sxy, 10).correlation().strength == label


@pytest.mark.parametrize(
    ("t", "df", "expected"),
    [(1e10, 1, 1e-10 / math.pi), (1e200, 1, 1e-200 / math.pi), (1e151, 2, 0.5e-302), (0, 7, 0.5)],
)
def test_far_tails(t, df, expected):
    assert t_tail(t, df) == pytest.approx(expected, rel=1e-12, abs=0)


@both
def test_results_are_snapshots(kind):
    acc = kind.of(WRIGHT, MINI)
    results = [acc.x, acc.fit(), acc.fit(False), acc.correlation(), acc.agreement(), acc.x.ttest()]
    before = [json.dumps(result.to_dict()) for result in results]
    acc.update(1, 1000)
    assert [json.dumps(result.to_dict()) for result in results] == before
    for result in results:
        with pytest.raises(AttributeError):
            result.df = 3
        assert pickle.loads(pickle.dumps(result)) == result


def test_tables_name_the_columns_and_keep_them_text():
    acc = FiveSums.of(WRIGHT, MINI, names=("wright", "mini"))
    assert "wright − mini" in str(acc.agreement())
    assert "mini on wright" in str(acc.fit())
    assert "mini" in str(acc.y)
    odd = FiveSums.of(WRIGHT, MINI, names=("<b>{0}", "\x1b[2J\n")).fit()
    assert "&lt;b&gt;{0}" in odd._repr_html_()
    assert str(odd).splitlines()[0] == r"Fit of \x1b[2J\n on <b>{0}"


def test_predictions_for_a_column_match_single_ones():
    x = 1_761_000_000_123_456_789 + np.arange(0, 5000, 7)
    fit = FiveSums.of(x, np.sin(np.arange(len(x))) + np.arange(len(x))).fit()
    assert fit.predict(x).tolist() == [fit.predict(value) for value in x]
    assert np.isnan(fit.predict([None, 0.5, 2**70])).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda acc: acc.x.confidence_interval(95), "confidence_level"),
        (lambda acc: acc.x.ttest(alternative="both"), "alternative"),
        (lambda acc: acc.x.ttest(math.nan), "null"),
        (lambda acc: acc.x.compare(acc), "Description"),
        (lambda acc: acc.correlation().critical_value(0), "alpha"),
        (lambda acc: acc.agreement().limits(1), "coverage"),
        (lambda acc: acc.agreement().equivalence(-1), "margin"),
        (lambda acc: acc.fit().prediction_interval(1, weight=0), "weight"),
        (lambda acc: acc.fit().predict("3"), "text"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(FiveSums.of(WRIGHT, MINI))
