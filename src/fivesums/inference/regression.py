"""Least squares with many terms: the general linear model."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from fivesums._kernels.ratio import Ratio, exact, ratio
from fivesums.columns.tables import is_table, row_values, table_columns
from fivesums.errors import InputError
from fivesums.inference.distributions import f_tail
from fivesums.inference.formulas import UNDEFINED, ZERO
from fivesums.inference.normal_equations import Collinear, Dyadic, Solution, Weights
from fivesums.inference.points import Term, finite, is_column, point, sum_of_terms
from fivesums.inference.result import Result, shown
from fivesums.inference.ttest import Alternative, Estimate, TTest

_ONE = exact(1)


class Model(NamedTuple):
    n: int
    title: str
    terms: tuple[str, ...]
    has_intercept: bool
    ss_total: Ratio = UNDEFINED  # about the mean, or with no intercept about zero
    first_mean: float = 0  # of the first predictor: a curve is evaluated around it


class Regression(Result):
    """Dicts are by term, "intercept" first. All is NaN with fewer rows than terms.

    With no intercept, R² and F are about zero, as in statsmodels.
    """

    __slots__ = ()
    _moments: Model
    _details: Solution | None
    _fields = (
        "n", "df", "coefficients", "stderrs", "tvalues", "pvalues",
        "rsquared", "fvalue", "pvalue", "residual_std",
    )  # fmt: skip

    @classmethod
    def of(cls, model: Model, products: list[list[Dyadic]]) -> Self:
        """From the lower triangle of the sums of products of the terms and, last, y."""
        if model.n < max(2, len(model.terms)):
            return cls(model, None)
        weight, y, yy = (
            ratio(m, 1, e) for m, e in (products[0][0], products[-1][0], products[-1][-1])
        )
        model = model._replace(ss_total=yy - y * y / weight if model.has_intercept else yy)
        if model.has_intercept and len(model.terms) > 1:
            mean = ratio(products[1][0][0], 1, products[1][0][1]) / weight
            model = model._replace(first_mean=float(mean))
        try:
            return cls(model, Solution(products))
        except Collinear as found:
            return cls._when_collinear(model, [model.terms[i] for i in found.terms])

    @classmethod
    def _when_collinear(cls, model: Model, terms: list[str]) -> Self:
        *others, last = map(repr, terms)
        if not others:
            cause = f"{last} is zero in every row"
        elif model.has_intercept and terms[:-1] == ["intercept"]:
            cause = f"{last} is constant, like 'intercept'"
        else:
            cause = f"{last} is an exact combination of {', '.join(others)}"
        raise InputError(f"the predictors are collinear: {cause}; leave one of them out") from None

    def _title(self) -> str:
        return self._moments.title

    def _rows(self) -> Iterator[tuple[str, str]]:
        for term, test in self._by_term(Estimate.test).items():
            errors = f"stderr {shown(test.stderr)}, t {shown(test.tvalue)}, p {shown(test.pvalue)}"
            yield term, f"{shown(test.estimate)}  ({errors})"
        for name in "n", "df", *self._fields[6:]:
            yield name, shown(getattr(self, name))

    @property
    def _ss_residual(self) -> Ratio:
        return UNDEFINED if self._details is None else self._details.ss_residual

    @property
    def _variance(self) -> Ratio:
        return self._ss_residual / self.df

    def _combination(self, weights: Weights) -> Ratio:
        return UNDEFINED if self._details is None else self._details.combination(weights)

    def _variance_of(self, weights: Weights) -> Ratio:
        leverage = UNDEFINED if self._details is None else self._details.leverage(weights)
        return self._variance * leverage

    def _estimate(self, name: str, weights: Weights) -> Estimate:
        return Estimate(name, self._combination(weights), self._variance_of(weights), self.df)

    def _each_term(self) -> Iterator[tuple[str, Weights]]:
        return ((term, {i: _ONE}) for i, term in enumerate(self._moments.terms))

    def _by_term(self, read: Callable[[Estimate], Any]) -> dict[str, Any]:
        return {term: read(self._estimate(term, weights)) for term, weights in self._each_term()}

    @property
    def n(self) -> int:
        return self._moments.n

    @property
    def df(self) -> float:
        """Of the residuals."""
        spare = self.n - len(self._moments.terms)
        return spare if spare >= 0 and self.n > 1 else math.nan

    @property
    def coefficients(self) -> dict[str, float]:
        return {term: float(self._combination(weights)) for term, weights in self._each_term()}

    @property
    def stderrs(self) -> dict[str, float]:
        return {term: self._variance_of(weights).sqrt() for term, weights in self._each_term()}

    @property
    def tvalues(self) -> dict[str, float]:
        return self._by_term(Estimate.tvalue)

    @property
    def pvalues(self) -> dict[str, float]:
        return self._by_term(lambda estimate: estimate.test().pvalue)

    @property
    def rsquared(self) -> float:
        return float(1 - self._ss_residual / self._moments.ss_total)

    @property
    def _model_df(self) -> int:
        return len(self._moments.terms) - self._moments.has_intercept

    @property
    def fvalue(self) -> float:
        """Tests all the terms but the intercept at once."""
        return float((self._moments.ss_total - self._ss_residual) / self._model_df / self._variance)

    @property
    def pvalue(self) -> float:
        return f_tail(self.fvalue, self._model_df, self.df)

    @property
    def residual_std(self) -> float:
        return self._variance.sqrt()

    def contrast(
        self,
        weights: Mapping[str, float] | Sequence[float],
        null: object = 0,
        alternative: Alternative = "two-sided",
    ) -> TTest:
        """Test Σ weight·coefficient. The weights are by term, or one for each in order."""
        terms = self._moments.terms
        if isinstance(weights, Mapping):
            for name in weights:
                if name not in terms:
                    raise InputError(
                        f"there is no term {name!r}, only {', '.join(map(repr, terms))}"
                    )
            weights = [weights.get(term, 0) for term in terms]
        exact_weights = {i: finite(w, "a weight") for i, w in enumerate(row_values(weights, terms))}
        return self._estimate("the contrast", exact_weights).test(null, alternative)

    def _at(self, values: Sequence[Ratio]) -> float:
        weights = [*[_ONE] * self._moments.has_intercept, *values]
        return float(self._combination(dict(enumerate(weights))))

    def predict(self, row: Any = None, /, **values: object) -> Any:
        """The fitted value for a row of the predictors, or an array of them for a table."""
        predictors = self._moments.terms[self._moments.has_intercept :]
        row = values if row is None else row
        if len(predictors) == 1 and not is_column(row):
            row = [row]
        if not (predictors and is_table(row)):
            return self._at(list(map(point, row_values(row, predictors), predictors)))
        level, *slopes = self._exact_coefficients()
        terms = [Term(ZERO, (ZERO if i else level, slope)) for i, slope in enumerate(slopes)]
        return sum_of_terms(
            list(zip(predictors, table_columns(row, predictors), strict=True)), terms
        )

    def _exact_coefficients(self) -> list[Ratio]:
        """The intercept first, which is zero if there is none."""
        found = [self._combination(weights) for _, weights in self._each_term()]
        return [*[ZERO] * (not self._moments.has_intercept), *found]


class Curve(Regression):
    """A polynomial's `Regression`, which predicts from x alone."""

    __slots__ = ()

    @classmethod
    def _when_collinear(cls, model: Model, terms: list[str]) -> Self:
        """Too few distinct x leave the curve undefined, as a constant x does the line."""
        return cls(model, None)

    def predict(self, x: Any) -> Any:  # type: ignore[override]
        """The curve at x, or at each value of a column."""
        if is_column(x):
            curve = Term(ZERO, self._exact_coefficients()).about(exact(self._moments.first_mean))
            return sum_of_terms([("x", x)], [curve])
        powers = [point(x, "x")]
        while len(powers) < self._model_df:
            powers.append(powers[-1] * powers[0])
        return self._at(powers)
