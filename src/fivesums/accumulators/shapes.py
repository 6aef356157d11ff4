"""The calls that depend only on whether a row is x, or x and y."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from fivesums.accumulators.base import Accumulator, Columns, Row, Values
from fivesums.accumulators.exact import Reversible
from fivesums.inference.agreement import Agreement
from fivesums.inference.correlation import Correlation
from fivesums.inference.deming import Deming
from fivesums.inference.description import Description
from fivesums.inference.fit import Fit
from fivesums.inference.formulas import about_origin, swapped
from fivesums.inference.points import above_zero

if TYPE_CHECKING:
    from fivesums._kernels.moments import AnyMoments


class TakesOne(Accumulator):
    __slots__ = ()

    if TYPE_CHECKING:

        def update(self, x: object, *, count: int = 1, weight: float = 1) -> None: ...

    def update_many(
        self, x: Values, *, counts: Values | None = None, weights: Values | None = None
    ) -> None:
        """Add a column: a list, an iterator, or numpy, pandas, Polars or Arrow data."""
        self._add_columns((x,), counts, weights)

    def _row(self, x: object, *, count: object = 1, weight: object = 1) -> Row:
        return self._plain_row((x,), count, weight)

    def _columns(self, x: Values, *, counts: Any = None, weights: Any = None) -> Columns:
        return (x,), counts, weights

    @classmethod
    def of(
        cls,
        x: Values,
        *,
        counts: Values | None = None,
        weights: Values | None = None,
        **settings: Any,
    ) -> Self:
        """A new accumulator of this column."""
        new = cls(**settings)
        new._add_columns((x,), counts, weights)
        return new


class TakesTwo(Accumulator):
    __slots__ = ()

    if TYPE_CHECKING:

        def update(self, x: object, y: object, *, count: int = 1, weight: float = 1) -> None: ...

    def update_many(
        self, x: Values, y: Values, *, counts: Values | None = None, weights: Values | None = None
    ) -> None:
        """Add columns: lists, iterators, or numpy, pandas, Polars or Arrow data."""
        self._add_columns((x, y), counts, weights)

    def _row(self, x: object, y: object, *, count: object = 1, weight: object = 1) -> Row:
        return self._plain_row((x, y), count, weight)

    def _columns(self, x: Values, y: Values, *, counts: Any = None, weights: Any = None) -> Columns:
        return (x, y), counts, weights

    @classmethod
    def of(
        cls,
        x: Values,
        y: Values,
        *,
        counts: Values | None = None,
        weights: Values | None = None,
        **settings: Any,
    ) -> Self:
        """A new accumulator of these columns."""
        new = cls(**settings)
        new._add_columns((x, y), counts, weights)
        return new


class RevertsTwo(TakesTwo, Reversible):
    __slots__ = ()

    def revert(self, x: object, y: object, *, count: int = 1, weight: float = 1) -> None:
        """Take away a row that was added, leaving no trace of it."""
        self._revert((x, y), count, weight)


class OneColumnReads:
    __slots__ = ()

    if TYPE_CHECKING:

        def _moments(self) -> AnyMoments[float]: ...

    def describe(self) -> Description:
        return Description(self._moments())


class TwoColumnReads:
    __slots__ = ()

    if TYPE_CHECKING:

        def _moments(self) -> AnyMoments[float]: ...

    @property
    def x(self) -> Description:
        """Of x, over the rows that have both values."""
        return Description(self._moments())

    @property
    def y(self) -> Description:
        """Of y, over the rows that have both values."""
        return Description(swapped(self._moments().exact))

    def fit(self, intercept: bool = True) -> Fit:
        """The least-squares line of y on x; through the origin with `intercept=False`."""
        if intercept:
            return Fit(self._moments())
        return Fit(about_origin(self._moments().exact), True)

    def correlation(self) -> Correlation:
        return Correlation(self._moments())

    def agreement(self) -> Agreement:
        """Treat x and y as two instruments' readings of the same things."""
        return Agreement(self._moments())

    def deming(self, x_sd: float = 1, y_sd: float = 1) -> Deming:
        """The line when both have error. Only the ratio of the errors' deviations matters."""
        relative = above_zero(y_sd, "y_sd") / above_zero(x_sd, "x_sd")
        return Deming(self._moments(), relative * relative)
