"""One row on its way into a stream."""

import cython
from cython import cclass, cfunc, exceptval, pointer
from cython.cimports.fivesums._kernels.native import MAX_ROWS, f64, i32, i64, index
from cython.cimports.fivesums._kernels.state import State, as_doubles
from cython.cimports.libc.math import NAN, isfinite


@cython.final
@cython.no_gc
@cython.freelist(4)
@cclass
class Row:
    """Doubles in `values`; or, for a count, a weight or a large integer, Python numbers in `exact`.

    Equal rows take the same form however they came, so that windows of them give the same bytes.
    """

    @cfunc
    def set_exact(self, values: tuple, count: i64, weight: object) -> cython.void:
        """From floats and ints, with a weight that is finite and above zero."""
        self.count = count
        self.weight = simplest(weight)
        self.exact = tuple([simplest(value) for value in values])
        are_floats: cython.bint = True
        for value in self.exact:
            if type(value) is not float:
                are_floats = False
            elif not isfinite(value):
                self.exact = (NAN,) * self.width
                self.weight = 1.0
                are_floats = True
                break
        if are_floats and count == 1 and self.weight == 1:
            as_doubles(self.exact, 0, self.values)
            self.exact = None

    @cfunc
    def read(self, prototype: State, arguments: tuple, first: index, keywords: dict) -> cython.void:
        """From the arguments of an `update`. This may run Python code."""
        if (
            keywords
            or len(arguments) != first + self.width
            or not as_doubles(arguments, first, self.values)
        ):
            values, count, weight = prototype._row(*arguments[first:], **keywords)
            self.set_exact(values, min(count, MAX_ROWS + 1), weight)

    @cfunc
    @exceptval(-1, check=False)
    def add_to(self, state: State, sign: i32) -> cython.bint:
        """Says whether the state has skipped it."""
        skipped: i64 = state.skipped
        if self.exact is None:
            state.add_doubles(self.values, sign)
        else:
            state.add_row(self.exact, self.count, self.weight, sign)
        return state.skipped != skipped


@cfunc
def new_row(width: index, values: pointer[f64]) -> Row:
    """`values` is the caller's room for the doubles."""
    row: Row = Row.__new__(Row)
    row.count = 1
    row.width = width
    row.values = values
    return row


@cfunc
def simplest(value: object) -> object:
    """A float if one holds the value exactly, and never -0.0."""
    if type(value) is int and (value.bit_length() > 1023 or float(value) != value):
        return value
    return value + 0.0
