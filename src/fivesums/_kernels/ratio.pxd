cimport cython
from fivesums._kernels.native cimport f64, i64

@cython.final
cdef class Ratio:
    cdef readonly object numerator, denominator
    cdef readonly i64 exponent

    cdef Ratio plus(self, Ratio other, bint subtract)
    cdef Ratio times(self, Ratio other)
    cdef Ratio over(self, Ratio other)
    cdef f64 rounded(self) except? -1
    cpdef f64 sqrt(self) except? -1

cdef Ratio make_ratio(object numerator, object denominator, i64 exponent)
cdef Ratio from_double(f64 value)
cpdef Ratio exact(object value)
