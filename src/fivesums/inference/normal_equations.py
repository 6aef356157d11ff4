"""Solves least squares from exact sums of products, by Goodnight's sweep.

In integers the sweep is exact, since each step divides evenly by the pivot before it (Bareiss).
But the integers grow with every term, so a wide model is first swept in 512-bit fixed point. That
answer stands unless its error could change how something rounds.
"""

from collections.abc import Mapping
from functools import cached_property

from fivesums._kernels.ratio import Ratio, exact, ratio

Dyadic = tuple[int, int]  # (m, e) for m * 2**e
Weights = Mapping[int, Ratio]  # by term; the others are zero
Matrix = list[list[int]]  # the lower triangle

_MOST_EXACT_TERMS = 17
_BITS = 512
# With a diagonal near 1 and an inverse under 2**100, a rounding grows by 2**225 at most, and there
# are under 2**30 of them.
_LARGEST_INVERSE_BITS = 100
_ERROR_BITS = 250
_SMALLEST_RESIDUAL_BITS = 130


class Collinear(Exception):
    def __init__(self, terms: list[int]) -> None:
        self.terms = terms


def _entry(matrix: Matrix, i: int, j: int) -> int:
    return matrix[i][j] if i >= j else matrix[j][i]


def _sweep(matrix: Matrix, pivots: int, is_exact: bool) -> tuple[Matrix, int]:
    """Returns [[−A⁻¹], [βᵀ, SSR]] times a denominator, and that denominator."""
    one = 1 if is_exact else 1 << _BITS
    least = 0 if is_exact else one >> _LARGEST_INVERSE_BITS
    for k in range(pivots):
        column = [_entry(matrix, i, k) for i in range(len(matrix))]
        pivot = column[k]
        if pivot <= least:  # the swept column holds this term's regression on the earlier ones
            raise Collinear([*(i for i in range(k) if abs(column[i]) > least), k])
        divisor = one if is_exact else pivot
        matrix = [
            [
                (pivot * value - left * top) // divisor
                for value, top in zip(row, column, strict=False)
            ]
            for row, left in zip(matrix, column, strict=True)
        ]
        column[k] = -one
        for i, value in enumerate(column):
            matrix[max(i, k)][min(i, k)] = value * one // divisor
        if is_exact:
            one = pivot
    return matrix, one


class Solution:
    """From the lower triangle of the products of the terms and, last, y. Raises Collinear."""

    def __init__(self, products: list[list[Dyadic]]) -> None:
        self._products = products
        self._terms = len(products) - 1
        approximate = self._approximate() if self._terms > _MOST_EXACT_TERMS else None
        self._is_exact = approximate is None
        self._swept = approximate or self._exact

    @cached_property
    def _exact(self) -> "Swept":
        shifts = [exponent // 2 for _, exponent in self._diagonal()]
        lowest = min(
            (
                e - shifts[i] - shifts[j]
                for i, row in enumerate(self._products)
                for j, (m, e) in enumerate(row)
                if m
            ),
            default=0,
        )
        matrix, denominator = _sweep(self._scaled(shifts, lowest), self._terms, True)
        return Swept(matrix, denominator, shifts, lowest)

    def _approximate(self) -> "Swept | None":
        shifts = [(m.bit_length() + e) // 2 for m, e in self._diagonal()]
        try:
            matrix, one = _sweep(self._scaled(shifts, -_BITS), self._terms, False)
        except Collinear as suspects:
            self._confirm(suspects.terms)
            return None
        largest = max(abs(value) for row in matrix for value in row)
        if (
            largest > one << _LARGEST_INVERSE_BITS
            or matrix[-1][-1] < one >> _SMALLEST_RESIDUAL_BITS
        ):
            return None
        return Swept(matrix, one, shifts, 0)

    def _confirm(self, terms: list[int]) -> None:
        """Raises Collinear if these few terms are exactly so."""
        kept = [*terms, self._terms]
        few = [[self._products[i][j] for j in kept if j <= i] for i in kept]
        try:
            if len(terms) < self._terms:
                Solution(few)
        except Collinear as found:
            raise Collinear([terms[i] for i in found.terms]) from None

    def _diagonal(self) -> list[Dyadic]:
        return [row[-1] for row in self._products]

    def _scaled(self, shifts: list[int], unit: int) -> Matrix:
        def whole(mantissa: int, exponent: int) -> int:
            return mantissa << exponent if exponent >= 0 else mantissa >> -exponent

        return [
            [whole(m, e - shifts[i] - shifts[j] - unit) for j, (m, e) in enumerate(row)]
            for i, row in enumerate(self._products)
        ]

    @property
    def ss_residual(self) -> Ratio:
        return self._swept.ss_residual

    def combination(self, weights: Weights) -> Ratio:
        """Σ weight·coefficient."""
        value = self._swept.combination(weights)
        if not self._is_exact and value.denominator:
            error = self._swept.error_in(weights)
            if (value - error).sign != (value + error).sign or float(value - error) != float(
                value + error
            ):
                return self._exact.combination(weights)
        return value

    def leverage(self, weights: Weights) -> Ratio:
        """wᵀA⁻¹w: the variance of the combination, over that of a row."""
        return self._swept.leverage(weights)


class Swept:
    """A swept matrix whose column i was divided by 2**shifts[i], and the whole by 2**unit."""

    def __init__(self, matrix: Matrix, denominator: int, shifts: list[int], unit: int) -> None:
        self._matrix = matrix
        self._denominator = denominator
        self._shifts = shifts
        self._unit = unit
        self.ss_residual = ratio(matrix[-1][-1], denominator, 2 * shifts[-1] + unit)

    def _used(self, weights: Weights) -> list[tuple[int, Ratio]]:
        return [
            (i, weight * ratio(1, 1, -self._shifts[i]))
            for i, weight in weights.items()
            if weight.numerator or not weight.denominator
        ]

    def combination(self, weights: Weights) -> Ratio:
        total = sum((weight * self._matrix[-1][i] for i, weight in self._used(weights)), exact(0))
        return total * ratio(1, self._denominator, self._shifts[-1])

    def error_in(self, weights: Weights) -> Ratio:
        size = sum((weight * weight.sign for _, weight in self._used(weights)), exact(0))
        return size * ratio(1, 1, self._shifts[-1] - _ERROR_BITS)

    def leverage(self, weights: Weights) -> Ratio:
        used = self._used(weights)
        total = sum(
            (a * b * _entry(self._matrix, i, j) for i, a in used for j, b in used), exact(0)
        )
        return total * ratio(-1, self._denominator, -self._unit)
