"""Which monomials an exact accumulator sums, and the products that it needs on the way."""

from array import array

import cython
from cython import cast, cclass, cfunc, pointer
from cython.cimports.fivesums._kernels.native import i32, index
from cython.cimports.fivesums._kernels.state import Form

FIVE_SUMS = ((), (0,), (0, 0), (1,), (0, 1), (1, 1))


@cython.final
@cython.no_gc
@cclass
class Plan:
    """Each monomial as a term: the product of two factors.

    The first factors are the columns, with any counts and weights last. A later one is an earlier
    factor times a column, or (NEXT_ROW, column) for that column one row on.
    """

    def __init__(self, monomials: tuple, value_columns: index, multipliers: index) -> None:
        self.columns = value_columns + multipliers
        numbers = {(): NO_FACTOR} | {(column,): column for column in range(self.columns)}
        factors = [NO_FACTOR] * (2 * self.columns)
        degrees = [1] * self.columns

        def factor(columns: tuple) -> int:
            if columns not in numbers:
                if columns[-1] < 0:
                    factors.extend((NEXT_ROW, ~columns[-1]))
                else:
                    factors.extend((factor(columns[:-1]), columns[-1]))
                numbers[columns] = len(degrees)
                degrees.append(len(columns))
            return numbers[columns]

        terms = []
        for monomial in monomials:
            columns = (*range(value_columns, self.columns), *monomial)
            half = (len(columns) + 1) // 2
            terms += factor(columns[:half]), factor(columns[half:])
        self.factor_count = len(degrees)
        self.term_count = len(monomials)
        self.total_degree = sum(degrees)
        self.top_degree = max(degrees)
        self.storage = array("i", factors + terms + degrees)
        self.factors = cast(pointer[Pair], first_item(self.storage))
        self.terms = self.factors + self.factor_count
        self.degrees = cast(pointer[i32], self.terms + self.term_count)


@cython.final
@cython.no_gc
@cclass
class Layout(Form):
    """Sums of `monomials`, each a sorted tuple of column numbers; () is the total weight.

    A row has `width` values, from which the state may derive further columns. In a monomial, ~c
    stands for column c of the next row. `checks` are pairs of monomials whose centred sums must be
    possible. `spare` entries follow the sums, for the state's own use.
    """

    def __init__(self, width: index, monomials: tuple, checks: object, spare: index = 0) -> None:
        self.width = width
        self.monomials = monomials
        self.columns = 1 + max([max(monomial) for monomial in monomials[1:]])
        self.degree = max(map(len, monomials))
        self.entry_count = len(monomials) + spare
        self.is_five_sums = monomials in (FIVE_SUMS[:3], FIVE_SUMS)
        self.positions = {monomial: entry for entry, monomial in enumerate(monomials)}
        self.owned_plans = []
        self.plan(0)
        self.storage = array("i", [entry for x, y in checks for entry in self.entries(x, y)])
        self.checks = cast(pointer[Entries], first_item(self.storage))
        self.check_count = len(self.storage) // 5

    def entry(self, monomial: tuple) -> int:
        return self.positions[monomial]

    def entries(self, x: tuple, y: tuple) -> tuple:
        """Where the sums of x, y, xx, xy and yy are, for two monomials x and y."""
        return tuple([self.positions[tuple(sorted(m))] for m in (x, y, x + x, x + y, y + y)])

    @cfunc
    def plan(self, multipliers: index) -> Plan:
        """Makes sure of those for fewer multipliers too."""
        if self.plans[multipliers] == cython.NULL:
            if multipliers:
                self.plan(multipliers - 1)
            plan = Plan(self.monomials, self.columns, multipliers)
            self.owned_plans.append(plan)
            self.plans[multipliers] = cast(cython.p_void, plan)
        return cast(Plan, self.plans[multipliers])


@cfunc
def first_item(items: object) -> cython.p_void:
    return cast(cython.p_void, cast(cython.size_t, items.buffer_info()[0]))
