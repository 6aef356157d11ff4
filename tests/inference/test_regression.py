"""CrossSums, Polynomial and their Regression."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from fivesums import CrossSums, FiveSums, InputError, Polynomial, combine
from fivesums.inference import normal_equations
from support.reference import digits, nist

LINEAR = [
    "Norris",
    "Pontius",
    "NoInt1",
    "NoInt2",
    "Filip",
    "Longley",
    *(f"Wampler{i}" for i in range(1, 6)),
]


@pytest.mark.parametrize("name", LINEAR)
def test_nist(reference_data, name):
    entry, columns = nist(reference_data, name)
    model, rows = entry["model"], columns.T.tolist()
    if model["predictors"] == 1:
        rows = [(x, y) for y, x in rows]
        empty = Polynomial(model["degree"])
    else:
        rows = [(row,) for row in rows]
        empty = CrossSums(["y", *"abcdef"])
    streamed, shards = empty.copy(), [empty.copy() for _ in range(3)]
    for row in rows:
        streamed.update(*row)
    for i, shard in enumerate(shards):
        shard.update_many(*zip(*rows[i::3], strict=True))
    assert streamed == combine(shards)
    fit = streamed.fit(model["intercept"]) if model["predictors"] == 1 else streamed.regress("y")
    found = map(digits, fit.coefficients.values(), entry["certified"]["coefficients"])
    assert min(found) >= entry["ceiling_digits"] - 0.1
    certified = list(map(float, entry["certified"]["coefficient_stds"]))
    assert list(fit.stderrs.values()) == pytest.approx(certified, rel=1e-12, abs=1e-14)


def frame(seed, n, width):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(1, 2, (n, width))).add_prefix("c")
    return table.assign(y=table @ rng.normal(size=width) / 9 + rng.normal(size=n))


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.sampled_from([1, 2, 5, 20]), st.booleans(), st.booleans())
def test_against_statsmodels(seed, width, intercept, is_weighted):
    table = frame(seed, 60, width)
    weights = np.random.default_rng(seed).uniform(0.5, 2, 60) if is_weighted else np.ones(60)
    design = sm.add_constant(table.iloc[:, :-1]) if intercept else table.iloc[:, :-1]
    theirs = sm.WLS(table.y, design, weights).fit()
    ours = CrossSums.of(table, weights=weights).regress(
        "y", on=list(table)[:-1], intercept=intercept
    )
    found = [
        list(field.values())
        for field in (ours.coefficients, ours.stderrs, ours.tvalues, ours.pvalues)
    ]
    np.testing.assert_allclose(
        found, [theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues], 1e-8
    )
    assert (
        ours.df,
        ours.rsquared,
        ours.fvalue,
        ours.pvalue,
        ours.residual_std**2,
    ) == pytest.approx(
        (theirs.df_resid, theirs.rsquared, theirs.fvalue, theirs.f_pvalue, theirs.scale), rel=1e-7
    )
    contrast = np.random.default_rng(seed).normal(size=design.shape[1])
    test, expected = ours.contrast(contrast, null=0.5), theirs.t_test((contrast, 0.5))
    assert (test.estimate, test.pvalue) == pytest.approx(
        (expected.effect[0], float(expected.pvalue)), rel=1e-8
    )
    np.testing.assert_allclose(ours.predict(table), theirs.fittedvalues, atol=1e-11)
    assert ours.predict(table.iloc[3]) == ours.predict(**table.iloc[3]) == ours.predict(table)[3]


def test_a_t_test_and_an_anova_are_regressions():
    groups = np.random.default_rng(0).normal([[0], [1], [0.5]], size=(3, 12))
    table = {"y": groups.ravel(), "b": np.repeat([0, 1, 0], 12), "c": np.repeat([0, 0, 1], 12)}
    anova = CrossSums.of(table).regress("y")
    assert (anova.fvalue, anova.pvalue) == pytest.approx(tuple(stats.f_oneway(*groups)))
    two = CrossSums.of(pd.DataFrame(table)[:24]).regress("y", on=["b"]).contrast({"b": 1})
    assert (two.tvalue, two.pvalue) == pytest.approx(tuple(stats.ttest_ind(groups[1], groups[0])))


@pytest.mark.parametrize("y", ["noisy", "perfect", "with zero coefficients", "badly scaled"])
def test_wide_models_round_as_the_exact_solution_does(y, monkeypatch):
    table = frame(1, 50, 22)
    if y == "perfect":
        table = table.round().assign(y=lambda t: t.c3 - 2 * t.c9)
    elif y == "with zero coefficients":
        table = pd.concat([table, table.assign(c4=-table.c4)])
    elif y == "badly scaled":
        table = table * 10.0 ** np.linspace(-100, 100, 23) + [1e-90, *[0] * 22]
    sums = CrossSums.of(table)
    quick = sums.regress("y")
    monkeypatch.setattr(normal_equations, "_MOST_EXACT_TERMS", 99)
    assert quick == sums.regress("y")


@pytest.mark.parametrize("width", [4, 40])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda t: t.c0 - 2 * t.c2, "'extra' is an exact combination of 'c0', 'c2';"),
        (lambda t: t.c1 + 1, "'extra' is an exact combination of 'intercept', 'c1';"),
        (lambda t: 0.1, "'extra' is constant"),
        (lambda t: 0, "'extra' is zero"),
    ],
)
def test_collinear_predictors_are_named(width, make, cause):
    table = frame(2, 90, width).round().assign(extra=make)
    with pytest.raises(InputError, match=cause):
        CrossSums.of(table).regress("y")


def test_too_few_rows_leave_all_undefined():
    for fit in (
        CrossSums.of(frame(3, 3, 4)).regress("y"),
        Polynomial(2).fit(),
        Polynomial.of([1, 1, 2, 2], [1, 2, 3, 4], degree=2).fit(),
    ):
        assert np.isnan(
            [*fit.coefficients.values(), *fit.pvalues.values(), fit.rsquared, fit.pvalue]
        ).all()
    through = Polynomial.of([0, 1, 2], [1, 2, 5], degree=2).fit()
    assert (through.predict(3), through.df) == (10, 0)
    assert math.isnan(through.stderrs["x"])


@pytest.mark.parametrize("degree", [1, 3, 10, 16])
@pytest.mark.parametrize("spread", [1, 12])
def test_polynomial_sums_are_exact(degree, spread):
    rng = np.random.default_rng(degree)
    x, y, weights = rng.normal(size=530) ** spread, rng.normal(size=530), rng.random(530)
    sums = Polynomial.of(x, y, degree=degree, weights=weights)._dyadics()
    mantissa, exponent = sums[-1]
    terms = (
        Fraction(w) * Fraction(a) ** degree * Fraction(b)
        for a, b, w in zip(x, y, weights, strict=True)
    )
    assert degree == 1 or mantissa * Fraction(2) ** exponent == sum(terms)
    singly = Polynomial(degree)
    for row in zip(x, y, strict=True):
        singly.update(*row)
    assert singly == Polynomial.of(x, y, degree=degree)


def test_a_polynomial_of_degree_one_is_the_line():
    x, y = np.random.default_rng(4).normal(size=(2, 30))
    curve, line = Polynomial.of(x, y, degree=1).fit(), FiveSums.of(x, y).fit()
    assert curve.coefficients == {"intercept": line.intercept, "x": line.slope}
    assert (curve.stderrs["x"], curve.rsquared, curve.pvalue) == (
        line.stderr,
        line.rsquared,
        line.pvalue,
    )
    assert curve.predict(x).tolist() == [line.predict(value) for value in x]
    assert "x^2" in str(Polynomial.of(x, y, degree=2).fit())


def test_a_curve_far_from_zero_predicts_a_column_as_it_does_single_values():
    rng = np.random.default_rng(6)
    x = 1.7e9 + rng.uniform(0, 1000, 50)
    curve = Polynomial.of(x, rng.normal(size=50), degree=5).fit()
    assert curve.predict(x).tolist() == [curve.predict(value) for value in x]
    assert np.isnan(Polynomial(2).fit().predict([1, 2])).all()


def test_matrices_of_256_columns():
    values = np.random.default_rng(5).normal(size=(700, 256))
    values[:, 7] = 0.1
    values[3, 100] = np.nan
    sums = CrossSums.of(values, names=[f"c{i}" for i in range(256)])
    used = np.delete(values, 3, axis=0)
    np.testing.assert_allclose(sums.covariance_matrix(), np.cov(used.T), atol=1e-14)
    np.testing.assert_allclose(sums.correlation_matrix(), pd.DataFrame(used).corr(), atol=1e-14)
    assert sums.pair("c200", "c100") == FiveSums.of(
        values[:, 200], values[:, 100], names=("c200", "c100")
    )
    assert sums.describe("c0").mean == FiveSums.of(used[:, 0], used[:, 1]).x.mean


def test_tables_of_every_kind():
    table = pd.DataFrame({"b": [1, 2**60 + 1, 3], "note": ["x", "y", "z"], "a": [0.5, 1.5, None]})
    rows = [(0.5, 1), (1.5, 2**60 + 1), (None, 3)]
    expected = CrossSums(["a", "b"])
    for row in table.itertuples():
        expected.update(row)
    assert (expected.n, expected.pair("b", "a").sums.x) == (2, 2**60 + 2)
    arrow = pa.table(table)
    for holder in (
        *(
            table,
            pl.from_pandas(table),
            arrow,
            arrow.to_batches()[0],
            arrow.to_pydict(),
            arrow.to_pylist(),
        ),
        *(table.to_records(), rows, iter(rows), np.array(rows, object)),
    ):
        assert CrossSums.of(holder, names=["a", "b"]) == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: CrossSums(["a", "a"]), "twice"),
        (lambda: CrossSums(map(str, range(1025))), "1 to 1024"),
        (lambda: CrossSums.of(np.ones((3, 2))), "pass names"),
        (lambda: CrossSums.of(np.ones((3, 2)), names=["a"]), "shape"),
        (lambda: CrossSums.of({"a": [1]}, names=["b"]), "no column 'b', only 'a'"),
        (lambda: CrossSums(["a", "b"]).update([1]), "2 values"),
        (lambda: CrossSums(["a", "b"]).update({"a": 1}), "no 'b'"),
        (lambda: CrossSums(["a", "b"]).regress("c"), "no column 'c'"),
        (lambda: CrossSums(["a", "b"]).regress("a", on=["a"]), "own predictors"),
        (lambda: CrossSums(["a", "b"]).regress("a").contrast({"c": 1}), "no term 'c'"),
        (lambda: CrossSums(["a", "b"]) + CrossSums(["b", "a"]), "named"),
        (lambda: Polynomial(17), "1 to 16"),
        (lambda: Polynomial(2) + Polynomial(3), "degree=3"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
