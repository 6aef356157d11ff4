"""What the exact accumulators add: rows come out again as exactly as they went in."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

from fivesums._kernels.batch import Refusal
from fivesums._kernels.exact import ExactState
from fivesums._kernels.layout import Layout
from fivesums._kernels.state import State
from fivesums.accumulators.base import Accumulator, merge_error

Monomial = tuple[int, ...]


def quadratic_monomials(columns: int) -> tuple[Monomial, ...]:
    """1, then for each column its sum and its products with the columns up to it."""
    monomials: list[Monomial] = [()]
    for column in range(columns):
        monomials += [(column,), *((other, column) for other in range(column + 1))]
    return tuple(monomials)


def column_pairs(columns: int) -> Iterable[tuple[Monomial, Monomial]]:
    if columns == 1:
        return [((0,), (0,))]
    return (((a,), (b,)) for b in range(columns) for a in range(b))


def quadratic_layout(columns: int) -> Layout:
    return Layout(columns, quadratic_monomials(columns), column_pairs(columns))


class Reversible(Accumulator, ExactState):
    """An exact accumulator whose rows have no order."""

    __slots__ = ()

    def _revert(self, values: tuple[Any, ...], count: object, weight: object) -> None:
        if self._add_row(values, count, weight, -1):
            self._change_row(values, count, weight, -1)

    def _products(self, terms: list[Monomial]) -> tuple[int, list[list[tuple[int, int]]]]:
        """n, and the lower triangle of the sums of these monomials' products with one another."""
        snapshot = self._clone()
        sums, entry = snapshot._dyadics(), self._form.entry
        rows = [[entry(tuple(sorted(a + b))) for b in terms[: i + 1]] for i, a in enumerate(terms)]
        return snapshot.n, [[sums[at] for at in row] for row in rows]

    def __isub__(self, other: Self) -> Self:
        refusal = self._merge(other, -1) if isinstance(other, State) else Refusal.OTHER_FORM
        if refusal:
            raise merge_error(refusal, self, other)
        return self

    def __sub__(self, other: Self) -> Self:
        """This without the other's rows, which must be among its own."""
        if not isinstance(other, State):
            return NotImplemented
        return self._clone().__isub__(other)
