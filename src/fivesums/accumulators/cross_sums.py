"""Exact sums of every pair among many columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

from fivesums import codec
from fivesums._kernels.layout import Layout
from fivesums._kernels.moments import Moments
from fivesums._kernels.state import COLUMN_LIMIT
from fivesums.accumulators.base import PIECE_ROWS, Columns, Row, Values, checked_names
from fivesums.accumulators.exact import Reversible, quadratic_layout
from fivesums.accumulators.five_sums import FiveSums
from fivesums.columns.tables import column_names, row_values, table_columns
from fivesums.errors import InputError, StateError
from fivesums.inference import formulas
from fivesums.inference.description import Description
from fivesums.inference.regression import Model, Regression

if TYPE_CHECKING:
    from fivesums.inference.points import Floats

_layouts: dict[int, Layout] = {}


class CrossSums(Reversible):
    """Covariances, correlations and regression among named columns.

    A row with a gap in any column is skipped whole, so every result rests on the same rows.

    >>> table = {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [1, 3, 4, 6]}
    >>> CrossSums.of(table).regress("y", on=["a", "b"]).coefficients
    {'intercept': 1.0, 'a': 2.0, 'b': 3.0}
    """

    __slots__ = ()
    _tag = "CrossSums"
    names: tuple[str, ...]

    def __init__(self, names: Iterable[str]) -> None:
        checked = checked_names(names, None)
        width = len(checked)
        if not 1 <= width <= COLUMN_LIMIT:
            raise InputError(f"CrossSums takes 1 to {COLUMN_LIMIT} columns, not {width}")
        if len(set(checked)) < width:
            twice = next(name for name in checked if checked.count(name) > 1)
            raise InputError(f"names must differ, and {twice!r} occurs twice")
        self._start(
            _layouts.get(width) or _layouts.setdefault(width, quadratic_layout(width)), checked
        )

    @property
    def _piece_rows(self) -> int:  # type: ignore[override]
        return max(2048, min(PIECE_ROWS, 16 * PIECE_ROWS // self._form.entry_count))

    def update(self, row: Any, *, count: int = 1, weight: float = 1) -> None:
        """Add a sequence in the order of the names, or a mapping that has them."""
        values = row_values(row, self.names)
        if self._add_row(values, count, weight, 1):
            self._change_row(values, count, weight, 1)

    def revert(self, row: Any, *, count: int = 1, weight: float = 1) -> None:
        """Take away a row that was added, leaving no trace of it."""
        self._revert(row_values(row, self.names), count, weight)

    def update_many(
        self, table: Any, *, counts: Values | None = None, weights: Values | None = None
    ) -> None:
        """Add a pandas, Polars or Arrow table, a dict of columns, a 2-D array, or rows."""
        self._add_columns(table_columns(table, self.names), counts, weights)

    @classmethod
    def of(
        cls,
        table: Any,
        *,
        names: Iterable[str] | None = None,
        counts: Values | None = None,
        weights: Values | None = None,
    ) -> Self:
        """A new accumulator of these columns of the table; of all, if it names its own."""
        new = cls(column_names(table) if names is None else names)
        new.update_many(table, counts=counts, weights=weights)
        return new

    def _row(self, row: Any, *, count: object = 1, weight: object = 1) -> Row:
        return self._plain_row(row_values(row, self.names), count, weight)

    def _columns(self, table: Any, *, counts: Any = None, weights: Any = None) -> Columns:
        return table_columns(table, self.names), counts, weights

    @classmethod
    def _from_body(cls, body: codec.Body, read_inner: object = None) -> Self:
        _, _, names, fields = body
        if len(fields) < len(names) ** 2:  # before a wide layout is built for nothing
            raise StateError("the state is impossible: it has too few sums for its columns")
        return super()._from_body(body)

    def _position(self, name: str) -> int:
        if name not in self.names:
            raise InputError(
                f"there is no column {name!r}, only {', '.join(map(repr, self.names))}"
            )
        return self.names.index(name)

    def _pair_moments(self, a: int, b: int) -> Moments:
        return self._moments(self._form.entries((a,), (b,)), (self.names[a], self.names[b]))

    def _matrix(self, formula: Callable[[Moments], float]) -> Floats:
        import numpy as np

        snapshot, width = self._clone(), len(self.names)
        matrix = np.empty((width, width))
        for b in range(width):
            row = [formula(snapshot._pair_moments(a, b)) for a in range(b + 1)]
            matrix[b, : b + 1] = matrix[: b + 1, b] = row
        return matrix

    def covariance_matrix(self) -> Floats:
        """Rows and columns follow `names`."""
        return self._matrix(lambda m: formulas.covariance(m, m.sxy))

    def correlation_matrix(self) -> Floats:
        """Rows and columns follow `names`. Those of a constant column are NaN."""
        return self._matrix(formulas.rvalue)

    def describe(self, name: str) -> Description:
        return Description(self._pair_moments(*[self._position(name)] * 2))

    def pair(self, a: str, b: str) -> FiveSums:
        """Two columns as x and y, over the rows that have every column."""
        x, y = (self._position(a),), (self._position(b),)
        fields = self._encode()
        at_x, at_y, at_xx, at_xy, at_yy = self._form.entries(x, y)
        sums = [
            fields[2 + 2 * at + i] for at in (0, at_x, at_xx, at_y, at_xy, at_yy) for i in (0, 1)
        ]
        return FiveSums((a, b))._from_fields([*fields[:2], *sums])

    def regress(
        self, y: str, on: Sequence[str] | None = None, intercept: bool = True
    ) -> Regression:
        """Least squares of y on the named columns, or on all the others.

        Collinear predictors are an InputError that names them.
        """
        target = self._position(y)
        if on is None:
            on = [name for name in self.names if name != y]
        predictors = (on,) if isinstance(on, str) else tuple(on)
        columns = [(self._position(name),) for name in predictors]
        if y in predictors:
            raise InputError(f"{y!r} cannot be one of its own predictors")
        if not (predictors or intercept):
            raise InputError("a regression needs a predictor or an intercept")
        if intercept and "intercept" in predictors:
            raise InputError('a column named "intercept" needs intercept=False')
        n, products = self._products([*[()] * bool(intercept), *columns, (target,)])
        terms = ("intercept",) * bool(intercept) + predictors
        title = f"Regression of {y} on {', '.join(predictors) or 'a constant'}"
        return Regression.of(Model(n, title, terms, bool(intercept)), products)
