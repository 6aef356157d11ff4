cimport cython
from fivesums._kernels.native cimport f64, i32, i64, index
from fivesums._kernels.state cimport State

@cython.final
cdef class Row:
    cdef i64 time, count
    cdef index width
    cdef f64* values
    cdef tuple exact
    cdef object weight

    cdef void set_exact(self, tuple values, i64 count, object weight) except *
    cdef void read(self, State prototype, tuple arguments, index first, dict keywords) except *
    cdef bint add_to(self, State state, i32 sign) except -1

cdef Row new_row(index width, f64* values)
