"""Every algebraic result is the correctly rounded double."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from fivesums import FiveSums, Summary, combine
from fivesums._kernels.ratio import ratio
from support.kinds import finite, ordinary
from support.reference import (
    case_columns,
    cases,
    centred,
    digits,
    fractions,
    nist,
    root,
    rounded,
    same,
)

whole = st.one_of(st.integers(1, 2**200), st.integers(1, 100))


@given(whole, whole, st.integers(-2300, 2300))
@example(2**53 + 1, 1, 0)
@example(2**53 + 3, 1, 0)
@example((2**53 + 1) ** 2, 1, 0)
@example((2**53 + 1) ** 2 + 1, 1, 0)
@example(1, 1, -1075)
@example(3, 1, -1076)
@example(1, 1, -2150)
@example(2**54 - 1, 1, 970)
@example(2**55 - 3, 1, 969)
@example(2**53 - 1, 1, -1075)
def test_quotients_and_roots(numerator, denominator, exponent):
    value = Fraction(numerator, denominator) * Fraction(2) ** exponent
    assert float(ratio(numerator, denominator, exponent)) == rounded(value)
    assert float(ratio(-numerator, denominator, exponent)) == rounded(-value)
    assert ratio(numerator, denominator, exponent).sqrt() == root(value)


def signed(size, value):
    return -size if value < 0 else size


@given(st.data(), st.sampled_from([finite, ordinary]), st.integers(3, 12), st.booleans())
def test_every_field(data, values, n, is_weighted):
    x, y = (data.draw(st.lists(values, min_size=n, max_size=n)) for _ in "xy")
    weights = (
        data.draw(st.lists(st.floats(0.01, 100), min_size=n, max_size=n)) if is_weighted else None
    )
    w, mx, my, sxx, sxy, syy = centred(x, y, weights)
    assume(sxx and sxx * syy > sxy**2)
    acc = FiveSums.of(x, y, weights=weights)
    divisor, slope, residual = w * (n - 1) / n, sxy / sxx, syy - sxy**2 / sxx
    variance = residual / (n - 2)
    described = acc.y.to_dict()
    del described["confidence_interval"]
    assert described == {
        "n": n,
        "sum": rounded(w * my),
        "mean": rounded(my),
        "variance": rounded(syy / divisor),
        "std": root(syy / divisor),
        "sem": root(syy / divisor / n),
        "population_variance": rounded(syy / w),
        "population_std": root(syy / w),
    }
    fit = acc.fit().to_dict()
    del fit["pvalue"]
    assert fit == {
        "n": n,
        "df": n - 2,
        "slope": rounded(slope),
        "intercept": rounded(my - slope * mx),
        "stderr": root(variance / sxx),
        "intercept_stderr": root(variance * (1 / w + mx**2 / sxx)),
        "rvalue": signed(root(sxy**2 / sxx / syy), sxy),
        "rsquared": rounded(sxy**2 / sxx / syy),
        "tvalue": signed(root(slope * sxy / variance), sxy),
        "fvalue": rounded(slope * sxy / variance),
        "ss_total": rounded(syy),
        "ss_model": rounded(syy - residual),
        "ss_residual": rounded(residual),
        "residual_std": root(variance),
    }
    assert acc.fit().predict(x[0]) == rounded(my + slope * (Fraction(x[0]) - mx))
    distance = Fraction(x[0]) - mx
    assert acc.x.zscore(x[0]) == signed(root(distance**2 * divisor / sxx), distance)
    assert acc.correlation().covariance == rounded(sxy / divisor)
    differences = [a - b for a, b in zip(fractions(x), fractions(y), strict=True)]
    _, bias, _, sdd, _, _ = centred(differences, differences, weights)
    agreement = acc.agreement()
    assert agreement.bias == rounded(bias)
    assert agreement.std == root(sdd / divisor)
    assert agreement.rmse == root(sdd / w + bias**2)
    assert agreement.concordance == rounded(2 * sxy / (sxx + syy + w * bias**2))


@pytest.mark.parametrize("case", cases("summary") + cases("pair"), ids=lambda case: case["id"])
def test_hard_cases(case):
    columns = case_columns(case)
    kind = Summary if case["kind"] == "summary" else FiveSums
    n = len(columns[0])
    counts, weights = case.get("counts", [1] * n), case.get("weights", [1] * n)
    acc = kind.of(*columns, counts=case.get("counts"), weights=case.get("weights"))
    singly = kind()
    for i in range(n):
        singly.update(*(column[i] for column in columns), count=counts[i], weight=weights[i])
    ends = np.cumsum(case.get("shards", [n // 2, n - n // 2]))
    shards = [
        kind.of(*(column[a:b] for column in columns), counts=counts[a:b], weights=weights[a:b])
        for a, b in zip([0, *ends[:-1]], ends, strict=True)
    ]
    random.Random(0).shuffle(shards)
    assert acc.to_bytes() == singly.to_bytes() == combine(shards).to_bytes()
    if kind is Summary:
        found = acc.describe().to_dict()
    else:
        found = acc.correlation().to_dict() | acc.fit().to_dict()
    found["skipped"] = acc.skipped
    for name, expected in case["expect"].items():
        if name == "pvalue":
            assert found[name] == pytest.approx(float(expected), rel=1e-12, abs=0, nan_ok=True)
        else:
            assert same(found[name], float(expected)), name


@pytest.mark.parametrize(
    "name",
    ["PiDigits", "Lottery", "Lew", "Mavro", "Michelso", *(f"NumAcc{i}" for i in (1, 2, 3, 4))],
)
def test_nist_univariate(reference_data, name):
    entry, (column,) = nist(reference_data, name)
    described = Summary.of(column).describe()
    for field in "mean", "std":
        found = digits(getattr(described, field), entry["certified"][field])
        assert found >= entry["ceiling_digits"] - 0.1


@pytest.mark.parametrize("name", ["Norris", "NoInt1", "NoInt2"])
def test_nist_lines(reference_data, name):
    entry, (y, x) = nist(reference_data, name)
    fit = FiveSums.of(x, y).fit(intercept=entry["model"]["intercept"])
    certified = entry["certified"]
    assert digits(fit.slope, certified["coefficients"][-1]) >= entry["ceiling_digits"] - 0.1
    if entry["model"]["intercept"]:
        assert digits(fit.intercept, certified["coefficients"][0]) >= entry["ceiling_digits"] - 0.1
    assert math.isclose(fit.stderr, float(certified["coefficient_stds"][-1]), rel_tol=1e-13)
    assert math.isclose(fit.rsquared, float(certified["r_squared"]), rel_tol=1e-14)
    assert math.isclose(fit.fvalue, float(certified["f_statistic"]), rel_tol=1e-13)
