cimport cython
from fivesums._kernels.native cimport i32, index
from fivesums._kernels.state cimport Form

cdef enum:
    NO_FACTOR = -1  # the number 1
    NEXT_ROW = -2

cdef struct Pair:
    i32 left, right

cdef struct Entries:
    # Where the five sums of two variables are. For one variable, y is x.
    i32 x, y, xx, xy, yy

@cython.final
cdef class Plan:
    cdef object storage
    cdef index columns, factor_count, term_count, total_degree, top_degree
    cdef Pair* factors
    cdef Pair* terms
    cdef i32* degrees

@cython.final
cdef class Layout(Form):
    cdef readonly tuple monomials
    cdef readonly index columns, entry_count, degree
    cdef bint is_five_sums
    cdef dict positions
    cdef list owned_plans
    cdef void* plans[3]  # by the number of multipliers: counts and weights
    cdef object storage
    cdef Entries* checks
    cdef index check_count

    cdef Plan plan(self, index multipliers)
